"""Clustering the memory again with the cascade's own embedder, clusterer, stopping rule and cut."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from sail.arrays import Bools, Floats, Ints
from sail.clustering.held_out import HeldOutClusterer
from sail.clustering.seeding import Seeding
from sail.embedding.embeddings import Embeddings
from sail.features.frames import FRAME_RATE
from sail.pipeline import Cascade
from sail.settings import Count, NonNegative, Positive, configured
from sail.streaming.memory import Excerpt, as_recording
from sail.system import SpeakerBounds


@configured
class Reclusterer:
    """It starts from the speakers as they stand, which is quick and keeps the rare ones.

    Each speaker is split and the latest speech is set apart, so that a new voice can form a cluster.

    The cascade's pair model was fitted on whole recordings, and waits for more speech than a newcomer has. So
    `added_log_odds` + Σ weight · cue is added to it, with weights from benchmarks/fit_streaming.py.
    """

    fresh_share: NonNegative
    few_speakers: Count
    groups_per_speaker: Count
    latest_seconds: NonNegative
    latest_groups: Count
    seconds_per_speaker: Positive
    added_log_odds: float
    added_weights: dict[str, float]

    def is_due(self, is_fresh: Bools, speakers: Ints) -> bool:
        """Whether enough of the memory's frames are new.

        The cost grows with the memory, and with the square of its speakers. So the wait grows with both.
        """
        crowding = max(1, len(np.unique(speakers[speakers >= 0])) / self.few_speakers) ** 2
        return bool(is_fresh.mean() > self.fresh_share * crowding)

    def __call__(
        self,
        cascade: Cascade,
        excerpts: Sequence[Excerpt],
        speakers: Ints,
        bounds: SpeakerBounds,
        reuse: bool,
    ) -> Ints:
        """A cluster for each subsegment, or -1. With `reuse`, their own vectors are clustered."""
        evidence, segments = as_recording(excerpts)
        if reuse:
            vectors = np.stack([each.vector for excerpt in excerpts for each in excerpt.subsegments])
            embedded = Embeddings(segments.spans, segments.owners, vectors, segments.sizes / FRAME_RATE)
        else:
            embedded = cascade.compute("embeddings", evidence, segments)
        distinct, places = embedded.without_duplicates()
        if len(distinct) < 2:
            return np.zeros(len(segments), np.int64)
        kept = np.searchsorted(segments.starts, distinct.starts)
        offline = cast(HeldOutClusterer, cascade.clusterer)
        seeding = self._seeding(offline.seeding, distinct, speakers[kept])
        pairs = offline.pairs.plus(self.added_log_odds, self.added_weights)
        hierarchy = replace(offline, seeding=seeding, pairs=pairs)(evidence, distinct)
        # Not everybody has spoken yet, so a given minimum of speakers is reached gradually.
        expected = 1 + int(distinct.seconds.sum() / self.seconds_per_speaker)
        so_far = replace(bounds, minimum=min(bounds.minimum, expected))
        count = so_far.pick(cascade.stop, hierarchy.scores)
        clusters = np.full(len(segments), -1)
        labels = cascade.compute("labels", distinct, hierarchy, count)
        clusters[np.searchsorted(segments.starts, embedded.starts)] = labels[places]
        return clusters

    def _seeding(self, offline: Seeding, segments: Embeddings, speakers: Ints) -> Seeding:
        is_latest = np.cumsum(segments.seconds[::-1])[::-1] <= self.latest_seconds
        is_latest[-1] = True
        sets = [(is_latest, self.latest_groups)]
        sets += [((speakers == who) & ~is_latest, self.groups_per_speaker) for who in np.unique(speakers)]
        groups = np.full(len(segments), -1)
        for members, count in sets:
            if members.any():
                seeding = replace(offline, groups=count, min_groups=count)
                groups[members] = groups.max() + 1 + seeding(segments.vectors[members])
        return _GivenGroups(**vars(offline), given=groups)


@dataclass(frozen=True, kw_only=True)
class _GivenGroups(Seeding):
    given: Ints

    def __call__(self, vectors: Floats) -> Ints:
        return self.given
