"""Where a recording's speech comes from, and when.

A position is a place of a mouth, to within a few centimetres. A person who moves has several, and people who
swap seats, or share a headset, have one in common.
"""

from dataclasses import dataclass

import numpy as np

from sail.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Positions:
    """How much sound comes from each position in each step of 20 ms.

    A position's *mass* in a step is the weight of its onsets there, as a share of all frequencies. Only
    masses above zero are listed: `steps`, `owners` and `masses` have an entry for each.
    """

    steps: Ints  # sorted
    owners: Ints  # the position of each mass
    masses: Floats
    totals: Floats  # for each step, the mass of all sound
    speech: Bools  # for each step, whether one channel shows speech
    similarities: Floats  # (positions, positions); tells neighbours apart, but also two poses of one head
    coarse_similarities: Floats  # low only for places that are far apart

    @staticmethod
    def empty() -> "Positions":
        """For a recording whose channels tell nothing."""
        indices, numbers = np.empty(0, np.int32), np.empty(0, np.float32)
        return Positions(
            indices, indices, numbers, numbers, np.empty(0, bool), *np.empty((2, 0, 0), np.float32)
        )

    def __len__(self) -> int:
        return len(self.similarities)

    def track(self, chosen: Bools) -> Floats:
        """For each step, the sum of some of the masses."""
        return np.bincount(self.steps[chosen], self.masses[chosen], len(self.totals)).astype(np.float32)

    def table(self, first: int, last: int) -> Floats:
        """(steps, positions): the masses from step `first` to `last`."""
        part = slice(*np.searchsorted(self.steps, [first, last]))
        table = np.zeros((last - first, len(self)), np.float32)
        np.add.at(table, (self.steps[part] - first, self.owners[part]), self.masses[part])
        return table
