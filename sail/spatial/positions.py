"""Where a recording's speech comes from, and when.

A position is a place of a mouth, to within a few centimetres. A person who moves has several, and people who
swap seats, or share a headset, have one in common.
"""

from dataclasses import dataclass

import numpy as np

from sail.arrays import Bools, Floats, Ints
from sail.segmentation.segments import Segments
from sail.spatial.onsets import STRIDE


@dataclass(frozen=True)
class Positions:
    """A mass is the share of a step's frequencies that hold new sound. Only masses above zero are listed."""

    steps: Ints  # sorted
    owners: Ints  # the position of each mass
    masses: Floats
    totals: Floats  # for each step, the mass of all sound
    similarities: Floats  # (positions, positions)

    @staticmethod
    def empty() -> "Positions":
        """For a recording whose channels tell nothing."""
        indices, numbers = np.empty(0, np.int32), np.empty(0, np.float32)
        return Positions(indices, indices, numbers, numbers, np.empty((0, 0), np.float32))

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

    def leaders(self, spans: Ints) -> Ints:
        """The position with the most mass in each [first, past-the-last) span of steps."""
        parts = np.searchsorted(self.steps, spans).tolist()
        masses = (np.bincount(self.owners[a:b], self.masses[a:b], minlength=1) for a, b in parts)
        return np.array([each.argmax() for each in masses], np.int64)


def step_spans(segments: Segments) -> Ints:
    """The [first, past-the-last) steps of each segment."""
    lasts = np.searchsorted(segments.owners, np.arange(len(segments)), side="right") - 1
    return np.asarray((np.column_stack([segments.starts, segments.spans[lasts, 1]]) + STRIDE - 1) // STRIDE)
