"""Agglomeration in bounded memory and linear time, for recordings too long for the exact form.

Each section of the recording is clustered exactly, down to a few dozen clusters. Neighbouring sections are
then pooled, a few at a time, and each cluster is represented by an even sample of its segments. No step sees
much more than one section of speech, so thresholds tuned on recordings of about that length still hold.
"""

from collections.abc import Callable
from itertools import islice
from typing import Annotated

import numpy as np

from sail import threads
from sail.arrays import Floats, Ints
from sail.clustering.agglomeration import Clusters, agglomerate, merge_steps
from sail.clustering.hierarchy import MergeTree
from sail.sections import Sections
from sail.settings import Count, Within, configured

Group = list[int]  # the segments of one cluster, its lowest first
Merge = tuple[int, int, float]


@configured
class BoundedAgglomeration:
    sections: Sections
    clusters_kept: Count  # of each section
    sections_pooled: Annotated[int, Within(2)]

    def __call__(self, make: Callable[[Ints], Clusters], segments: int, seconds: float) -> MergeTree:
        """Cluster `segments` segments, which are in order of time. `make` models any choice of them."""
        spans = self.sections.spans(seconds, segments).tolist()
        if len(spans) == 1:
            return agglomerate(make(np.arange(segments)))
        pools = [[[segment] for segment in range(first, last)] for first, last in spans]
        keep, pooled = self.clusters_kept, self.sections_pooled
        budget = max(len(pools[0]), pooled * keep)
        lower: list[Merge] = []
        while len(pools) > 1:
            reduced = list(threads.ordered_map(lambda pool: _reduce(make, pool, budget, keep), pools))
            lower += [merge for _, merges in reduced for merge in merges]
            pools = [
                [group for groups, _ in reduced[first : first + pooled] for group in groups]
                for first in range(0, len(reduced), pooled)
            ]
        top = _reduce(make, pools[0], budget, 1)[1]
        # Merges inside sections are not sorted by score. They get the lowest, so no rule stops among them.
        lowest = min(score for _, _, score in top)
        steps = np.array([(kept, absorbed, lowest) for kept, absorbed, _ in lower] + top)[::-1]
        return MergeTree(steps[:, :2].astype(np.int64), steps[:, 2].copy())


def _reduce(
    make: Callable[[Ints], Clusters], groups: list[Group], budget: int, keep: int
) -> tuple[list[Group], list[Merge]]:
    """Merge `groups` down to `keep`, modelling them with about `budget` of their segments."""
    if len(groups) <= keep:
        return groups, []
    share = min(1.0, budget / sum(map(len, groups)))
    samples = [_even_sample(group, share) for group in groups]
    left = dict(enumerate(groups))
    merges = []
    for kept, absorbed, score in islice(merge_steps(_Grouped(make, samples)), len(groups) - keep):
        merges.append((left[kept][0], left[absorbed][0], score))
        left[kept] = sorted(left[kept] + left.pop(absorbed))
    return list(left.values()), merges


def _even_sample(group: Group, share: float) -> Group:
    size = max(1, round(share * len(group)))
    return [group[int((index + 0.5) * len(group) / size)] for index in range(size)]


class _Grouped:
    """Clusters that start as groups of segments."""

    def __init__(self, make: Callable[[Ints], Clusters], groups: list[Group]) -> None:
        chosen = np.sort(np.concatenate(groups))
        self._clusters = make(chosen)
        self._names = np.searchsorted(chosen, [group[0] for group in groups])
        for name, group in zip(self._names.tolist(), groups, strict=True):
            for member in np.searchsorted(chosen, group[1:]).tolist():
                self._clusters.merge(name, member, 0.0)

    def __len__(self) -> int:
        return len(self._names)

    def distances(self, cluster: int, others: Ints) -> Floats:
        return self._clusters.distances(int(self._names[cluster]), self._names[others])

    def merge(self, kept: int, absorbed: int, distance: float) -> float:
        return self._clusters.merge(int(self._names[kept]), int(self._names[absorbed]), distance)
