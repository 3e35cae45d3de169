"""Labelled windows of audio, read from disk one at a time, so that memory does not grow with the corpus."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sail import intervals
from sail.activity.posteriors import STEP_SAMPLES, STEP_WIDTH, STEPS, WINDOW
from sail.arrays import Bools, Floats
from sail.dataset import Recording
from sail.features.frames import HOP
from sail.intervals import Intervals
from sail.io.audio import SAMPLE_RATE
from sail.scoring.regions import without_noscore
from sail.turns import by_speaker

SAMPLES = WINDOW * HOP
# The middle of what each output step hears, in seconds from the start of the window.
STEP_TIMES = (STEP_SAMPLES * np.arange(STEPS) + STEP_WIDTH / 2) / SAMPLE_RATE
_STORED = np.dtype(np.float16)  # as small as 16-bit integers, but a quiet recording keeps its precision


class Window(NamedTuple):
    samples: Floats  # (SAMPLES,)
    talking: Bools  # (STEPS, the recording's speakers)
    scored: Bools  # (STEPS,): inside the UEM


@dataclass(frozen=True)
class Decoded:
    """A recording whose samples lie in a plain file. Compressed audio cannot be read from just anywhere."""

    file: Path
    speakers: list[Intervals]  # when each one talks
    scored: Intervals

    @classmethod
    def of(cls, recording: Recording, file: Path) -> "Decoded":
        largest = np.finfo(_STORED).max
        with file.open("wb") as stream:
            for block in recording.audio.blocks():
                stream.write(block.clip(-largest, largest).astype(_STORED).tobytes())
        whole = intervals.union([0, file.stat().st_size / _STORED.itemsize / SAMPLE_RATE])
        scored = whole if recording.uem is None else intervals.intersect(whole, recording.uem)
        speakers = list(by_speaker(recording.reference.turns).values())
        return cls(file, speakers, without_noscore(scored, recording.reference))

    @property
    def has_speech(self) -> bool:
        return any(len(intervals.intersect(own, self.scored)) for own in self.speakers)

    @cached_property
    def alone(self) -> list[Intervals]:
        """For each speaker, the scored time in which nobody else talks."""
        regions = []
        for who, own in enumerate(self.speakers):
            others = np.concatenate([own[:0], *self.speakers[:who], *self.speakers[who + 1 :]])
            regions.append(intervals.subtract(intervals.intersect(own, self.scored), intervals.union(others)))
        return regions

    def samples(self, start: float, count: int) -> Floats:
        """From second `start` on, with zeros after the end."""
        offset = round(start * SAMPLE_RATE) * _STORED.itemsize
        found = np.fromfile(self.file, _STORED, count, offset=offset).astype(np.float32)
        return np.pad(found, (0, count - len(found)))

    def window(self, start: float, speed: float = 1.0) -> Window:
        """Played `speed` times as fast, which also moves pitch and formants by that factor."""
        samples = self.samples(start, round(SAMPLES * speed))
        if len(samples) != SAMPLES:
            samples = np.fft.irfft(np.fft.rfft(samples), SAMPLES)
        times = start + STEP_TIMES * speed
        talking = np.array([intervals.contains(own, times) for own in self.speakers], bool)
        return Window(samples, talking.reshape(-1, STEPS).T, intervals.contains(self.scored, times))


class Corpus:
    """The scored regions of several recordings, laid end to end."""

    def __init__(self, recordings: Iterable[Decoded]) -> None:
        self._regions = [(each, start, end) for each in recordings for start, end in each.scored.tolist()]
        self._edges = np.cumsum([0.0, *(end - start for _, start, end in self._regions)])
        self.seconds = float(self._edges[-1])

    def place(self, share: float, speed: float = 1.0) -> tuple[Decoded, float]:
        """The recording and the start of the window around the instant that is `share` of the way through.

        The window stays inside its region, if that is long enough.
        """
        instant, length = share * self.seconds, speed * SAMPLES / SAMPLE_RATE
        number = int(self._edges[1:-1].searchsorted(instant, side="right"))
        recording, start, end = self._regions[number]
        middle = start + instant - self._edges[number]
        return recording, max(start, min(middle - length / 2, end - length))

    def spread(self, most: int) -> Iterator[Window]:
        """Evenly spaced windows: enough to cover the corpus once, or `most` if that is fewer."""
        count = min(most, int(np.ceil(self.seconds * SAMPLE_RATE / SAMPLES)))
        for number in range(count):
            recording, start = self.place((number + 0.5) / count)
            yield recording.window(start)
