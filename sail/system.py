"""A system turns a recording into turns. That is all that a recipe, a sweep or a command needs of it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from sail.arrays import Floats
from sail.errors import SailError
from sail.intervals import Intervals
from sail.io.audio import Audio, decoded_seconds, read_samples
from sail.io.rttm import as_field
from sail.turns import Turn


@dataclass(frozen=True)
class SpeakerBounds:
    minimum: int = 1
    maximum: int | None = None

    @classmethod
    def of(cls, exact: int | None, minimum: int | None, maximum: int | None) -> "SpeakerBounds":
        for count in (exact, minimum, maximum):
            if count is not None and (not isinstance(count, Integral) or count is True or count < 1):
                raise SailError(f"a number of speakers must be a whole number of at least 1, not {count!r}")
        if exact and (minimum or maximum):
            raise SailError("give either the number of speakers or bounds on it, not both")
        if minimum and maximum and minimum > maximum:
            raise SailError(f"the minimum number of speakers, {minimum}, is above the maximum, {maximum}")
        return cls(exact or minimum or 1, exact or maximum)

    def pick(self, stop: Callable[[Floats], int], scores: Floats) -> int:
        """The stopping rule's number of speakers, brought within the bounds."""
        count = max(int(stop(scores)), self.minimum)
        return min(count, self.maximum or count)


@dataclass(frozen=True, eq=False)
class SystemInput:
    """All that a system is told of a recording. It never holds the reference."""

    id: str
    audio: Audio
    speech: Intervals | None = None  # given speech regions: (start, end) rows, in seconds
    bounds: SpeakerBounds = field(default_factory=SpeakerBounds)

    @cached_property
    def duration(self) -> float:
        """In seconds."""
        return decoded_seconds(self.audio)

    @property
    def path(self) -> Path | None:
        """The audio file, or None if the recording is not one file."""
        return getattr(self.audio, "copy", None) or getattr(self.audio, "path", None)

    def samples(self) -> Floats:
        """The whole recording as 16 kHz mono float32."""
        return read_samples(self.audio)

    @property
    def min_speakers(self) -> int:
        return self.bounds.minimum

    @property
    def max_speakers(self) -> int | None:
        return self.bounds.maximum


System = Callable[[SystemInput], Iterable[Turn]]


def run_system(system: System, recording: SystemInput) -> list[Turn]:
    """Anybody's turns, checked and sorted. Empty turns are dropped, and a space in a name becomes `_`."""
    result = system(recording)
    name = f"{recording.id}: {getattr(system, '__name__', type(system).__name__)}"
    if not isinstance(result, Iterable):
        raise SailError(f"{name} must return a list of sail.Turn, not {result!r:.100}")
    turns = (_checked(turn, name) for turn in result)
    return sorted((turn for turn in turns if turn.end > turn.start), key=lambda turn: turn[:2])


def _checked(turn: Any, name: str) -> Turn:
    match turn:
        case (Real() as start, Real() as end, speaker) if 0 <= float(start) <= float(end) < math.inf:
            if label := as_field(str(speaker)):
                return Turn(float(start), float(end), label)
    raise SailError(f"{name} returned {turn!r:.100}; a turn is (start, end, speaker) with 0 <= start <= end")
