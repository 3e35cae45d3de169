"""The densities D(t) of the clusters of `sail.clustering.igmm`, at every frame t.

A row for every segment would take 1.7 GB for an hour. But a segment that has not merged is one Gaussian, so
its row can be computed when it is needed. Only merged clusters must have theirs in memory, and at any time
they are at most half as many as the segments, and usually a third.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sail import gaussian, threads
from sail.arrays import Bools, Floats, Ints, compiled

_LOG_RANGE = 70.0  # a guard, on a density against the frame's own segment's: sums of them stay within float32
_BATCH = 1024  # frames at a time


class Batch(NamedTuple):
    """Some frames of one segment."""

    segment: int
    frames: slice


class DensityTable:
    """Only ratios of densities at one frame matter, so each frame's own segment has a density of 1."""

    def __init__(self, frames: Floats, spans: Ints) -> None:
        self._frames = frames - frames.mean(axis=0, dtype=np.float64).astype(np.float32)
        self._weights = gaussian.density_weights(*gaussian.moments(gaussian.statistics(self._frames, spans)))
        self._weights[:, 0] += np.log(spans[:, 1] - spans[:, 0])
        self._batches = [
            Batch(segment, slice(start, min(start + _BATCH, last)))
            for segment, (first, last) in enumerate(spans.tolist())
            for start in range(first, last, _BATCH)
        ]
        # A row takes memory only once it is written, so the rows that merges set free are used first.
        self.rows = np.empty((len(spans), len(frames)), np.float32)
        self.places = np.full(len(spans), -1)  # each cluster's row, or -1
        self._free = list(range(len(spans)))[::-1]

    def computed(
        self, segments: Ints, at: Bools | None = None, keep: bool = False
    ) -> Iterator[tuple[Batch, Floats]]:
        """The (segments, frames) densities of each batch: of all, or of the segments that `at` marks.

        With `keep`, they become those segments' rows.
        """
        if keep:
            self.places[segments] = [self._free.pop() for _ in segments]
        weights, places = self._weights[segments], self.places[segments]

        def compute(batch: Batch) -> tuple[Batch, Floats]:
            terms = gaussian.quadratic_terms(self._frames[batch.frames])
            logs = np.vstack([weights, self._weights[batch.segment]]) @ terms
            densities = logs[:-1]
            _exponentiate(densities, logs[-1])
            if keep:
                self.rows[places, batch.frames] = densities
            return batch, densities

        return threads.ordered_map(
            compute, (each for each in self._batches if at is None or at[each.segment])
        )

    def row(self, cluster: int) -> Floats:
        return np.asarray(self.rows[self.places[cluster]])

    def add(self, kept: int, absorbed: int) -> None:
        """Both must have a row."""
        self.rows[self.places[kept]] += self.row(absorbed)
        self._free.append(int(self.places[absorbed]))
        self.places[absorbed] = -1


@compiled
def _exponentiate(logs: Floats, own: Floats) -> None:
    """exp(logs − own), in place, as 2^n exp(r) with |r| ≤ ½ ln 2. It is several times faster than numpy's."""
    f = np.float32
    for segment in range(len(logs)):
        row = logs[segment]
        for t in range(len(own)):
            x = min(max(row[t] - own[t], f(-_LOG_RANGE)), f(_LOG_RANGE))
            n = np.rint(x * f(1 / np.log(2)))
            r = x - n * f(np.log(2))
            series = f(1 / 6) + r * (f(1 / 24) + r * (f(1 / 120) + r * f(1 / 720)))
            power_of_two = np.int32((np.int32(n) + 127) << 23).view(np.float32)  # n in the exponent's bits
            row[t] = (f(1) + r * (f(1) + r * (f(1 / 2) + r * series))) * power_of_two
