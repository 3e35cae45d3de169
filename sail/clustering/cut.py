"""Cutting a hierarchy at a given number of speakers, which its scores may not support.

A speaker who is asked for but not found has nearly always said only a word or two. To reach the number by a
split with a low score would halve a main speaker, which is a far larger error. So such a split is not made,
and each missing speaker gets one outlying segment instead.
"""

import numpy as np

from sail.arrays import Ints, one_hot
from sail.clustering.hierarchy import MOST_SPEAKERS, Hierarchy
from sail.clustering.stopping import StopAtFirstAbove
from sail.embedding.embeddings import Embeddings
from sail.features.frames import FRAME_RATE
from sail.settings import NonNegative, Positive, configured


@configured
class OutlierCut:
    """An outlier has a high S · |x − μ|², for its seconds S, its vector x and its cluster's mean μ."""

    min_score: NonNegative  # a split with a lower score is not made
    full_seconds: Positive  # with less speech than this, `min_score` falls in proportion

    needs = ("embedder",)

    def __call__(self, segments: Embeddings, hierarchy: Hierarchy, count: int) -> Ints:
        # In little speech even two people score low.
        floor = self.min_score * min(1, segments.sizes.sum() / FRAME_RATE / self.full_seconds)
        labels = hierarchy.labels(min(count, StopAtFirstAbove(floor)(hierarchy.scores))).copy()
        if (missing := min(count, MOST_SPEAKERS) - labels.max() - 1) > 0:
            weights = one_hot(labels).T * segments.seconds.astype(np.float32)
            means = weights @ segments.vectors / weights.sum(axis=1, keepdims=True)
            gaps = segments.vectors - means[labels]
            for segment in np.argsort(-segments.seconds * np.vecdot(gaps, gaps), kind="stable"):
                if missing and np.count_nonzero(labels == labels[segment]) > 1:
                    labels[segment], missing = labels.max() + 1, missing - 1
        return labels
