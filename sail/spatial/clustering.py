"""Clustering by voice and position together.

The subsegments of one position and one voice cluster start as a cluster, and the pair that is least likely to
be two people merges. The log odds of that are a weighted sum of these cues, and of each times exp(−h / H),
where h = Sx Sy / (Sx + Sy) for the clusters' seconds: so the seat decides while there is too little of a
voice.

    voice    the log odds by the system's own model of a pair
    one      1
    apart    from 0 to 1: how unlike the positions of the smaller cluster are to those of the larger at
             about the same time. So people who swap seats are never at one place.
    far      the same by the coarse similarities, which a move of the head lowers less
    between  the share of the smaller cluster that has the larger one shortly before and after it

The last three are means over the smaller cluster's subsegments, and so are `apart*between` and `far*between`.
Those are high if one person would have to move there and back.
"""

from collections.abc import Callable

import numpy as np

from sail.arrays import Bools, Floats, Ints
from sail.clustering.hierarchy import MOST_SPEAKERS, Partitions
from sail.embedding.embeddings import Embeddings
from sail.features.frames import FRAME_RATE
from sail.settings import Count, Positive, configured
from sail.spatial.positions import Positions

_PLACE_CUES = ("apart", "far", "between", "apart*between", "far*between")


@configured
class JointClusterer:
    weights: dict[str, float]
    scarce_weights: dict[str, float]
    prior_seconds: Positive  # H
    max_voice: Positive  # log odds, in either direction
    split_odds: float  # log odds of a split by voice alone that is kept as a start
    apart_similarities: list[float]  # of positions that are wholly apart, and of those that are not at all
    far_similarities: list[float]
    neighbours: Count  # subsegments to each side that show where a cluster is at a time
    between_seconds: Positive

    def __call__(
        self,
        positions: Positions,
        places: Ints,
        segments: Embeddings,
        voices: Ints,
        odds: Callable[[Ints], Floats],
    ) -> Partitions:
        """`places` and `voices` are each segment's position and voice cluster. `odds` gives the cue `voice`
        for a label of each segment. The hierarchy's scores are log odds."""
        apart = np.interp(positions.similarities, self.apart_similarities, [1, 0])
        far = np.interp(positions.coarse_similarities, self.far_similarities, [1, 0])
        distances, times = np.array([apart, far], np.float32), segments.starts / FRAME_RATE
        labels = _cells(voices, places, apart)
        views = [self._view(labels == each, places, times, distances) for each in range(labels.max() + 1)]
        levels, scores = [labels], []
        while labels.any():
            table = self._log_odds(*self._cues(odds(labels), np.array(views), labels, segments.seconds))
            np.fill_diagonal(table, np.inf)
            kept, absorbed = sorted(map(int, np.unravel_index(table.argmin(), table.shape)))
            labels = np.where(labels == absorbed, kept, labels - (labels > absorbed))
            views[kept] = self._view(labels == kept, places, times, distances)
            del views[absorbed]
            levels.append(labels)
            scores.append(table[kept, absorbed])
        return Partitions(np.array(levels[::-1], np.int16), np.array(scores[::-1], np.float64))

    def _log_odds(self, cues: dict[str, Floats], scarcity: Floats) -> Floats:
        terms = [
            (self.weights.get(name, 0) + self.scarce_weights.get(name, 0) * scarcity) * cue
            for name, cue in cues.items()
        ]
        return np.asarray(np.sum(terms, axis=0))

    def _view(self, members: Bools, places: Ints, times: Floats, distances: Floats) -> Floats:
        """(cues, segments): each one's `_PLACE_CUES` against one cluster."""
        own = np.flatnonzero(members)
        after = np.searchsorted(own, np.arange(len(places)))
        nearby = own[(after[:, None] + np.arange(-self.neighbours, self.neighbours)).clip(0, len(own) - 1)]
        apart, far = distances[:, places[:, None], places[nearby]].min(axis=2)
        talks = np.concatenate([[-np.inf], times[own], [np.inf]])
        between = np.maximum(times - talks[after], talks[after + 1] - times) < self.between_seconds
        return np.array([apart, far, between, apart * between, far * between], np.float32)

    def _cues(
        self, voice: Floats, views: Floats, labels: Ints, seconds: Floats
    ) -> tuple[dict[str, Floats], Floats]:
        """A (clusters, clusters) table for each cue, and that of exp(−h / H)."""
        totals = np.bincount(labels, seconds)
        weights = np.eye(len(totals), dtype=np.float32)[labels] * (seconds / totals[labels])[:, None]
        means = (views.reshape(-1, len(labels)) @ weights.astype(np.float32)).reshape(
            len(totals), len(_PLACE_CUES), -1
        )
        ranks = np.argsort(np.argsort(totals, kind="stable"))
        tables = (np.where(ranks[:, None] > ranks, each, each.T) for each in means.swapaxes(0, 1))
        voice = voice.clip(-self.max_voice, self.max_voice)
        cues = {"voice": voice, "one": np.ones_like(voice), **dict(zip(_PLACE_CUES, tables, strict=True))}
        return cues, np.exp(-1 / np.add.outer(1 / totals, 1 / totals) / self.prior_seconds)


def _cells(voices: Ints, places: Ints, distances: Floats) -> Ints:
    """A label for each pair of a voice and a position. Of too many, the rarest join their nearest."""
    cells, labels, sizes = np.unique(
        np.column_stack([voices, places]), axis=0, return_inverse=True, return_counts=True
    )
    kept = np.sort(np.argsort(-sizes, kind="stable")[:MOST_SPEAKERS])
    gaps = 2 * distances[np.ix_(cells[:, 1], cells[kept, 1])] + (cells[:, :1] != cells[kept, 0])
    gaps[kept, np.arange(len(kept))] = -1
    return np.asarray(gaps.argmin(axis=1)[labels.ravel()])
