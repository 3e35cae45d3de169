"""Cutting a hierarchy at a given number of speakers, which its scores may not support.

Speakers who are asked for and not found are nearly always people who say a word or two. A split that the
evidence hardly supports halves a main speaker, which costs far more. So such a split is not made, and each further
speaker gets one outlying segment.
"""

import numpy as np

from sail.arrays import Ints
from sail.clustering.hierarchy import MOST_SPEAKERS, Hierarchy
from sail.clustering.stopping import StopAtFirstAbove
from sail.embedding.embeddings import Embeddings
from sail.features.frames import FRAME_RATE
from sail.settings import NonNegative, Positive, configured


@configured
class OutlierCut:
    """An outlier has a high S · |x − μ|², for its seconds S, its vector x and its cluster's mean μ."""

    min_score: NonNegative  # of a split that is made
    full_seconds: Positive

    needs = ("embedder",)

    def __call__(self, segments: Embeddings, hierarchy: Hierarchy, count: int) -> Ints:
        # In little speech even two people score low.
        floor = self.min_score * min(1, segments.sizes.sum() / FRAME_RATE / self.full_seconds)
        labels = hierarchy.labels(min(count, StopAtFirstAbove(floor)(hierarchy.scores))).copy()
        if (missing := min(count, MOST_SPEAKERS) - labels.max() - 1) > 0:
            weights = np.eye(labels.max() + 1, dtype=np.float32)[labels].T * segments.seconds.astype(
                np.float32
            )
            gaps = (
                segments.vectors - (weights @ segments.vectors / weights.sum(axis=1, keepdims=True))[labels]
            )
            for segment in np.argsort(-segments.seconds * np.vecdot(gaps, gaps), kind="stable"):
                if missing and np.count_nonzero(labels == labels[segment]) > 1:
                    labels[segment], missing = labels.max() + 1, missing - 1
        return labels
