"""How far a DER would move on other recordings of the same kind, and whether two systems really differ.

The recording is the unit, since the errors within one are far from independent.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sail.arrays import Array, Floats
from sail.scoring.result import Score

LEVEL = 0.05
RESAMPLES = 10_000
EXACT_RECORDINGS = 16
FEWEST_RECORDINGS = 6  # with fewer, the smallest p that there can be, 2 / 2ⁿ, is above LEVEL
_BATCH = 250


class Estimate(NamedTuple):
    """In percent, with its 95% interval. What is undefined is NaN."""

    value: float
    low: float
    high: float


class Comparison:
    """Systems, known by their place in `scores`, on the same recordings under one protocol."""

    def __init__(self, scores: Sequence[Sequence[Score]], seed: int = 0) -> None:
        self.ders = [sum(own, Score()).der for own in scores]
        errors = [[each.error_seconds for each in own] for own in scores]
        # Whole microseconds add exactly in any order, so ties are ties and no thread count changes a figure.
        times = np.rint(np.array([*errors, [each.scored_seconds for each in scores[0]]]).T * 1e6)
        times = times[times.any(axis=1)]
        self._count, self._totals = len(times), times.sum(axis=0)
        self._is_defined = np.count_nonzero(times[:, -1]) > 1
        if self._is_defined:
            random = np.random.default_rng(seed)
            resampled = _sums(lambda: _draws(random, self._count), times)
            resampled = resampled[resampled[:, -1] > 0]
            self._resampled = 100 * resampled[:, :-1] / resampled[:, -1:]
            self._flipped = _flipped_sums(random, times)

    def der(self, system: int) -> Estimate:
        """With a percentile bootstrap interval over recordings."""
        return Estimate(self.ders[system], *self._interval(lambda ders: ders[:, system]))

    def difference(self, first: int, second: int) -> Estimate:
        """The first's DER less the second's. Both are taken on the same resamples."""
        interval = self._interval(lambda ders: ders[:, first] - ders[:, second])
        return Estimate(self.ders[first] - self.ders[second], *interval)

    def p_value(self, first: int, second: int) -> float:
        """Two-sided: how often swapping the two systems' outputs, by recording, gives as wide a gap."""
        if not self._is_defined:
            return math.nan
        gaps = np.abs(self._flipped[:, first] - self._flipped[:, second])
        return float(np.mean(gaps >= abs(self._totals[first] - self._totals[second])))

    def _interval(self, figure: Callable[[Floats], Floats]) -> tuple[float, float]:
        if not self._is_defined:
            return math.nan, math.nan
        tail = _expanded_tail(self._count)
        low, high = np.quantile(figure(self._resampled), [tail, 1 - tail]).tolist()
        return low, high


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p, raised for being one of several tests (Holm, 1979)."""
    order = sorted((p, place) for place, p in enumerate(p_values) if not math.isnan(p))
    adjusted, highest = list(p_values), 0.0
    for rank, (p, place) in enumerate(order):
        adjusted[place] = highest = min(1.0, max(highest, p * (len(order) - rank)))
    return adjusted


def _expanded_tail(count: int) -> float:
    """Plain percentiles are too narrow for a dozen recordings. These are as wide as Student's interval."""
    from scipy.special import ndtr, stdtrit

    return float(ndtr(math.sqrt(count / (count - 1)) * stdtrit(count - 1, LEVEL / 2)))


def _draws(random: np.random.Generator, count: int) -> Array:
    """How many times each recording is drawn, in each of a batch of resamples."""
    drawn = random.integers(count, size=(_BATCH, count)) + count * np.arange(_BATCH)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)


def _flipped_sums(random: np.random.Generator, times: Floats) -> Floats:
    """Sums under every choice of signs, or under a sample of them and the observed one."""
    count = len(times)
    if count <= EXACT_RECORDINGS:
        signs = 1.0 - 2 * (np.arange(2**count)[:, None] >> np.arange(count) & 1)
        return np.asarray(signs @ times)
    sampled = _sums(lambda: 1 - 2 * random.integers(2, size=(_BATCH, count), dtype=np.int8), times)
    return np.vstack([times.sum(axis=0), sampled])


def _sums(weights: Callable[[], Array], times: Floats) -> Floats:
    return np.concatenate([weights().astype(np.float64) @ times for _ in range(RESAMPLES // _BATCH)])
