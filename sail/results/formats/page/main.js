// Buttons and keys.

function show() {
  const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
  $("#summary").textContent = `${counted(speakers.length, "speaker")} · ${counted(turns.length, "turn")}`;
  $("#undo").disabled = !edits.length;
  $("#redo").disabled = !undone.length;
  showTurns();
  showSpeakers();
}

let silence;
function say(message) {
  $("#status").textContent = message;
  clearTimeout(silence);
  silence = setTimeout(() => ($("#status").textContent = ""), 1500 + 40 * message.length);
}

const buttons = {
  play: playOrPause,
  undo,
  redo,
  doubt: () => review(1),
  surer: () => review(-1),
  "zoom-in": () => zoom(3),
  "zoom-out": () => zoom(1 / 3),
  help: () => $("#keys").showModal(),
};
for (const [id, action] of Object.entries(buttons)) $(`#${id}`).onclick = action;
for (const button of document.querySelectorAll("[data-save]")) button.onclick = () => save(button.dataset.save);
// After a click with the mouse, Space should play or pause, and not press that button again.
addEventListener("click", (event) => event.detail && event.target.closest("button, #turns")?.blur());

$("#ticks").onclick = (event) => play(timeUnder(event));
$("#seek").oninput = (event) => seek(event.target.valueAsNumber);
$("#speed").onchange = (event) => (audio.playbackRate = Number(event.target.value));
$("#owner").onfocus = () => audio.pause(); // or the turn would change while the user chooses
$("#owner").onchange = (event) => move(current, Number(event.target.value));
// A menu that keeps the focus takes every key. It gives it up, unless it was reached by the keyboard.
for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (document.body.dataset.input = type), true);
addEventListener("change", ({ target }) => target.matches("select") && document.body.dataset.input !== "keydown" && target.blur());

const keys = {
  " ": playOrPause,
  ArrowLeft: () => seek(audio.currentTime - 5),
  ArrowRight: () => seek(audio.currentTime + 5),
  ArrowUp: () => stepTurn(-1),
  ArrowDown: () => stepTurn(1),
  n: buttons.doubt,
  N: buttons.surer,
  "+": buttons["zoom-in"],
  "=": buttons["zoom-in"],
  "-": buttons["zoom-out"],
  "?": buttons.help,
};
for (let digit = 1; digit <= 9; digit++) keys[digit] = () => move(current, speakers[digit - 1]);

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.altKey || target.closest(".name, dialog")) return;
  const isTaken = target.matches("select") || (key === " " && target.matches("button"));
  const withControl = { z: event.shiftKey ? redo : undo, y: redo }[key.toLowerCase()];
  const action = event.ctrlKey || event.metaKey ? withControl : !isTaken && keys[key];
  if (!action) return;
  event.preventDefault();
  action();
});

addEventListener("storage", restore); // the same page, edited in another tab
new ResizeObserver(draw).observe($("#ticks"));
restore();
follow();
