"""Incremental Gaussian mixtures, scored for the ICR stop (SAIL, eq. 5 to 7).

Write Dx(t) = Nx fx(t) for a cluster's density at frame t, weighted by its size. Eq. 6 then says that a merged
cluster's D is the sum of its parts', and eq. 5 becomes

    ln GLR(x, y) = Σ_{t∈x} [ln(N / Nx) − ln(1 + Dy(t) / Dx(t))] + the same with x and y swapped,

where N = Nx + Ny. So every Gaussian meets every frame once, in one matrix product, and never again.
"""

import numpy as np

from sail import gaussian, threads
from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints, compiled
from sail.clustering.bounded import BoundedAgglomeration
from sail.clustering.hierarchy import MergeTree
from sail.segmentation.segments import Segments
from sail.settings import configured

_LOG_RANGE = 70.0  # of a density against the frame's own segment's: sums of them stay within float32
_PRODUCT_LENGTH = 512
_BATCH = 2048  # frames


@configured
class IgmmClusterer:
    agglomeration: BoundedAgglomeration

    def __call__(self, evidence: Evidence, segments: Segments) -> MergeTree:
        def make(chosen: Ints) -> IncrementalMixtures:
            return IncrementalMixtures(*segments.frames_of(evidence.features, chosen))

        return self.agglomeration(make, len(segments), evidence.features.duration)


class IncrementalMixtures:
    def __init__(self, frames: Floats, spans: Ints) -> None:
        self._spans = spans
        self._sizes = (spans[:, 1] - spans[:, 0]).astype(np.float64)
        self._owners = np.arange(len(spans))  # the cluster that each segment is in
        self._densities = _weighted_densities(frames, spans)
        self._inverse_own = np.ones(len(frames), np.float32)  # 1 / D(t) of the cluster that frame t is in

    def __len__(self) -> int:
        return len(self._spans)

    def distances(self, cluster: int, others: Ints) -> Floats:
        shared = _shared_evidence(
            self._densities, self._inverse_own, self._spans, self._owners, cluster, others
        )
        own, other = self._sizes[cluster], self._sizes[others]
        log_glr: Floats = own * np.log1p(other / own) + other * np.log1p(own / other) - shared  # eq. 5
        return log_glr

    def merge(self, kept: int, absorbed: int, distance: float) -> float:
        self._densities[kept] += self._densities[absorbed]  # eq. 6
        self._sizes[kept] += self._sizes[absorbed]
        self._owners[self._owners == absorbed] = kept
        _invert(self._densities[kept], self._spans[self._owners == kept], self._inverse_own)
        return distance / float(self._sizes[kept])  # eq. 7


def _weighted_densities(frames: Floats, spans: Ints) -> Floats:
    """(segments, frames): each segment's D(t). Only ratios matter, so a frame's own segment is given 1."""
    frames = frames - frames.mean(axis=0, dtype=np.float64).astype(np.float32)
    sizes = spans[:, 1] - spans[:, 0]
    weights = gaussian.density_weights(*gaussian.moments(gaussian.statistics(frames, spans)))
    weights[:, 0] += np.log(sizes)
    owners = np.repeat(np.arange(len(spans)), sizes)
    densities = np.empty((len(spans), len(frames)), np.float32)

    def fill(first: int) -> None:
        batch = slice(first, first + _BATCH)
        logs = weights @ gaussian.quadratic_terms(frames[batch])
        _make_relative(logs, owners[batch])
        np.exp(logs, out=densities[:, batch])

    for _ in threads.ordered_map(fill, range(0, len(frames), _BATCH)):
        pass
    return densities


@compiled
def _make_relative(logs: Floats, owners: Ints) -> None:
    own, limit = np.empty(len(owners), np.float32), np.float32(_LOG_RANGE)
    for t in range(len(owners)):
        own[t] = logs[owners[t], t]
    for segment in range(len(logs)):
        row = logs[segment]
        for t in range(len(own)):
            row[t] = min(max(row[t] - own[t], -limit), limit)


@compiled
def _invert(density: Floats, spans: Ints, inverse: Floats) -> None:
    for span in range(len(spans)):
        source, target = density[spans[span, 0] : spans[span, 1]], inverse[spans[span, 0] : spans[span, 1]]
        for t in range(len(source)):
            target[t] = np.float32(1) / source[t]


@compiled
def _shared_evidence(
    densities: Floats, inverse_own: Floats, spans: Ints, owners: Ints, cluster: int, others: Ints
) -> Floats:
    """Σ_{t∈x} ln(1 + Dy/Dx) + Σ_{t∈y} ln(1 + Dx/Dy), for x = `cluster` and each y of `others`."""
    totals = np.zeros(len(others))
    places = np.full(len(owners), -1)
    for place in range(len(others)):
        places[others[place]] = place
    for segment in range(len(owners)):
        first, last = spans[segment, 0], spans[segment, 1]
        if owners[segment] == cluster:
            for place in range(len(others)):
                totals[place] += _sum_log1p(densities[others[place], first:last], inverse_own[first:last])
        elif places[owners[segment]] >= 0:
            gain = _sum_log1p(densities[cluster, first:last], inverse_own[first:last])
            totals[places[owners[segment]]] += gain
    return totals


@compiled
def _sum_log1p(density: Floats, inverse_own: Floats) -> float:
    """Σ ln(1 + density × inverse_own), as the logarithm of a product: hundreds of terms share one."""
    total = 0.0
    for first in range(0, len(density), _PRODUCT_LENGTH):
        above, below = density[first : first + _PRODUCT_LENGTH], inverse_own[first : first + _PRODUCT_LENGTH]
        product = 1.0
        for t in range(len(above)):
            product *= 1.0 + np.float64(above[t]) * np.float64(below[t])
        if product < np.inf:
            total += np.log(product)
        else:  # no term is below 1, so an overflow cannot go unnoticed
            for t in range(len(above)):
                total += np.log(1.0 + np.float64(above[t]) * np.float64(below[t]))
    return total
