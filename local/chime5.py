"""The dinner parties of CHiME-5 (Barker et al., 2018) and CHiME-6 (Watanabe et al., 2020).

In CHiME-5 every device has its own clock, and an utterance has a time for each. CHiME-6 is the same audio on
one clock, with one time. Redacted utterances have no speaker, and at least one utterance ends before it
starts. Some sessions lack an array.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sail import intervals, turns
from sail.dataset import Dataset, Recording
from sail.errors import SailError
from sail.io.audio import AudioFile
from sail.io.rttm import read_rttm
from sail.turns import Annotation, Turn

from . import settings
from .documents import clock_seconds, read_json, speaker_name
from .files import FileIndex, is_audio, only, only_audio
from .inventory import Missing, listing, required, take_stock, with_notes
from .references import References

_SCORED_UNTIL = 12000.0  # as in the challenge's UEM
_TAG = re.compile(r"\[(?!inaudible)[^\]]*\]", re.IGNORECASE)  # what is inaudible is still speech


@dataclass
class Transcript:
    edition: int = 6
    spoken: list[Turn] = field(default_factory=list)
    unscored: list[tuple[float, float]] = field(
        default_factory=list
    )  # redacted, or with no time on this clock
    untimed: int = 0


def prepare(
    corpus_dirs: list[Path],
    scratch: Path,
    *,
    sets: Mapping[str, Sequence[str]],
    mic: str,
    reference: str,
    tag_only: str,
    scored_from: Mapping[str, float],
) -> Dataset:
    wanted, mic = settings.split(sets), _checked_mic(mic)
    aligned = settings.choice("reference", reference, ("transcript", "alignment")) == "alignment"
    keep_tags = settings.choice("tag_only", tag_only, ("keep", "drop")) == "keep"
    if not isinstance(scored_from, Mapping):
        raise SailError(f"corpus.scored_from must map sessions to seconds; got {scored_from!r}")
    openings = {name.upper(): settings.seconds(f"scored_from.{name}", at) for name, at in scored_from.items()}
    index = FileIndex(corpus_dirs)
    alignments = References(index.matching("*[._]rttm") if aligned else [], read_rttm, _session)
    transcripts: dict[str, Transcript] = {}

    def load(_: str, name: str) -> Recording:
        audio, device = _audio(index, name, mic)
        file = _transcript_file(index, name)
        if aligned:
            if file and read_transcript(file, device, keep_tags).edition == 5:
                raise SailError(f"{file}: this is CHiME-5, but the alignments are on the clock of CHiME-6")
            if (annotation := alignments.of(name.upper())) is None:
                raise Missing("no forced alignment (dev_rttm, eval_rttm or *.rttm)")
            transcript = Transcript(spoken=list(annotation.turns))
        else:
            transcript = read_transcript(required(file, f"transcript ({name}.json)"), device, keep_tags)
        if not (spoken := turns.merged(transcript.spoken)):
            raise Missing(f"its transcript has no utterance with a time for {device}")
        transcripts[name] = transcript
        end = max(_SCORED_UNTIL, *(turn.end for turn in spoken))
        whole = intervals.union([openings.get(name.upper(), spoken[0].start), end])
        scored = intervals.subtract(whole, intervals.union(transcript.unscored))
        return Recording(name, AudioFile(audio), Annotation(tuple(spoken)), scored)

    audio_name = "S02_P05.wav" if mic == "worn" else f"S02_{mic}.wav"
    looked_for = f"CHiME sessions ({audio_name} with {'dev_rttm' if aligned else 'S02.json'})"
    dataset = take_stock(index, wanted, load, looked_for)
    editions = " and ".join(sorted({f"CHiME-{found.edition}" for found in transcripts.values()}))
    heard = "the first participant's worn microphone" if mic == "worn" else mic
    notes = [f"{editions}, {heard}, against the {'forced alignment' if aligned else 'transcripts'}."]
    if untimed := [f"{name} ({found.untimed})" for name, found in transcripts.items() if found.untimed]:
        notes.append(f"Utterances with no time for this device are not scored: {listing(untimed)}.")
    return with_notes(dataset, *notes)


def read_transcript(path: Path, device: str, keep_tags: bool) -> Transcript:
    """The utterances on the clock of `device`, such as U06 or P05."""
    utterances = read_json(path)
    if not isinstance(utterances, list):
        raise SailError(f"{path}: not a CHiME transcript, which is a list of utterances")
    transcript = Transcript()
    for number, utterance in enumerate(utterances, 1):
        where = f"{path}, utterance {number}"
        if not isinstance(utterance, dict):
            raise SailError(f"{where}: expected an object with a speaker, a start_time and an end_time")
        edges, timed = [utterance.get("start_time"), utterance.get("end_time")], True
        if isinstance(edges[0], dict) and isinstance(edges[1], dict):
            transcript.edition = 5
            clocks = [clock for clock in edges[0] if edges[0][clock] and edges[1].get(clock)]
            own = ["original"] * (utterance.get("speaker") == device)
            timed = any(clock in clocks for clock in (device, *own))
            # Another clock is near enough to say what to leave unscored.
            clock = next((clock for clock in (device, "original", *clocks) if clock in clocks), None)
            edges = [edges[0].get(clock), edges[1].get(clock)]
        start, end = (clock_seconds(edge, where) for edge in edges)
        words = str(utterance.get("words", "unknown"))
        if end <= start:
            continue
        if "[redacted]" in words.casefold():
            transcript.unscored.append((start, end))
        elif not timed:
            transcript.unscored.append((start, end))
            transcript.untimed += 1
        elif keep_tags or re.search(r"\w", _TAG.sub("", words)):
            transcript.spoken.append(Turn(start, end, speaker_name(utterance.get("speaker"), where)))
    return transcript


def _transcript_file(index: FileIndex, session: str) -> Path | None:
    """The copies of CHiME-7 and 8 also have `transcriptions_scoring/`, which lacks some utterances."""
    files = index.named(f"{session}.json")
    files = [file for file in files if "transcriptions" in map(str.casefold, file.parts[-3:-1])] or files
    return only(files) if files else None


def _checked_mic(mic: object) -> str:
    if str(mic).casefold() == "worn":
        return "worn"
    if not (match := re.fullmatch(r"(U0[1-6])(\.CH[1-4])?", str(mic).upper())):
        raise SailError(f"unknown corpus.mic {mic!r}; choose from U01 to U06, U01.CH1 to U06.CH4, worn")
    return match[1] + (match[2] or ".CH1")


def _audio(index: FileIndex, session: str, mic: str) -> tuple[Path, str]:
    """The file, and the device whose clock it has."""
    if mic != "worn":
        return required(index.find_audio(f"{session}_{mic}"), f"audio ({session}_{mic}.wav)"), mic[:3]
    files = [file for file in index.matching(f"{session}_P[0-9][0-9].*") if is_audio(file)]
    if not files:
        raise Missing(f"no worn microphone ({session}_P*.wav)")
    first = min(file.stem.upper() for file in files)
    return only_audio([file for file in files if file.stem.upper() == first]), first[-3:]


def _session(text: str) -> str | None:
    match = re.match(r"S\d\d(?!\d)", text.upper())
    return match[0] if match else None
