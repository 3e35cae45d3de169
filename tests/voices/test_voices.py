import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from meetings import NAMES, make_meeting, voices
from scipy.signal import resample_poly
from scipy.stats import multivariate_normal

from sail.errors import SailError
from sail.io.audio import AudioArray, AudioFile, read_samples, write_audio
from sail.io.rttm import format_rttm, read_rttm
from sail.steps.cli import main
from sail.turns import Turn
from sail.voices.model import FRONT_END, kl_divergence, seconds_of, voice_of
from sail.voices.naming import identify, labels_for, named
from sail.voices.store import VoiceStore, enroll

# Written by the first release from the first clip of two demo voices. Never write it again.
VERSION_1 = Path(__file__).parents[1] / "data" / "voices_v1"


@cache
def clip(name, number):
    return AudioArray(read_samples(voices()[name].sources[number]))


def voice(name, number):
    return voice_of(FRONT_END.extract(clip(name, number)))


def store_of(folder, **speakers):
    for name, speaker in speakers.items():
        enroll(folder, name, clip(speaker, 0))
    return VoiceStore.open(folder)


def wav(path, audio):
    write_audio(path, audio)
    return str(path)


def test_kl_agrees_with_sampling_equation_3():
    rng = np.random.default_rng(0)
    p, q = (multivariate_normal(rng.normal(size=3), np.cov(rng.normal(size=(3, 12)))) for _ in range(2))
    points = p.rvs(200000, random_state=1)
    (closed,) = kl_divergence(p.mean, p.cov, q.mean[None], q.cov[None])
    assert closed == pytest.approx(np.mean(p.logpdf(points) - q.logpdf(points)), rel=0.02)


def test_a_version_1_store_still_opens_and_matches():
    store = VoiceStore.open(VERSION_1)
    assert store.names == ("John Ó Sé", "ljspeech")
    assert [identify(clip(name, 1), store).name for name in NAMES[:3]] == ["ljspeech", "John Ó Sé", None]
    # The front end is part of the format: the enrolled clip must still give the stored voice.
    assert identify(clip("john", 0), store).divergence < 0.001


def test_the_level_the_rate_an_offset_and_silence_change_nothing():
    store, samples = VoiceStore.open(VERSION_1), clip("john", 1).samples
    plain = identify(AudioArray(samples), store)
    hush = np.random.default_rng(0).normal(0, 1e-4, 16000 * 400)
    for audio in (
        AudioArray(samples * 0.003),
        AudioArray(samples + 0.2),
        AudioArray(resample_poly(samples, 441, 160), 44100),
        AudioArray(np.concatenate([np.zeros(160000), samples])),
        AudioArray(np.concatenate([hush, samples])),
    ):
        match = identify(audio, store)
        assert match.name == plain.name == "John Ó Sé"
        assert match.divergence == pytest.approx(plain.divergence, abs=0.01)


@pytest.mark.parametrize(
    "samples", [np.zeros(0), np.zeros(160), np.zeros(48000), np.random.default_rng(0).normal(0, 0.1, 48000)]
)
def test_no_speech_is_nobody_and_cannot_be_enrolled(samples, tmp_path):
    assert identify(AudioArray(samples), VoiceStore.open(VERSION_1)) == (None, 1)
    with pytest.raises(SailError, match="too little to enrol"):
        enroll(tmp_path, "nobody", AudioArray(samples))
    assert not list(tmp_path.iterdir())


def test_writers_at_once_lose_nothing_and_count_a_recording_once(tmp_path):
    clips = [clip("john", number) for number in (0, 1, 2, 0, 1, 2)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda audio: enroll(tmp_path / "new", "john", audio), clips))
    (stored,) = VoiceStore.open(tmp_path / "new").voices
    assert seconds_of(stored) == pytest.approx(sum(seconds_of(voice("john", n)) for n in range(3)))


