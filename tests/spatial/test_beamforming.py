"""With M microphones and independent noise, delay and sum gains 10 log10(M) dB."""

import numpy as np
import pytest
from media import babble

from sail.io.audio import AudioArray, read_samples
from sail.spatial.beamforming import Beamformed

VOICE = babble(18)


def microphones(first_delays, later_delays):
    """The talker moves half way. The first microphone is the clearest, and so the reference."""
    random, half = np.random.default_rng(0), len(VOICE) // 2
    pairs = zip(first_delays, later_delays, strict=True)
    voices = np.array(
        [np.concatenate([np.roll(VOICE, a)[:half], np.roll(VOICE, b)[half:]]) for a, b in pairs]
    )
    noise = random.normal(0, VOICE.std() / 10**0.5, voices.shape)
    noise[0] *= 0.8
    return voices + noise


def snr_db(samples):
    explained = np.corrcoef(samples, VOICE)[0, 1] ** 2
    return 10 * np.log10(explained / (1 - explained))


@pytest.mark.parametrize(("last", "working"), [(1, 4), (-1, 4), (0, 3), ("noise", 3)])
def test_the_gain_holds_when_the_talker_moves_and_a_microphone_breaks(last, working):
    channels = microphones([0, 5, -9, 140], [0, -7, 12, -30])
    if last == "noise":
        channels[-1] += np.random.default_rng(1).normal(0, 1, len(VOICE))
    else:
        channels[-1] *= last
    gain = snr_db(read_samples(Beamformed(AudioArray(channels)))) - 10
    assert gain == pytest.approx(10 * np.log10(working), abs=1)


@pytest.mark.parametrize("length", [0, 100, 122880, 126976, 130000])
@pytest.mark.parametrize("count", [1, 2])
def test_equal_channels_pass_unchanged(length, count):
    result = read_samples(Beamformed(AudioArray(np.tile(VOICE[:length], (count, 1)))))
    np.testing.assert_allclose(result, VOICE[:length], atol=1e-6)
