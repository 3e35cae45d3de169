"""Choosing which subsegments get a neural embedding, the most costly step for each second of speech."""

import numpy as np

from sail.arrays import Floats, Ints
from sail.embedding.grouping import ward
from sail.settings import Count, Share, configured


@configured
class StratifiedSample:
    """Cheap speaker features sort the subsegments into groups, and each group is sampled evenly over time.

    A group of N frames gets a share of the budget in proportion to N^`size_power`. With a power below 1, a
    person who says little gets more than their share.
    """

    groups: Count
    size_power: Share

    def __call__(self, features: Floats, sizes: Ints, budget: float) -> Ints:
        """The sorted indices of subsegments with about `budget` frames in all."""
        if sizes.sum() <= budget:
            return np.arange(len(sizes))
        groups = ward(features, self.groups) if features.shape[1] else np.zeros(len(sizes), np.int64)
        totals = np.bincount(groups, sizes)
        ranks = np.empty(len(sizes))
        for group, total in enumerate(totals):
            members = np.flatnonzero(groups == group)
            # In the order of the fractions of 1, 2, 3... times the golden ratio, the first few are always
            # spread evenly over time. Dividing by the size brings long subsegments forward.
            fractions = np.arange(1, len(members) + 1) * (5**0.5 - 1) / 2 % 1
            order = members[np.argsort(fractions / sizes[members])]
            ranks[order] = (np.cumsum(sizes[order]) - sizes[order]) / total**self.size_power
        order = np.argsort(ranks, kind="stable")
        return np.sort(order[: max(2, np.searchsorted(np.cumsum(sizes[order]), budget))])
