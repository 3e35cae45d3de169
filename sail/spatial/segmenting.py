"""Subsegments in which one position is heard alone."""

import numpy as np

from sail import intervals
from sail.arrays import Floats, Ints
from sail.features.smoothing import moving_average
from sail.segmentation.segments import Segments
from sail.settings import Count, NonNegative, Positive, Share, configured
from sail.spatial.onsets import STEP_RATE, STRIDE
from sail.spatial.positions import Positions

_CHUNK = 120 * STEP_RATE  # steps whose table of masses is held at a time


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
    min_steps: Count  # of a subsegment, unless its position has no longer one

    def __call__(self, positions: Positions, frames: int) -> Segments:
        """Every position that ever leads gets a subsegment, if only one in overlap."""
        leaders, shares = self._leaders(positions)
        spans = self._runs(np.where(shares > self.alone_share, leaders, -1))
        spans = spans[np.diff(spans)[:, 0] >= self.min_steps]
        spans = np.vstack([spans, self._for_the_rest(leaders, shares, spans)])
        spans = intervals.cut_to_about(spans[np.argsort(spans[:, 0])], self.piece_seconds * STEP_RATE)
        budget = max(self.share * len(leaders), self.min_seconds * STEP_RATE)
        spans = (STRIDE * _sampled(spans, positions.leaders(spans), budget)).clip(max=frames)
        return Segments.of_spans(spans)

    def _leaders(self, positions: Positions) -> tuple[Ints, Floats]:
        """For each step, the position with the most mass, or -1, and its share with those near it."""
        near, steps, parts = positions.similarities > self.near_similarity, len(positions.totals), []
        for first in range(0, steps, _CHUNK):
            table = moving_average(positions.table(first, min(first + _CHUNK, steps)), self.smoothing_steps)
            leaders = table.argmax(axis=1)
            own = (table * near[leaders]).sum(axis=1)
            parts.append((np.where(own > self.min_mass, leaders, -1), own / table.sum(axis=1).clip(1e-9)))
        leaders, shares = map(np.concatenate, zip(*parts, strict=True))
        return leaders, shares

    def _runs(self, leaders: Ints) -> Ints:
        """The spans of one leader, over short gaps with none."""
        steps = np.flatnonzero(leaders >= 0)
        ends = np.flatnonzero((np.diff(leaders[steps]) != 0) | (np.diff(steps) > self.bridge_steps))
        if not len(steps):
            return np.empty((0, 2), np.int64)
        return np.column_stack([steps[np.append(0, ends + 1)], steps[np.append(ends, -1)] + 1])

    def _for_the_rest(self, leaders: Ints, shares: Floats, taken: Ints) -> Ints:
        """The best span of each position that has none in `taken`."""
        spans = self._runs(np.where(intervals.mask(taken, len(leaders)), leaders.max() + 1, leaders))
        spans = spans[
            ~np.isin(spans[:, 0], taken[:, 0]) & ~np.isin(leaders[spans[:, 0]], leaders[taken[:, 0]])
        ]
        worth = np.diff(np.append(0, np.cumsum(shares, dtype=np.float64))[spans])[:, 0]
        spans = spans[np.argsort(-worth, kind="stable")]
        return np.asarray(spans[np.unique(leaders[spans[:, 0]], return_index=True)[1]])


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
