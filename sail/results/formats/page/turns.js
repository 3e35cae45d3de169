// The list of turns with their words, and the tools that act on the current turn.

const DOUBT = 0.75; // a turn of less confidence is marked
const wordsOf = turns.map(() => []);
data.turnOfWord.forEach((turn, word) => wordsOf[turn].push(word));
// Without confidences, as from an RTTM, the shortest turns are the likeliest to be wrong.
const byDoubt = [...turns.keys()].sort(
  (first, second) => (turns[first].confidence ?? 1) - (turns[second].confidence ?? 1) || length(turns[first]) - length(turns[second]),
);
let reviewed = -1; // the place in `byDoubt`
let chosen = -1; // the turn that the user picked, unlike one that the sound reached
let scrolledAt = -Infinity;

const turnRows = turns.map((turn, number) => {
  const row = Object.assign(document.createElement("div"), { className: "turn", number });
  const [time, , text] = ["time", "b", "p", "small"].map((tag) => row.appendChild(document.createElement(tag)));
  time.textContent = clock(turn.start);
  text.textContent = oneLine(textOf(wordsOf[number])) || `${length(turn).toFixed(1)} s`;
  if (wordsOf[number].length) text.dir = "auto";
  else text.className = "soft";
  return row;
});
// The browser lays out only the sections in sight, so hours of turns open at once.
for (let first = 0; first < turnRows.length; first += 50) {
  $("#turns").appendChild(document.createElement("section")).append(...turnRows.slice(first, first + 50));
}
if (!turns.length) $("#turns").appendChild(document.createElement("p")).textContent = "No speech was found.";

function showTurns() {
  turnRows.forEach((row, number) => {
    const [owner, confidence] = [owners[number], confidences[number]];
    const isAgain = owner === owners[number - 1] && words.length > 0;
    const state = [owner, names[owner], confidence, isAgain].join();
    if (row.state === state) return;
    row.state = state;
    row.style.setProperty("--colour", colour(owner));
    row.classList.toggle("again", isAgain);
    row.children[1].textContent = names[owner];
    const isDoubted = (confidence ?? 1) < DOUBT;
    row.lastChild.className = isDoubted ? "doubt" : "";
    row.lastChild.textContent = isDoubted ? `${percent(confidence)} sure` : confidence !== turns[number].confidence ? "moved" : "";
  });
  $("#owner").replaceChildren(...speakers.map((each) => new Option(names[each], each)), new Option("New speaker", names.length));
  showTools();
}

const percent = (share) => `${Math.round(100 * share)}%`;

function showTools() {
  $("#owner").disabled = $("#doubt").disabled = current < 0;
  $("#surer").disabled = reviewed < 1;
  $("#reviewed").textContent = reviewed < 0 ? "" : `${reviewed + 1} of ${turns.length}`;
  if (current < 0) return;
  turnRows[current].classList.add("current");
  const sure = confidences[current] === null ? "" : ` (${percent(confidences[current])} sure)`;
  $("#about").textContent = `Turn at ${clock(turns[current].start)}${sure} is by`;
  $("#owner").value = owners[current];
}

function select(number, isChosen) {
  if (number < 0 || (number === current && !isChosen)) return;
  turnRows[current].classList.remove("current");
  current = number;
  chosen = isChosen ? number : -1;
  showTools();
  draw();
  // The list leaves alone a user who is reading elsewhere.
  if (isChosen || performance.now() - scrolledAt > 4000) bringIntoSight(turnRows[number]);
}

function bringIntoSight(element) {
  const [box, list] = [element, $("#turns")].map((each) => each.getBoundingClientRect());
  if (box.top < list.top || box.bottom > list.bottom) $("#turns").scrollTop += box.top - list.top - list.height / 4;
}

// A row's words become elements of their own only when they are pointed at or heard.
function wordElements(row) {
  if (!row.spans) {
    const numbers = wordsOf[row.number];
    row.spans = numbers.map((number) => Object.assign(document.createElement("span"), { textContent: words[number].word, word: words[number] }));
    const space = (at) => (at ? oneLine(textOf(numbers.slice(at - 1, at + 1))).slice(words[numbers[at - 1]].word.length, -row.spans[at].word.word.length) : "");
    if (numbers.length) $("p", row).replaceChildren(...row.spans.flatMap((span, at) => [space(at), span]));
  }
  return row.spans;
}

let heard;
function markWord(now) {
  const span = current < 0 ? undefined : wordElements(turnRows[current]).findLast(({ word }) => word.start <= now + 0.01);
  if (span === heard) return;
  heard?.classList.remove("heard");
  (heard = span)?.classList.add("heard");
  if (span && !audio.paused && performance.now() - scrolledAt > 4000) bringIntoSight(span);
}

function review(step) {
  if (!turns.length) return;
  reviewed = Math.max(0, Math.min(reviewed + step, turns.length - 1));
  playTurn(byDoubt[reviewed]);
}

function stepTurn(step) {
  if (turns[current + step]) seek(turns[current + step].start, current + step);
}

$("#turns").onpointerover = ({ target }) => target.closest(".turn") && wordElements(target.closest(".turn"));
$("#turns").onwheel = $("#turns").ontouchmove = $("#turns").onpointerdown = () => void (scrolledAt = performance.now());
$("#turns").onclick = ({ target }) => {
  const row = target.closest(".turn");
  if (!row || !getSelection().isCollapsed) return;
  play((target.word ?? turns[row.number]).start, row.number);
  scrolledAt = -Infinity;
};
