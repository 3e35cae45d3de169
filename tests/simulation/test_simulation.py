"""Simulated meetings: their labels are exact, their conditions are the ones asked for, and they repeat."""

from importlib import resources

import numpy as np
import pytest
import yaml
from meetings import NAMES, make_meeting, voices
from scipy import signal

from sail import intervals, turns
from sail.errors import SailError
from sail.io.audio import SAMPLE_RATE, AudioArray, decoded_seconds, read_samples
from sail.local import demo, sim
from sail.local.speakers import find_voices
from sail.scoring.regions import overlapped
from sail.simulation import Conditions, Meeting, Voice, with_noise
from sail.simulation.conversation import TurnTaking
from sail.simulation.filters import room_response

DRY = {"rt60": 0, "snr_db": np.inf}
RECIPES = resources.files("sail.recipes")


def settings(recipe, **changes):
    corpus = yaml.safe_load((RECIPES / recipe / "recipe.yaml").read_text("utf-8"))["corpus"]
    del corpus["_target_"]
    return {**corpus, "train_meetings": 2, "test_meetings": 2, "seconds": 15, **changes}


def cast(count):
    return [voices()[name] for name in NAMES[:count]]


def decibels(samples):
    return 10 * np.log10(np.mean(samples.astype(float) ** 2))


def tone_voice(hertz):
    """Bursts of one pitch, so that who talks can be read off the spectrum."""
    seconds = np.arange(30 * SAMPLE_RATE) / SAMPLE_RATE
    loudness = np.where(seconds % 3 < 2, 0.3, 0.001)
    return Voice(str(hertz), (AudioArray(loudness * np.sin(2 * np.pi * hertz * seconds)),))


