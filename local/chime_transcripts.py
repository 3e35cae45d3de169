"""The JSON transcripts of CHiME-5 and CHiME-6.

In CHiME-5 every device has its own clock, and an utterance has a time for each. CHiME-6 has one time.
Redacted utterances have no speaker, and at least one utterance ends before it starts.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from sail.errors import SailError
from sail.turns import Turn

from .documents import clock_seconds, read_json, speaker_name
from .files import FileIndex, only

_TAG = re.compile(r"\[(?!inaudible)[^\]]*\]", re.IGNORECASE)  # what is inaudible is still speech


@dataclass
class Transcript:
    edition: int = 6
    spoken: list[Turn] = field(default_factory=list)
    unscored: list[tuple[float, float]] = field(default_factory=list)  # redacted, or not timed on this clock
    untimed: int = 0
    # In CHiME-5, for each array: (time, how far that array's clock is ahead) at the start of each utterance.
    lags: dict[str, list[tuple[float, float]]] = field(default_factory=dict)


def transcript_file(index: FileIndex, session: str) -> Path | None:
    """The copies of CHiME-7 and 8 also have `transcriptions_scoring/`, which lacks some utterances."""
    files = index.named(f"{session}.json")
    files = [file for file in files if "transcriptions" in map(str.casefold, file.parts[-3:-1])] or files
    return only(files) if files else None


def edition_of(index: FileIndex, session: str) -> int | None:
    """5 or 6, if the session's transcript is there to tell."""
    file = transcript_file(index, session)
    return read_transcript(file, "original", keep_tags=True).edition if file else None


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
            for array in (each for each in clocks if each.startswith("U") and device in clocks):
                here, there = (clock_seconds(edges[0][each], where) for each in (device, array))
                transcript.lags.setdefault(array, []).append((here, there - here))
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
