import numpy as np
import pytest
from meetings import make_meeting

from sail.activity.echo import EchoCanceller

SPEECH = make_meeting(2, 20).samples[:160000]


@pytest.mark.parametrize(("delay", "gain"), [(1600, 0.25), (3201, -0.4), (8002, 0.5)])
def test_an_echo_is_taken_out(delay, gain):
    echo = gain * np.pad(SPEECH, (delay, 0))[: len(SPEECH)]
    assert np.std(EchoCanceller()(SPEECH + echo) - SPEECH) < 0.3 * np.std(echo)


@pytest.mark.parametrize("length", [1, 5, 3000, 50001, 160000])
def test_sound_without_one_is_not_touched(length):
    np.testing.assert_array_equal(EchoCanceller()(SPEECH[:length]), SPEECH[:length])
