"""Our own three systems, whole: on simulated meetings, and on the real voices that 0.1.0 got wrong."""

import csv
import logging
from pathlib import Path

import numpy as np
import onnx
import pytest
from meetings import make_meeting, write_corpus
from scipy.signal import fftconvolve

import sail
from sail import intervals
from sail.config import SystemConfig
from sail.io.audio import AudioFile, read_samples
from sail.io.rttm import read_rttm
from sail.scoring.result import Score
from sail.system import SpeakerBounds, SystemInput
from sail.turns import Turn, shifted, speech

RATE = 16000
ours = pytest.mark.parametrize("system", ["sail_plus", "hybrid", "neural"])
networks = pytest.mark.parametrize("system", ["hybrid", "neural"])
model_free = pytest.mark.parametrize("system", ["sail_plus"])

# Where a system is known to be wrong. The test still runs, and fails once the system gets it right.
KNOWN_ERRORS = {
    "test_a_reader_alone_is_one_speaker[2609-sail_plus]": "two speakers, of 19 s and 47 s",
    "test_faint_noise_moves_few_labels[sail_plus]": "two speakers are a close call and merge: DER 6 to 39",
    "test_the_count_of_a_real_recording[real/aepyx.wav-hybrid]": "3 speakers for 4",
}


@pytest.fixture(autouse=True)
def known_error(request):
    if reason := KNOWN_ERRORS.get(request.node.name):
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True))


@pytest.fixture
def models(system, request):
    return {
        f"{name}_model": request.getfixturevalue(f"{name}_model") for name in SystemConfig.load(system).models
    }


@pytest.fixture
def diarize(system, models):
    return lambda samples, **options: sail.diarize(samples, RATE, system=system, nj=1, **models, **options)


def speakers(turns):
    return len({turn.speaker for turn in turns})


def overlap(turns):
    return sum(turn.duration for turn in turns) - intervals.total(speech(turns))


def reader(shared, name):
    files = sorted((shared / "data/voices" / name).iterdir())
    return np.concatenate([read_samples(AudioFile(file)) for file in files])[: 70 * RATE]


def labelled(path):
    return read_samples(AudioFile(path)), read_rttm(path.with_suffix(".rttm"))[path.stem].turns


@model_free
@pytest.mark.parametrize(
    ("count", "seconds", "conditions"),
    [(2, 60, {"telephone": True}), (3, 90, {"rt60": 0.5, "snr_db": 15}), (4, 180, {})],
)
def test_a_meeting(diarize, count, seconds, conditions):
    meeting = make_meeting(count, seconds, 1, **conditions)
    turns = diarize(meeting.samples)
    assert speakers(turns) == count
    assert meeting.score(turns).der < 7


@networks
def test_overlap_is_given_to_both_speakers(diarize):
    meeting = make_meeting(2, 60, seed=1, overlap=0.2)
    score = meeting.score(diarize(meeting.samples), "full")
    one_at_a_time = 100 * (1 - intervals.total(speech(meeting.turns)) / score.scored_seconds)
    assert score.right_counts == 1
    assert score.miss + score.confusion < 0.7 * one_at_a_time


@ours
def test_two_people_who_each_talk_once_are_two(diarize):
    assert (
        speakers(
            diarize(np.concatenate([make_meeting((name,), 40).samples for name in ("ljspeech", "john")]))
        )
        == 2
    )


@ours
@pytest.mark.parametrize("name", ["367", "2609"])
def test_a_reader_alone_is_one_speaker(diarize, shared, name):
    assert speakers(diarize(reader(shared, name))) == 1


@ours
@pytest.mark.parametrize("name", ["1998", "2414"])
def test_a_reader_who_steps_back_is_one_speaker(diarize, shared, name):
    near, far = np.array_split(reader(shared, name), 2)
    room = 0.05 * np.random.default_rng(0).normal(size=6400) * 10 ** (-7.5 * np.arange(6400) / RATE)
    heard = fftconvolve(far, np.r_[1, np.zeros(79), room[80:]])
    assert speakers(diarize(np.concatenate([near, heard * 0.4 * far.std() / heard.std()]))) == 1


