"""Whether one value of a setting is better than another beyond chance."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sail.scoring.result import Score

from ..cache.store import Cache, Stored


class StoredChance(Stored[float]):
    """The p of a one-sided paired t-test. It is stored, so that a finished run has no need of scipy.

    Recording i has the gain g_i, its seconds of error before less those after. For n recordings,
    t = √n · mean(g) / sd(g), and p = P(T > t) on n − 1 degrees of freedom. The recording is the unit, since a
    threshold makes one decision in each. So one recording alone shows nothing, however long it is.
    """

    kind = "tests"

    def __init__(self, before: Sequence[Score], after: Sequence[Score]) -> None:
        pairs = [pair for pair in zip(before, after, strict=True) if pair[0].scored_seconds]
        self.gains = [round(old.error_seconds - new.error_seconds, 6) for old, new in pairs]
        super().__init__(None, self.gains)

    def compute(self, cache: Cache) -> float:
        from scipy.special import stdtr

        count = len(self.gains)
        if count < 2 or sum(self.gains) <= 0:
            return 1.0
        mean, deviation = np.mean(self.gains), np.std(self.gains, ddof=1)
        return float(stdtr(count - 1, -math.sqrt(count) * mean / deviation)) if deviation else 0.0

    def load(self, path: Path) -> float:
        return float(path.read_bytes())
