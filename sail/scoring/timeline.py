"""Turns as arrays, and what scoring computes from them: durations, speaker counts and overlaps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sail import intervals
from sail.arrays import Floats, Ints
from sail.errors import SailError
from sail.intervals import Intervals
from sail.io.text import MAX_SECONDS
from sail.turns import Turn

MAX_OVERLAPS = 10_000_000


class Timeline(NamedTuple):
    spans: Floats  # (start, end) rows, which may overlap
    speakers: Ints  # for each row, an index into `names`
    names: list[str]

    @classmethod
    def of(cls, turns: Sequence[Turn]) -> "Timeline":
        starts, ends, labels = zip(*turns, strict=True) if len(turns) else ((), (), ())
        spans = np.empty((len(starts), 2))
        spans[:, 0], spans[:, 1] = starts, ends
        durations = spans[:, 1] - spans[:, 0]
        sound = (durations >= -intervals.TOLERANCE) & (np.abs(spans[:, 0]) + durations <= 2 * MAX_SECONDS)
        if not sound.all():
            raise SailError(
                f"cannot score {turns[int(sound.argmin())]}: it needs a start and a later end, in seconds"
            )
        # Onset plus duration to the last bit, as dscore has it: that bit can decide a frame of the JER.
        spans[:, 1] = spans[:, 0] + durations.round(9)
        names = sorted(set(labels), key=str)
        index = {name: number for number, name in enumerate(names)}
        return cls(spans, np.fromiter(map(index.__getitem__, labels), np.int64, len(labels)), names)

    def merged(self) -> "Timeline":
        """In order of start, with no empty turn and nobody overlapping themself."""
        spoken = self.spans[:, 1] > self.spans[:, 0]
        times, speakers = self.spans[spoken].ravel(), self.speakers[spoken].repeat(2)
        # Each speaker's starts and ends cancel out, so one running count serves them all in turn.
        order = np.lexsort((times, speakers))
        steps = 1 - 2 * (order & 1)
        depth = steps.cumsum()
        firsts, lasts = order[depth == steps], order[depth == 0]
        by_start = times[firsts].argsort(kind="stable")
        edges = np.empty((len(firsts), 2), np.intp)
        edges[:, 0], edges[:, 1] = firsts[by_start], lasts[by_start]
        return Timeline(times[edges], speakers[edges[:, 0]], self.names)

    def by_speaker(self, amounts: Floats) -> Floats:
        """An amount for each row, summed for each speaker."""
        return np.bincount(self.speakers, amounts, len(self.names)).astype(float, copy=False)


class Clock:
    """Measures time inside a region only: `at(t)` is the seconds of the region that lie before t."""

    def __init__(self, region: Intervals) -> None:
        self._edges = region.ravel() if len(region) else np.zeros(2)
        self._readings = np.zeros(len(self._edges))
        self._readings[1::2] = self._edges[1::2] - self._edges[::2]
        self._readings = self._readings.cumsum()

    def at(self, times: Floats) -> Floats:
        return np.interp(times, self._edges, self._readings)

    def during(self, spans: Floats) -> Floats:
        readings = self.at(spans)
        return readings[:, 1] - readings[:, 0]


def activity(*layers: Floats) -> tuple[Floats, list[Ints]]:
    """Every edge of the layers' spans in order, and how many spans of each layer cover each gap."""
    times = np.concatenate(layers).ravel()
    order = times.argsort(kind="stable")
    steps = 1 - 2 * (order[:-1] & 1)
    layer_of = np.arange(len(layers)).repeat([layer.size for layer in layers])[order[:-1]]
    return times[order], [(steps * (layer_of == number)).cumsum() for number in range(len(layers))]


def overlaps(first: Timeline, second: Timeline) -> tuple[Floats, Ints, Ints]:
    """Each span that a turn of one merged timeline shares with a turn of the other, and its two speakers."""
    # Of two turns that overlap, one starts during the other.
    later = second.spans[:, 0].searchsorted(first.spans)
    earlier = first.spans[:, 0].searchsorted(second.spans)
    earlier[:, 0] = first.spans[:, 0].searchsorted(second.spans[:, 0], side="right")
    ranges = np.concatenate([later, earlier])
    counts = ranges[:, 1] - ranges[:, 0]
    if counts.sum() > MAX_OVERLAPS:
        raise SailError(f"cannot score a recording in which over {MAX_OVERLAPS:,} pairs of turns overlap")
    outer, inner = np.arange(len(ranges)).repeat(counts), intervals.indices(ranges)
    split = counts[: len(later)].sum()
    firsts = np.concatenate([outer[:split], inner[split:]])
    seconds = np.concatenate([inner[:split], outer[split:] - len(later)])
    shared, other = first.spans.take(firsts, axis=0), second.spans.take(seconds, axis=0)
    np.maximum(shared[:, 0], other[:, 0], out=shared[:, 0])
    np.minimum(shared[:, 1], other[:, 1], out=shared[:, 1])
    return shared, first.speakers[firsts], second.speakers[seconds]
