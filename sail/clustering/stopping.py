"""Stopping rules: from a hierarchy's scores to the number of speakers."""

import math
from dataclasses import dataclass

import numpy as np

from sail.arrays import Floats


@dataclass(frozen=True)
class StopAtFirstAbove:
    """Merge until a merge scores above the threshold. This is the BIC rule, where the threshold is λ."""

    threshold: float
    min_threshold: float = -math.inf  # a lower threshold acts as this

    def __call__(self, scores: Floats) -> int:
        above = np.flatnonzero(scores > max(self.threshold, self.min_threshold))
        return int(above[-1]) + 2 if len(above) else 1


@dataclass(frozen=True)
class UndoWhileAbove:
    """From the last merge backwards, undo merges while they score above the threshold.

    This is the ICR rule (SAIL, section IV-B), where the threshold is η.
    """

    threshold: float

    def __call__(self, scores: Floats) -> int:
        below = np.flatnonzero(scores <= self.threshold)
        return int(below[0] if len(below) else len(scores)) + 1
