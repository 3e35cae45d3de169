"""A hierarchy has a level for each number of speakers: a partition of the segments. It holds no threshold.

`scores[k - 1]` is what the stopping rule reads about the step from k + 1 speakers down to k: the higher,
the more those two differ. So a hierarchy reaches up to `len(scores) + 1` speakers.
"""

from dataclasses import dataclass

import numpy as np

from sail.arrays import Floats, Ints
from sail.errors import SailError

MOST_SPEAKERS = 128  # the most levels that our own clusterers give


@dataclass(frozen=True)
class MergeTree:
    """Nested partitions. A cluster is named by its lowest segment."""

    merges: Ints  # (segments - 1, 2): the kept and the absorbed cluster; row k - 1 leaves k clusters
    scores: Floats

    def labels(self, count: int) -> Ints:
        """A label from 0 to `count` - 1 for each segment."""
        roots = np.arange(len(self.merges) + 1)
        kept, absorbed = self.merges[count - 1 :].T
        roots[absorbed] = kept
        while (roots != (above := roots[roots])).any():
            roots = above
        return np.unique(roots, return_inverse=True)[1]


@dataclass(frozen=True)
class Partitions:
    """Partitions that need not nest, because segments were moved between merges."""

    levels: Ints  # (counts, segments): row k - 1 uses each of the labels 0 to k - 1
    scores: Floats

    def __post_init__(self) -> None:
        object.__setattr__(self, "levels", np.asarray(self.levels))  # an outside clusterer may give lists
        object.__setattr__(self, "scores", np.asarray(self.scores, np.float64))
        if self.levels.ndim != 2 or self.scores.shape != (len(self.levels) - 1,):
            raise SailError("Partitions need a row of labels for each count, and one score fewer than rows")

    def labels(self, count: int) -> Ints:
        return np.asarray(self.levels[count - 1], np.int64)


Hierarchy = MergeTree | Partitions


def keeping_every_label(before: Ints, after: Ints) -> Ints:
    """The labels `after`, but a cluster that has become empty gets back the members that it had `before`."""
    while (lost := np.bincount(after, minlength=before.max() + 1)[before] == 0).any():
        after = np.where(lost, before, after)
    return after
