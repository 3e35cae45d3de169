"""Matching the positions of each section of a long recording with those of earlier sections."""

import numpy as np

from sail.arrays import Floats, Ints
from sail.spatial import hermitian
from sail.spatial.coherence import cosines, cross_coherences
from sail.spatial.onsets import Whitening


class Catalogue:
    """The positions so far. Each section has its own whitening, so their scatters are kept without any."""

    def __init__(self, pooled_frequencies: int, same_similarity: float, max_positions: int) -> None:
        self._pooled, self._same, self._most = pooled_frequencies, same_similarity, max_positions
        self._scatters: list[Floats] = []
        self.tables: Floats = np.empty((2, 0, 0), np.float32)  # similarities, and those half whitened

    def enter(self, halves: Floats, whitening: Whitening) -> Ints:
        """The number of each of a section's positions, from its (2, frequencies, M²) scatters."""
        if not len(halves):
            return np.empty(0, np.int32)
        known, whiteners = len(self._scatters), whitening.matrices
        earlier = [hermitian.transformed(scatters, whiteners) for scatters in self._scatters]
        both = np.array([*earlier, *halves])
        alike, coarse = (
            cosines(cross_coherences(each, self._pooled))
            for each in (both, hermitian.transformed(both, whitening.halfway))
        )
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
        before, self.tables = self.tables, np.array([each[np.ix_(rows, rows)] for each in (alike, coarse)])
        self.tables[:, :known, :known] = before
        return np.array(numbers, np.int32)
