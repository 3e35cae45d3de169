"""A vector for each segment's voice: the mean of its frames' statistics, with what is said played down.

The cells of one segment share a speaker and differ in what is said, so their scatter shows which directions
to distrust. Voiceprints are whitened by it: a discriminant analysis that needs no labels.
"""

from dataclasses import dataclass

import numpy as np

from sail import intervals, threads
from sail.activity.energy import sounding
from sail.arrays import Bools, Floats, Ints
from sail.clustering.voice_space import VoiceSpace
from sail.features.frames import Features
from sail.gaussian import RIDGE
from sail.parts import Segments

_CELL = 16  # frames: about a syllable
_SHRINKAGE = 0.3
_BATCH = 128  # segments
_NEARBY = 400  # segments
_ELSEWHERE = 500  # frames' worth of a speaker's voice that come from the whole recording


@dataclass(frozen=True)
class Voiceprints:
    vectors: Floats  # (segments, dimension): all that is known of each voice
    traits: tuple[Floats, ...]  # the same for its articulation, movement and pitch, each on its own
    sizes: Floats  # the frames that each one is the mean of

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, chosen: Ints) -> "Voiceprints":
        traits = tuple(trait[chosen] for trait in self.traits)
        return Voiceprints(self.vectors[chosen], traits, self.sizes[chosen])


class VoiceModel:
    """The voices of a recording's segments."""

    def __init__(self, features: Features, segments: Segments) -> None:
        self.times, owners = _heard_frames(segments, sounding(features), features.audible)
        self._space = VoiceSpace(features, self.times)
        self._edges = np.searchsorted(owners, np.arange(len(segments) + 1))
        self._sizes = np.diff(self._edges).astype(np.float32)
        self._firsts = range(0, len(segments), _BATCH)
        means, scatter, freedom = [], np.zeros(()), 0
        for mean, squares, cells in threads.ordered_map(self._summarise, map(self._batch, self._firsts)):
            means.append(mean)
            scatter, freedom = scatter + squares, freedom + cells - len(mean)
        self._means, self._freedom = np.concatenate(means), max(freedom, 1)
        self._within = scatter / self._freedom

    def voiceprints(self) -> Voiceprints:
        whole = self._whitened(self._means, self._within)
        parts = self._space.traits(self._means)
        traits = tuple(self._whitened(part, self._within[np.ix_(taken, taken)]) for part, taken in parts)
        return Voiceprints(whole, traits, self._sizes)

    def likelihoods(self, labels: Ints, cell: int) -> tuple[Ints, Floats]:
        """The size of each cell of `times`, and its log-likelihood, up to a constant, for each label."""
        weights = np.eye(labels.max() + 1, dtype=np.float32)[labels].T * self._sizes
        totals = weights.sum(axis=1, keepdims=True)
        overall = weights @ self._means / totals
        precision = np.linalg.inv(self._shrunk(self._within)).astype(np.float32)

        def score(first: int) -> tuple[Ints, Floats]:
            # Voices as they sound nearby, since over hours they and their rooms change.
            near = slice(max(0, first - _NEARBY), first + _BATCH + _NEARBY)
            local = weights[:, near] @ self._means[near] + _ELSEWHERE * overall
            speakers = local / (weights[:, near].sum(axis=1, keepdims=True) + _ELSEWHERE)
            centre = speakers.mean(axis=0)
            directions = precision @ (speakers - centre).T
            offsets = np.vecdot((speakers + centre) / 2, directions.T)
            sizes, sums = self._cells(self._batch(first), cell)[1:]
            return sizes, sums @ directions - sizes[:, None].astype(np.float32) * offsets

        sizes, scores = zip(*threads.ordered_map(score, self._firsts), strict=True)
        return np.concatenate(sizes), np.concatenate(scores)

    def _batch(self, first: int) -> Ints:
        return self._edges[first : first + _BATCH + 1]

    def _cells(self, edges: Ints, longest: int) -> tuple[Ints, Ints, Floats]:
        """The segments between `edges`, cut evenly: each cell's segment among them, size and statistics."""
        spans = np.column_stack([edges[:-1], edges[1:]])
        cells, owners = intervals.cut_evenly(spans, -(-np.diff(edges) // longest))
        sizes = cells[:, 1] - cells[:, 0]
        return owners, sizes, self._space.sums(self.times[edges[0] : edges[-1]], sizes)

    def _summarise(self, edges: Ints) -> tuple[Floats, Floats, int]:
        """The means of some segments, their cells' scatter about them, and the number of cells."""
        owners, sizes, sums = self._cells(edges, _CELL)
        members = (owners == np.arange(len(edges) - 1)[:, None]).astype(np.float32)
        weights = sizes[:, None].astype(np.float32)
        means = members @ sums / (members @ weights)
        deviations = (sums - weights * means[owners]) / np.sqrt(weights)
        return means, deviations.T @ deviations, len(sizes)

    def _shrunk(self, within: Floats) -> Floats:
        """The fewer cells there are to a dimension, the less their scatter is believed."""
        ridge = within.diagonal().mean() * _SHRINKAGE * (1 + len(within) / self._freedom) + RIDGE
        return np.asarray(within + ridge * np.eye(len(within)))

    def _whitened(self, values: Floats, within: Floats) -> Floats:
        whitener = np.linalg.inv(np.linalg.cholesky(self._shrunk(within))).astype(np.float32)
        return np.asarray((values - self._sizes @ values / self._sizes.sum()) @ whitener.T)


def _heard_frames(segments: Segments, *preferred: Bools) -> tuple[Ints, Ints]:
    """Each segment's frames under the first of the masks that leaves it any, and the owner of each."""
    times = intervals.indices(segments.spans)
    owners = np.repeat(segments.owners, segments.spans[:, 1] - segments.spans[:, 0])
    kept = np.zeros(len(times), bool)
    for mask in (*preferred, np.ones_like(preferred[0])):
        kept |= mask[times] & (np.bincount(owners, kept) == 0)[owners]
    return times[kept], owners[kept]
