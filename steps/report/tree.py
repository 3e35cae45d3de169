"""The last merges of a hierarchy, laid out as a tree above the scores that the stopping rule read."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sail.arrays import Floats, Ints
from sail.clustering.hierarchy import Hierarchy, MergeTree

USUAL_LEAVES, MOST_LEAVES = 24, 60
LEFT, RIGHT = 44, 392
TREE_TOP, TREE_BOTTOM, SCORES_TOP, SCORES_BOTTOM = 22, 146, 166, 226


@dataclass
class Cluster:
    """A cluster at one number of speakers, and those of the next finer partition that went mostly to it."""

    count: int
    members: Ints
    parts: list["Cluster"] = field(default_factory=list)


class Branch(NamedTuple):
    path: str
    width: float
    colour: str
    title: str


class Merge(NamedTuple):
    x: float
    y: float
    left: int  # the number of clusters after it
    score: float
    is_made: bool


def nested(hierarchy: Hierarchy, sizes: Ints, leaves: int) -> Cluster:
    """The partitions into 1 to `leaves` clusters. Where they nest, this is exactly the merge tree."""
    root = Cluster(1, np.arange(len(sizes)))
    coarse, above = [root], hierarchy.labels(1)
    for count in range(2, leaves + 1):
        labels = hierarchy.labels(count)
        fine = [Cluster(count, np.flatnonzero(labels == label)) for label in range(count)]
        for cluster in (each for each in fine if len(each.members)):
            coarse[np.bincount(above[cluster.members], sizes[cluster.members]).argmax()].parts.append(cluster)
        coarse, above = fine, labels
    return root


class TreeDrawing:
    """Merges run from left to right. They are spaced by their order, since scores need not rise with it."""

    def __init__(
        self,
        hierarchy: Hierarchy,
        sizes: Ints,
        count: int,
        threshold: float | None,
        describe: Callable[[Ints], tuple[str, str]],
    ) -> None:
        """`count` is where clustering stopped. `describe` gives a colour and a title for some segments."""
        self.threshold_value = threshold
        self.count, self.nests, self.segments = count, isinstance(hierarchy, MergeTree), len(sizes)
        self.leaves = min(len(hierarchy.scores) + 1, max(USUAL_LEAVES, min(count + 6, MOST_LEAVES)))
        self.step = (RIGHT - LEFT) / self.leaves
        self.stop = self.x(count - 0.5) if count <= self.leaves else None
        self._sizes, self._describe = sizes, describe
        root = nested(hierarchy, sizes, self.leaves)
        self._rows = iter(np.linspace(TREE_TOP, TREE_BOTTOM, 2 * _tips(root) + 1)[1::2].tolist())
        self.branches: list[Branch] = []
        self._add(root, self._place(root), RIGHT, None)

        scores = hierarchy.scores[: self.leaves - 1]
        self._low, self._high = _extent(scores, threshold or 0.0)
        self.threshold, self.zero = None if threshold is None else self.y(threshold), self.y(0)
        self.merges = [
            Merge(self.x(left), self.y(score), left, score, left >= count)
            for left, score in enumerate(scores.tolist(), 1)
        ]
        self.levels = [(self.y(level), f"{level:.3g}") for level in (self._low, self._high)]
        every = math.ceil(self.leaves / 25) * 5 if self.leaves > 12 else 1
        self.ticks = [
            (self.x(left), left) for left in range(1, self.leaves) if left == 1 or left % every == 0
        ]

    def x(self, count: float) -> float:
        return round(RIGHT - count * self.step, 1)

    def y(self, score: float) -> float:
        share = np.clip(np.nan_to_num((score - self._low) / (self._high - self._low)), 0, 1)
        return round(float(SCORES_BOTTOM - share * (SCORES_BOTTOM - SCORES_TOP)), 1)

    def _place(self, cluster: Cluster) -> tuple[float, float]:
        """Where the cluster's branch begins. The branches that end there are added."""
        while len(cluster.parts) == 1:
            cluster = cluster.parts[0]
        x = self.x(cluster.count)
        if not cluster.parts:
            return x, round(next(self._rows), 1)
        starts = [self._place(part) for part in cluster.parts]
        y = round((starts[0][1] + starts[-1][1]) / 2, 1)
        for part, start in zip(cluster.parts, starts, strict=True):
            self._add(part, start, x, y)
        return x, y

    def _add(self, cluster: Cluster, start: tuple[float, float], x: float, y: float | None) -> None:
        share = self._sizes[cluster.members].sum() / self._sizes.sum()
        path = f"M{start[0]:g} {start[1]:g}H{x:g}" + ("" if y is None else f"V{y:g}")
        self.branches.append(
            Branch(path, round(0.8 + 5 * math.sqrt(share), 1), *self._describe(cluster.members))
        )


def _tips(cluster: Cluster) -> int:
    return sum(map(_tips, cluster.parts)) or 1


def _extent(scores: Floats, threshold: float) -> tuple[float, float]:
    shown = [0.0, threshold, *scores[np.isfinite(scores)].tolist()]
    return min(shown), max(shown) if max(shown) > min(shown) else 1.0
