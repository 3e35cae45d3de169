"""Clustering by voice and position together.

The subsegments of one position and one voice cluster start as a cluster, and the pair with the lowest score
merges:

    score = V · exp(apart_weight · between − together_weight · (1 − apart))
            + seat_score · min_score · apart · H / (H + h).

V is the score of the system's own clusterer. `apart`, from 0 to 1, says how far the smaller cluster's
subsegments are from the larger one's at about the same time, so that people who swap seats are never at one
place. `between` counts only those with the larger cluster both before and after: one person would have to
move there and back. The last term lets the seat decide while the voice has too little speech: h = Sx Sy / (Sx
+ Sy) for their seconds.
"""

from collections.abc import Callable

import numpy as np

from sail.arrays import Bools, Floats, Ints
from sail.clustering.hierarchy import MOST_SPEAKERS, Hierarchy, Partitions
from sail.clustering.stopping import StopAtFirstAbove
from sail.features.frames import FRAME_RATE
from sail.segmentation.segments import Segments
from sail.settings import Count, NonNegative, Positive, configured
from sail.spatial.positions import Positions, step_spans


@configured
class JointClusterer:
    min_score: Positive  # of a split by voice alone that is kept as a start; it also sets the scale
    apart_weight: NonNegative
    together_weight: NonNegative
    seat_score: NonNegative
    prior_seconds: Positive  # H
    similarities: list[float]  # of positions that are wholly apart, and of those that are not at all
    neighbours: Count  # subsegments to each side that show where a cluster is at a time

    def __call__(
        self, positions: Positions, segments: Segments, voices: Hierarchy, scorer: Callable[[Ints], Floats]
    ) -> Partitions:
        places, seconds = positions.leaders(step_spans(segments)), segments.sizes / FRAME_RATE
        distances = np.interp(positions.similarities, self.similarities, [1, 0])
        labels = _cells(voices.labels(StopAtFirstAbove(self.min_score)(voices.scores)), places, distances)
        views = [self._view(labels == each, places, distances) for each in range(labels.max() + 1)]
        levels, scores = [labels], []
        while labels.any():
            table = self._scores(scorer(labels), np.array(views), labels, seconds)
            kept, absorbed = sorted(map(int, np.unravel_index(table.argmin(), table.shape)))
            labels = np.where(labels == absorbed, kept, labels - (labels > absorbed))
            views[kept] = self._view(labels == kept, places, distances)
            del views[absorbed]
            levels.append(labels)
            scores.append(table[kept, absorbed])
        return Partitions(np.array(levels[::-1], np.int16), np.array(scores[::-1], np.float64))

    def _view(self, members: Bools, places: Ints, distances: Floats) -> Floats:
        """(2, segments): each one's `apart` and `between` against one cluster."""
        own = np.flatnonzero(members)
        after = np.searchsorted(own, np.arange(len(places)))
        nearby = own[(after[:, None] + np.arange(-self.neighbours, self.neighbours)).clip(0, len(own) - 1)]
        apart = distances[places[:, None], places[nearby]].min(axis=1)
        return np.array([apart, apart * ((after > 0) & (after < len(own)))], np.float32)

    def _scores(self, voice: Floats, views: Floats, labels: Ints, seconds: Floats) -> Floats:
        totals = np.bincount(labels, seconds)
        weights = np.eye(len(totals), dtype=np.float32)[labels] * (seconds / totals[labels])[:, None]
        means = (views.reshape(-1, len(labels)) @ weights.astype(np.float32)).reshape(len(totals), 2, -1)
        ranks = np.argsort(np.argsort(totals, kind="stable"))
        apart, between = (np.where(ranks[:, None] > ranks, each, each.T) for each in means.transpose(1, 0, 2))
        harmonic = 1 / np.add.outer(1 / totals, 1 / totals)
        table = voice * np.exp(self.apart_weight * between - self.together_weight * (1 - apart))
        table += (
            self.seat_score * self.min_score * apart * self.prior_seconds / (self.prior_seconds + harmonic)
        )
        np.fill_diagonal(table, np.inf)
        return np.asarray(table)


def _cells(voices: Ints, places: Ints, distances: Floats) -> Ints:
    """A label for each pair of a voice and a position. Of too many, the rarest join their nearest."""
    cells, labels, sizes = np.unique(
        np.column_stack([voices, places]), axis=0, return_inverse=True, return_counts=True
    )
    kept = np.sort(np.argsort(-sizes, kind="stable")[:MOST_SPEAKERS])
    gaps = 2 * distances[np.ix_(cells[:, 1], cells[kept, 1])] + (cells[:, :1] != cells[kept, 0])
    gaps[kept, np.arange(len(kept))] = -1
    return np.asarray(gaps.argmin(axis=1)[labels.ravel()])
