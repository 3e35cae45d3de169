"""Kaldi data directories, read and written, and the custom recipe's ways of pairing audio with labels."""

from pathlib import Path

import numpy as np
import pytest

from sail.dataset import Recording
from sail.errors import SailError
from sail.io.audio import AudioArray, AudioFile, AudioPipe, decoded_seconds, write_audio
from sail.io.data_dir import format_data_dir, is_plain_scp_path, read_wav_scp
from sail.local.custom import prepare
from sail.turns import Annotation, Turn


def rttm(recording, speaker="ann"):
    return f"SPEAKER {recording} 1 1 2 <NA> <NA> {speaker} <NA> <NA>\n"


def make(folder, files):
    """Preparation opens no audio, so empty files stand for it."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def prepared(tmp_path, files, **settings):
    return prepare([make(tmp_path / "corpus", files)], tmp_path / "scratch", **settings)


def speakers(dataset, name="test"):
    return {each.id: " ".join(turn.speaker for turn in each.reference.turns) for each in dataset.sets[name]}


def test_sets_are_folders_and_gaps_are_named(tmp_path):
    files = {
        **{"Train/a.WAV": "", "Train/A.RTTM": rttm("a"), "Train/._a.wav": "", "Train/a.mp3": ""},
        **{"valid/b.flac": "", "valid/b.stm": "b 1 bo 1 3 hello\n"},
        **{"test/c.opus": "", "test/c.rttm": rttm("<NA>"), "test/c.uem": "c 1 0 9\n"},
        **{
            "test/silent.wav": "",
            "test/silent.rttm": "",
            "test/bare.wav": "",
            "test/lost.rttm": rttm("lost"),
        },
        "extra/d.wav": "",
    }
    dataset = prepared(tmp_path, files)
    assert [speakers(dataset, name) for name in dataset.sets] == [
        {"a": "ann"},
        {"b": "bo"},
        {"c": "ann", "silent": ""},
    ]
    assert dataset.sets["train"][0].audio.path.name == "a.WAV"
    assert dataset.sets["test"][0].uem.tolist() == [[0, 9]]
    assert [line.split(" for ")[0] for line in dataset.missing] == [
        "test bare: no reference",
        "test lost: no audio",
    ]
    assert "test: there is no UEM for silent, so the whole audio is scored." in dataset.notes
    assert "test: the reference of silent is empty, so it counts as silence." in dataset.notes
    assert "extra/d.wav" in dataset.notes[-1]


def test_a_folder_without_sets_is_a_test_set_whatever_its_files_are_called(tmp_path):
    stems = ["a/x", "b/x", "Y", "y", "réunion (1)", "-x", "a,b", "touch ran |", "talk.v2"]
    files = {f"{stem}.wav": "" for stem in stems}
    files |= {f"{stem}.rttm": rttm("rec", number) for number, stem in enumerate(stems)}
    dataset = prepared(tmp_path, files)
    ids = ["a_x", "b_x", "Y", "y-2", "réunion_1", "-x", "a_b", "touch_ran", "talk.v2"]
    assert speakers(dataset) == {name: str(number) for number, name in enumerate(ids)}
    assert all(isinstance(each.audio, AudioFile) for each in dataset.sets["test"])
    assert not dataset.missing


def test_labels_may_lie_apart_or_in_one_file(tmp_path):
    audio = make(
        tmp_path / "audio", {"train/a.wav": "", "test/b.wav": "", "test/my talk.wav": "", "test/C.wav": ""}
    )
    joint = rttm("b.wav", "bo") + rttm("my_talk", "cy") + rttm("c", "di")
    labels = make(tmp_path / "labels", {"a.rttm": rttm("a"), "test.rttm": joint, "all.uem": "b 1 0 5\n"})
    dataset = prepare([audio, labels], tmp_path / "scratch")
    assert speakers(dataset, "train") == {"a": "ann"}
    assert speakers(dataset) == {"C": "di", "b": "bo", "my_talk": "cy"}
    assert dataset.sets["test"][1].uem.tolist() == [[0, 5]]
    assert not dataset.missing


def test_the_reference_beside_the_audio_wins_over_a_systems_output(tmp_path):
    files = {"a.wav": "", "a.rttm": rttm("a"), "b.wav": "", "ref.rttm": rttm("b", "bo")}
    files |= {"out/a.rttm": rttm("a", "speaker1"), "hyp.rttm": rttm("a", "speaker1") + rttm("b", "speaker1")}
    assert speakers(prepared(tmp_path, files)) == {"a": "ann", "b": "bo"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.wav": "", "one/a.rttm": rttm("a"), "two/a.rttm": rttm("a", "bo")}, "differ about a"),
        ({"a.wav": "", "all.rttm": rttm("a"), "out/a.rttm": rttm("a", "bo")}, "differ about a"),
        ({"a.wav": "", "b.wav": "", "a.rttm": rttm("b")}, "named after a, but is about b"),
        ({"a.wav": "", "a.rttm": "SPEAKER a\n"}, r"a\.rttm, line 1"),
        ({"a.wav": ""}, "looked for audio files with .rttm .*no reference"),
        ({"notes.txt": ""}, "looked for audio files"),
        ({"test/a.wav": "", "eval/a.wav": ""}, "could both be the test set"),
        ({"one/wav.scp": "a a.wav\n", "two/wav.scp": "b b.wav\n"}, "one data directory"),
        ({"wav.scp": "a a.wav\na b.wav\n"}, "line 2: line 1 has the same key"),
        ({"wav.scp": "a a.wav\n", "segments": "u a 0 1\n", "utt2spk": "v x\n"}, "no line for this utterance"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, files, message):
    with pytest.raises(SailError, match=message):
        prepared(tmp_path, files)


def test_audio_that_is_in_train_and_test_is_pointed_out(tmp_path):
    files = {f"{name}/{file}": text for name in ("train", "test") for file, text in [("rttm", rttm("a"))]}
    files |= {"a.wav": "", "train/wav.scp": "a a.wav\n", "test/wav.scp": "a ../a.wav\n"}
    assert "train a is in the test set too" in prepared(tmp_path, files).notes[-1]


def test_a_data_directory_with_paths_and_pipes(tmp_path):
    sound = tmp_path / "my audio/a.wav"
    write_audio(sound, AudioArray(np.zeros(8000, np.float32)))
    table = f"a/1 {sound}\npiped touch '{tmp_path}/ran'; cat '{sound}' |\nnear my audio/a.wav\n"
    table += "gone /no/such.wav\n"
    files = {"wav.scp": table, "split2/1/wav.scp": "", "segments": "u piped 0.1 -1\n", "utt2spk": "u piped\n"}
    files["rttm"] = "".join(map(rttm, ["a/1", "piped", "near", "gone", "unlisted"]))
    dataset = prepared(tmp_path, files)
    assert not (tmp_path / "ran").exists()
    assert {each.id: decoded_seconds(each.audio) for each in dataset.sets["test"]} == dict.fromkeys(
        ["a_1", "piped", "near"], 0.5
    )
    assert [line.split(":")[0] for line in dataset.missing] == ["test gone", "test unlisted"]
    assert all(each.speech is None for each in dataset.sets["test"])


def test_segments_are_a_reference_only_if_utt2spk_names_people(tmp_path):
    files = {"a.wav": "", "wav.scp": "a a.wav\n", "segments": "u1 a 0 1\nu2 a 2 3\n"}
    assert speakers(prepared(tmp_path, {**files, "utt2spk": "u1 ann\nu2 bo\n"})) == {"a": "ann bo"}
    with pytest.raises(SailError, match="no reference"):
        prepared(tmp_path, {**files, "utt2spk": "u1 a\nu2 a\n"})


def test_the_channel_of_segments_picks_the_audio_unless_they_differ(tmp_path):
    segments = "u1 a 0 1 1\nu2 a 2 3 1\nu3 b 0 1 0\nu4 b 2 3 1\nu5 c 0 1 0\n"
    files = {"a.wav": "", "wav.scp": "a a.wav\nb a.wav\nc cat |\n", "segments": segments}
    dataset = prepared(tmp_path, files | {"rttm": rttm("a") + rttm("b") + rttm("c")})
    assert [each.audio.channel for each in dataset.sets["test"]] == [1, None, 0]


def test_files_that_share_a_reference_are_its_microphones(tmp_path):
    stems = [
        "a.CH10",
        "a.CH2",
        "b/ann",
        "b/bo",
        "c_d_left",
        "c_d_right",
        "e",
        "e_copy",
        "e_old",
        "f_part1",
        "f_part2",
    ]
    stems += ["g_1", "g_2"]
    files = {f"{stem}.wav": "" for stem in stems} | {"a.rttm": rttm("a"), "b/b.rttm": rttm("meeting")}
    files |= {"all.rttm": rttm("c_d") + rttm("e") + rttm("f"), "g.rttm": rttm("g_1") + rttm("g_2")}
    dataset = prepared(tmp_path, files)
    found = {each.id: getattr(each.audio, "sources", [each.audio]) for each in dataset.sets["test"]}
    assert {name: [file.path.stem for file in sources] for name, sources in found.items()} == {
        **{"a": ["a.CH2", "a.CH10"], "b": ["ann", "bo"], "c_d": ["c_d_left", "c_d_right"]},
        **{"e": ["e"], "g_1": ["g_1"], "g_2": ["g_2"]},
    }
    missing = sorted(line.split()[1] for line in dataset.missing)
    assert missing == ["e_copy:", "e_old:", "f:", "f_part1:", "f_part2:"]
    assert "test: a.CH2.wav, a.CH10.wav are the microphones of a." in dataset.notes


def test_given_speech_comes_from_segments_a_label_file_or_the_reference(tmp_path):
    files = {"train/wav.scp": "a cat |\n", "train/segments": "u a 0 1\n", "train/ref.rttm": rttm("a")}
    files |= {
        "test/b.wav": "",
        "test/b.lab": "4 5 speech\n",
        "test/c.wav": "",
        "test/rttm": rttm("b") + rttm("c"),
    }
    sets = prepared(tmp_path, files, given_speech=True).sets
    assert [each.speech.tolist() for each in sets["train"] + sets["test"]] == [[[0, 1]], [[4, 5]], [[1, 3]]]


def test_a_written_directory_is_in_kaldis_order_and_reads_back(tmp_path):
    ids = ["rec10", "é", "rec1", "Z", "rec1-a", "rec1_a"]
    make(tmp_path, {f"my audio/{name}.wav": "" for name in ids})
    sources = {name: tmp_path / "my audio" / f"{name}.wav" for name in ids} | {"Z": AudioPipe("cat  'a b'")}
    reference = Annotation((Turn(0, 1, "ann"), Turn(1, 2, "bo")))
    recordings = [Recording(name, AudioPipe("unused"), reference) for name in ids]
    files = format_data_dir(recordings, sources, dict.fromkeys(ids, 2.5))
    for name in ("wav.scp", "utt2spk", "spk2utt", "reco2num_spk", "all.uem"):
        assert [line.split()[0] for line in files[name].splitlines()] == sorted(ids, key=str.encode)
        assert files[name].endswith("\n")
    assert files["utt2spk"] == files["spk2utt"] and files["utt2spk"].startswith("Z Z\n")
    assert files["reco2num_spk"].startswith("Z 2\n")

    dataset = prepared(tmp_path, files)
    assert {each.id: getattr(each.audio, "path", each.audio) for each in dataset.sets["test"]} == sources
    assert all(
        each.reference == reference and each.uem.tolist() == [[0, 2.5]] for each in dataset.sets["test"]
    )


@pytest.mark.parametrize(
    "name", ["/a/reboot |", "/a/x|", "/a/x:12", "/a/x[0:9]", "/a/x ", "/a/x\ny z |", "~/x", "-"]
)
def test_a_path_that_kaldi_would_not_take_for_a_file_is_never_written(name):
    assert not is_plain_scp_path(Path(name))
    with pytest.raises(SailError, match=r"cannot stand in wav\.scp"):
        format_data_dir([Recording("a", AudioFile(Path(name)))], {"a": Path(name)}, {"a": 1})


def test_plain_paths():
    assert is_plain_scp_path(Path("/data/réunion,(1):a.wav"))
    assert not any(is_plain_scp_path(Path(name)) for name in ("/a b.wav", "/a|b.wav", "/\udce9.wav"))


def test_a_quoted_path_or_a_url_is_only_a_file_name(tmp_path):
    make(tmp_path, {"a b.wav": "", "wav.scp": 'a "a b.wav"\nb http://example.invalid/b.wav\n'})
    audio = read_wav_scp(tmp_path / "wav.scp")
    assert audio["a"] == AudioFile(tmp_path / "a b.wav")
    assert audio["b"].path.is_relative_to(Path.cwd())
