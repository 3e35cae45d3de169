"""When a speaker talks, from the mass m of their positions and the mass T of all sound.

Their presence in a step is r² / (1 + r²), with r = m / (min_mass + (min_share + leak_weight · leak) · T). The
leak is their usual share of other people's sound, which is high for few or close microphones. The log odds of
talk are bias + Σ weight · cue. The cues are the presence averaged over each of `mean_steps`, and the presence
with its gaps shorter than each of `gap_steps` closed.
"""

from functools import reduce

import numpy as np

from sail.arrays import Floats
from sail.features.smoothing import lower_envelope, moving_average
from sail.settings import NonNegative, Positive, Share, configured


@configured
class TalkDetector:
    min_mass: Positive
    min_share: Share
    leak_weight: NonNegative
    loud_mass: Positive  # the leak is measured where T is above this,
    leading_share: Share  # and m / T is below this
    mean_steps: list[int]
    gap_steps: list[int]
    weights: list[float]  # of the means, then of the closings
    bias: float

    def __call__(self, masses: Floats, totals: Floats) -> Floats:
        """The log odds of talk in each step."""
        return np.asarray(np.dot(self.weights, self.cues(masses, totals)) + self.bias, np.float16)

    def cues(self, masses: Floats, totals: Floats) -> Floats:
        """(cues, steps)"""
        others = (totals > self.loud_mass) & (masses < self.leading_share * totals)
        leak = np.median(masses[others] / totals[others]) if others.any() else 0
        odds = (masses / (self.min_mass + (self.min_share + self.leak_weight * leak) * totals)) ** 2
        presence = odds / (1 + odds)
        means = [moving_average(presence, width) for width in self.mean_steps]
        # With silence around it, since the pause at an end of the recording is no gap.
        closed = [-lower_envelope(np.pad(-presence, width), width)[width:-width] for width in self.gap_steps]
        return np.array([*means, *closed])


@configured
class CountFusion:
    """Adds what the segmentation network hears, which tells a breath from a word and knows a pause in a turn.

    A step's likeliest speaker gets the network's log odds of speech, and each other one those of overlap.
    """

    max_odds: Positive  # log odds of the network, in either direction
    speech_weight: NonNegative
    speech_bias: float
    overlap_weight: NonNegative
    overlap_bias: float

    def __call__(self, odds: list[Floats], counts: Floats) -> list[Floats]:
        """`counts` is (steps, 3): the probabilities of nobody, one person and two people."""
        likeliest = reduce(np.maximum, odds)
        first = self.speech_bias - self.speech_weight * self._odds(counts[:, 0])
        others = self.overlap_bias + self.overlap_weight * self._odds(counts[:, 2])
        return [own + np.where(own == likeliest, first, others).astype(own.dtype) for own in odds]

    def _odds(self, probabilities: Floats) -> Floats:
        least = 1 / (1 + np.exp(self.max_odds))
        bounded = probabilities.clip(least, 1 - least)
        return np.asarray(np.log(bounded / (1 - bounded)))
