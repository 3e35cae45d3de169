// The result, and the user's edits to it. The edits are a list that is replayed, so undoing one is dropping it.

const $ = (selector, parent = document) => parent.querySelector(selector);
const data = JSON.parse($("#data").textContent);
const { turns, words = [] } = data.result;
const storageKey = `sail:${data.key}`;

let edits = []; // { kind: "rename", speaker, name }, { kind: "merge", speaker, into }, { kind: "move", turn, to }
let undone = [];
// What the edits add up to. A speaker is an index into `names`.
let names, owners, confidences, speakers;

function replay() {
  names = [...data.result.speakers];
  owners = turns.map((turn) => names.indexOf(turn.speaker));
  confidences = turns.map((turn) => turn.confidence);
  for (const edit of edits) {
    if (edit.kind === "rename") names[edit.speaker] = edit.name;
    if (edit.kind === "merge") owners = owners.map((owner) => (owner === edit.speaker ? edit.into : owner));
    if (edit.kind === "move") {
      names[edit.to] ??= unusedName();
      owners[edit.turn] = edit.to;
      confidences[edit.turn] = 1; // somebody has listened
    }
  }
  speakers = [...new Set(owners)].sort((first, second) => first - second);
}

function unusedName() {
  let number = names.length + 1;
  while (names.includes(`speaker${number}`)) number += 1;
  return `speaker${number}`;
}

function change(edit, message) {
  edits.push(edit);
  undone = [];
  keep(message);
}

function rename(speaker, typed) {
  const name = typed.replace(/[\s\p{Cc}]+/gu, " ").trim();
  const namesake = speakers.find((other) => other !== speaker && label(names[other]) === label(name));
  if (!name || name === names[speaker]) show();
  else if (namesake !== undefined) merge(speaker, namesake);
  else change({ kind: "rename", speaker, name }, `${names[speaker]} is now ${name}.`);
}

function merge(speaker, into) {
  change({ kind: "merge", speaker, into }, `${names[speaker]} is merged into ${names[into]}.`);
}

function move(turn, to) {
  if (turn < 0 || to === undefined || to === owners[turn]) return;
  change({ kind: "move", turn, to }, `The turn is moved to ${names[to] ?? "a new speaker"}.`);
}

function undo() {
  if (!edits.length) return;
  undone.push(edits.pop());
  keep("Undone.");
}

function redo() {
  if (!undone.length) return;
  edits.push(undone.pop());
  keep("Redone.");
}

function keep(message) {
  try {
    localStorage.setItem(storageKey, JSON.stringify({ edits, undone }));
  } catch {
    message += " This browser keeps no edits: save a file before you close the page.";
  }
  replay();
  show();
  say(message);
}

function restore() {
  try {
    ({ edits, undone } = JSON.parse(localStorage.getItem(storageKey)));
  } catch {
    // Nothing is stored, or the browser forbids it.
  }
  replay();
  show();
}

const label = (name) => name.replaceAll(" ", "_"); // as RTTM spells a name
const colour = (speaker) => data.colours[speaker % data.colours.length];
const length = (turn) => turn.end - turn.start;

// The turns as they are saved: in order of time, and joined where two of one speaker touch or overlap.
function correctedTurns() {
  const latest = new Map();
  const joined = [];
  turns.forEach(({ start, end }, number) => {
    const turn = { start, end, speaker: names[owners[number]], confidence: confidences[number] };
    const last = latest.get(turn.speaker);
    if (last && start <= last.end) {
      last.end = Math.max(last.end, end);
      if (turn.confidence !== null) last.confidence = Math.min(last.confidence ?? 1, turn.confidence);
    } else {
      latest.set(turn.speaker, turn);
      joined.push(turn);
    }
  });
  return joined;
}

// A word goes wherever its turn is moved.
const correctedWords = () => words.map((word, number) => ({ ...word, speaker: names[owners[data.turnOfWord[number]]] }));
