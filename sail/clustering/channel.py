"""Channel compensation: a change of room or microphone in a long recording moves all supervectors alike.

It shows as a direction along which everybody who talks within a few minutes agrees, and the minutes differ.
Other people in the same room look much the same, so the noise floor has to change too.
"""

from dataclasses import dataclass

import numpy as np

from sail.arrays import Floats, Ints
from sail.clustering.hierarchy import Hierarchy
from sail.clustering.seeding import principal_components
from sail.clustering.stopping import StopAtFirstAbove
from sail.features.frames import Features
from sail.features.voice import VoiceFeatures
from sail.segmentation.segments import Segments
from sail.settings import Count, NonNegative, Share, configured


@dataclass(frozen=True)
class ChannelChange:
    position: Floats  # each segment's, along the direction
    side: Ints  # 0 or 1
    across: float

    def removed_from(self, values: Floats) -> Floats:
        shift = self.position @ values / (self.position @ self.position)
        return np.asarray(values - np.outer(self.position, shift))

    def factors(self, labels: Ints) -> Floats:
        """(clusters, clusters): 1 for two on the same side, and `across` for two on different ones."""
        sides = np.bincount(labels, self.side) / np.bincount(labels)
        return np.asarray(self.across ** np.subtract.outer(sides, sides) ** 2)


@configured
class ChannelCompensation:
    min_segments: Count
    block_segments: Count
    dimensions: Count
    iterations: Count
    min_contrast: NonNegative
    floor_quantile: Share
    min_floor_change: NonNegative
    clear_separation: NonNegative
    min_voices: Count
    min_voice_share: Share
    across: Share

    def __call__(
        self, features: Features, segments: Segments, vectors: Floats, found: Hierarchy
    ) -> ChannelChange | None:
        if len(vectors) < max(self.min_segments, 2 * self.block_segments) or not isinstance(
            features, VoiceFeatures
        ):
            return None
        points = principal_components(vectors, self.dimensions, self.iterations).astype(np.float64)
        blocks = np.array_split(np.arange(len(points)), round(len(points) / self.block_segments))
        sizes = list(map(len, blocks))
        means = np.repeat([points[block].mean(axis=0) for block in blocks], sizes, axis=0)
        within = np.cov(points - means, rowvar=False) + 1e-6 * np.eye(points.shape[1])
        whitener = np.linalg.inv(np.linalg.cholesky(within)).T
        contrasts, axes = np.linalg.eigh(np.cov(means @ whitener, rowvar=False))
        if contrasts[-1] < self.min_contrast:
            return None
        direction = whitener @ axes[:, -1]
        side = (levels := means @ direction) > (levels.min() + levels.max()) / 2
        starts = segments.starts
        floors = [
            np.quantile(features.level[starts[each[0]] : starts[each[-1]]], self.floor_quantile)
            for each in blocks
        ]
        if (
            np.ptp([np.median(np.repeat(floors, sizes)[chosen]) for chosen in (side, ~side)])
            < self.min_floor_change
        ):
            return None
        labels = found.labels(StopAtFirstAbove(self.clear_separation)(found.scores))
        for talk in (np.bincount(labels[chosen]) for chosen in (side, ~side)):
            if np.count_nonzero(talk > self.min_voice_share * talk.sum()) < self.min_voices:
                return None
        return ChannelChange((points @ direction).astype(np.float32), side.astype(np.int64), self.across)
