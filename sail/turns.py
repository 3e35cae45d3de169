"""Turns: who spoke when, in seconds."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sail import intervals
from sail.errors import SailError
from sail.intervals import Intervals


class Turn(NamedTuple):
    start: float
    end: float
    speaker: str

    @property
    def duration(self) -> float:
        return self.end - self.start


class Mark(NamedTuple):
    """An RTTM record other than SPEAKER that bears on scoring, such as NOSCORE, NON-LEX or LEXEME."""

    start: float
    end: float
    kind: str


@dataclass(frozen=True)
class Annotation:
    """One recording's records as written: turns are not merged, since each one's edges get a collar."""

    turns: tuple[Turn, ...] = ()
    marks: tuple[Mark, ...] = ()


def by_speaker(turns: Iterable[Turn]) -> dict[str, Intervals]:
    """The time in which each speaker talks."""
    pairs = defaultdict(list)
    for start, end, speaker in turns:
        pairs[speaker].append((start, end))
    return {speaker: intervals.union(spoken) for speaker, spoken in pairs.items()}


def from_speakers(times: Mapping[str, Intervals]) -> list[Turn]:
    """The inverse of `by_speaker`, in order of time."""
    return sorted(
        Turn(start, end, speaker) for speaker, rows in times.items() for start, end in rows.tolist()
    )


def merged(turns: Iterable[Turn]) -> list[Turn]:
    """Join each speaker's turns where they touch or overlap, and drop empty ones."""
    return from_speakers(by_speaker(turns))


def cropped(turns: Iterable[Turn], region: Intervals) -> list[Turn]:
    """The parts of the merged turns that lie in `region`."""
    return from_speakers({who: intervals.intersect(rows, region) for who, rows in by_speaker(turns).items()})


def numbered(turns: Sequence[Turn]) -> list[Turn]:
    """With the speakers named `speaker1`, `speaker2` and so on, in order of appearance."""
    numbers = {who: number for number, who in enumerate(dict.fromkeys(turn.speaker for turn in turns), 1)}
    return [Turn(start, end, f"speaker{numbers[who]}") for start, end, who in turns]


def shifted(turns: Iterable[Turn], seconds: float) -> list[Turn]:
    return [Turn(start + seconds, end + seconds, speaker) for start, end, speaker in turns]


def speech(turns: Iterable[Turn]) -> Intervals:
    """The time in which anybody talks."""
    return intervals.union([(turn.start, turn.end) for turn in turns])


def given_regions(spans: Any, name: str) -> Intervals:
    """The time in a caller's (start, end) pair or pairs, or in turns."""
    try:
        rows = [span[:2] if _is_turn(span) else span for span in spans]
        times = np.array(rows, np.float64).reshape(1 if np.shape(rows) == (2,) else len(rows), 2)
    except (TypeError, ValueError) as error:
        raise SailError(f"{name} must be (start, end) pairs, in seconds; got {spans!r:.100}") from error
    if not (np.isfinite(times).all() and (times >= 0).all() and (times[:, 0] <= times[:, 1]).all()):
        raise SailError(f"{name} must be (start, end) pairs with 0 <= start <= end; got {spans!r:.100}")
    return intervals.union(times)


def _is_turn(span: Any) -> bool:
    return isinstance(span, tuple | list) and len(span) == 3 and isinstance(span[2], str)


def fitted_to_speech(turns: Iterable[Turn], regions: Intervals) -> list[Turn]:
    """Turns that cover exactly `regions`: speech that nobody has goes to the speaker nearest in time."""
    inside = cropped(turns, regions)
    if not inside:
        return from_speakers({"0": regions})
    by_end = sorted(inside, key=lambda turn: turn.end)
    starts, ends = np.array([turn.start for turn in inside]), np.array([turn.end for turn in by_end])
    filled = list(inside)
    for start, end in intervals.subtract(regions, speech(inside)).tolist():
        before = int(np.searchsorted(ends, start + intervals.TOLERANCE)) - 1
        after = int(np.searchsorted(starts, end - intervals.TOLERANCE))
        behind = start - ends[before] if before >= 0 else np.inf
        ahead = starts[after] - end if after < len(inside) else np.inf
        filled.append(Turn(start, end, (by_end[before] if behind <= ahead else inside[after]).speaker))
    return merged(filled)