def test_each_speaker_sounds_exactly_where_the_labels_say():
    meeting = Meeting([tone_voice(hertz) for hertz in (1000, 3000, 5000)], 40, 1, Conditions(0.2, **DRY))
    frames = read_samples(meeting).reshape(-1, 160)
    spectra, middles = np.abs(np.fft.rfft(frames)), (np.arange(len(frames)) + 0.5) / 100
    spoken = turns.by_speaker(meeting.turns)
    assert len(spoken) == 3
    for speaker, times in spoken.items():
        line = spectra[:, int(speaker) // 100]
        assert np.array_equal(line > line.max() / 4, intervals.contains(times, middles))


def test_labelled_speech_holds_no_long_silence_and_the_rest_is_silent():
    meeting = make_meeting(3, 60, **DRY)
    power = meeting.samples.reshape(-1, 160).var(axis=1)
    labelled = intervals.contains(turns.speech(meeting.turns), (np.arange(len(power)) + 0.5) / 100)
    assert power[~labelled].max() < 1e-12
    pauses = intervals.runs(labelled & (power < power[labelled].mean() * 1e-4))
    assert np.diff(pauses).max(initial=0) <= 20


@pytest.mark.parametrize("overlap", [0, 0.1, 0.3])
def test_the_overlap_is_that_asked_for(overlap):
    meeting = Meeting(cast(3), 400, 2, Conditions(overlap=overlap))
    lines = np.array([turn[:2] for turn in meeting.turns])
    share = intervals.total(overlapped(lines)) / intervals.total(intervals.union(lines))
    assert share == pytest.approx(overlap, abs=0.025 if overlap else 0)
    assert len(turns.merged(meeting.turns)) == len(meeting.turns)


def test_everybody_talks_even_in_the_shortest_meeting():
    for seed in range(30):
        count = 1 + seed % 6
        meeting = Meeting(cast(count), 3 * count, seed, Conditions(evenness=0.1, overlap=0.4 * (seed % 2)))
        assert len({turn.speaker for turn in meeting.turns}) == count
        assert max(turn.end for turn in meeting.turns) <= meeting.seconds


def test_the_noise_is_at_the_ratio_asked_for_and_changes_nothing_else():
    clean, noisy = (make_meeting(2, 30, overlap=0, snr_db=snr) for snr in (np.inf, 10))
    assert clean.turns == noisy.turns
    talking = intervals.total(turns.speech(clean.turns)) / clean.seconds
    ratio = decibels(clean.samples) - 10 * np.log10(talking) - decibels(noisy.samples - clean.samples)
    assert ratio == pytest.approx(10, abs=0.3)
    added = read_samples(with_noise(clean.audio, 20)) - clean.samples
    assert decibels(clean.samples) - decibels(added) == pytest.approx(20, abs=0.3)


@pytest.mark.parametrize("rt60", [0.2, 0.8])
def test_a_room_decays_as_asked(rt60):
    tail = room_response(rt60, 6, np.random.default_rng(0))[1:].astype(float)
    assert 10 * np.log10(tail @ tail) == pytest.approx(-6, abs=0.01)
    left = np.cumsum(tail[::-1] ** 2)[::-1] / (tail @ tail)  # Schroeder's backward integral
    twenty_decibels = np.count_nonzero((left < 10**-0.5) & (left > 10**-2.5)) / SAMPLE_RATE
    assert 3 * twenty_decibels == pytest.approx(rt60, rel=0.15)


def test_a_telephone_passes_its_band_only():
    hertz, power = signal.welch(make_meeting(2, 10, telephone=True).samples, SAMPLE_RATE, nperseg=1024)
    assert power[(hertz < 150) | (hertz > 4500)].sum() < 1e-4 * power.sum()


def test_the_turn_taking_is_a_setting():
    def speech(**changes):
        meeting = Meeting(cast(2), 60, 1, Conditions(overlap=0), turn_taking=TurnTaking(**changes))
        return intervals.total(turns.speech(meeting.turns))

    assert speech(lull_chance=1, lull=[5, 0]) < 0.75 * speech()


def test_speech_that_runs_out_repeats_or_ends_the_meeting():
    brief = [Voice(voice.name, voice.sources[:1]) for voice in cast(2)]
    assert Meeting(brief, 120).repeated_seconds > 30
    once = Meeting(brief, 120, repeat=False)
    assert once.repeated_seconds == 0
    assert decoded_seconds(once) == pytest.approx(once.seconds) and once.seconds < 70


def test_a_voice_without_speech_is_named():
    with pytest.raises(SailError, match="no speech in the recordings of speaker mute"):
        Meeting([Voice("mute", (AudioArray(np.zeros(SAMPLE_RATE)),))], 10)


def audio_bytes(dataset):
    return [each.audio.path.read_bytes() for recordings in dataset.sets.values() for each in recordings]


def voices_of(recordings):
    return {turn.speaker for recording in recordings for turn in recording.reference.turns}


def test_the_demo_is_seeded_synthetic_and_shares_no_voice_between_sets(tmp_path):
    first, again = (demo.prepare([], tmp_path / name, **settings("demo")) for name in ("first", "again"))
    assert audio_bytes(first) == audio_bytes(again)
    assert len(set(audio_bytes(first))) == 4
    train, test = map(voices_of, first.sets.values())
    assert len(train) == len(test) == 3 and train | test == set(NAMES)
    assert "synthetic" in first.notes[0] and "simulated" in first.notes[1]
    with pytest.raises(SailError, match="--corpus custom"):
        demo.prepare([tmp_path], tmp_path, **settings("demo"))


def test_the_voice_bank_is_small():
    assert sum(file.stat().st_size for file in (RECIPES / "demo/voices").rglob("*.opus")) <= 3_000_000


def test_meetings_from_real_voices(shared, tmp_path):
    dataset = sim.prepare([shared / "data/voices"], tmp_path, **settings("sim", speakers=[3, 4]))
    train, test = map(voices_of, dataset.sets.values())
    assert not train & test
    assert train | test <= {folder.name for folder in (shared / "data/voices").iterdir()}
    assert [len(voices_of([recording])) for recording in dataset.sets["test"]] == [3, 4]


@pytest.mark.parametrize(
    ("files", "depth", "expected"),
    [
        (["ann.wav", "ann.mp3", "bo b.flac"], None, {"ann": 1, "bo_b": 1}),
        (["wav/ann/1.wav", "wav/ann/day2/1.wav", "wav/bo/1.wav"], None, {"ann": 2, "bo": 1}),
        (["dev/19/7/19-7-0.flac", "dev/19/8/19-8-0.flac", "test/26/1/26-1-0.flac"], None, {"19": 2, "26": 1}),
        (["train/ann/1.wav", "test/bo/1.wav"], 2, {"ann": 1, "bo": 1}),
        (["train/ann/1.wav", "test/bo/1.wav"], None, "like a part of a corpus"),
        (["ann/1.wav", "bo.wav"], None, "who speaks in what is unclear"),
        (["notes.txt"], None, "looked for audio files"),
    ],
)
def test_whose_each_file_is(tmp_path, files, depth, expected):
    for name in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    if isinstance(expected, str):
        with pytest.raises(SailError, match=expected):
            find_voices([tmp_path], depth)
    else:
        assert {voice.name: len(voice.sources) for voice in find_voices([tmp_path], depth)} == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"speakers": 4}, "has 6 speaker.*need 8"),
        ({"speakers": [3, 2]}, r"\[low,high\]"),
        ({"seconds": 2}, "corpus.seconds"),
        ({"seconds": 1e6}, "corpus.seconds"),
        ({"overlap": 0.9}, "overlap must be a number from 0 to 0.4"),
        ({"snr_db": "loud"}, "snr_db must be a number"),
        ({"snr": 10}, "corpus.snr is not a setting"),
        ({"seed": -1}, "corpus.seed"),
        ({"microphones": "ring"}, "choose from one, circle"),
        ({"microphones": "measured"}, "corpus.responses=FOLDER"),
        ({"microphones": "circle", "layout": {"length": 1}}, "corpus.layout.length is not a setting"),
        ({"microphones": "line", "layout": {"channels": 1}}, "channels is 1"),
        ({"microphones": "line", "room": {"seat_distance": [9, 9]}}, "outside the room"),
        ({"turn_taking": {"gap": 1}}, "gap must be two numbers"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_is_made(tmp_path, change, message):
    with pytest.raises(SailError, match=message):
        demo.prepare([], tmp_path, **settings("demo", **change))
    assert not list(tmp_path.iterdir())
