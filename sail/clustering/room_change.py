"""A change of room or microphone in a long recording, which moves everybody's embeddings alike.

It shows as a direction along which all who talk within a few minutes agree, while those blocks of minutes
differ: the first linear discriminant of the blocks. The shift between its two sides is then subtracted.
Other people in the same room would look much the same. So the noise floor must change too, and several voices
must be heard on each side.
"""

import numpy as np
from scipy.linalg import eigh
from scipy.ndimage import median_filter

from sail.arrays import Floats, Ints
from sail.embedding.embeddings import Embeddings
from sail.features.frames import Features
from sail.features.voice import DECIBELS, levels
from sail.gaussian import RIDGE
from sail.pca import principal_axes
from sail.settings import Count, NonNegative, Share, configured


@configured
class RoomChange:
    block_segments: Count
    min_blocks: Count
    smoothing_segments: Count
    dimensions: Count
    min_contrast: NonNegative
    floor_quantile: Share
    min_floor_change_db: NonNegative
    min_voices: Count
    min_voice_share: Share
    voice_log_odds: float
    added_log_odds: float

    def __call__(self, features: Features, segments: Embeddings, voices: Ints) -> Floats | None:
        """Each segment's side of the change, with a mean of 0, or None if there is no change.

        `voices` has a label for each segment, where two labels differ by at least `voice_log_odds`.
        """
        count = round(len(segments) / self.block_segments)
        if count < max(2, self.min_blocks):
            return None
        blocks = np.arange(len(segments)) * count // len(segments)
        points = segments.vectors @ principal_axes(segments.vectors, self.dimensions)
        means = np.array([points[blocks == block].mean(axis=0) for block in range(count)])
        within = np.cov((points - means[blocks]).T) + RIDGE * np.eye(points.shape[1])
        contrasts, directions = eigh(np.atleast_2d(np.cov(means.T, bias=True)), within)
        places = means @ directions[:, -1]
        middle = (places.min() + places.max()) / 2
        beyond = places > middle
        if contrasts[-1] <= self.min_contrast:
            return None
        floors = self._floors(features, segments.starts[np.searchsorted(blocks, np.arange(count))])
        if abs(np.median(floors[beyond]) - np.median(floors[~beyond])) < self.min_floor_change_db:
            return None
        for side in (beyond[blocks], ~beyond[blocks]):
            if np.sum(np.bincount(voices[side]) > self.min_voice_share * side.sum()) < self.min_voices:
                return None
        # A running median finds the change more exactly than the blocks do.
        sides = median_filter(points @ directions[:, -1], self.smoothing_segments) > middle
        return np.asarray(sides - sides.mean(), np.float32) if np.ptp(sides.astype(int)) else None

    def _floors(self, features: Features, starts: Ints) -> Floats:
        """The noise floor in dB of each block, from the frame at which it starts."""
        by_block = np.split(levels(features), starts[1:])
        return DECIBELS * np.array([np.quantile(level, self.floor_quantile) for level in by_block])
