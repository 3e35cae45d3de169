import numpy as np
import pytest

from sail.errors import SailError
from sail.io.audio import SAMPLE_RATE, AudioArray, read_channels
from sail.spatial.retiming import Retimed

TIMES = np.arange(30 * SAMPLE_RATE, dtype=np.float32) / SAMPLE_RATE
RAMPS = AudioArray(np.stack([TIMES + 1, TIMES + 2]))


def test_each_stretch_is_heard_with_its_lag_and_none_twice():
    moved = read_channels(Retimed(RAMPS, ((0, -1), (9, 2), (15, -8), (26, -8.5))))
    each_second = [0, *range(1, 9), *range(12, 18), *[0] * 10, 18, 0, *np.arange(19.5, 31)]
    assert moved[0, ::SAMPLE_RATE].tolist() == each_second
    assert np.allclose(moved[1] - moved[0], moved[0] > 0, atol=1e-5)


def test_a_wild_lag_is_refused_at_once():
    with pytest.raises(SailError, match="24 hours"):
        read_channels(Retimed(RAMPS, ((0, -1e6),)))
