"""Agglomerative clustering in which a segment is left out of its own cluster whenever the two are compared.

It starts from more groups than speakers. The two clusters that the pair model scores lowest merge, and then
each segment moves to the cluster whose other members it is most like. This repeats until one cluster is left.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints
from sail.clustering.hierarchy import Partitions, keeping_every_label
from sail.clustering.pairs import PairModel, Pairs
from sail.clustering.room_change import RoomChange
from sail.clustering.seeding import Seeding
from sail.clustering.separation import LeaveOneOut
from sail.clustering.stopping import StopAtFirstAbove
from sail.embedding.embeddings import Embeddings
from sail.features.frames import FRAME_RATE
from sail.settings import NonNegative, Positive, Whole, configured


@configured
class NearestMean:
    """A vector of n frames fits a cluster of N frames by its log-likelihood + size_weight · ln N / n.

    The second term is a prior for large clusters. Without it, a quiet speaker's cluster fills with overlap
    and noise that fit nobody.
    """

    size_weight: NonNegative
    prior_frames: Positive

    def __call__(self, others: LeaveOneOut) -> Floats:
        prior = self.size_weight * np.log(np.maximum(others.frames, 1)) / others.sizes[:, None]
        return np.asarray(others.log_likelihoods(self.prior_frames) + prior)


@configured
class NearestDirection:
    """A vector x fits a cluster with mean μ by x·μ / |μ|. For a unit vector that is the cosine."""

    def __call__(self, others: LeaveOneOut) -> Floats:
        return np.asarray(others.products / others.lengths())


@configured
class HeldOutClusterer:
    pairs: PairModel
    fit: Callable[[LeaveOneOut], Floats]
    moves: Whole
    seeding: Seeding
    room_change: RoomChange | None

    needs = ("embedder",)

    def __call__(self, evidence: Evidence, segments: Embeddings) -> Partitions:
        distinct, places = segments.without_duplicates()
        found = self._hierarchy(evidence, distinct)
        if rooms := self.room_change:
            voices = found.labels(StopAtFirstAbove(rooms.voice_log_odds)(self.pairs.log_odds(found.scores)))
            if (sides := rooms(evidence.features, distinct, voices)) is not None:
                across = replace(self, pairs=self.pairs.plus(rooms.added_log_odds, {}))
                found = across._hierarchy(evidence, distinct.without(sides))
        return Partitions(found.levels[:, places], found.scores)

    def scorer(self, evidence: Evidence, segments: Embeddings) -> Callable[[Ints], Floats]:
        """From a label for each segment to the (clusters, clusters) table of merge scores."""
        return partial(self.pairs.scores, Pairs(self.pairs, evidence, segments, np.arange(len(segments))))

    def _hierarchy(self, evidence: Evidence, distinct: Embeddings) -> Partitions:
        groups = self.seeding(distinct.vectors)
        # Only a sample of a long recording is clustered. Every other segment follows its representative.
        representatives = self.seeding.representatives(distinct.vectors, groups)
        sample, in_sample = np.unique(representatives, return_inverse=True)
        pairs = Pairs(self.pairs, evidence, distinct, sample)
        sizes = (distinct.seconds[sample] * FRAME_RATE).astype(np.float32)
        settled = partial(self._settled, distinct.vectors[sample], sizes)
        levels, scores = [settled(groups[sample])], []
        while (labels := levels[-1]).any():
            table = self.pairs.scores(pairs, labels[in_sample])
            kept, absorbed = np.unravel_index(table.argmin(), table.shape)
            scores.append(table[kept, absorbed])
            levels.append(settled(np.where(labels == absorbed, kept, labels)))
        return Partitions(np.array(levels[::-1], np.int16)[:, in_sample], np.array(scores[::-1]))

    def _settled(self, vectors: Floats, sizes: Floats, labels: Ints) -> Ints:
        """The labels, from 0, after segments have moved to their best fit. No cluster is left empty."""
        labels = np.unique(labels, return_inverse=True)[1]
        for _ in range(self.moves):
            others = LeaveOneOut(vectors, sizes, labels)
            fits = np.where(others.frames > 0.5, self.fit(others), -np.inf)  # nothing fits an empty cluster
            moved = keeping_every_label(labels, fits.argmax(axis=1))
            if (moved == labels).all():
                break
            labels = moved
        return labels
