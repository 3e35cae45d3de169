// The corrected result as files. They are as `sail export` writes them, which the tests check.

const unspaced = new RegExp(data.unspaced, "u");
const oneLine = (text) =>
  text.replace(/(?<=(.))\n+(?=(.))/gu, (_, last, next) => (unspaced.test(last) && unspaced.test(next) ? "" : " "));
const textOf = (numbers) => numbers.map((number) => data.before[number] + words[number].word).join("").trimStart();

const writers = {
  rttm() {
    const seconds = (value) => value.toFixed(6).replace(/0{1,3}$/, "");
    const line = (turn) =>
      `SPEAKER ${label(data.result.id)} 1 ${seconds(turn.start)} ${seconds(length(turn))} <NA> <NA> ${label(turn.speaker)} <NA> <NA>\n`;
    return correctedTurns().map(line).join("");
  },

  json() {
    const result = { ...data.result, turns: correctedTurns(), words: data.result.words && correctedWords() };
    result.speakers = [...new Set(result.turns.map((turn) => turn.speaker))];
    return JSON.stringify(result, null, 2) + "\n";
  },

  txt() {
    const time = (seconds) => new Date(Math.round(seconds * 1000)).toISOString().slice(11, 21);
    const line = ({ start, end, speaker, text }) =>
      `[${time(start)} - ${time(end)}] ${speaker}${text ? ": " + oneLine(text.trimStart()) : ""}\n`;
    if (!data.result.words) return correctedTurns().map(line).join("");
    const said = correctedWords().map((word, number) => ({ ...word, text: data.before[number] + word.word }));
    const cues = joined(said, (word) => !word.text.startsWith("\n\n")).sort((first, second) => first.start - second.start);
    return joined(cues.map((cue) => ({ ...cue, text: "\n" + cue.text.trimStart() })), () => true).map(line).join("\n");
  },
};

// Joins each piece of text to the one before it, if that has the same speaker and `goesOn` agrees.
function joined(pieces, goesOn) {
  const wholes = [];
  for (const piece of pieces) {
    const last = wholes.at(-1);
    if (last?.speaker === piece.speaker && goesOn(piece)) {
      last.start = Math.min(last.start, piece.start);
      last.end = Math.max(last.end, piece.end);
      last.text += piece.text;
    } else wholes.push(piece);
  }
  return wholes;
}

function save(format) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([writers[format]()], { type: "application/octet-stream" }));
  link.download = `${data.result.id}.corrected.${format}`;
  link.click();
  say(`Saved as ${link.download}.`);
}
