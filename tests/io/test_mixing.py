"""The mix is the mean of the channels, and a broken microphone does it no harm."""

import numpy as np
import pytest
from media import babble

from sail.io.audio import AudioArray, read_samples

VOICE = np.concatenate([np.zeros(160000, np.float32), babble(10)])  # the first block has no speech


def noise(level, seed=0):
    return np.random.default_rng(seed).normal(0, level, len(VOICE)).astype(np.float32)


def mix(*channels):
    return read_samples(AudioArray(np.array(channels)))


@pytest.mark.parametrize("good", [1, 3])
@pytest.mark.parametrize(
    "broken", [0 * VOICE, -VOICE, VOICE + noise(0.3), 0.5 * np.sin(np.arange(len(VOICE)) * 2 * np.pi / 320)]
)
def test_a_dead_inverted_noisy_or_humming_microphone(good, broken):
    mixed = mix(broken, *(VOICE + noise(0.001, seed + 1) for seed in range(good)))
    assert abs(np.corrcoef(mixed, VOICE)[0, 1]) > 0.999


def test_a_noisy_microphone_does_not_hide_an_inverted_one():
    assert abs(np.corrcoef(mix(noise(0.3), VOICE, -VOICE), VOICE)[0, 1]) > 0.999


@pytest.mark.parametrize(
    "channels",
    [
        (babble(20, 1), VOICE + noise(0.02)),  # a call: the noisy side speaks late
        (0 * VOICE, VOICE + noise(0.1)),  # all that there is
        (VOICE, noise(0.001)),
    ],
)
def test_a_channel_that_has_a_voice_or_little_noise_stays(channels):
    np.testing.assert_allclose(mix(*channels), np.mean(channels, axis=0), atol=1e-6)
