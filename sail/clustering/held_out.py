"""Clustering in which no segment is judged by a model that it helped to make.

Segments move to the cluster whose other members they are most like, and the two clusters with the lowest
separation merge:

    separation = Π_streams (d′ + d_prime_offset)^weight · exp(transition_weight · (½ − transition ratio))
                 · (min(clusters, max_count) / 2)^−count_power · the constraints' factor.

Unlike a likelihood ratio, d′ levels off as speech is added, so one threshold fits all lengths.
"""

from collections.abc import Callable, Sequence

import numpy as np

from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints
from sail.clustering.channel import ChannelCompensation
from sail.clustering.constraints import Constraints
from sail.clustering.hierarchy import Partitions, keeping_every_label
from sail.clustering.seeding import Seeding
from sail.clustering.separation import LeaveOneOut, transition_ratio
from sail.embedding.embeddings import embedded
from sail.embedding.supervectors import Supervectors
from sail.features.frames import FRAME_RATE
from sail.segmentation.segments import Segments
from sail.settings import Count, NonNegative, Positive, Whole, configured


@configured
class HeldOutClusterer:
    """For many short segments, of about a second: a cluster of one has nothing to be judged by."""

    moves: Whole
    size_weight: NonNegative
    mean_prior_frames: Positive
    spread_prior_segments: Positive
    gap_prior_frames: NonNegative
    stream_weights: list[float]
    d_prime_offset: Positive
    transition_weight: NonNegative
    transition_prior: Positive
    count_power: NonNegative
    max_count: Count
    monologue_margin: NonNegative
    monologue_seconds: list[float]
    monologue_changes: list[float]
    seeding: Seeding
    constraints: Constraints
    channel: ChannelCompensation

    needs = ("embedder",)

    def __call__(self, evidence: Evidence, segments: Segments) -> Partitions:
        given = embedded(segments, Supervectors)
        distinct, places = np.unique(given.originals, return_inverse=True)
        vectors, *streams = (
            each[distinct] for each in (given.vectors, given.spectrum, given.deltas, given.pitch)
        )
        sizes, kept = np.rint(given.seconds[distinct] * FRAME_RATE).astype(np.float32), given.select(distinct)
        neighbours, factors = kept.neighbours(), [self.constraints(evidence.posteriors, kept)]
        found = self.hierarchy(vectors, streams, sizes, neighbours, factors)
        if change := self.channel(evidence.features, kept, vectors, found):
            streams = [*map(change.removed_from, streams[:2]), streams[2]]
            found = self.hierarchy(
                change.removed_from(vectors), streams, sizes, neighbours, [*factors, change.factors]
            )
        margins = [self._margin(labels, sizes.sum() / FRAME_RATE) for labels in found.levels[1:]]
        return Partitions(found.levels[:, places], found.scores / margins)

    def scorer(self, evidence: Evidence, segments: Segments) -> Callable[[Ints], Floats]:
        """From a label for each segment to the (clusters, clusters) table of merge scores."""
        given = embedded(segments, Supervectors)
        streams, sizes = (
            [given.spectrum, given.deltas, given.pitch],
            (given.seconds * FRAME_RATE).astype(np.float32),
        )
        neighbours, factors = given.neighbours(), self.constraints(evidence.posteriors, given)
        return lambda labels: self._separations(streams, sizes, labels, neighbours) * factors(labels)

    def hierarchy(
        self,
        vectors: Floats,
        streams: Sequence[Floats],
        sizes: Floats,
        neighbours: Ints,
        factors: Sequence[Callable[[Ints], Floats]] = (),
    ) -> Partitions:
        """Each of `factors` gives, for a label of each segment, a table that separations are multiplied by."""
        groups = self.seeding(vectors)
        core, places = np.unique(self.seeding.representatives(vectors, groups), return_inverse=True)
        vectors, streams, sizes = vectors[core], [stream[core] for stream in streams], sizes[core]
        labels = self._settled(vectors, sizes, groups[core])
        levels, scores = [labels], []
        while labels.any():
            separations = self._separations(streams, sizes, labels, places[neighbours])
            for factor in factors:
                separations *= factor(labels[places])
            kept, absorbed = np.unravel_index(separations.argmin(), separations.shape)
            scores.append(separations[kept, absorbed])
            labels = self._settled(vectors, sizes, np.where(labels == absorbed, kept, labels))
            levels.append(labels)
        return Partitions(np.array(levels[::-1], np.int16)[:, places], np.array(scores[::-1], np.float64))

    def _separations(
        self, streams: Sequence[Floats], sizes: Floats, labels: Ints, neighbours: Ints
    ) -> Floats:
        logs = self.transition_weight * (0.5 - transition_ratio(labels, neighbours, self.transition_prior))
        # The more clusters, the more chances for one to stand out by luck.
        logs -= self.count_power * np.log(min(len(logs), self.max_count) / 2)
        for weight, stream in zip(self.stream_weights, streams, strict=True):
            d_primes = LeaveOneOut(stream, sizes, labels).d_primes(
                self.spread_prior_segments, self.gap_prior_frames
            )
            logs += weight * np.log(d_primes + self.d_prime_offset)
        np.fill_diagonal(logs, np.inf)
        return np.asarray(np.exp(logs))

    def _margin(self, labels: Ints, seconds: float) -> float:
        """What a level's score is divided by if its speakers hardly take turns: one voice also changes slowly."""
        changes = np.count_nonzero(np.diff(labels[1:][labels[1:] == labels[:-1]]))
        share = np.interp(seconds, self.monologue_seconds, [0, 1]) * np.interp(
            changes, self.monologue_changes, [1, 0]
        )
        return float(1 + self.monologue_margin * share)

    def _settled(self, vectors: Floats, sizes: Floats, labels: Ints) -> Ints:
        """The labels, from 0, after segments have moved to the likeliest cluster. No cluster is left empty."""
        labels = np.unique(labels, return_inverse=True)[1]
        for _ in range(self.moves):
            others = LeaveOneOut(vectors, sizes, labels)
            # Without the prior, a quiet speaker's cluster fills with overlap and noise that fit nobody.
            prior = self.size_weight * np.log(np.maximum(others.frames, 1)) / sizes[:, None]
            fits = np.where(
                others.frames > 0, others.log_likelihoods(self.mean_prior_frames) + prior, -np.inf
            )
            moved = keeping_every_label(labels, fits.argmax(axis=1))
            if (moved == labels).all():
                break
            labels = moved
        return labels
