"""The densities D(t) of the clusters of `sail.clustering.igmm`, at every frame t.

A row for every segment would take 1.8 GB for an hour. But a cluster's density is a sum of its segments'
Gaussians, so any row can be computed again. The table holds a limited number of them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sail import gaussian, threads
from sail.arrays import Floats, Ints, compiled

_LOG_RANGE = 70.0  # a guard, on a density against the frame's own segment's: sums of them stay within float32
_BATCH = 1024  # frames at a time


class Batch(NamedTuple):
    """Some frames of one segment."""

    segment: int
    frames: slice


class DensityTable:
    """Only ratios of densities at one frame matter, so each frame's own segment has a density of 1."""

    def __init__(self, frames: Floats, spans: Ints, max_rows: int) -> None:
        self._frames = frames - frames.mean(axis=0, dtype=np.float64).astype(np.float32)
        self._weights = gaussian.density_weights(*gaussian.moments(gaussian.statistics(self._frames, spans)))
        self._weights[:, 0] += np.log(spans[:, 1] - spans[:, 0])
        self._batches = [
            Batch(segment, slice(start, min(start + _BATCH, last)))
            for segment, (first, last) in enumerate(spans.tolist())
            for start in range(first, last, _BATCH)
        ]
        self.owners = np.arange(len(spans))  # the cluster that each segment is in
        self.rows = np.empty((min(max_rows, len(spans)), len(frames)), np.float32)
        # Each cluster's row, or -1. The first segments start with one, which the caller fills.
        self.places = np.where(self.owners < max_rows, self.owners, -1)

    def row(self, cluster: int) -> Floats:
        return np.asarray(self.rows[self.places[cluster]])

    def without_row(self) -> Ints:
        return np.flatnonzero((self.places < 0) & (self._members() > 0))

    def merge(self, kept: int, absorbed: int) -> None:
        """Both must have a row."""
        self.rows[self.places[kept]] += self.row(absorbed)
        self.places[absorbed] = -1
        self.owners[self.owners == absorbed] = kept

    def densities(self, clusters: Ints, at: int | None = None) -> Iterator[tuple[Batch, Floats]]:
        """The (clusters, frames) densities of every batch, or of those in the cluster `at`, computed anew.

        `clusters` must be sorted.
        """
        segments = np.flatnonzero(np.isin(self.owners, clusters))
        weights, targets = self._weights[segments], np.searchsorted(clusters, self.owners[segments])

        def compute(batch: Batch) -> tuple[Batch, Floats]:
            terms = gaussian.quadratic_terms(self._frames[batch.frames])
            logs = np.vstack([weights, self._weights[batch.segment]]) @ terms
            return batch, _summed_exponentials(logs[:-1], logs[-1], targets, len(clusters))

        chosen = (batch for batch in self._batches if at is None or self.owners[batch.segment] == at)
        return threads.ordered_map(compute, chosen)

    def allot(self, clusters: Ints, waits: Floats) -> Ints:
        """Give `clusters` rows, which the caller fills. `waits` says how far each cluster is from merging.

        If too few rows are free, small clusters lose theirs, since those are cheap to compute again. Among
        single segments and pairs, the ones that will merge last go first. A wait of −∞ keeps a row.
        """
        holders = np.flatnonzero(self.places >= 0)
        excess = max(0, len(holders) + len(clusters) - len(self.rows))
        holders = holders[waits[holders] > -np.inf]
        order = np.lexsort((-waits[holders], np.maximum(self._members()[holders], 2)))
        self.places[holders[order[:excess]]] = -1
        self.places[clusters] = np.setdiff1d(np.arange(len(self.rows)), self.places)[: len(clusters)]
        return np.asarray(self.places[clusters])

    def _members(self) -> Ints:
        return np.bincount(self.owners, minlength=len(self.owners))


@compiled
def _summed_exponentials(logs: Floats, own: Floats, targets: Ints, count: int) -> Floats:
    """Row i of exp(logs − own), added to row `targets[i]` of `count`.

    exp(x) = 2^n exp(r) with |r| ≤ ½ ln 2, by a Taylor series. That is three times as fast as numpy's.
    """
    f, sums = np.float32, np.zeros((count, len(own)), np.float32)
    for segment in range(len(logs)):
        row, target = logs[segment], sums[targets[segment]]
        for t in range(len(own)):
            x = min(max(row[t] - own[t], f(-_LOG_RANGE)), f(_LOG_RANGE))
            n = np.rint(x * f(1 / np.log(2)))
            r = x - n * f(np.log(2))
            series = f(1 / 6) + r * (f(1 / 24) + r * (f(1 / 120) + r * f(1 / 720)))
            power_of_two = np.int32((np.int32(n) + 127) << 23).view(np.float32)  # n in the exponent's bits
            target[t] += (f(1) + r * (f(1) + r * (f(1 / 2) + r * series))) * power_of_two
    return sums
