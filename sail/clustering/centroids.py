"""Clustering speaker embeddings by the cosine distance of centroids, discounted where speech is scarce.

    score(x, y) = (1 − cos(cx, cy)) · h / (h + H),    h = Sx Sy / (Sx + Sy),

where S is a cluster's seconds of embedded speech and H is a few seconds. For small clusters this is Ward's
criterion, so a stray subsegment, whose centroid is mostly noise, joins a speaker early. For large ones it is the
plain distance, which does not grow with the amount of speech. The score then rises if the segmentation
network tells the two apart. The pair with the lowest score merges.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from sail.activity.evidence import Evidence
from sail.arrays import Array, Floats, Ints
from sail.clustering.agglomeration import merge_steps
from sail.clustering.constraints import Constraints
from sail.clustering.hierarchy import MOST_SPEAKERS, Partitions, keeping_every_label
from sail.embedding.embeddings import Embeddings, unit
from sail.sections import Sections
from sail.settings import Count, NonNegative, Positive, configured


@configured
class CentroidGrouping:
    """H = (prior_seconds + prior_share · S) · (1 + prior_sections · ln sections), for S seconds in a section.

    It grows with the speech, since among more subsegments a few odd ones are likelier to resemble each other.
    """

    prior_seconds: Positive
    prior_share: NonNegative
    prior_sections: NonNegative

    def __call__(self, vectors: Floats, seconds: Floats, count: int) -> Ints:
        return Points(vectors, seconds, np.zeros(len(vectors), np.int64), self).grouped(count)


@configured
class CentroidClusterer:
    """For unit vectors."""

    grouping: CentroidGrouping
    clusters_kept: Count  # of each section
    constraints: Constraints
    sections: Sections

    needs = ("embedder",)

    def scorer(self, evidence: Evidence, segments: Embeddings) -> Callable[[Ints], Floats]:
        """From a label for each segment to the (clusters, clusters) table of merge scores."""
        points, factors = self._points(evidence, segments), self.constraints(evidence.posteriors, segments)

        def scores(labels: Ints) -> Floats:
            everybody = np.arange(labels.max() + 1)
            table = _Centroids(points, labels).distances(everybody, everybody) * factors(labels)
            np.fill_diagonal(table, np.inf)
            return table

        return scores

    def _points(self, evidence: Evidence, segments: Embeddings) -> "Points":
        ends = self.sections.spans(evidence.features.duration, len(evidence.features))[:, 1]
        section = np.searchsorted(ends, segments.starts, side="right")
        return Points(segments.vectors, segments.seconds, section, self.grouping)

    def __call__(self, evidence: Evidence, segments: Embeddings) -> Partitions:
        points, scorer = self._points(evidence, segments), self.scorer(evidence, segments)
        section = points.section
        labels: Ints = np.arange(len(segments))
        if section[0] != section[-1]:  # so that no table of distances grows with the square of the length
            kept_of_each = max(self.clusters_kept, -(-MOST_SPEAKERS // len(np.unique(section))))
            for members in (np.flatnonzero(section == number) for number in np.unique(section)):
                labels[members] = members[0] + points[members].grouped(kept_of_each)
        labels = points.grouped(MOST_SPEAKERS, _renumbered(labels))
        levels, scores = [labels], []
        while labels.any():
            table = scorer(labels)
            kept, absorbed = np.unravel_index(table.argmin(), table.shape)
            labels = points.reassigned(_renumbered(np.where(labels == absorbed, kept, labels)))
            levels.append(labels)
            scores.append(table[kept, absorbed])
        return Partitions(np.array(levels[::-1], np.int16), np.array(scores[::-1], np.float64))


@dataclass(frozen=True)
class Points:
    """Embeddings, each with its seconds of speech and its section of the recording."""

    vectors: Floats
    seconds: Floats
    section: Ints
    prior: CentroidGrouping

    def __getitem__(self, chosen: Array) -> "Points":
        return Points(self.vectors[chosen], self.seconds[chosen], self.section[chosen], self.prior)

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

    def _cosines(self, labels: Ints) -> Floats:
        sums, own = self.sums(labels), (np.arange(len(labels)), labels)
        products = self.vectors @ sums.T
        squares = np.tile(np.vecdot(sums, sums), (len(labels), 1))
        squares[own] += self.seconds * (self.seconds - 2 * products[own])
        products[own] -= self.seconds
        return np.asarray(products / np.sqrt(squares.clip(1e-3)))


class _Centroids:
    """Duration is capped at one section, so that rare noises do not add up to a speaker."""

    def __init__(self, points: Points, labels: Ints) -> None:
        self._sums = points.sums(labels)
        self._directions = unit(self._sums)
        self._by_section = np.zeros((len(self._sums), points.section.max() + 1))
        np.add.at(self._by_section, (labels, points.section), points.seconds)
        self._seconds = self._by_section.max(axis=1)
        totals = self._by_section.sum(axis=0)
        self._prior = points.prior.prior_seconds + points.prior.prior_share * totals.max()
        self._prior *= 1 + points.prior.prior_sections * np.log(np.count_nonzero(totals))

    def __len__(self) -> int:
        return len(self._sums)

    def distances(self, cluster: int | Ints, others: Ints) -> Floats:
        cosines = (self._directions[cluster] @ self._directions.T)[..., others]
        harmonic = 1 / np.add.outer(1 / self._seconds[cluster], 1 / self._seconds[others])
        scores: Floats = (1 - cosines) * harmonic / (harmonic + self._prior)
        return scores

    def merge(self, kept: int, absorbed: int, distance: float) -> float:
        self._sums[kept] += self._sums[absorbed]
        self._directions[kept] = unit(self._sums[kept])
        self._by_section[kept] += self._by_section[absorbed]
        self._seconds[kept] = self._by_section[kept].max()
        return distance


def _renumbered(labels: Ints) -> Ints:
    return np.unique(labels, return_inverse=True)[1]
