"""How alike the places of two groups of onsets are.

The coherence of groups a and b is the weighted mean, over pairs of onsets at about the same frequency, of

    c(a, b) = |z_aᴴ z_b|² − 1 / M.

It is 0 for sound from everywhere, and being a mean over pairs it does not grow with the amount of speech.
Their similarity is c(a, b) / √(c(a, a) c(b, b)): 1 for one position, and about 0 for two seats.
"""

from dataclasses import dataclass

import numpy as np

from sail.arrays import Floats
from sail.spatial import hermitian

_TINY = 1e-6


@dataclass(frozen=True)
class Pairs:
    """(groups, groups) twice: the sum of c over pairs of onsets, and the weight of those pairs."""

    sums: Floats
    weights: Floats

    @classmethod
    def between(cls, first: Floats, second: Floats) -> "Pairs":
        """From two (groups, frequencies, M²) arrays of Σ w z zᴴ. An onset must not meet itself."""
        totals = [hermitian.trace(first), hermitian.trace(second)]
        weights = totals[0] @ totals[1].T
        products = np.tensordot(first, second, ((1, 2), (1, 2)))
        return cls(products - weights * hermitian.isotropic(first.shape[-1])[0], weights)

    def of_groups(self, members: Floats) -> "Pairs":
        """For larger groups, where `members` is (groups, larger groups)."""
        return Pairs(members.T @ self.sums @ members, members.T @ self.weights @ members)

    def coherences(self, prior_weight: float = 0.0) -> Floats:
        return np.asarray(
            (self.sums + self.sums.T) / (self.weights + self.weights.T + 2 * prior_weight + _TINY)
        )


def similarities(coherences: Floats, own: Floats) -> Floats:
    """`own` is each group's coherence with itself."""
    scales = np.sqrt(np.maximum(own, _TINY))
    return np.asarray(coherences / scales / scales[:, None])


def novelty(alike: Floats, group: int, others: list[int]) -> float:
    """1 − R² of the sum of `others`, with no negative weight, that is most like `group`."""
    among, target, weights = alike[np.ix_(others, others)], alike[others, group], np.zeros(len(others))
    np.fill_diagonal(among, 1)
    for _ in range(min(len(others), 4)):  # matching pursuit; hardly more people than this talk at once
        left = target - among @ weights
        weights[left.argmax()] += max(0.0, left.max())
    return float(1 - 2 * weights @ target + weights @ among @ weights)


def cross_coherences(halves: Floats, pooled_frequencies: int) -> Floats:
    """The coherences of groups, from the (groups, 2, frequencies, M²) scatters of two halves of each.

    Pooling frequencies keeps the direct sound and blurs the late echoes, which change as a head moves.
    """
    pooled = np.add.reduceat(halves, np.arange(0, halves.shape[2], pooled_frequencies), axis=2)
    return Pairs.between(pooled[:, 0], pooled[:, 1]).coherences()


def cosines(coherences: Floats) -> Floats:
    """Similarities from -1 to 1. Sound that is not like itself comes from everywhere, and is like all."""
    alike = similarities(coherences, coherences.diagonal()).clip(-1, 1)
    diffuse = coherences.diagonal() <= _TINY
    alike[diffuse] = alike[:, diffuse] = 1
    return np.asarray(alike, np.float32)
