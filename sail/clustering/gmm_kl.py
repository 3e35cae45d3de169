"""Clustering by KL divergence (GMM-KL paper, section 5), on the vectors of `sail.embedding.densities`.

    KL(x, y) = ½ |x − y|²,    h = Sx Sy / (Sx + Sy),    score = 1 − exp(−KL · h / (h + prior_seconds)),

where S is a cluster's seconds. The pair with the lowest KL · h merges, and the stopping rule reads its score.
"""

import numpy as np

from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints
from sail.clustering.bounded import BoundedAgglomeration
from sail.clustering.hierarchy import MergeTree
from sail.embedding.embeddings import Embeddings
from sail.settings import Positive, configured


@configured
class KlClusterer:
    prior_seconds: Positive
    agglomeration: BoundedAgglomeration

    needs = ("embedder",)

    def __call__(self, evidence: Evidence, segments: Embeddings) -> MergeTree:
        def make(chosen: Ints) -> AdaptedMixtures:
            seconds = segments.seconds[chosen]
            # Past the length that thresholds are tuned on, a minor cluster is one with a small share.
            prior = self.prior_seconds * max(1, seconds.sum() / self.agglomeration.sections.seconds)
            return AdaptedMixtures(segments.vectors[chosen], seconds, prior)

        return self.agglomeration(make, len(segments), evidence.features.duration)


class AdaptedMixtures:
    """A cluster is the mean of its segments' vectors. Scores are on the paper's scale from 0 to 1."""

    def __init__(self, vectors: Floats, seconds: Floats, prior_seconds: float) -> None:
        points = vectors.astype(np.float64)
        halves = np.vecdot(points, points) / 2
        self._divergences = np.maximum(halves[:, None] + halves - points @ points.T, 0)
        self._seconds = np.array(seconds, np.float64)
        self._prior_seconds = prior_seconds

    def __len__(self) -> int:
        return len(self._seconds)

    def _support(self, cluster: int, others: Ints | int) -> Floats:
        """The seconds of speech behind a comparison. Its sampling error goes with the inverse."""
        return np.asarray(1 / (1 / self._seconds[cluster] + 1 / self._seconds[others]))

    def distances(self, cluster: int, others: Ints) -> Floats:
        """Each side's KL divergence from the merged cluster, weighted by its seconds."""
        return np.asarray(self._divergences[cluster, others] * self._support(cluster, others))

    def merge(self, kept: int, absorbed: int, distance: float) -> float:
        # The pair's KL is distance / support. The prior discounts it where little speech is behind it.
        divergence = distance / (self._support(kept, absorbed) + self._prior_seconds)
        self._seconds[kept] += self._seconds[absorbed]
        share = self._seconds[absorbed] / self._seconds[kept]
        # The squared distances from a weighted mean of two points follow from those from the two.
        first, second = self._divergences[kept], self._divergences[absorbed]
        merged = (1 - share) * first + share * second - share * (1 - share) * first[absorbed]
        self._divergences[kept] = self._divergences[:, kept] = np.maximum(merged, 0)
        return float(-np.expm1(-divergence))
