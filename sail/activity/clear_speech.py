"""The frames that say most about a speaker who talks alone.

Stored voices are made of these frames. So the numbers here are not settings: a change would make new audio
differ from the voices that users have enrolled.
"""

import numpy as np

from sail.arrays import Bools, Floats
from sail.features.frames import FRAME_RATE, is_audible

MIN_SECONDS = 0.5  # less speech than this tells nothing
_DECIBEL = float(np.log(10) / 10)


def clear_speech(log_energy: Floats) -> Bools:
    """The frames of one speaker that stand well above the background. A steady sound has none."""
    levels = np.sort(log_energy[is_audible(log_energy)])
    if len(levels) < MIN_SECONDS * FRAME_RATE:
        return np.zeros(len(log_energy), bool)
    floor, peak = levels[len(levels) // 20], levels[-FRAME_RATE // 5]  # a click is not a peak
    if peak - floor < 6 * _DECIBEL:
        return np.zeros(len(log_energy), bool)
    loud = np.percentile(levels[levels > (floor + peak) / 2], 90)  # however much of the file is pause
    return np.asarray(log_energy > max(loud - 30 * _DECIBEL, floor + 0.3 * (loud - floor)))
