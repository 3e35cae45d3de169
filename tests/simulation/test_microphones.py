"""Simulated arrays and headsets, against what their geometry predicts."""

import numpy as np
import pytest
from meetings import NAMES, voices
from miniatures import recipe_settings
from scipy import signal

from sail import intervals, turns
from sail.errors import SailError
from sail.io.audio import SAMPLE_RATE, AudioArray, channel_count, read_channels, read_samples, write_audio
from sail.local import demo
from sail.simulation import CircularArray, Conditions, Headsets, LinearArray, MeasuredResponses, Meeting
from sail.simulation.room import Room

SOUND_SPEED = 343


def meeting(microphones, speakers=2, **conditions):
    quiet = Conditions(**{"overlap": 0, "rt60": 0, "snr_db": np.inf, **conditions})
    return Meeting([voices()[name] for name in NAMES[:speakers]], 12, 1, quiet, microphones=microphones)


def by_speaker(made):
    """Each speaker's (channels, samples), in the order of the voices."""
    samples, spoken = read_channels(made), turns.by_speaker(made.turns)
    seconds = np.arange(samples.shape[1]) / SAMPLE_RATE
    return [samples[:, intervals.contains(spoken[voice.name], seconds)] for voice in made.voices]


def lag(later, earlier):
    """In samples, to an eighth of one."""
    later, earlier = (signal.resample_poly(each[:SAMPLE_RATE], 8, 1) for each in (later, earlier))
    return (signal.correlate(later, earlier).argmax() - len(earlier) + 1) / 8


def test_delays_across_a_circle_are_those_of_a_far_source_at_the_height_of_a_mouth():
    array = CircularArray(channels=4, head_movement=0, room=Room(seat_distance=[1.4, 1.4]))
    made, directions = meeting(array), []
    for heard in by_speaker(made):
        across = np.array([lag(heard[2], heard[0]), lag(heard[3], heard[1])]) / SAMPLE_RATE * SOUND_SPEED
        assert np.hypot(*across) == pytest.approx(0.2 * 1.4 / np.hypot(1.4, 1.2 - 0.75), rel=0.03)
        directions.append(across / np.hypot(*across))
    assert directions[0] @ directions[1] < 0.5
    assert made.turns == meeting(None).turns


def test_the_labels_of_an_array_are_exact_to_5_ms():
    mono = read_samples(meeting(None))
    for channel in read_channels(meeting(LinearArray(channels=2, head_movement=0))):
        assert 0 <= signal.correlate(channel, mono).argmax() - len(mono) + 1 < 0.005 * SAMPLE_RATE


def test_a_headset_hears_its_wearer_best_and_the_others_too():
    headsets = Headsets(unworn=1, gain_spread_db=0, distance=[0.05, 0.05], room=Room(max_order=4))
    levels = 10 * np.log10([heard.var(axis=1) for heard in by_speaker(meeting(headsets, 3, rt60=0.3))])
    assert levels.shape == (3, 2)
    assert 12 < levels[0, 0] - levels[0, 1] < 35 and 12 < levels[1, 1] - levels[1, 0] < 35
    assert levels[2].max() < levels.max() - 10


def test_each_channel_has_noise_of_its_own():
    array = LinearArray(channels=2)
    noise = read_channels(meeting(array, snr_db=10)) - read_channels(meeting(array))
    assert abs(np.corrcoef(noise)[0, 1]) < 0.05


def delays(*samples):
    return AudioArray(np.eye(2000, dtype=np.float32)[list(samples)] / 2)


def test_measured_responses_keep_their_differences_and_lose_their_delay():
    made = meeting(MeasuredResponses((delays(1000, 1005), delays(1503, 1500))))
    assert sorted(lag(heard[1], heard[0]) for heard in by_speaker(made)) == [-3, 5]
    with pytest.raises(SailError, match="2 speakers need as many"):
        read_channels(meeting(MeasuredResponses((delays(0, 1),))))
    with pytest.raises(SailError, match="different numbers of channels"):
        read_channels(meeting(MeasuredResponses((delays(0, 1), delays(0, 1, 2)))))


@pytest.mark.parametrize(("kind", "channels"), [("circle", 8), ("line", 4), ("headsets", 2), ("measured", 3)])
def test_the_recipe_writes_every_channel(tmp_path, kind, channels):
    settings = recipe_settings("demo") | {
        "train_meetings": 0,
        "test_meetings": 1,
        "seconds": 6,
        "speakers": 2,
    }
    del settings["_target_"]
    if kind == "measured":
        for seat in range(2):
            write_audio(tmp_path / f"office/{seat}.wav", delays(0, seat, 2 * seat), keep_channels=True)
        settings["responses"] = str(tmp_path / "office")
    else:
        settings["room"] = {"max_order": 2}
    (recording,) = demo.prepare([], tmp_path, **settings | {"microphones": kind}).sets["test"]
    assert channel_count(recording.audio) == channels
