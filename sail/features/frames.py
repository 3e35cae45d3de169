"""What a front end gives the rest of the pipeline."""

from dataclasses import dataclass

import numpy as np

from sail import intervals
from sail.arrays import Bools, Floats
from sail.intervals import Intervals

FRAME_RATE = 100
HOP = 160  # samples at 16 kHz
# Kaldi's floor under every logarithm, on the scale of 16-bit samples.
ENERGY_FLOOR = float(np.finfo(np.float32).eps)
_DIGITAL_SILENCE = float(np.log(2 * ENERGY_FLOOR))


@dataclass(frozen=True)
class Features:
    """Frame t stands for seconds t / 100 to (t + 1) / 100."""

    frames: Floats  # (frames, dimension) float32: the matrix that goes into the ark
    log_energy: Floats  # Kaldi's raw log energy of each frame
    duration: float  # decoded seconds

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def audible(self) -> Bools:
        """False for digital silence, whose frames are all alike and would make any covariance singular."""
        return is_audible(self.log_energy)

    def within(self, times: Intervals) -> Bools:
        """Which frames have their middle inside `times`."""
        return intervals.contains(times, (np.arange(len(self)) + 0.5) / FRAME_RATE)


def is_audible(log_energy: Floats) -> Bools:
    return log_energy > _DIGITAL_SILENCE