@networks
def test_an_echo_is_no_second_speaker(diarize):
    dry = make_meeting(2, 30, overlap=0.0).samples
    assert overlap(diarize(dry + 0.3 * np.roll(dry, RATE // 5))) < overlap(diarize(dry)) + 1


@ours
def test_music_between_speech_is_nobody(diarize):
    times, rng = np.arange(RATE // 2) / RATE, np.random.default_rng(0)
    pitches = 220 * 2 ** (rng.choice([0, 2, 4, 7, 9], 30) / 12)
    notes = [
        sum(np.sin(2 * np.pi * h * pitch * times) / h for h in range(1, 9)) * np.exp(-4 * times)
        for pitch in pitches
    ]
    talk = make_meeting(2, 40).samples
    turns = diarize(
        np.concatenate([talk[: 20 * RATE], 1.5 * talk.std() * np.concatenate(notes), talk[20 * RATE :]])
    )
    assert intervals.total(intervals.intersect(speech(turns), np.array([[20.0, 35.0]]))) < 1.5
    assert intervals.total(speech(turns)) > 0.85 * intervals.total(speech(make_meeting(2, 40).turns))


@ours
def test_faint_noise_moves_few_labels(diarize, shared):
    samples, reference = labelled(shared / "data/real/gap_group02.mp3")
    noisy = samples + np.random.default_rng(0).normal(0, samples.std() * 10 ** (-35 / 20), len(samples))
    errors = [
        sail.score(reference, diarize(each), collar=0.25, skip_overlap=True).der for each in (samples, noisy)
    ]
    assert errors[1] < errors[0] + 4 < 16


@networks
@pytest.mark.parametrize("name", ["calls/MUL1423.flac", "real/aepyx.wav"])
def test_the_count_of_a_real_recording(diarize, shared, name):
    samples, reference = labelled(shared / "data" / name)
    assert speakers(diarize(samples)) == speakers(reference)


@ours
def test_a_speaker_who_is_asked_for_is_found_or_called_a_guess(diarize, shared, caplog):
    samples, reference = labelled(shared / "data/ami_clips/ES2003a_0000-0030.flac")
    with caplog.at_level(logging.WARNING):
        turns = diarize(samples, num_speakers=2)
    assert sail.score(reference, turns).confusion < 12 or "a guess" in caplog.text


@model_free
def test_a_speaker_who_is_asked_for_and_hardly_heard_takes_little_from_the_others(diarize, caplog):
    meetings = [make_meeting(2, 90, seed) for seed in range(4)]
    total = sum((made.score(diarize(made.samples, num_speakers=4)) for made in meetings), Score())
    assert total.hypothesis_speakers == 16
    assert total.confusion < 10  # halving the two would give about 25
    assert "are a guess: speaker" in caplog.text


@model_free
def test_a_loop_has_the_speakers_of_one_round(diarize):
    meeting = make_meeting(3, 90, 1)
    once, period = meeting.samples[:-37], meeting.seconds - 37 / RATE
    reference = [turn for number in range(8) for turn in shifted(meeting.turns, number * period)]
    turns = diarize(np.tile(once, 8))
    assert speakers(turns) == 3
    assert sail.score(reference, turns, collar=0.25, skip_overlap=True).der < 5


@model_free
def test_people_keep_their_labels_from_a_far_meeting_to_a_near_one(diarize, shared):
    files = (shared / f"data/standin/train/{name}.opus" for name in ("train02_far", "train03_near"))
    (first, before), (second, after) = map(labelled, files)
    reference = [*before, *shifted(after, len(first) / RATE)]
    assert (
        sail.score(
            reference, diarize(np.concatenate([first, second])), collar=0.25, skip_overlap=True
        ).confusion
        < 10
    )


@model_free
def test_a_given_count_splits_a_short_clip_by_voice(diarize):
    talks = [make_meeting((name,), 20).samples for name in ("ljspeech", "john")]
    samples = np.concatenate([talk[start * RATE :][: 3 * RATE] for start in (0, 5) for talk in talks])
    reference = [Turn(3 * number, 3 * number + 3, "ab"[number % 2]) for number in range(4)]
    assert sail.score(reference, diarize(samples, num_speakers=2), collar=0.25).confusion < 5


@model_free
@pytest.mark.parametrize("kind", ["zeros", "tone", "beeps"])
def test_given_speech_that_holds_no_voice(diarize, kind):
    times = np.arange(8 * RATE) / RATE
    samples = 0.1 * {"zeros": 0, "tone": 1, "beeps": times % 1 < 0.5}[kind] * np.sin(2 * np.pi * 200 * times)
    for count in (1, 3):
        turns = diarize(samples, num_speakers=count, speech=[(0.5, 7.5)])
        assert (speakers(turns), speech(turns).tolist()) == (count, [[0.5, 7.5]])


@model_free
def test_few_cepstra_still_work(diarize):
    meeting = make_meeting(2, 20)
    assert (
        meeting.score(diarize(meeting.samples, num_speakers=2, overrides={"features.num_ceps": 12})).der < 10
    )


def test_every_count_holds_through_resegmentation():
    analysis = SystemConfig.load("sail_plus").build().analyse(SystemInput("two", make_meeting(2, 20).audio))
    for count in range(1, len(analysis.values["segments"]) + 1):
        assert speakers(analysis.cut(SpeakerBounds(count, count))) == count


def test_neural_runs_on_any_embedding_model(segmentation_model, tmp_path):
    """The deviation of each mel band is a poor embedding, but tells a woman from a man."""
    text = """<ir_version: 8, opset_import: ["" : 17]> model (float[B, T, 80] x) => (float[B, 80] y) {
        spread = ReduceL2 <axes = [1], keepdims = 0> (x)
        mean = ReduceMean <axes = [1]> (spread)
        y = Sub(spread, mean) }"""
    onnx.save(onnx.parser.parse_model(text), tmp_path / "spread.onnx")
    meeting, overrides = make_meeting(2, 60, seed=1), {"system.least_distance": 0}
    turns = sail.diarize(
        meeting.samples,
        RATE,
        system="neural",
        embedding_model=tmp_path / "spread.onnx",
        num_speakers=2,
        overrides=overrides,
    )
    assert meeting.score(turns).der < 15


@networks
def test_a_recipe_tunes_it_and_another_cut_runs_no_network(system, models, cli, tmp_path, monkeypatch):
    corpus = write_corpus(tmp_path / "corpus", train=1, test=1, seconds=20)
    options = ["--corpus", "custom", "--corpus-dir", corpus, "--systems", system, "--nj", 1]
    options += [word for name, path in models.items() for word in (f"--{name.replace('_', '-')}", path)]
    assert cli("run", *options, "--stop-stage", 5).status == 0
    monkeypatch.setattr("sail.networks.session.Session.__call__", None)
    assert (
        cli("sweep", *options, f"system.{SystemConfig.load(system).tuning['setting']}=0.01,1000").status == 0
    )
    with (tmp_path / "exp/custom/sweep.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if (row["set"], row["protocol"]) == ("test", "forgiving")]
    assert int(rows[0]["hypothesis_speakers"]) > int(rows[1]["hypothesis_speakers"]) == 1


@ours
def test_every_main_setting_refuses_a_negative_value(system):
    config, files = SystemConfig.load(system), dict.fromkeys(("segmentation", "embedding"), Path(__file__))
    main = [key for key in config.settings if key.startswith("system.") and key.count(".") == 1]
    for key in set(main) - {f"system.{config.tuning['setting']}"}:
        with pytest.raises(sail.SailError, match="is -1"):
            config.updated({key: -1}).build(files)
