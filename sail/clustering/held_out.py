"""Clustering in which no segment is judged by a model that it helped to make.

Segments move to the cluster whose other members they are most like, and the two clusters that are hardest to
tell apart merge. Their separation is built on d′: the gap between them over their spread, along the line that
joins them. Unlike a likelihood ratio it levels off as speech is added, so one threshold fits all lengths.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sail.arrays import Floats, Ints
from sail.clustering import seeding
from sail.clustering.hierarchy import Partitions, keeping_every_label
from sail.clustering.local_speakers import NetworkHints
from sail.clustering.neighbours import mixing, neighbours
from sail.clustering.originals import originals
from sail.clustering.quiet_speakers import with_quiet_speakers
from sail.clustering.rooms import Rooms
from sail.clustering.stopping import StopAtFirstAbove
from sail.clustering.voiceprints import VoiceModel, Voiceprints
from sail.features.frames import FRAME_RATE
from sail.parts import Evidence, Segments

_MOVES = 3  # rounds after each merge
_SIZE_WEIGHT = 3.0  # of a cluster's size as a prior; above 1, since frames are not independent
_PRIOR_FRAMES = 30  # of the recording's mean voice, in every cluster's mean
_PRIOR_SEGMENTS = 4  # of the spread within all clusters, in that of a pair
_PRIOR_NEIGHBOURS = 6
_DOUBT_FRAMES = 250  # a cluster of this size has half its squared d′ believed
_TRAIT_WEIGHTS = (0.35, 0.42, 0.23)  # articulation, movement, pitch
_SLACK = 0.5  # added to each d′, so that no one trait can make two people the same
_MIXING_WEIGHT = 1.5
_CROWD_POWER = 0.1
_CROWD = 6  # clusters
_CLEARLY_APART = 3.5
_DRIFT, _DRIFT_SECONDS, _DRIFT_CHANGES = 0.6, (40, 60), (2, 6)


@dataclass(frozen=True)
class HeldOutClusterer:
    """For many short segments, of about a second: a cluster of one has nothing to be judged by."""

    least_separation: float  # of a split that is kept on the ladder
    hints: NetworkHints | None = None

    def __call__(self, evidence: Evidence, segments: Segments) -> Partitions:
        distinct, places = np.unique(originals(evidence.features, segments), return_inverse=True)
        kept = np.isin(segments.owners, distinct)
        unrepeated = Segments(segments.spans[kept], places[segments.owners[kept]])
        prints = VoiceModel(evidence.features, unrepeated).voiceprints()
        adjacent, factors = neighbours(unrepeated), [self.hints(evidence, unrepeated)] if self.hints else []
        found = held_out_ladder(prints, adjacent, factors)
        rooms = Rooms.find(prints, evidence.features, unrepeated)
        if rooms and rooms.hold_meetings(found.labels(StopAtFirstAbove(_CLEARLY_APART)(found.scores))):
            prints = rooms.removed_from(prints)
            found = held_out_ladder(prints, adjacent, [*factors, rooms.factors])
        ladder = with_quiet_speakers(
            Partitions(found.rows[:, places], found.scores),
            self.least_separation,
            segments.sizes[distinct].sum(),
            lambda labels: _HeldOut(prints.vectors, prints.sizes, labels[distinct]).misfits()[places],
        )
        drift = [_drift(labels[distinct], prints.sizes.sum() / FRAME_RATE) for labels in ladder.rows[1:]]
        return Partitions(ladder.rows, ladder.scores / drift)


def held_out_ladder(
    prints: Voiceprints, adjacent: Ints, factors: Sequence[Callable[[Ints], Floats]] = ()
) -> Partitions:
    """`adjacent` holds the pairs of segments that follow each other without a pause. Each of `factors` gives,
    for a label of each segment, a table that the clusters' separations are multiplied by."""
    groups = seeding.seed_groups(prints.vectors)
    core, stand_ins = np.unique(seeding.thinned(prints.vectors, groups), return_inverse=True)
    prints, adjacent = prints[core], stand_ins[adjacent]
    labels = _settled(prints, groups[core])
    rows, scores = [labels], []
    while labels.any():
        separations = _separations(prints, labels, adjacent)
        for factor in factors:
            separations *= factor(labels[stand_ins])
        kept, absorbed = np.unravel_index(separations.argmin(), separations.shape)
        scores.append(separations[kept, absorbed])
        labels = _settled(prints, np.where(labels == absorbed, kept, labels))
        rows.append(labels)
    return Partitions(np.array(rows[::-1], np.int16)[:, stand_ins], np.array(scores[::-1], np.float64))


