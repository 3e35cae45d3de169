// A row for each speaker: the name, the talk time, and the turns on a canvas.

const view = { start: 0, seconds: Math.max(data.end, 1) }; // the part of the recording that is in sight
const speakerRows = new Map(); // kept from edit to edit, so that the keyboard's focus stays

function showSpeakers() {
  const talk = new Map();
  for (const turn of correctedTurns()) talk.set(turn.speaker, (talk.get(turn.speaker) ?? 0) + length(turn));
  const total = [...talk.values()].reduce((sum, seconds) => sum + seconds, 0) || 1;
  names.forEach((_, speaker) => speakerRows.has(speaker) || addRow(speaker));
  for (const [speaker, row] of speakerRows) {
    if (!speakers.includes(speaker)) {
      row.remove();
      continue;
    }
    const [name, position] = [names[speaker], speakers.indexOf(speaker)];
    $(".badge", row).textContent = position + 1;
    $(".talk", row).textContent = `${clock(Math.round(talk.get(name)))} · ${Math.round((100 * talk.get(name)) / total)}%`;
    Object.assign($(".name", row), { value: name, ariaLabel: `Name of speaker ${position + 1}` });
    $(".sample", row).ariaLabel = `Play a sample of ${name}`;
    $("canvas", row).ariaLabel = `When ${name} talks`;
    const others = speakers.filter((other) => other !== speaker).map((other) => new Option(`into ${names[other]}`, other));
    $(".merge", row).replaceChildren(new Option("Merge", ""), ...others);
    Object.assign($(".merge", row), { disabled: !others.length, ariaLabel: `Merge ${name} into another speaker` });
    if (!row.isConnected) $("#speakers").insertBefore(row, speakerRows.get(speakers.slice(position).find(isShown)) ?? null);
  }
  draw();
}

const isShown = (speaker) => speakerRows.get(speaker).isConnected;

function addRow(speaker) {
  const row = $("#speaker").content.firstElementChild.cloneNode(true);
  speakerRows.set(speaker, row);
  row.style.setProperty("--colour", colour(speaker));
  const name = $(".name", row);
  name.onfocus = () => name.select();
  name.onchange = () => rename(speaker, name.value);
  name.onkeydown = (event) => {
    if (event.key === "Escape") name.value = names[speaker];
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) name.blur();
  };
  $(".sample", row).onclick = () => playSample(speaker);
  $(".merge", row).onchange = (event) => merge(speaker, Number(event.target.value));
  $(".lane", row).onclick = (event) => {
    const seconds = timeUnder(event);
    const hit = turns.findIndex((turn, number) => owners[number] === speaker && turn.start <= seconds && seconds < turn.end);
    play(seconds, hit >= 0 ? hit : undefined);
  };
}

function timeUnder(event) {
  const { left, width } = event.currentTarget.getBoundingClientRect();
  return view.start + (view.seconds * (event.clientX - left)) / width;
}

function draw() {
  const width = Math.round($("#ticks").clientWidth * devicePixelRatio);
  const height = 26 * devicePixelRatio;
  const x = (seconds) => ((seconds - view.start) / view.seconds) * width;
  const box = (turn) => [x(turn.start), 0, Math.max(x(turn.end) - x(turn.start), 1), height];
  const pens = new Map();
  for (const speaker of speakers) {
    const canvas = Object.assign($("canvas", speakerRows.get(speaker)), { width, height });
    pens.set(speaker, Object.assign(canvas.getContext("2d"), { fillStyle: colour(speaker) }));
  }
  turns.forEach((turn, number) => {
    if (turn.end > view.start && turn.start < view.start + view.seconds) pens.get(owners[number]).fillRect(...box(turn));
  });
  if (current >= 0) {
    const style = { strokeStyle: getComputedStyle(document.body).color, lineWidth: 1.5 * devicePixelRatio };
    const [left, , wide] = box(turns[current]);
    Object.assign(pens.get(owners[current]), style).strokeRect(left, style.lineWidth / 2, wide, height - style.lineWidth);
  }

  const steps = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400];
  const step = steps.find((seconds) => x(view.start + seconds) > 70 * devicePixelRatio) ?? 28800;
  const ticks = [];
  for (let at = Math.ceil(view.start / step) * step; x(at) < width - 40 * devicePixelRatio; at += step) {
    ticks.push(Object.assign(document.createElement("time"), { textContent: clock(at), style: `left: ${(100 * x(at)) / width}%` }));
  }
  $("#ticks").replaceChildren(...ticks);
  $("#zoom-out").disabled = view.seconds >= data.end;
}

function look(start, seconds) {
  view.seconds = Math.min(Math.max(seconds, 5), Math.max(data.end, 1));
  view.start = Math.max(0, Math.min(start, data.end - view.seconds));
  draw();
}

function zoom(factor) {
  look(audio.currentTime - view.seconds / factor / 2, view.seconds / factor);
  follow();
}

function movePlayhead(now) {
  if (now < view.start || Math.min(now, data.end) > view.start + view.seconds + 0.01) look(now - view.seconds / 10, view.seconds);
  $("#speakers").style.setProperty("--at", `${(100 * (now - view.start)) / view.seconds}%`);
}
