"""Clustering speaker embeddings by the cosine distance of centroids, discounted where speech is scarce.

    score(x, y) = (1 − cos(cx, cy)) · h / (h + H),    h = Sx Sy / (Sx + Sy),

where S is a cluster's seconds of embedded speech and H is a few seconds. For small clusters this is Ward's
criterion, so a stray piece, whose centroid is mostly noise, joins a speaker early. For large ones it is the
plain distance, which does not grow with the amount of speech. The score then rises if the segmentation
network tells the two apart. The pair with the lowest score merges.
"""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from sail.activity.posteriors import sections
from sail.arrays import Array, Floats, Ints
from sail.clustering.agglomeration import merge_steps
from sail.clustering.hierarchy import MOST_SPEAKERS, Partitions, keeping_every_label
from sail.clustering.local_speakers import NetworkHints
from sail.clustering.quiet_speakers import with_quiet_speakers
from sail.parts import Evidence, Segments

_KEPT_OF_SECTION = 32
# H grows with the embedded speech: among more pieces, a few odd ones are likelier to resemble each other.
_HALF_SURE_SECONDS, _HALF_SURE_SHARE, _HALF_SURE_SECTIONS = 2.0, 0.0035, 0.15
_HALF_SURE_PIECE = 0.5  # seconds


@dataclass(frozen=True)
class CentroidClusterer:
    """Reads two tracks: `embeddings`, a unit vector for each segment, and `seconds`, its weight."""

    least_distance: float  # of a split that is kept on the ladder
    hints: NetworkHints

    def __call__(self, evidence: Evidence, segments: Segments) -> Partitions:
        section = np.searchsorted(sections(len(evidence.features))[:, 1], segments.starts, side="right")
        points = Points(segments.tracks["embeddings"], segments.tracks["seconds"], section)
        factors = self.hints(evidence, segments)
        labels: Ints = np.arange(len(segments))
        if section[0] != section[-1]:  # so that no table of distances grows with the square of the length
            kept_of_each = max(_KEPT_OF_SECTION, -(-MOST_SPEAKERS // len(np.unique(section))))
            for members in (np.flatnonzero(section == number) for number in np.unique(section)):
                labels[members] = members[0] + points[members].grouped(kept_of_each)
        labels = points.grouped(MOST_SPEAKERS, _renumbered(labels))
        rows, scores = [labels], []
        while count := int(labels.max()):
            everybody = np.arange(count + 1)
            table = _Centroids(points, labels).distances(everybody, everybody) * factors(labels)
            np.fill_diagonal(table, np.inf)
            kept, absorbed = np.unravel_index(table.argmin(), table.shape)
            labels = points.reassigned(_renumbered(np.where(labels == absorbed, kept, labels)))
            rows.append(labels)
            scores.append(table[kept, absorbed])
        found = Partitions(np.array(rows[::-1], np.int16), np.array(scores[::-1], np.float64))
        return with_quiet_speakers(found, self.least_distance, segments.sizes.sum(), points.misfits)


@dataclass(frozen=True)
class Points:
    """Embeddings, each with its seconds of speech and its section of the recording."""

    vectors: Floats
    seconds: Floats
    section: Ints

    def __getitem__(self, chosen: Array) -> "Points":
        return Points(self.vectors[chosen], self.seconds[chosen], self.section[chosen])

    def sums(self, labels: Ints) -> Floats:
        shares = np.zeros((labels.max() + 1, len(labels)), np.float32)
        shares[labels, np.arange(len(labels))] = self.seconds
        return shares @ self.vectors

    def grouped(self, count: int, labels: Ints | None = None) -> Ints:
        """Merge clusters, by default single points, until at most `count` are left."""
        labels = np.arange(len(self.vectors)) if labels is None else labels
        names = np.arange(labels.max() + 1)
        for kept, absorbed, _ in islice(merge_steps(_Centroids(self, labels)), max(0, len(names) - count)):
            names[names == absorbed] = kept
        return _renumbered(names[labels])

    def reassigned(self, labels: Ints) -> Ints:
        """Move each point to the nearest centroid, its own taken without it. No cluster is emptied."""
        return keeping_every_label(labels, self._cosines(labels).argmax(axis=1))

    def misfits(self, labels: Ints) -> Floats:
        """Each point's distance from the rest of its cluster, discounted if it is short."""
        distances = 1 - self._cosines(labels)[np.arange(len(labels)), labels]
        return np.asarray(distances * self.seconds / (self.seconds + _HALF_SURE_PIECE))

    def _cosines(self, labels: Ints) -> Floats:
        sums, own = self.sums(labels), (np.arange(len(labels)), labels)
        products = self.vectors @ sums.T
        squares = np.tile(np.vecdot(sums, sums), (len(labels), 1))
        squares[own] += self.seconds * (self.seconds - 2 * products[own])
        products[own] -= self.seconds
        return np.asarray(products / np.sqrt(squares.clip(1e-3)))


class _Centroids:
    """A cluster's seconds are those of its best section: ten hours hold no more doubt than 20 minutes, or
    a cough that comes every hour would add up to a speaker."""

    def __init__(self, points: Points, labels: Ints) -> None:
        self._sums = points.sums(labels)
        self._directions = unit(self._sums)
        self._by_section = np.zeros((len(self._sums), points.section.max() + 1))
        np.add.at(self._by_section, (labels, points.section), points.seconds)
        self._seconds = self._by_section.max(axis=1)
        totals = self._by_section.sum(axis=0)
        self._half_sure = _HALF_SURE_SECONDS + _HALF_SURE_SHARE * totals.max()
        self._half_sure *= 1 + _HALF_SURE_SECTIONS * np.log(np.count_nonzero(totals))

    def __len__(self) -> int:
        return len(self._sums)

    def distances(self, cluster: int | Ints, others: Ints) -> Floats:
        cosines = (self._directions[cluster] @ self._directions.T)[..., others]
        harmonic = 1 / np.add.outer(1 / self._seconds[cluster], 1 / self._seconds[others])
        scores: Floats = (1 - cosines) * harmonic / (harmonic + self._half_sure)
        return scores

    def merge(self, kept: int, absorbed: int, distance: float) -> float:
        self._sums[kept] += self._sums[absorbed]
        self._directions[kept] = unit(self._sums[kept])
        self._by_section[kept] += self._by_section[absorbed]
        self._seconds[kept] = self._by_section[kept].max()
        return distance


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
    return scaled


def _renumbered(labels: Ints) -> Ints:
    return np.unique(labels, return_inverse=True)[1]