def _separations(prints: Voiceprints, labels: Ints, adjacent: Ints) -> Floats:
    """(clusters, clusters): how surely each two are different people; infinite on the diagonal."""
    logs = _MIXING_WEIGHT * (0.5 - mixing(labels, adjacent, _PRIOR_NEIGHBOURS))
    # The more clusters, the more chances for one to stand out by luck.
    logs -= _CROWD_POWER * np.log(min(len(logs), _CROWD) / 2)
    for weight, trait in zip(_TRAIT_WEIGHTS, prints.traits, strict=True):
        logs += weight * np.log(_HeldOut(trait, prints.sizes, labels).d_primes() + _SLACK)
    np.fill_diagonal(logs, np.inf)
    return np.asarray(np.exp(logs))


def _drift(labels: Ints, seconds: float) -> float:
    """How much more separation is asked of speakers who hardly take turns: over a minute or more, one voice
    also drifts, or moves at its microphone."""
    changes = np.count_nonzero(np.diff(labels[1:][labels[1:] == labels[:-1]]))
    doubt = np.interp(seconds, _DRIFT_SECONDS, [0, 1]) * np.interp(changes, _DRIFT_CHANGES, [1, 0])
    return float(1 + _DRIFT * doubt)


def _settled(prints: Voiceprints, labels: Ints) -> Ints:
    """The labels, from 0, after segments have moved to the nearest mean. No cluster is left empty."""
    labels = np.unique(labels, return_inverse=True)[1]
    for _ in range(_MOVES):
        nearest = keeping_every_label(labels, _HeldOut(prints.vectors, prints.sizes, labels).nearest())
        if (nearest == labels).all():
            break
        labels = nearest
    return labels


class _HeldOut:
    """Every vector's product with every cluster's sum, its own part left out."""

    def __init__(self, vectors: Floats, sizes: Floats, labels: Ints) -> None:
        self._sizes, self._labels = sizes, labels
        self._members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
        self._weights = self._members * sizes[:, None]
        self._products = vectors @ (self._weights.T @ vectors).T
        self._squares = np.vecdot(vectors, vectors)
        self._products[np.arange(len(labels)), labels] -= sizes * self._squares
        self._totals = sizes @ self._members
        self._others = self._totals - self._weights  # frames

    def nearest(self) -> Ints:
        # Without the prior, a quiet speaker's cluster fills with overlap and noise that fit nobody.
        prior = _SIZE_WEIGHT * np.log(np.maximum(self._others, 1)) / self._sizes[:, None]
        return np.asarray(np.where(self._others > 0, self._nearness() + prior, -np.inf).argmax(axis=1))

    def misfits(self) -> Floats:
        """Each vector's squared distance from its cluster's mean, in units of its own uncertainty."""
        return np.asarray(self._sizes * (self._squares - 2 * np.vecdot(self._nearness(), self._members)))

    def _nearness(self) -> Floats:
        # A sum's squared length counts pairs of different segments only, or small clusters would seem far.
        crossed = self._weights * self._products
        squares = crossed.sum(axis=0) - 2 * crossed
        frames = self._others + _PRIOR_FRAMES
        return np.asarray((self._products - squares / (2 * frames)) / frames)

    def d_primes(self) -> Floats:
        """(clusters, clusters): the gap over the spread of one second of speech, along each two's line."""
        along = self._products / np.maximum(self._others, 1)
        centres = self._weights.T @ along / self._totals[:, None]
        gaps = centres.diagonal()[:, None] - centres
        residuals = (along - centres[self._labels]) * np.sqrt(self._sizes)[:, None]
        scatter = self._members.T @ (residuals - np.vecdot(residuals, self._members)[:, None]) ** 2
        overall = residuals.T @ residuals / max(1, len(residuals) - len(centres))
        prior = _PRIOR_SEGMENTS * (overall.diagonal()[:, None] - overall)
        freedom = np.bincount(self._labels) - 1 + _PRIOR_SEGMENTS / 2
        variances = (scatter + scatter.T + prior + prior.T) / (freedom[:, None] + freedom)
        squares = np.maximum(gaps + gaps.T, 0) ** 2 * FRAME_RATE / np.maximum(variances, 1e-9)
        scarcity = 1 / self._totals[:, None] + 1 / self._totals
        return np.asarray(np.sqrt(squares / (1 + _DOUBT_FRAMES * scarcity)))
