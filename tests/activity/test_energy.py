"""The `voice` front end and the speech detector, on sounds whose answer is known."""

import numpy as np
import pytest
from meetings import make_meeting
from scipy import signal

from sail import intervals
from sail.config import SystemConfig
from sail.features.smoothing import lower_envelope, moving_average, moving_count
from sail.io.audio import AudioArray
from sail.system import SystemInput
from sail.turns import Turn

RATE = 16000
SYSTEM = SystemConfig.load("sail_plus").build()


def evidence_of(samples, speech=None):
    audio = AudioArray(np.asarray(samples, np.float32))
    return SYSTEM.analyse(SystemInput("sound", audio, speech)).values["evidence"]


def detected(samples):
    return intervals.runs(evidence_of(samples).activity.counts > 0) / 100


def noise(seconds, level, seed=0):
    return np.random.default_rng(seed).normal(0, level, round(seconds * RATE))


@pytest.mark.parametrize("hertz", [90, 120, 180, 260, 350])
@pytest.mark.parametrize("lowest", [0, 300], ids=["wide", "telephone"])
def test_pitch_of_a_buzz(hertz, lowest):
    harmonics = [h for h in np.arange(hertz, 3400, hertz) if h > lowest]
    times = np.arange(RATE) / RATE
    features = evidence_of(sum(np.sin(2 * np.pi * h * times + h) / h for h in harmonics)).features
    assert np.median(np.exp(features.pitch)) == pytest.approx(hertz, rel=0.03)
    assert np.median(features.voicing) > 2 * np.median(evidence_of(noise(1, 0.1)).features.voicing)


def test_only_the_level_follows_the_gain():
    samples = make_meeting(2, 20).samples
    loud, quiet = evidence_of(samples).features, evidence_of(samples / 64).features
    np.testing.assert_allclose(quiet.frames, loud.frames, atol=1e-3)
    np.testing.assert_allclose(quiet.voicing, loud.voicing, atol=1e-3)
    np.testing.assert_allclose(loud.level - quiet.level, 2 * np.log(64), atol=1e-3)


def test_sliding_windows_agree_with_their_definitions():
    values = np.random.default_rng(0).normal(size=200)
    np.testing.assert_allclose(
        moving_average(values, 7), np.convolve(np.pad(values, 3, "edge"), np.ones(7) / 7, "valid")
    )
    np.testing.assert_array_equal(moving_count(values > 0, 5), np.convolve(values > 0, np.ones(11), "same"))
    opened = [
        max(values[at : at + 9].min() for at in range(max(0, t - 8), min(t, 191) + 1)) for t in range(200)
    ]
    np.testing.assert_array_equal(lower_envelope(values, 9), opened)


@pytest.mark.parametrize(
    ("conditions", "most_missed"),
    [({}, 3), ({"snr_db": 5}, 8), ({"telephone": True}, 3), ({"snr_db": np.inf, "rt60": 0}, 3)],
)
def test_speech_is_found(conditions, most_missed):
    meeting = make_meeting(2, 30, **conditions)
    score = meeting.score([Turn(start, end, "a") for start, end in detected(meeting.samples).tolist()])
    assert score.miss < most_missed
    assert score.false_alarm < 3


def test_sounds_without_a_voice_are_not_speech():
    times = np.arange(20 * RATE) / RATE
    hum = sum(np.sin(2 * np.pi * 100 * h * times) / h for h in range(1, 12)) / 20
    rumble = signal.lfilter([1], [1, -0.995], noise(20, 0.005))
    knocks = noise(20, 0.2) * np.exp(-30 * (times % 0.9))
    for samples in (hum, rumble, knocks):
        assert not len(detected(samples + noise(20, 0.001, seed=1)))


def test_the_floor_follows_a_change_of_noise():
    speech = make_meeting(2, 20).samples
    found = detected(np.concatenate([speech, noise(25, 0.001), speech + noise(20, 0.006), noise(20, 0.006)]))
    for start, end, share in [(0, 20, 0.8), (21, 44, 0), (45, 65, 0.8), (66, 85, 0)]:
        inside = intervals.total(intervals.intersect(found, np.array([[start, end]])))
        assert inside / (end - start) == pytest.approx(share, abs=0.2 if share else 0)


def test_every_given_region_gets_subsegments_and_none_leaves_it():
    regions = np.array([[1.0, 7.5], [21.0, 23.0]])  # the second is digital silence
    evidence = evidence_of(np.append(make_meeting(2, 20).samples, np.zeros(5 * RATE)), regions)
    spans = SYSTEM.segmenter(evidence).spans / 100
    assert not len(intervals.subtract(intervals.union(spans), regions))
    assert spans[-2:].tolist() == [[21, 22], [22, 23]]
    assert np.diff(spans).max() <= 1.5
