"""When a speaker talks, from the mass m of their positions and the mass T of all sound.

Their presence in a step is r² / (1 + r²), with r = m / (min_mass + (min_share + leak_weight · leak) · T). The
leak is their usual share of other people's sound, which is high for few or close microphones. A logistic
regression reads the presence averaged over some widths, and with its gaps of some widths closed.
"""

import numpy as np

from sail.arrays import Bools, Floats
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

    def __call__(self, masses: Floats, totals: Floats) -> Bools:
        return np.asarray(np.dot(self.weights, self.cues(masses, totals)) + self.bias > 0)

    def cues(self, masses: Floats, totals: Floats) -> Floats:
        """(cues, steps)"""
        others = (totals > self.loud_mass) & (masses < self.leading_share * totals)
        leak = np.median(masses[others] / totals[others]) if others.any() else 0
        odds = (masses / (self.min_mass + (self.min_share + self.leak_weight * leak) * totals)) ** 2
        presence = odds / (1 + odds)
        means = [moving_average(presence, width) for width in self.mean_steps]
        return np.array([*means, *(-lower_envelope(-presence, width) for width in self.gap_steps)])
