"""Devices are moved to the first one's clock. Files that are in step, or share no sound, are left alone."""

import numpy as np
import pytest
from media import babble

from sail.io.audio import AudioArray, read_channels
from sail.spatial.alignment import Microphones
from sail.spatial.shift import IN_STEP
from sail.spatial.warping import warped

SECONDS = 40
TURNS = np.arange(SECONDS * 16000) // 80000 % 2
ANN, BO = babble(SECONDS, 1) * (TURNS == 0), babble(SECONDS, 2) * (TURNS == 1)


def microphone(ann, bo, delay=0, seed=0):
    """Ann's sound is `delay` samples late, and Bo's as much early."""
    noise = np.random.default_rng(seed).normal(0, 0.001, len(ANN))
    return ann * np.roll(ANN, delay) + bo * np.roll(BO, -delay) + noise


def recorded(samples, start, ppm=0):
    """By a device that starts at second `start`, and whose clock is `ppm` fast."""
    places = start * 16000 + np.arange((SECONDS - start) * 16000) / (1 + ppm * 1e-6)
    return AudioArray(np.interp(places, np.arange(len(samples)), samples, 0, 0))


@pytest.mark.parametrize(("start", "ppm"), [(7.3, 0), (-12, 0), (0.2, 0), (0, 60), (4, -250)])
@pytest.mark.parametrize("cross_talk", [0.7, -0.05])
def test_a_late_or_drifting_device(start, ppm, cross_talk):
    first, second = microphone(1, cross_talk), microphone(cross_talk, 1, 20, seed=1)
    together = Microphones([AudioArray(first), recorded(second, start, ppm)])
    shift = together.shifts[1]
    assert shift.drift * 1e6 == pytest.approx(ppm, abs=1)
    assert shift.offset == pytest.approx(-start * 16000 * (1 + ppm * 1e-6), abs=21)
    channels = read_channels(together)
    np.testing.assert_allclose(channels[0, : len(first)], first, atol=1e-6)
    powers = [np.square(each[160000:600000]).reshape(-1, 800).sum(axis=1) for each in (channels[1], second)]
    assert np.corrcoef(*powers)[0, 1] > 0.98


def test_the_user_hears_what_is_left_out(caplog):
    read_channels(Microphones([recorded(microphone(1, 1), 9), AudioArray(microphone(1, 1, seed=1))]))
    assert "starts 9.00 s before" in caplog.text
    assert "left out" in caplog.text


@pytest.mark.parametrize(
    "channels",
    [
        [microphone(1, 1, delay, delay) for delay in (0, 3, 90)],
        [ANN, BO],
        [microphone(1, 0), microphone(0, 1, seed=1)],
        [ANN, BO + 0.05 * np.roll(ANN, 3000)],  # the echo of a call
        [ANN + 0.05 * np.roll(BO, 3000), BO + 0.05 * np.roll(ANN, 3000)],
        [0 * ANN, BO],
        [ANN[:100], BO[:100]],
    ],
)
def test_files_that_stay_as_they_are(channels):
    together = Microphones([AudioArray(channel) for channel in channels])
    np.testing.assert_array_equal(read_channels(together), np.float32(channels))


def test_in_sound_that_repeats_the_nearest_match_counts():
    loop = np.tile(microphone(1, 1)[:160000], 6)
    assert Microphones([AudioArray(loop), AudioArray(loop[32000:])]).shifts[1] == (-32000, 0)


def test_the_delays_within_an_array_survive():
    array = [recorded(microphone(1, 1, delay, delay), 5, 80) for delay in (10, 14)]
    shifts = Microphones([AudioArray(microphone(1, 1)), *array]).shifts
    assert shifts[1] == shifts[2] != IN_STEP


def test_a_device_that_shares_sound_only_with_the_second():
    sources = [AudioArray(microphone(1, 0)), recorded(microphone(1, 1, seed=1), 2), recorded(BO, 6)]
    assert [shift.offset for shift in Microphones(sources).shifts] == pytest.approx(
        [0, -32000, -96000], abs=2
    )


def test_without_alignment_short_files_are_padded():
    together = Microphones(
        [AudioArray(ANN[:0]), AudioArray(np.array([ANN, BO])), AudioArray(ANN[999:])], False
    )
    expected = [0 * ANN, ANN, BO, np.pad(ANN[999:], (0, 999))]
    np.testing.assert_array_equal(read_channels(together), expected)


def test_warping_follows_a_high_tone():
    tone = np.sin(2 * np.pi * 6000 / 16000 * np.arange(300000))[None].astype(np.float32)
    (result,) = np.hstack(list(warped(np.array_split(tone, 7, axis=1), 1, 100.3, 2e-4)))
    places = 100.3 + 1.0002 * np.arange(len(result))
    assert 299999 - 1.0002 < places[-1] < 300000
    np.testing.assert_allclose(result[:-20], np.sin(2 * np.pi * 6000 / 16000 * places[:-20]), atol=0.01)
