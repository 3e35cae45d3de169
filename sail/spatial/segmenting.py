"""Subsegments in which one position is heard alone."""

from dataclasses import dataclass

import numpy as np

from sail import intervals
from sail.arrays import Floats, Ints
from sail.features.smoothing import moving_average
from sail.segmentation.segments import Segments
from sail.settings import Count, NonNegative, Positive, Share, configured
from sail.spatial.onsets import STEP_RATE, STRIDE
from sail.spatial.positions import Positions

_CHUNK = 120 * STEP_RATE  # steps whose table of masses is held at a time


@dataclass(frozen=True)
class Located:
    """Subsegments, each with its position."""

    spans: Ints  # [first, past-the-last) steps, in order
    places: Ints

    def segments(self, frames: int) -> Segments:
        return Segments.of_spans((STRIDE * self.spans).clip(max=frames))

    def among(self, segments: Segments) -> "Located":
        """Those that an embedder has kept."""
        kept = np.searchsorted(STRIDE * self.spans[:, 0], segments.starts, side="right") - 1
        return Located(self.spans[kept], self.places[kept])


@configured
class PositionSegmenter:
    piece_seconds: Positive
    share: Share  # of the recording's length that the subsegments may take,
    min_seconds: NonNegative  # or this, if it is more
    smoothing_steps: Count
    min_mass: Positive
    near_similarity: Share  # positions that are this alike may share one person's sound
    alone_share: Share  # of the mass of all positions, for the leading one and those near it
    bridge_steps: Count
    min_steps: Count
    min_speech_share: Share  # by one channel; a noise on a speaker's line must not become a voice
    rare_mass: Positive  # a position that is never alone gets its best stretch, if that has this much mass

    def __call__(self, positions: Positions) -> Located:
        owners = self._alone(positions)
        spans = self._runs(owners)
        spans = spans[np.diff(spans)[:, 0] >= self.min_steps]
        places = np.full(len(owners), -1)
        places[intervals.indices(spans)] = np.repeat(owners[spans[:, 0]], np.diff(spans)[:, 0])
        for place in np.setdiff1d(np.arange(len(positions)), places):
            places[self._best_stretch(positions.track(positions.owners == place))] = place
        edges = np.flatnonzero(np.diff(places, prepend=-1, append=-1))
        spans = np.column_stack([edges[:-1], edges[1:]])
        spans = spans[(places[spans[:, 0]] >= 0) & (np.diff(spans)[:, 0] >= self.smoothing_steps // 2)]
        spans = intervals.cut_to_about(spans, self.piece_seconds * STEP_RATE)
        spoken = np.diff(np.append(0, np.cumsum(positions.speech))[spans])[:, 0]
        spans = spans[spoken >= self.min_speech_share * np.diff(spans)[:, 0]]
        spans = _sampled(
            spans, places[spans[:, 0]], max(self.share * len(places), self.min_seconds * STEP_RATE)
        )
        return Located(spans, places[spans[:, 0]])

    def _alone(self, positions: Positions) -> Ints:
        """For each step, the position that is heard alone, or -1."""
        near, steps, parts = positions.similarities > self.near_similarity, len(positions.totals), []
        for first in range(0, steps, _CHUNK):
            table = moving_average(positions.table(first, min(first + _CHUNK, steps)), self.smoothing_steps)
            leaders = table.argmax(axis=1)
            least = np.maximum(self.alone_share * table.sum(axis=1), self.min_mass)
            parts.append(np.where((table * near[leaders]).sum(axis=1) > least, leaders, -1))
        return np.concatenate(parts)

    def _runs(self, owners: Ints) -> Ints:
        """The spans of one owner, over short gaps with none."""
        steps = np.flatnonzero(owners >= 0)
        if not len(steps):
            return np.empty((0, 2), np.int64)
        ends = np.flatnonzero((np.diff(owners[steps]) != 0) | (np.diff(steps) > self.bridge_steps))
        return np.column_stack([steps[np.append(0, ends + 1)], steps[np.append(ends, -1)] + 1])

    def _best_stretch(self, masses: Floats) -> slice:
        spans = self._runs(np.where(moving_average(masses, self.smoothing_steps) > self.min_mass, 0, -1))
        sums = np.diff(np.append(0, np.cumsum(masses, dtype=np.float64))[spans])[:, 0]
        return slice(*spans[sums.argmax()]) if sums.max(initial=0) >= self.rare_mass else slice(0)


def _sampled(spans: Ints, owners: Ints, budget: float) -> Ints:
    """About `budget` steps of the spans: even in time, and the same for each owner who has that much."""
    lengths = np.diff(spans)[:, 0]
    totals, kept = np.bincount(owners, lengths), np.zeros(len(spans), bool)
    for done, owner in enumerate(np.argsort(totals, kind="stable").tolist()):
        own = np.flatnonzero(owners == owner)
        count = int(len(own) * min(1, budget / (len(totals) - done) / max(totals[owner], 1)))
        count = max(count, min(1, len(own)))
        own = own[((np.arange(count) + 0.5) * len(own) / max(count, 1)).astype(np.int64)]
        kept[own], budget = True, budget - lengths[own].sum()
    return spans[kept]
