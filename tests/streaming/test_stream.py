"""`sail.Stream`, as a program that listens to a microphone uses it."""

import gc
import logging
from functools import cache

import numpy as np
import pytest
from meetings import make_meeting, voices
from scipy.signal import resample_poly

import sail
from sail.io.audio import read_samples
from sail.streaming.windows import Window
from sail.turns import cropped, merged

RATE = 16000


def meeting():
    return make_meeting(2, 24, seed=3)


def solo(name, seconds, clip=0):
    return read_samples(voices()[name].sources[clip])[: seconds * RATE]


def streamed(samples, sizes=None, **options):
    stream = sail.Stream(**options)
    chunks = np.split(samples, np.cumsum(sizes)) if sizes is not None else [samples]
    return [turn for chunk in chunks for turn in stream.push(chunk)] + stream.close()


def labels(turns, start=0, end=np.inf):
    """Of those who talk for over a second between two times."""
    inside = cropped(turns, np.array([[start, end]]))
    return {who for _, _, who in inside if sum(turn.duration for turn in inside if turn.speaker == who) > 1}


@cache
def baseline(**options):
    return streamed(meeting().samples, **options)


@pytest.fixture
def hybrid(segmentation_model):
    return {"system": "hybrid", "segmentation_model": segmentation_model}


@pytest.fixture
def neural(segmentation_model, embedding_model):
    return {"system": "neural", "segmentation_model": segmentation_model, "embedding_model": embedding_model}


@pytest.fixture(params=["hybrid", "neural"])
def system(request):
    return request.getfixturevalue(request.param)


def test_two_people_are_told_apart(system):
    turns = baseline(**system)
    assert labels(turns) == {"speaker1", "speaker2"}
    assert meeting().score(merged(turns)).der < 20
    assert sum(turn.duration for turn in turns) == pytest.approx(sum(turn.duration for turn in merged(turns)))


def test_a_new_voice_has_its_own_label_within_a_second(system):
    turns = streamed(np.concatenate([solo("ljspeech", 12), solo("cori", 6)]), **system)
    assert labels(turns, 0, 12) == {"speaker1"}
    assert {turn.speaker for turn in turns if turn.end > 13.3} == {"speaker2"}


def test_the_chunks_do_not_matter_and_turns_come_on_time(system):
    stream, samples, turns, at = sail.Stream(**system), meeting().samples, [], 0
    buffer = np.empty(3000, np.float32)  # used again, as a sound card's is
    for size in np.random.default_rng(0).integers(0, 3000, 400):
        chunk = samples[at : at + size]
        buffer[: len(chunk)] = chunk
        new = stream.push(buffer[: len(chunk)])
        assert all(turn.start >= at / RATE - stream.latency for turn in new)
        turns, at = turns + new, at + len(chunk)
    assert at == len(samples)
    assert turns + stream.close() == baseline(**system)


@pytest.mark.parametrize(
    ("latency", "rate", "change"), [(0.5, 8000, 2.399), (2, 44100, 5.999), (10, RATE, 13.9)]
)
def test_later_audio_changes_nothing(hybrid, latency, rate, change):
    """Each change comes just before a step, which is where a step that waits too long would show."""
    length, at = round((change + 0.4) * rate), round(change * rate)
    first = resample_poly(meeting().samples, rate, RATE)[:length]
    second = np.concatenate([first[:at], np.random.default_rng(0).normal(0, 0.5, length - at)])
    results = [streamed(each, latency=latency, sample_rate=rate, **hybrid) for each in (first, second)]
    early = [cropped(turns, np.array([[0, change - latency]])) for turns in results]
    assert early[0] == early[1] != []
    assert results[0] != results[1]


def test_a_silent_person_is_remembered_in_a_bounded_memory(hybrid):
    gc.collect()
    before = sum(isinstance(each, Window) for each in gc.get_objects())
    forgetting = {"windows": 3, "recent_windows": 1}
    overrides = {f"system.online.forgetting.{key}": value for key, value in forgetting.items()}
    stream = sail.Stream(latency=4, overrides=overrides, **hybrid)
    parts = [solo("john", 10), *(solo("ljspeech", 15, clip) for clip in range(4)), solo("john", 8, 1)]
    turns = [turn for part in parts for turn in stream.push(part)]
    assert sum(isinstance(each, Window) for each in gc.get_objects()) - before <= 3 + 3
    turns += stream.close()
    assert labels(turns, 0, 10) == labels(turns, 70.5) == {"speaker1"}
    assert labels(turns, 20, 69) == {"speaker2"}


def test_bounds_on_the_count(hybrid, caplog):
    assert {turn.speaker for turn in streamed(meeting().samples, latency=4, max_speakers=1, **hybrid)} == {
        "speaker1"
    }
    deaf = {"latency": 4, "overrides": {"system.separation": 100.0}, **hybrid}
    assert len(labels(streamed(meeting().samples, **deaf))) == 1
    deaf["overrides"]["system.online.reclusterer.seconds_per_speaker"] = 8.0
    assert len(labels(streamed(meeting().samples, min_speakers=2, **deaf))) == 2
    with caplog.at_level(logging.WARNING):
        assert len(labels(streamed(solo("john", 4), num_speakers=3, **hybrid))) == 1
    assert "3 speakers were asked for" in caplog.text


def test_known_voices_are_named(hybrid, cli, tmp_path):
    from sail.io.audio import write_audio

    for clip in (2, 3):
        write_audio(tmp_path / f"{clip}.wav", voices()["john"].sources[clip])
    assert cli("enroll", "--voices", "known", "John Doe", "2.wav", "3.wav").status == 0
    turns = streamed(
        np.concatenate([solo("ljspeech", 10), solo("john", 14)]), latency=4, voices="known", **hybrid
    )
    assert labels(turns, 0, 10) == {"speaker1"}
    assert labels(turns, 19) == {"John_Doe"}


def test_every_form_of_the_same_samples(hybrid):
    pcm = (meeting().samples[: 3 * RATE] * 32767).astype("<i2")
    expected = streamed(pcm / 32768, **hybrid)
    assert expected and expected[-1].end <= 3
    assert streamed(np.column_stack([pcm, pcm]), [1, 500], **hybrid) == expected
    stream, data = sail.Stream(**hybrid), pcm.tobytes()
    assert stream.push(data[:777]) + stream.push(data[777:]) + stream.close() == expected


@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(5), np.zeros(12 * RATE), np.full(RATE, 0.25)])
def test_silence_has_no_turns(hybrid, samples):
    assert streamed(samples, **hybrid) == []


def test_bad_input_is_refused_and_the_stream_goes_on(hybrid):
    stream = sail.Stream(**hybrid)
    for bad in ([np.nan], "talk.wav", np.zeros((2, 2, 2)), None):
        with pytest.raises(sail.SailError):
            stream.push(bad)
    assert stream.push(solo("john", 2)) + stream.close() == streamed(solo("john", 2), **hybrid)
    assert stream.close() == []
    with pytest.raises(sail.SailError, match="closed"):
        stream.push(np.zeros(10))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"latency": 0.4}, "from 0.5 to 10"),
        ({"latency": float("nan")}, "from 0.5 to 10"),
        ({"sample_rate": 16}, "sample rate"),
        ({"system": "sail_plus"}, "cannot stream"),
        ({"system": "hybrid", "overrides": {"system.online.nothing": 1}}, "no setting"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(sail.SailError, match=message):
        sail.Stream(**options)
