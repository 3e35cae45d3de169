"""First guesses at the positions that sound comes from: short blocks of onsets, grouped by coherence."""

from collections.abc import Sequence

import numpy as np

from sail.arrays import Bools, Floats, Ints
from sail.clustering.agglomeration import agglomerate
from sail.settings import Count, Positive, Share, configured
from sail.spatial import hermitian
from sail.spatial.coherence import Pairs, novelty, similarities
from sail.spatial.onsets import Band


@configured
class CandidateFinder:
    block_steps: Count
    pooled_frequencies: Count
    min_mass: Positive  # of a block that is used: its mean weight over steps and frequencies
    neighbours: Count  # a block's coherence with itself is taken as that with its nearest others
    prior_share: Share  # of the usual weight of two blocks' pairs; it shrinks the coherence of few pairs
    min_similarity: Share  # the mean similarity of two groups of blocks that merge
    min_blocks: Count
    min_novelty: Share  # the share of a group that no mixture of larger ones explains; overlap has little

    def __call__(self, bands: Sequence[Band], weights: Sequence[Floats], steps: int, most: int) -> Bools:
        """(steps, positions): when each is heard, by onsets of these weights. The clearest comes first."""
        scatters = self._scatters(bands, weights, -(-steps // self.block_steps))
        totals = hermitian.trace(scatters)
        used = np.flatnonzero(totals.sum(axis=1) > self.min_mass * self.block_steps * len(bands))
        groups = np.ones((len(used), min(1, len(used))), np.float32)
        if len(used) > self.neighbours:
            # The root keeps a frequency with many onsets from outvoting the rest.
            scaled = scatters[used] / np.sqrt(totals[used] + 1)[..., None]
            pairs = Pairs.between(scaled, scaled)
            np.fill_diagonal(pairs.sums, 0)
            np.fill_diagonal(pairs.weights, 0)
            groups = self._distinct(pairs, self._grouped(pairs))
        groups = groups[:, groups.sum(axis=0) >= self.min_blocks][:, :most]
        heard = np.zeros((len(scatters), groups.shape[1]), bool)
        heard[used] = groups
        return heard.repeat(self.block_steps, axis=0)[:steps]

    def _scatters(self, bands: Sequence[Band], weights: Sequence[Floats], blocks: int) -> Floats:
        """(blocks, pooled frequencies, M²): Σ w z zᴴ."""
        from scipy.sparse import csc_array  # late: it is slow to import

        size = self.pooled_frequencies
        scatters = np.zeros((blocks, -(-len(bands) // size), len(bands[0].products)), np.float32)
        for f, (band, weight) in enumerate(zip(bands, weights, strict=True)):
            places = band.steps // self.block_steps, np.arange(len(weight) + 1)
            scatters[:, f // size] += csc_array((weight, *places), (blocks, len(weight))) @ band.products.T
        return scatters

    def _grouped(self, pairs: Pairs) -> Floats:
        """(blocks, groups), by average linkage."""
        coherences = pairs.coherences(self.prior_share * float(pairs.weights.mean()))
        nearest = np.partition(coherences, -self.neighbours, axis=1)[:, -self.neighbours :]
        tree = agglomerate(_AverageLinkage(1 - similarities(coherences, nearest.mean(axis=1))))
        count = 1 + int(np.count_nonzero(tree.scores > 1 - self.min_similarity))
        return np.eye(count, dtype=np.float32)[tree.labels(count)]

    def _distinct(self, pairs: Pairs, groups: Floats) -> Floats:
        coherences, sizes = pairs.of_groups(groups).coherences(), groups.sum(axis=0)
        own = coherences.diagonal().clip(0)
        alike, kept = similarities(coherences, own), list[int]()
        for group in np.argsort(-sizes * np.sqrt(own), kind="stable").tolist():
            # A single block has no pairs, so nothing is known against it.
            if sizes[group] == 1 or novelty(alike, group, kept) > self.min_novelty:
                kept.append(group)
        return groups[:, kept]


class _AverageLinkage:
    def __init__(self, distances: Floats) -> None:
        self._table, self._sizes = distances, np.ones(len(distances))

    def __len__(self) -> int:
        return len(self._table)

    def distances(self, cluster: int, others: Ints) -> Floats:
        return np.asarray(self._table[cluster, others])

    def merge(self, kept: int, absorbed: int, distance: float) -> float:
        self._sizes[kept] += self._sizes[absorbed]
        row = self._table[kept]
        row += self._sizes[absorbed] / self._sizes[kept] * (self._table[absorbed] - row)
        self._table[:, kept] = row
        return distance
