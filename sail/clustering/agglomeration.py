"""The agglomeration loop (SAIL, algorithm 2), for any model of a cluster."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from sail.arrays import Floats, Ints
from sail.clustering.hierarchy import MergeTree


class Clusters(Protocol):
    """Clusters that can be compared and merged in place. Each starts as one segment, under its index."""

    def __len__(self) -> int:
        """How many there were at the start."""
        ...

    def distances(self, cluster: int, others: Ints) -> Floats:
        """Finite and symmetric; the smallest merges."""
        ...

    def merge(self, kept: int, absorbed: int, distance: float) -> float:
        """Join two clusters under the name `kept`, and return the score that the stopping rule will read."""
        ...


def merge_steps(clusters: Clusters) -> Iterator[tuple[int, int, float]]:
    """Merge the closest pair until one cluster is left, yielding (kept, absorbed, score) after each."""
    count = len(clusters)
    table = np.full((count, count), np.inf)
    for cluster in range(count - 1):
        later = np.arange(cluster + 1, count)
        table[cluster, later] = table[later, cluster] = clusters.distances(cluster, later)
    alive = np.arange(count)
    nearest = table.argmin(axis=1)  # kept up to date, so that no step searches the whole table
    while len(alive) > 1:
        first = int(alive[table[alive, nearest[alive]].argmin()])
        kept, absorbed = sorted((first, int(nearest[first])))
        yield kept, absorbed, clusters.merge(kept, absorbed, float(table[kept, absorbed]))
        alive = alive[alive != absorbed]
        others = alive[alive != kept]
        table[alive, absorbed] = np.inf
        if len(others):
            table[kept, others] = table[others, kept] = clusters.distances(kept, others)
        # A pair with `kept` that has come closer is found from `kept`'s own row.
        stale = alive[(nearest[alive] == kept) | (nearest[alive] == absorbed) | (alive == kept)]
        nearest[stale] = table[stale].argmin(axis=1)


def agglomerate(clusters: Clusters) -> MergeTree:
    steps = np.array(list(merge_steps(clusters)), np.float64).reshape(-1, 3)[::-1]
    return MergeTree(steps[:, :2].astype(np.int64), steps[:, 2].copy())
