"""How likely each turn is to have the right speaker."""

from collections.abc import Sequence

import numpy as np

from sail import gaussian
from sail.arrays import Floats
from sail.embedding.gaussians import SpeakerGaussians
from sail.features.frames import Features
from sail.resegmentation.speakers import frame_spans
from sail.settings import Positive, configured
from sail.turns import Turn


@configured
class TurnConfidence:
    """The posterior of a turn's speaker under each speaker's Gaussian, where `temperature` frames count as one."""

    temperature: Positive
    gaussians: SpeakerGaussians

    def __call__(self, features: Features, turns: Sequence[Turn]) -> list[float]:
        if not turns:
            return []
        speakers = np.unique([turn.speaker for turn in turns], return_inverse=True)[1]
        spans = frame_spans([turn[:2] for turn in turns], len(features))
        stats = gaussian.statistics(self.gaussians.cepstra(features), spans)
        totals = np.tensordot(np.eye(speakers.max() + 1)[speakers].T, stats, 1) + 1e-6 * np.eye(
            stats.shape[1]
        )
        fits: Floats = stats[:, *np.triu_indices(stats.shape[1])] @ self.gaussians.density_weights(totals).T
        odds = np.exp((fits - fits.max(axis=1, keepdims=True)) / self.temperature)
        return list((odds[np.arange(len(turns)), speakers] / odds.sum(axis=1)).tolist())
