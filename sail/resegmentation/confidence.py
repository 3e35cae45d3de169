"""The probability that each turn has the right speaker: logistic(intercept + Σ weight · cue).

benchmarks/fit_confidence.py fits the weights. The cues are:

    margin    tanh(L(own speaker) − L(best other speaker)), where L is the mean log-likelihood of the turn's
              frames under a speaker's Gaussian. The turn itself is left out of that Gaussian.
    duration  ln of the turn's length in seconds
    overlap   the share of the turn in which somebody else talks too
    distinct  the pair model's probability that the two most similar speakers are two people
    whole     1 − its probability that the best further split of a speaker would give two people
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
        weighted = sum(weight * cues[name] for name, weight in self.weights.items())
        return list(_logistic(self.intercept + weighted).tolist())

    def cues(self, features: Features, turns: Sequence[Turn], log_odds: Floats) -> dict[str, Floats]:
        speakers = np.unique([turn.speaker for turn in turns], return_inverse=True)[1]
        spans, count = frame_spans([turn[:2] for turn in turns], len(features)), speakers.max() + 1
        frames = np.maximum(spans[:, 1] - spans[:, 0], 1)
        active = np.bincount(intervals.indices(spans), minlength=len(features))
        overlapped = np.append(0, np.cumsum(active > 1))
        made, further = np.split(_logistic(log_odds), [count - 1])  # the splits above and below the cut
        unknown = 0.0 if len(log_odds) else 0.5
        return {
            "margin": np.tanh(self._margins(features, spans, speakers) / frames),
            "duration": np.log(frames / FRAME_RATE),
            "overlap": np.diff(overlapped[spans])[:, 0] / frames,
            "distinct": np.full(len(turns), made.min(initial=1 - unknown)),
            "whole": np.full(len(turns), 1 - further.max(initial=unknown)),
        }

    def _margins(self, features: Features, spans: Ints, speakers: Ints) -> Floats:
        """Each speaker's turns go alternately into two halves, and are scored by the other half."""
        stats = gaussian.statistics(self.gaussians.cepstra(features), spans)
        members = np.eye(speakers.max() + 1)[speakers]
        halves = np.vecdot(members.cumsum(axis=0), members) % 2
        fits = np.empty(members.shape)
        for half in (0, 1):
            # The scored half keeps a tiny weight, so that a speaker with only one turn still has a Gaussian.
            weights = members.T * np.where(halves == half, 0.01, 1)
            models = self.gaussians.density_weights(
                np.tensordot(weights, stats, 1) + 1e-6 * np.eye(stats.shape[1])
            )
            fits[halves == half] = stats[halves == half][:, *np.triu_indices(stats.shape[1])] @ models.T
        return np.asarray(np.vecdot(fits, members) - np.where(members, -np.inf, fits).max(axis=1))


def _logistic(log_odds: Floats | float) -> Floats:
    return np.asarray((1 + np.tanh(np.asarray(log_odds) / 2)) / 2)