def test_a_failed_write_and_a_crashs_leftovers_leave_the_store_whole(tmp_path, monkeypatch):
    store_of(tmp_path, john="john")
    (tmp_path / ".0123.partial").write_text('{"format": "sail-vo')
    (tmp_path / "._john.voice.json").write_bytes(b"\0\5")

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(SailError, match="No space left"):
        enroll(tmp_path, "cori", clip("cori", 0))
    assert VoiceStore.open(tmp_path).names == ("john",)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "format version 2"),
        ({"name": 7}, "damaged"),
        ({"name": "a\nb"}, "damaged"),
        ({"statistics": [[1]]}, "damaged"),
        ({"statistics": (np.diag([100.0] + [-1.0] * 25)).tolist()}, "damaged"),
        (None, "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_named(change, cause, tmp_path):
    path = next(shutil.copytree(VERSION_1, tmp_path / "store").glob("ljspeech*"))
    path.write_text(json.dumps(json.loads(path.read_text()) | change) if change else path.read_text()[:999])
    with pytest.raises(SailError, match=f"{path.name}.*{cause}"):
        VoiceStore.open(path.parent)


@pytest.mark.parametrize("name", ["../../up", "/abs", "$(id); `x` |", "=1+1", "李 明", "🙂", "é" * 200])
def test_a_name_is_only_text(name, tmp_path):
    store = store_of(tmp_path / "a" / "b", **{name: "john"})
    assert [path.parent for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path / "a" / "b"]
    assert identify(clip("john", 1), store).name == name
    (tmp_path / "x.rttm").write_text(format_rttm({"x": named([Turn(0, 15, "s")], clip("john", 1), store)}))
    assert read_rttm(tmp_path / "x.rttm")["x"].turns[0].speaker == name.replace(" ", "_")


@pytest.mark.parametrize("name", ["", "  ", "a\tb", "a\nb", "Unknown", "x" * 201, "\udcff"])
def test_names_that_would_be_misread_are_refused(name, tmp_path):
    with pytest.raises(SailError, match="name"):
        enroll(tmp_path, name, clip("john", 0))


def test_two_spellings_of_a_name_are_one_voice(tmp_path):
    assert store_of(tmp_path, **{"Rene\u0301 B": "john", " Ren\u00e9  B": "john"}).names == ("René B",)


def test_a_meeting_gets_names_and_its_stranger_none(tmp_path):
    meeting = make_meeting(3, 60, 1)
    turns = [turn._replace(speaker=f"speaker{NAMES.index(turn.speaker) + 1}") for turn in meeting.turns]
    store = store_of(tmp_path, Linda="ljspeech", John="john", Absent="kristin")
    expected = {"speaker1": "Linda", "speaker2": "John", "speaker3": "speaker3"}
    assert named(turns, meeting.audio, store) == [t._replace(speaker=expected[t.speaker]) for t in turns]


def test_no_two_speakers_get_one_label(tmp_path):
    heard = {"speaker1": voice("john", 1), "speaker2": voice("john", 0), "speaker3": voice("cori", 1)}
    labels = labels_for(heard, store_of(tmp_path / "a", John="john"))
    assert labels == {"speaker1": "speaker1", "speaker2": "John", "speaker3": "speaker3"}
    labels = labels_for(heard, store_of(tmp_path / "b", speaker3="john"))
    assert labels == {"speaker1": "speaker1", "speaker2": "speaker3", "speaker3": "speaker4"}
    labels = labels_for(heard, store_of(tmp_path / "c", **{"A B": "john", "A_B": "cori"}))
    assert labels == {"speaker1": "speaker1", "speaker2": "A_B", "speaker3": "speaker3"}


def test_the_commands_go_on_past_an_unreadable_file(tmp_path, capsys):
    store, broken = ["--voices", str(tmp_path / "store")], tmp_path / "broken.wav"
    broken.write_text("not audio")
    first, second = wav(tmp_path / "0.wav", clip("john", 0)), wav(tmp_path / "a\tb.wav", clip("john", 1))
    stranger = wav(tmp_path / "cori.wav", clip("cori", 0))
    assert main(["identify", *store, first]) == 1
    assert "cannot open the store" in capsys.readouterr().err
    assert main(["enroll", *store, "John Doe", str(broken), first]) == 1
    assert "broken.wav" in capsys.readouterr().err
    assert main(["identify", *store, second, str(broken), stranger]) == 1
    lines = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert [line[:2] for line in lines] == [[second.replace("\t", "\\t"), "John Doe"], [stranger, "unknown"]]
    assert 0 < float(lines[0][2]) < float(lines[1][2]) < 1


def test_real_readers_are_named_and_strangers_are_not(shared, tmp_path):
    readers = sorted(folder for folder in (shared / "data/voices").iterdir() if folder.is_dir())
    files = {reader.name: [AudioFile(path) for path in sorted(reader.iterdir())] for reader in readers}
    for name in list(files)[::2]:
        for audio in files[name][:5]:
            enroll(tmp_path, name, audio)
    store = VoiceStore.open(tmp_path)
    heard = [(name, identify(audio, store).name) for name in files for audio in files[name][5:]]
    assert np.mean([found == name for name, found in heard if name in store.names]) >= 0.95
    assert np.mean([found is None for name, found in heard if name not in store.names]) >= 0.8
