"""Incremental Gaussian mixtures, scored for the ICR stop (SAIL, eq. 5 to 7).

Write Dx(t) = Nx fx(t) for a cluster's density at frame t, weighted by its size. Eq. 6 then says that a merged
cluster's D is the sum of its parts', and eq. 5 becomes

    ln GLR(x, y) = Σ_{t∈x} [ln(N / Nx) − ln(1 + Dy(t) / Dx(t))] + the same with x and y swapped,

where N = Nx + Ny. So the clustering needs only the table S(y, x) = Σ_{t∈x} ln(1 + Dy(t) / Dx(t)), and a merge
changes one row and one column of it.
"""

from typing import Annotated

import numpy as np

from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints, compiled
from sail.clustering.bounded import BoundedAgglomeration
from sail.clustering.density_table import DensityTable
from sail.clustering.hierarchy import MergeTree
from sail.segmentation.segments import Segments
from sail.settings import Within, configured

_PRODUCT_LENGTH = 512
_ROWS_AHEAD = 48  # of densities, computed together: one alone costs as much as ten more


@configured
class IgmmClusterer:
    table_megabytes: Annotated[float, Within(0, 1e6)]
    agglomeration: BoundedAgglomeration

    def __call__(self, evidence: Evidence, segments: Segments) -> MergeTree:
        def make(chosen: Ints) -> IncrementalMixtures:
            return IncrementalMixtures(*segments.frames_of(evidence.features, chosen), self.table_megabytes)

        return self.agglomeration(make, len(segments), evidence.features.duration)


class IncrementalMixtures:
    """`table_megabytes` changes only the time and the memory, not the result."""

    def __init__(self, frames: Floats, spans: Ints, table_megabytes: float) -> None:
        self._spans = spans
        self._sizes = (spans[:, 1] - spans[:, 0]).astype(np.float64)
        max_rows = max(2 * _ROWS_AHEAD, int(table_megabytes * 1e6 / (4 * len(frames))))
        self._table = DensityTable(frames, spans, max_rows)
        self._inverse_own = np.ones(len(frames), np.float32)  # 1 / D(t) of the cluster that frame t is in
        self._shared = np.zeros((len(spans), len(spans)))  # S(y, x)
        self._changed: set[int] = set()  # the clusters whose row and column of S are out of date
        rows = self._table.rows
        for batch, densities in self._table.densities(np.arange(len(spans))):
            self._shared[:, batch.segment] += _sums_by_row(densities, self._inverse_own[batch.frames])
            rows[:, batch.frames] = densities[: len(rows)]

    def __len__(self) -> int:
        return len(self._spans)

    def distances(self, cluster: int, others: Ints) -> Floats:
        while self._changed:
            self._update_shared(self._changed.pop())
        return self._log_glr(cluster, others)

    def merge(self, kept: int, absorbed: int, distance: float) -> float:
        self._ensure_rows(kept, absorbed)
        self._table.merge(kept, absorbed)  # eq. 6
        self._sizes[kept] += self._sizes[absorbed]
        _invert(self._table.row(kept), self._spans[self._table.owners == kept], self._inverse_own)
        self._changed = self._changed - {absorbed} | {kept}
        return distance / float(self._sizes[kept])  # eq. 7

    def _log_glr(self, x: int, y: Ints) -> Floats:
        """Eq. 5."""
        own, other, shared = self._sizes[x], self._sizes[y], self._shared[x, y] + self._shared[y, x]
        return np.asarray(own * np.log1p(other / own) + other * np.log1p(own / other) - shared)

    def _update_shared(self, cluster: int) -> None:
        self._ensure_rows(cluster)
        table, inverse = self._table, self._inverse_own
        _update_from_rows(self._shared, table.rows, table.places, inverse, self._spans, table.owners, cluster)
        if len(lacking := table.without_row()):
            for batch, densities in table.densities(lacking, at=cluster):
                self._shared[lacking, cluster] += _sums_by_row(densities, inverse[batch.frames])

    def _ensure_rows(self, *needed: int) -> None:
        """With them come the rows of the clusters that are nearest to another, and so will merge next."""
        table = self._table
        if all(table.places[cluster] >= 0 for cluster in needed):
            return
        lacking, alive, nearest = table.without_row(), np.unique(table.owners), np.zeros(len(self))
        nearest[alive] = [self._log_glr(x, alive[alive != x]).min() for x in alive]
        nearest[list(needed)] = -np.inf
        chosen = np.sort(lacking[np.argsort(nearest[lacking])[:_ROWS_AHEAD]])
        rows = table.allot(chosen, nearest)
        for batch, densities in table.densities(chosen):
            table.rows[rows, batch.frames] = densities


@compiled
def _invert(density: Floats, spans: Ints, inverse: Floats) -> None:
    for span in range(len(spans)):
        source, target = density[spans[span, 0] : spans[span, 1]], inverse[spans[span, 0] : spans[span, 1]]
        for t in range(len(source)):
            target[t] = np.float32(1) / source[t]


@compiled
def _update_from_rows(
    shared: Floats, rows: Floats, places: Ints, inverse_own: Floats, spans: Ints, owners: Ints, cluster: int
) -> None:
    """S(cluster, x) for every x, and S(y, cluster) for every y that has a row of densities; else 0."""
    for other in range(len(shared)):
        shared[cluster, other] = shared[other, cluster] = 0
    for segment in range(len(owners)):
        first, last = spans[segment, 0], spans[segment, 1]
        inverse = inverse_own[first:last]
        if owners[segment] != cluster:
            shared[cluster, owners[segment]] += _sum_log1p(rows[places[cluster], first:last], inverse)
            continue
        for other in range(len(places)):
            if other != cluster and places[other] >= 0:
                shared[other, cluster] += _sum_log1p(rows[places[other], first:last], inverse)


@compiled
def _sums_by_row(densities: Floats, inverse_own: Floats) -> Floats:
    sums = np.empty(len(densities))
    for row in range(len(densities)):
        sums[row] = _sum_log1p(densities[row], inverse_own)
    return sums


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
