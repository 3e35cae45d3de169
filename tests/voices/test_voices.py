import hashlib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from meetings import NAMES, make_meeting, voices
from scipy.signal import butter, resample_poly, sosfilt
from scipy.stats import multivariate_normal

from sail import intervals
from sail.errors import SailError
from sail.io.audio import AudioArray, AudioFile, read_samples, write_audio
from sail.io.rttm import format_rttm, read_rttm
from sail.steps.cli import main
from sail.turns import Turn, by_speaker, speech
from sail.voices.decision import Decision
from sail.voices.naming import KnownSpeakers
from sail.voices.scores import kl_divergences
from sail.voices.store import VoiceStore, enroll
from sail.voices.voice import COARSE, FINE, Voice, VoiceExtractor, embedding_sum

# Written by the first release from the first clip of two demo voices. Never write it again.
VERSION_1 = Path(__file__).parents[1] / "data" / "voices_v1"
# The same clips in version 2, with made-up vectors of MODEL. Never write it again.
VERSION_2 = VERSION_1.with_name("voices_v2")
MODEL = hashlib.sha256(b"model").hexdigest()


@pytest.fixture(autouse=True)
def no_model_on_disk(monkeypatch, tmp_path):
    monkeypatch.delenv("SAIL_MODELS", raising=False)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no_hub"))


@cache
def clip(name, number):
    return AudioArray(read_samples(voices()[name].sources[number]))


@cache
def voice(name, number):
    return VoiceExtractor()(clip(name, number))


def identify(audio, store):
    return KnownSpeakers(store).identify(audio)


def named(turns, audio, store):
    labels = KnownSpeakers(store).labels(turns, audio)
    return [turn._replace(speaker=labels[turn.speaker]) for turn in turns]


def labels_for(heard, store):
    return KnownSpeakers(store).labels_of_voices(heard)


def add(folder, name, audio):
    return enroll(folder, name, VoiceExtractor()(audio), str(audio))


def names_in(output):
    return [line.split("\t")[1] for line in output.splitlines()]


def store_of(folder, **speakers):
    for name, speaker in speakers.items():
        enroll(folder, name, voice(speaker, 0), speaker)
    return VoiceStore.open(folder)


def wav(path, audio):
    write_audio(path, audio)
    return str(path)


def test_kl_agrees_with_sampling_equation_3():
    rng = np.random.default_rng(0)
    p, q = (multivariate_normal(rng.normal(size=3), np.cov(rng.normal(size=(3, 12)))) for _ in range(2))
    points = p.rvs(200000, random_state=1)
    ((closed,),) = kl_divergences(p.mean[None], p.cov[None], q.mean[None], q.cov[None])
    assert closed == pytest.approx(np.mean(p.logpdf(points) - q.logpdf(points)), rel=0.02)


def test_a_version_1_store_still_opens_and_matches():
    store = VoiceStore.open(VERSION_1)
    assert list(store.voices) == ["John Ó Sé", "ljspeech"]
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
        add(tmp_path, "nobody", AudioArray(samples))
    assert not list(tmp_path.iterdir())


def test_writers_at_once_lose_nothing_and_count_a_recording_once(tmp_path):
    clips = [clip("john", number) for number in (0, 1, 2, 0, 1, 2)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda audio: add(tmp_path / "new", "john", audio), clips))
    (stored,) = VoiceStore.open(tmp_path / "new").voices.values()
    assert stored.seconds == pytest.approx(sum(voice("john", n).seconds for n in range(3)))


