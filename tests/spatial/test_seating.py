"""Whole systems on several microphones, against the scripts that the meetings were made from."""

from functools import cache

import numpy as np
import pytest
from rooms import array_seat, in_turn, own_channel, render

import sail
from sail import intervals
from sail.io.audio import SAMPLE_RATE
from sail.scoring.protocol import PROTOCOLS
from sail.scoring.scorer import score_recording
from sail.turns import Annotation, speech

LEFT, RIGHT, FRONT, BACK = map(array_seat, (0, 170, 80, 260))


def diarize(samples, **options):
    return sail.diarize(samples, SAMPLE_RATE, **{"system": "sail_plus", **options})


def der(reference, turns):
    whole = np.array([[0, 1000.0]])
    return score_recording(Annotation(tuple(reference)), turns, whole, PROTOCOLS["full"]).der


def talking(turns, second):
    return {turn.speaker for turn in turns if turn.start < second < turn.end}


def count(turns):
    return len({turn.speaker for turn in turns})


@cache
def meeting():
    """Three people take turns and then all talk at once. A fourth says a few words over the first."""
    people = [("ljspeech", LEFT), ("john", RIGHT), ("cori", FRONT)]
    together = [(32 + 0.5 * n, 36 + 0.5 * n, *person) for n, person in enumerate(people)]
    return render([*in_turn(people, 9), *together, (12.0, 13.0, "norman", BACK)])


@cache
def one_channel():
    return render(in_turn([("ljspeech", np.ones((1, 1))), ("john", np.ones((1, 1)))], 6))[0][0]


def noise(like, seed=0):
    return like.std() * np.random.default_rng(seed).standard_normal(like.shape, np.float32)


@pytest.mark.parametrize("system", ["sail_plus", "hybrid", "neural"])
def test_three_people_in_an_overlap_and_a_quiet_fourth_are_found(system, request):
    samples, reference = meeting()
    models = {"sail_plus": [], "hybrid": ["segmentation"], "neural": ["segmentation", "embedding"]}[system]
    files = {f"{name}_model": request.getfixturevalue(f"{name}_model") for name in models}
    turns = diarize(samples, system=system, **files)
    assert count(turns) == 4
    assert len(talking(turns, 34.5)) == 3
    assert len(talking(turns, 12.5) - talking(turns, 34.5)) == 1
    assert der(reference, turns) < 8


def test_people_who_swap_seats_keep_their_labels(segmentation_model, embedding_model):
    before = in_turn([("ljspeech", LEFT), ("john", RIGHT)], 8, seconds=2.7)
    samples, reference = render(
        before + in_turn([("ljspeech", RIGHT), ("john", LEFT)], 8, start=27, seconds=2.7)
    )
    turns = diarize(samples, system="neural", embedding_model=embedding_model)
    assert count(turns) == 2
    assert der(reference, turns) < 8


def test_two_people_on_one_channel_stay_two():
    people = [("ljspeech", own_channel(0)), ("john", own_channel(0)), ("cori", own_channel(1))]
    samples, reference = render(in_turn(people, 12))
    turns = diarize(samples)
    assert count(turns) == 3
    assert der(reference, turns) < 8


def test_a_given_count_and_given_speech_hold():
    result = diarize(meeting()[0])
    assert [count(result.recut(num_speakers=number)) for number in (1, 2, 3, 6)] == [1, 2, 3, 6]
    regions = [(0.0, 8.0), (11.0, 20.0), (33.0, 37.9)]
    turns = diarize(meeting()[0], speech=regions)
    assert speech(turns) == pytest.approx(intervals.union(regions))
    assert len(talking(turns, 34.5)) == 3


def music(length):
    """Notes to the left and to the right."""
    rng, seconds = np.random.default_rng(1), np.arange(6000) / SAMPLE_RATE
    notes = np.zeros((2, length), np.float32)
    for number, start in enumerate(range(0, length - len(seconds), 3000)):
        pitch = 110 * 2 ** (rng.integers(24) / 12)
        tone = sum(np.sin(2 * np.pi * pitch * n * seconds) / n for n in range(1, 9)) * np.exp(-8 * seconds)
        notes[:, start : start + len(tone)] += np.outer([[1, 0.2], [0.3, 1]][number % 2], tone)
    return notes / notes.std()


@pytest.mark.parametrize(
    "stereo",
    [
        pytest.param(lambda x: [x, x], id="identical"),
        pytest.param(lambda x: [x, -x], id="inverted"),
        pytest.param(lambda x: [x, 0 * x], id="dead"),
        pytest.param(lambda x: [x, np.roll(x, 7)], id="delayed"),
        pytest.param(lambda x: x + 0.1 * x.std() * music(len(x)), id="soft music"),
        pytest.param(lambda x: x + 0.3 * x.std() * music(len(x)), id="loud music"),
    ],
)
def test_channels_that_tell_nothing_give_the_result_of_the_mix(stereo):
    samples = np.array(stereo(one_channel()))
    assert list(diarize(samples)) == list(diarize(samples, channel="mix")) != []


def gate(length, share):
    return np.repeat(np.random.default_rng(2).random(length // 4000 + 1) < share, 4000)[:length]


@pytest.mark.parametrize(
    "broken",
    [
        pytest.param(lambda x: x + noise(x), id="noisy"),
        pytest.param(lambda x: x + 4 * noise(x) * gate(len(x), 0.2), id="bursts"),
        pytest.param(lambda x: x * gate(len(x), 0.6), id="dropouts"),
    ],
)
def test_a_broken_microphone_is_left_out(broken):
    samples = meeting()[0]
    with_broken = np.vstack([broken(np.roll(samples[0], 3)), samples])
    assert list(diarize(with_broken)) == list(diarize(samples))


def test_a_party_on_a_noisy_line_is_not_taken_for_a_broken_microphone():
    script = in_turn([("ljspeech", own_channel(0))], 8)
    samples, _ = render([*script, (29, 31, "john", own_channel(1))])
    samples[1] += 0.5 * noise(samples[1])
    turns = diarize(samples)
    assert count(turns) == 2
    assert len(talking(turns, 30) - talking(turns, 2)) == 1


def test_positions_are_known_again_in_later_sections():
    samples, reference = meeting()
    sections = {f"system.parts.locator.sections.{key}": 12.0 for key in ("seconds", "whole_seconds")}
    turns = diarize(samples, overrides=sections)
    assert count(turns) == 4
    assert der(reference, turns) < 10


@pytest.mark.parametrize("seconds", [0, 0.01, 0.05, 0.6, 1.5, 5])
def test_short_recordings(seconds):
    turns = diarize(meeting()[0][:, 8000 : 8000 + max(5, round(seconds * SAMPLE_RATE))])
    assert count(turns) <= 1 + (seconds > 3.5)
    assert turns or seconds < 1


def test_sections_of_digital_silence():
    samples, reference = meeting()
    sections = {f"system.parts.locator.sections.{key}": 38.0 for key in ("seconds", "whole_seconds")}
    assert der(reference, diarize(np.hstack([samples, 0 * samples]), overrides=sections)) < 8
