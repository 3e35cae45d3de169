"""What goes wrong for users of diarizers, tried on every system."""

import logging
from functools import cache

import numpy as np
import pytest
from media import write_media
from meetings import make_meeting

import sail
from sail import config, intervals
from sail.system_files import choices
from sail.turns import speech

RATE = 16000
PAPERS = ("sail", "bic", "gmm_kl")  # true to their papers, so not bound by the rows about counts
SYSTEMS = [name for name in choices("system") if config.SystemConfig.load(name).is_cascade]
OURS = [name for name in SYSTEMS if name not in PAPERS]


@pytest.fixture
def diarize(system, request):
    needed = config.SystemConfig.load(system).models
    models = {f"{name}_model": request.getfixturevalue(f"{name}_model") for name in needed}

    def run(audio, **options):
        rate = RATE if isinstance(audio, np.ndarray) else None
        return sail.diarize(audio, rate, system=system, **{"nj": 1, **models, **options})

    return run


@cache
def meeting():
    return make_meeting(2, 40, seed=3)


_BASELINES = {}


@pytest.fixture
def baseline(system, diarize):
    if system not in _BASELINES:
        _BASELINES[system] = diarize(meeting().samples, num_speakers=2)
    return _BASELINES[system]


def speakers(turns):
    return len({turn.speaker for turn in turns})


def difference(reference, turns):
    return sail.score(reference, turns, collar=0.25).der


@pytest.mark.parametrize("system", SYSTEMS)
class TestEverySystem:
    def test_silence_has_no_speakers(self, diarize):
        for samples in (np.zeros(0), np.zeros(5 * RATE), np.full(5 * RATE, 0.25)):
            assert diarize(samples) == []

    @pytest.mark.parametrize("seconds", [0.01, 0.3, 1.1])
    def test_a_tiny_clip_has_at_most_one_speaker(self, diarize, seconds):
        start = int(max(meeting().turns, key=lambda turn: turn.duration).start * RATE) + 2000
        turns = diarize(meeting().samples[start : start + int(seconds * RATE)])
        assert speakers(turns) <= 1
        assert all(0 <= turn.start < turn.end <= seconds for turn in turns)

    def test_speech_with_hardly_a_pause(self, diarize):
        spoken = speech(meeting().turns)
        samples = meeting().samples[intervals.indices((spoken * RATE).astype(int))]
        assert intervals.total(speech(diarize(samples))) > 0.8 * len(samples) / RATE

    def test_stretches_of_digital_silence(self, diarize, baseline):
        padded = np.concatenate([np.zeros(20 * RATE), meeting().samples, np.zeros(30 * RATE)])
        moved = [sail.Turn(turn.start + 20, turn.end + 20, turn.speaker) for turn in baseline]
        turns = diarize(padded, num_speakers=2)
        assert difference(moved, turns) < 10
        assert 19.5 < turns[0].start < max(turn.end for turn in turns) < 60.5

    @pytest.mark.parametrize(
        ("codec", "rate", "gain", "offset", "channels"),
        [
            ("pcm_s16le", 8000, 1, 0, [1]),
            ("pcm_s24le", 22050, 1, 0.2, [1]),
            ("pcm_s16le", 44100, 1, 0, [1, -1]),
            ("pcm_f32le", 48000, 0.001, 0, [1, 0.5]),
        ],
    )
    def test_the_form_of_the_file_hardly_matters(
        self, diarize, baseline, tmp_path, codec, rate, gain, offset, channels
    ):
        samples = np.outer(channels, meeting().samples) * gain + offset
        turns = diarize(write_media(tmp_path / "a.wav", samples, codec, rate), num_speakers=2)
        assert difference(baseline, turns) < (15 if rate < RATE else 6)
        assert max(turn.end for turn in turns) <= meeting().seconds

    def test_counts_and_bounds_hold(self, diarize):
        samples = meeting().samples
        assert speakers(diarize(samples, num_speakers=4)) == 4
        assert speakers(diarize(samples, max_speakers=1)) == 1
        assert 3 <= speakers(diarize(samples, min_speakers=3, max_speakers=5)) <= 5

    def test_a_count_that_cannot_hold_is_explained(self, diarize, caplog):
        with caplog.at_level(logging.WARNING):
            assert speakers(diarize(meeting().samples[: 5 * RATE], num_speakers=500)) < 500
        assert "500 speakers were asked for" in caplog.text

    def test_given_speech_is_covered_exactly(self, diarize):
        regions = [(0.5, 9.0), (12.25, 12.3), (15.0, 38.123)]
        turns = diarize(meeting().samples, speech=regions, num_speakers=2)
        np.testing.assert_allclose(speech(turns), regions)
        assert speakers(turns) == 2

    def test_threads_do_not_change_the_result(self, diarize, baseline):
        assert diarize(meeting().samples, num_speakers=2, nj=2) == baseline


@pytest.mark.parametrize("system", OURS)
class TestOurOwnSystems:
    def test_one_voice_is_one_speaker(self, diarize):
        assert speakers(diarize(make_meeting(1, 45).samples)) == 1

    def test_noise_alone_is_nobody(self, diarize):
        assert diarize(np.random.default_rng(0).normal(0, 0.05, 10 * RATE)) == []

    def test_the_count_does_not_grow_with_the_length(self, diarize):
        meetings = [make_meeting(3, seconds, seed=2) for seconds in (60, 240)]  # each talks 10 s or more
        assert [speakers(diarize(made.samples)) for made in meetings] == [3, 3]