def test_a_failed_write_and_a_crashs_leftovers_leave_the_store_whole(tmp_path, monkeypatch):
    store_of(tmp_path, john="john")
    (tmp_path / ".0123.partial").write_text('{"format": "sail-vo')
    (tmp_path / "._john.voice.json").write_bytes(b"\0\5")

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(SailError, match="No space left"):
        add(tmp_path, "cori", clip("cori", 0))
    assert list(VoiceStore.open(tmp_path).voices) == ["john"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "format version 3"),
        ({"fine_statistics": [[1]]}, "damaged"),
        ({"embeddings": 7}, "damaged"),
        ({"embeddings": {"model": []}}, "damaged"),
        ({"embeddings": {"model": [1, 5, 5]}}, "damaged"),
        ({"embeddings": {MODEL: [1, 1, 0]}}, "damaged"),
        ({"name": 7}, "damaged"),
        ({"name": "a\nb"}, "damaged"),
        ({"statistics": [[1]]}, "damaged"),
        ({"statistics": (np.diag([100.0] + [-1.0] * 25)).tolist()}, "damaged"),
        (None, "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_named(change, cause, tmp_path):
    path = next(shutil.copytree(VERSION_2, tmp_path / "store").glob("ljspeech*"))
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
        add(tmp_path, name, clip("john", 0))


def test_two_spellings_of_a_name_are_one_voice(tmp_path):
    assert list(store_of(tmp_path, **{"Rene\u0301 B": "john", " Ren\u00e9  B": "john"}).voices) == ["René B"]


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
            add(tmp_path, name, audio)
    store = VoiceStore.open(tmp_path)
    heard = [(name, identify(audio, store).name) for name in files for audio in files[name][5:]]
    assert np.mean([found == name for name, found in heard if name in store.voices]) >= 0.9
    assert np.mean([found is None for name, found in heard if name not in store.voices]) >= 0.95


def test_a_version_2_store_opens_whole_and_matches():
    store = VoiceStore.open(VERSION_2)
    john = store.voices["John Ó Sé"]
    assert john.sums[MODEL].tolist() == [2, 1, 1, 0]
    for kind in (COARSE, FINE):  # both front ends are part of the format
        expected = voice("john", 0).sums[kind]
        assert np.linalg.norm(john.sums[kind] - expected) < 0.01 * np.linalg.norm(expected)
    assert [identify(clip(name, 1), store).name for name in NAMES[:3]] == ["ljspeech", "John Ó Sé", None]


def test_enrolling_old_audio_again_adds_to_it_and_counts_once(tmp_path):
    folder = shutil.copytree(VERSION_1, tmp_path / "store")
    before = VoiceStore.open(folder).voices["ljspeech"]
    assert [add(folder, "ljspeech", clip("ljspeech", 0)) for _ in range(2)] == [True, False]
    after = VoiceStore.open(folder).voices["ljspeech"]
    assert (after.seconds, set(after.sums), after.partial) == (before.seconds, {COARSE, FINE}, set())


def test_old_recordings_still_count_beside_new_ones(tmp_path):
    folder = shutil.copytree(VERSION_1, tmp_path / "store")
    add(folder, "Cori", clip("cori", 0))
    # As if on another microphone: only the old recording can name him on the old one.
    add(folder, "John Ó Sé", AudioArray(np.diff(clip("john", 2).samples[: 3 * 16000], 2)))
    found = [identify(clip(name, 1), VoiceStore.open(folder)).name for name in ("ljspeech", "john", "cori")]
    assert found == ["ljspeech", "John Ó Sé", "Cori"]


def test_a_margin_follows_its_formula():
    decision = Decision(0.1, (5, 5), (-0.5, 2, 3), {1: 0.2, 16: 0.6}, cohort_size=2, stranger_weight=0.5)
    terms = decision.terms(np.array([[0.3, 0.9, 0.0, 0.5]]), np.array([4]), np.array([[1, 10, 1, 1]]))
    expected = 0.9 - 0.5 * (0.5 + 0.3 + 0.5 * 0.1) / 2.5 + 2 / 5 + 3 / 10 - 0.4
    assert decision.margins(terms, 4) == pytest.approx([expected])


def test_vectors_of_another_model_are_never_compared(embedding_model, tmp_path):
    (own_kind, own), *_ = (
        item for item in VoiceExtractor(embedding_model)(clip("cori", 0)).sums.items() if item[1].ndim == 1
    )
    for kind, expected in ((own_kind, "John"), (MODEL, None)):  # John's entry holds Cori's vectors
        enroll(tmp_path / kind, "John", Voice({**voice("john", 0).sums, kind: own}), "john")
        known = KnownSpeakers.open(tmp_path / kind, embedding_model)
        assert known.identify(clip("cori", 0)).name == expected
    assert known.identify(clip("john", 1)).name == "John"


def test_a_vector_is_named_only_if_it_is_near(embedding_model, tmp_path):
    kind, (ann, bob, other) = hashlib.sha256(embedding_model.read_bytes()).hexdigest(), np.eye(3, 192)
    for name, vector in (("Ann", ann), ("Bob", bob)):
        sums = {**voice("john", 0).sums, kind: embedding_sum(np.stack([vector] * 5))}
        enroll(tmp_path, name, Voice(sums), name)
    known = KnownSpeakers.open(tmp_path, embedding_model)
    heard = (ann + 0.8 * other, np.stack([bob, 9 * (bob + other)]), ann + 4 * other)
    voices = (Voice({**sums, kind: embedding_sum(np.atleast_2d(vectors))}) for vectors in heard)
    assert [known.labels_of_voices({"x": each})["x"] for each in voices] == ["Ann", "Bob", "x"]


def test_the_model_knows_a_voice_on_a_telephone_and_its_store_works_without_it(
    embedding_model, cli, tmp_path
):
    store, model = ("--voices", "store"), ("--embedding-model", embedding_model)
    for name in ("john", "ljspeech"):
        assert cli("enroll", *store, *model, name, wav(tmp_path / "a.wav", clip(name, 0))).status == 0
    line = butter(6, [300, 3400], "bandpass", fs=16000, output="sos")
    call, stranger = (
        wav(tmp_path / f"{name}.wav", AudioArray(sosfilt(line, clip(name, 1).samples[:96000])))
        for name in ("john", "norman")
    )
    assert names_in(cli("identify", *store, *model, call, stranger).out) == ["john", "unknown"]
    without = cli("identify", *store, wav(tmp_path / "b.wav", clip("john", 1)), call)
    assert names_in(without.out) == ["john", "unknown"]
    assert "not at hand" in without.err


def test_a_speaker_of_a_diarized_recording_is_enrolled(cli, tmp_path):
    meeting = make_meeting(3, 60, 1)
    turns = [turn._replace(speaker=f"speaker{NAMES.index(turn.speaker) + 1}") for turn in meeting.turns]
    (tmp_path / "all.rttm").write_text(format_rttm({"other": [Turn(0, 60, "speaker2")], "talk": turns}))
    talk, lost = (wav(tmp_path / f"{name}.wav", meeting.audio) for name in ("talk", "lost"))
    command = ("enroll", "--voices", "store", "--turns", "all.rttm", "John")
    for more, message in (
        ((talk,), "go together"),
        ((talk, "--speaker", "speaker9"), "it has speaker1, speaker2, speaker3"),
        ((lost, "--speaker", "speaker2"), "no turns for lost"),
        ((talk, lost, "--speaker", "speaker2"), "one at a time"),
    ):
        ended = cli(*command, *more)
        assert ended.status and message in ended.err and not (tmp_path / "store").exists()
    assert cli(*command, talk, "--speaker", "speaker2").status == 0
    store = VoiceStore.open(tmp_path / "store")
    assert 5 < store.voices["John"].seconds < sum(t.duration for t in turns if t.speaker == "speaker2")
    assert {turn.speaker for turn in named(turns, meeting.audio, store)} == {"speaker1", "John", "speaker3"}


def test_strangers_in_one_room_get_no_name(shared):
    path = shared / "data/real/ES2004a_stitched.rttm"
    samples = read_samples(AudioFile(next(path.parent.glob(f"{path.stem}.[fow]*"))))
    turns = read_rttm(path)[path.stem].turns
    people = VoiceExtractor().speakers(AudioArray(samples), turns)
    pieces = []
    for who, own in by_speaker(turns).items():
        alone = intervals.subtract(own, speech(turn for turn in turns if turn.speaker != who))
        cuts = [samples[a:b] for a, b in (alone * 16000).astype(int) if b - a >= 2.5 * 16000]
        pieces += [(who, VoiceExtractor()(AudioArray(cut))) for cut in cuts]
    found = []
    for two in combinations(people, 2):
        known = KnownSpeakers(VoiceStore({who: people[who] for who in two}))
        found += [known.labels_of_voices({"x": heard})["x"] != "x" for who, heard in pieces if who not in two]
    assert len(found) > 40 and np.mean(found) <= 0.05


def test_a_file_that_is_no_model_is_refused(tmp_path):
    (tmp_path / "text.onnx").write_text("not a model")
    with pytest.raises(SailError, match="not a usable embedding model"):
        KnownSpeakers.open(VERSION_1, tmp_path / "text.onnx")
