"""How likely each turn is to have the right speaker: a logistic regression that benchmarks/fit_confidence.py fits.

margin      tanh of the turn's log-likelihood a frame under its speaker's Gaussian, less that under the best
            other speaker's. The turn itself is left out of its speaker's Gaussian.
duration    ln of the turn's seconds
overlap     the share of the turn in which somebody else talks too
distinct    the pair model's probability that the two most similar speakers are two people
whole       its probability that the likeliest further split would not part two people
"""

from collections.abc import Sequence

import numpy as np

from sail import gaussian, intervals
from sail.arrays import Floats, Ints
from sail.embedding.gaussians import SpeakerGaussians
from sail.features.frames import FRAME_RATE, Features
from sail.resegmentation.speakers import frame_spans
from sail.settings import configured
from sail.turns import Turn


@configured
class TurnConfidence:
    intercept: float
    weights: dict[str, float]
    gaussians: SpeakerGaussians

    def __call__(self, features: Features, turns: Sequence[Turn], log_odds: Floats) -> list[float]:
        """`log_odds` are the pair model's for each level of the hierarchy; empty for a system without one."""
        if not turns:
            return []
        cues = self.cues(features, turns, log_odds)
        return list(
            _logistic(self.intercept + sum(w * cues[name] for name, w in self.weights.items())).tolist()
        )

    def cues(self, features: Features, turns: Sequence[Turn], log_odds: Floats) -> dict[str, Floats]:
        speakers = np.unique([turn.speaker for turn in turns], return_inverse=True)[1]
        spans, count = frame_spans([turn[:2] for turn in turns], len(features)), speakers.max() + 1
        frames = np.maximum(spans[:, 1] - spans[:, 0], 1)
        overlapped = np.append(
            0, np.cumsum(np.bincount(intervals.indices(spans), minlength=len(features)) > 1)
        )
        made, further = np.split(_logistic(log_odds), [count - 1])
        unknown = 0.5 * (not len(log_odds))
        return {
            "margin": np.tanh(self._margins(features, spans, speakers) / frames),
            "duration": np.log(frames / FRAME_RATE),
            "overlap": np.diff(overlapped[spans])[:, 0] / frames,
            "distinct": np.full(len(turns), made.min(initial=1 - unknown)),
            "whole": np.full(len(turns), 1 - further.max(initial=unknown)),
        }

    def _margins(self, features: Features, spans: Ints, speakers: Ints) -> Floats:
        """Turns are dealt into two halves, and each is judged by Gaussians of the other half."""
        stats, members = (
            gaussian.statistics(self.gaussians.cepstra(features), spans),
            np.eye(speakers.max() + 1)[speakers],
        )
        halves = np.vecdot(members.cumsum(axis=0), members) % 2
        fits = np.empty(members.shape)
        for half in (0, 1):
            # The little of this half serves a speaker who has only one turn.
            weights = members.T * np.where(halves == half, 0.01, 1)
            models = self.gaussians.density_weights(
                np.tensordot(weights, stats, 1) + 1e-6 * np.eye(stats.shape[1])
            )
            fits[halves == half] = stats[halves == half][:, *np.triu_indices(stats.shape[1])] @ models.T
        return np.asarray(np.vecdot(fits, members) - np.where(members, -np.inf, fits).max(axis=1))


def _logistic(log_odds: Floats | float) -> Floats:
    return np.asarray((1 + np.tanh(np.asarray(log_odds) / 2)) / 2)
