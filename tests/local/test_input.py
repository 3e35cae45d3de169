"""What holds for every corpus: wrong folders, wrong settings, and damaged files."""

import contextlib
import random
import re

import pytest
import yaml
from miniatures import (
    RECIPES,
    ami_annotations,
    chime_json,
    lab,
    mrt,
    pilot_transcript,
    prepare,
    put,
    recipe_settings,
    rounded,
    rttm,
    stm,
    talk,
)

from sail.errors import SailError
from sail.io.data_dir import format_data_dir
from sail.local.files import FileIndex

# The least that each recipe prepares a test recording from. Preparation opens no audio.
SMALLEST = {
    "icsi": {"Bmr013.mrt": mrt("Bmr013"), "Bmr013.interaction.wav": b""},
    "ami": {**ami_annotations(["ES2004a"]), "ES2004a.Mix-Headset.wav": b""},
    "nist": {"NIST_20011115-1050.txt": pilot_transcript(), "NIST_20011115-1050.sph": b""},
    "usc": {"200804011207.stm": stm("200804011207", talk()), "200804011207.wav": b""},
    "paper": {"Bmr013/chan6.sph": b"", "Bmr013.mrt": mrt("Bmr013")},
    "dihard": {
        "DH_EVAL_0001.flac": b"",
        "DH_EVAL_0001.rttm": rttm("DH_EVAL_0001", talk()),
        "DH_EVAL_0001.lab": lab(talk()),
        "all.uem": "DH_EVAL_0001 1 0 20\n",
        "recordings.tbl": "uri\tin_core\tlang\tdomain\nDH_EVAL_0001\tTrue\teng\tcourt\n",
    },
    "chime5": {"S01.json": chime_json("S01", {"U06": 0, "original": 0}), "S01_U06.CH1.wav": b""},
    "ava_avd": {"test.list": "f_c_01\n", "f_c_01.rttm": rttm("f_c_01", talk()), "f.mp4": b""},
    "voxconverse": {"test/abcde.rttm": rttm("abcde", talk()), "abcde.wav": b""},
}
every_corpus = pytest.mark.parametrize("corpus", SMALLEST)


def summary(dataset):
    return [(r.id, rounded(r), str(r.uem), r.subsets) for r in dataset.sets["test"]], dataset.missing


@every_corpus
def test_a_wrong_folder_says_what_was_looked_for(tmp_path, corpus):
    put(tmp_path, {"holiday.wav": b"", "corpus.tar.gz": b""})
    with pytest.raises(SailError, match=rf"looked for .*\.\w+.* under {tmp_path}, .* corpus\.tar\.gz"):
        prepare(corpus, tmp_path)
    with pytest.raises(SailError, match="absent: no such folder"):
        prepare(corpus, tmp_path / "absent")


@every_corpus
def test_a_copy_that_went_through_windows_gives_the_same(tmp_path, corpus):
    saved = {
        name.upper(): "\ufeff" + text.replace("\n", "\r\n").rstrip() if isinstance(text, str) else text
        for name, text in SMALLEST[corpus].items()
    }
    clean = prepare(corpus, put(tmp_path / "clean", SMALLEST[corpus]))
    assert summary(prepare(corpus, put(tmp_path / "Données [1], copy", saved))) == summary(clean)


@every_corpus
def test_a_wrong_setting_is_named(tmp_path, corpus):
    put(tmp_path, SMALLEST[corpus])
    for name in recipe_settings(corpus).keys() - {"_target_", "base_url"}:
        for value in ("no such thing", -1.5, [[]], {"test": [1.5]}):
            with pytest.raises(SailError, match=rf"corpus\.{name}"):
                prepare(corpus, tmp_path, **{name: value})


@every_corpus
def test_damaged_files_end_in_a_result_or_our_own_error(tmp_path, corpus, monkeypatch):
    settings = recipe_settings(corpus)
    if "sets" in settings:
        settings["sets"] = {"test": settings["sets"]["test"]}
    monkeypatch.setattr("miniatures.recipe_settings", lambda _: settings)
    files = {
        name: text if isinstance(text, bytes) else text.encode() for name, text in SMALLEST[corpus].items()
    }
    pieces = [
        b"",
        b" ",
        b"\t",
        b"\n",
        b"\0",
        b"\xff",
        b'"',
        b"-",
        b"9e99",
        b"nan",
        b":",
        b"/",
        b"[]",
        b"null",
    ]
    rng, refused = random.Random(0), 0
    put(tmp_path, files)
    for _ in range(60):
        name = rng.choice([name for name, content in files.items() if content])
        at = rng.randrange(len(files[name]))
        rest = files[name][at + rng.choice([0, 1, 5, 40, 10**6]) :]
        put(tmp_path, {name: files[name][:at] + rng.choice(pieces) + rest})
        refused += 1
        with contextlib.suppress(SailError):
            recordings = prepare(corpus, tmp_path).sets["test"]
            sources = {recording.id: tmp_path / "a.wav" for recording in recordings}
            format_data_dir(recordings, sources, dict.fromkeys(sources, 20.0))
            refused -= 1
        put(tmp_path, {name: files[name]})
    assert 0 < refused < 60


def test_a_meeting_cannot_be_in_two_sets(tmp_path):
    with pytest.raises(SailError, match="bmr013 is listed in train and again in test"):
        prepare("icsi", tmp_path, sets={"train": ["Bmr013"], "test": "bmr013"})


def test_copies_of_a_file_are_fine_but_rivals_are_refused(tmp_path):
    put(tmp_path, {"a/x.mrt": "one", "b/X.MRT": "one"})
    assert FileIndex([tmp_path]).find("x.mrt") == tmp_path / "a/x.mrt"
    with pytest.raises(SailError, match="differ, and either could be the one meant"):
        FileIndex([put(tmp_path, {"c/x.mrt": "two"})]).find("x.mrt")


def test_links_are_followed_but_not_in_circles(tmp_path):
    put(tmp_path, {"elsewhere/x.wav": b"", "corpus/y.wav": b""})
    for name, target in (
        ("audio", tmp_path / "elsewhere"),
        ("loop", tmp_path),
        ("dead.wav", tmp_path / "no"),
    ):
        (tmp_path / "corpus" / name).symlink_to(target)
    assert FileIndex([tmp_path / "corpus"]).files == [
        tmp_path / "corpus/audio/x.wav",
        tmp_path / "corpus/y.wav",
    ]


def test_the_manuals_example_of_a_new_corpus(tmp_path):
    page = (RECIPES.parent / "docs/corpora.md").read_text()
    code, recipe = (
        re.search(f"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("python no-run", "yaml")
    )
    exec(code, module := {"__package__": "sail.local", "__name__": "sail.local.radio"})
    put(tmp_path, {"tuesday.wav": b"", "tuesday.stm": stm("tuesday", talk()), "monday.wav": b""})
    dataset = module["prepare"]([tmp_path], tmp_path, sets=yaml.safe_load(recipe)["corpus"]["sets"])
    assert rounded(dataset.sets["test"][0]) == talk()
    assert dataset.missing[0] == "train monday: no transcript (monday.stm)"
