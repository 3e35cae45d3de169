// The sound, and which turn is the current one.

const audio = $("audio");
let current = turns.length ? 0 : -1; // the turn that the tools act on
let stopAt = Infinity;

function loadSound() {
  const parts = [...document.querySelectorAll(".sound")].map((element) => {
    const text = atob(element.textContent);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    element.remove();
    return bytes;
  });
  audio.src = URL.createObjectURL(new Blob(parts, { type: "audio/webm" }));
}

// `turn` becomes the current one; by default, it is the last to have begun.
function seek(seconds, turn = turnAt(seconds)) {
  audio.currentTime = Math.max(0, Math.min(seconds, data.end));
  stopAt = Infinity;
  select(turn, true);
  follow();
}

function play(from, turn, until = Infinity) {
  if (from !== undefined) seek(from, turn);
  stopAt = until;
  audio.play().catch(() => {}); // a pause can overtake it; a real failure is an "error" event
}

const playOrPause = () => (audio.paused ? play() : audio.pause());
const playTurn = (number, most = Infinity) =>
  play(turns[number].start, number, Math.min(turns[number].end, turns[number].start + most));

// Of the turns that hold this time, the one that began last; in a pause, the one before it.
function turnAt(seconds) {
  const holding = turns.findLastIndex((turn) => turn.start <= seconds && seconds < turn.end);
  return holding >= 0 ? holding : Math.max(turns.findLastIndex((turn) => turn.start <= seconds), Math.min(current, 0));
}

// A speaker's typical sample: a turn in which they are long alone, and of which the system is sure.
function playSample(speaker) {
  const most = 6;
  let [best, bestScore, reach] = [-1, -Infinity, 0];
  turns.forEach((turn, number) => {
    const alone = Math.min(turn.end, turn.start + most, turns[number + 1]?.start ?? Infinity) - Math.max(turn.start, reach);
    const score = Math.max(alone, 0.01 * Math.min(length(turn), most)) * (confidences[number] ?? 1);
    if (owners[number] === speaker && score > bestScore) [best, bestScore] = [number, score];
    reach = Math.max(reach, turn.end);
  });
  playTurn(best, most);
}

// Brings the page up to the sound.
function follow() {
  const now = audio.currentTime;
  if (now >= stopAt) audio.pause();
  // A turn that the user chose stays current to its end, whoever talks over it.
  const isHeld = stopAt < Infinity || (current === chosen && now < turns[current]?.end);
  if (!audio.paused && !isHeld) select(turnAt(now), false);
  $("#clock").textContent = `${clock(now)} / ${clock(data.end)}`;
  $("#seek").value = now;
  $("#seek").ariaValueText = clock(now);
  movePlayhead(now);
  markWord(now);
}

function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${two(minutes)}:${two(rest)}` : `${minutes}:${two(rest)}`;
}

let frame;
audio.onplay = audio.onpause = function animate() {
  $("#play").classList.toggle("playing", !audio.paused);
  $("#play").ariaLabel = audio.paused ? "Play" : "Pause";
  cancelAnimationFrame(frame);
  if (!audio.paused) frame = requestAnimationFrame(animate);
  follow();
};
audio.ontimeupdate = follow; // a hidden tab gets no frames
audio.onerror = () => say("This browser cannot play the sound, which is Opus in WebM.");
