"""Choosing the subsegments that are worth a neural embedding.

An embedding costs several times what the segmentation network does for the same audio. An even sample finds the
main speakers. The rest of the budget goes where Gaussians of the cepstra, which are nearly free, cannot vouch for
a subsegment.
"""

from collections.abc import Callable

import numpy as np

from sail import gaussian
from sail.arrays import Floats, Ints
from sail.embedding.embeddings import unit
from sail.embedding.gaussians import SpeakerGaussians
from sail.features.frames import FRAME_RATE, Features
from sail.segmentation.segments import Segments
from sail.settings import Count, Positive, Share, Whole, configured


@configured
class ActiveSelection:
    even_share: Share
    short_quantile: Share
    rounds: Whole
    min_frames: Count
    groups: Count
    temperature: Positive
    same_voice_cosine: Share
    grouping: Callable[[Floats, Floats, int], Ints]  # of vectors, their seconds and a number of groups
    gaussians: SpeakerGaussians

    def __call__(
        self, features: Features, segments: Segments, budget: float, embed: Callable[[Ints], Floats]
    ) -> tuple[Ints, Floats]:
        """Which segments, of about `budget` frames in all, were embedded, in order, and their embeddings."""
        lengths = segments.sizes
        if lengths.sum() <= budget:
            return np.arange(len(segments)), embed(np.arange(len(segments)))
        longer = np.flatnonzero(lengths >= np.quantile(lengths, self.short_quantile))
        count = max(1, int(self.even_share * budget / lengths[longer].mean()))
        chosen = longer[((np.arange(count) + 0.5) * len(longer) / count).astype(np.int64)]
        vectors = embed(chosen)
        stats = gaussian.statistics(self.gaussians.cepstra(features), segments.spans, segments.owners)
        for rounds_left in range(self.rounds, 0, -1):
            order = self._most_wanted(stats, chosen, vectors)
            order = order[lengths[order] >= min(self.min_frames, np.median(lengths))]
            more = order[np.cumsum(lengths[order]) <= (budget - lengths[chosen].sum()) / rounds_left]
            if len(more):
                chosen, vectors = np.append(chosen, more), np.vstack([vectors, embed(more)])
        return np.sort(chosen), vectors[np.argsort(chosen)]

    def _most_wanted(self, stats: Floats, chosen: Ints, vectors: Floats) -> Ints:
        """The other segments, taking in turn the most uncertain, the most novel and those of the rarest voices.

        With p a segment's posterior over groups of the embedded ones, and c their centroids:
        uncertainty = 1 − |Σ p c|; novelty = its log-likelihood a frame under its own Gaussian, less that under the
        best group's; rarity = Σ p / (the seconds embedded of that group's voice).
        """
        frames = gaussian.counts(stats)
        seconds = frames[chosen] / FRAME_RATE
        groups = self.grouping(vectors, seconds, self.groups)
        members = np.eye(groups.max() + 1, dtype=np.float32)[groups].T
        centroids = unit((members * seconds.astype(np.float32)) @ vectors)
        group_stats = np.tensordot(members, stats[chosen], 1)

        others = np.setdiff1d(np.arange(len(stats)), chosen)
        terms = stats[others][
            :, *np.triu_indices(stats.shape[1])
        ]  # the sums of their frames' quadratic terms
        fits = terms @ self.gaussians.density_weights(group_stats).T
        best = fits.max(axis=1)
        belief = np.exp((fits - best[:, None]) / self.temperature)
        belief /= belief.sum(axis=1, keepdims=True)

        uncertainty = 1 - np.linalg.norm(belief @ centroids, axis=1)
        novelty = (np.vecdot(terms, self.gaussians.density_weights(stats[others])) - best) / frames[others]
        # Any short segment fits its own Gaussian well, so the trend with length is taken off.
        trend = np.vander(frames[others], 2)
        novelty -= trend @ np.linalg.lstsq(trend, novelty)[0]
        rarity = belief @ (
            1 / ((centroids @ centroids.T > self.same_voice_cosine) @ np.bincount(groups, seconds))
        )
        ranks = np.argsort(-np.array([uncertainty, novelty, rarity]), kind="stable").argsort()
        wanted: Ints = others[np.lexsort([ranks.sum(axis=0), ranks.min(axis=0)])]
        return wanted
