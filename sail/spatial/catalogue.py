"""Knowing a position again in a later section of a long recording."""

import numpy as np

from sail.arrays import Array, Floats, Ints
from sail.spatial import hermitian
from sail.spatial.coherence import cross_similarities


class Catalogue:
    """The positions so far. Each section has its own whitening, so their scatters are kept without any."""

    def __init__(self, pooled_frequencies: int, same_similarity: float, max_positions: int) -> None:
        self._pooled, self._same, self._most = pooled_frequencies, same_similarity, max_positions
        self._scatters: list[Floats] = []
        self.similarities: Floats = np.empty((0, 0), np.float32)

    def enter(self, halves: Floats, whiteners: Array) -> Ints:
        """The number of each of a section's positions, from its (2, frequencies, M²) scatters."""
        known = len(self._scatters)
        earlier = [hermitian.transformed(scatters, whiteners) for scatters in self._scatters]
        alike = cross_similarities(np.array([*earlier, *halves]), self._pooled)
        numbers, rows, inverses = [], list(range(known)), np.linalg.inv(whiteners)
        for row, scatters in enumerate(halves, known):
            raw = hermitian.transformed(scatters, inverses)
            closest = int(alike[row, rows].argmax()) if rows else 0
            if rows and (alike[row, rows[closest]] > self._same or len(rows) == self._most):
                self._scatters[closest] += raw
                numbers.append(closest)
            else:
                self._scatters.append(raw)
                numbers.append(len(rows))
                rows.append(row)
        before, self.similarities = self.similarities, alike[np.ix_(rows, rows)]
        self.similarities[:known, :known] = before
        return np.array(numbers, np.int32)
