"""Other people's systems as rows: a Python class, a cascade with own parts, RTTM files and a fusion."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import kaldiio
import numpy as np
import pytest
from meetings import write_corpus
from recipe_runs import EXP, RUN, computed, rows, write_dialogues, write_guesses

from sail.config import SystemConfig
from sail.io.audio import AudioArray, AudioFile, read_samples, write_audio
from sail.system import SystemInput

OWN_CLASS = """
from pathlib import Path
from helpers.offsets import OFFSET

class Mine:
    def __init__(self, options, notes):
        self.change = options["second"] + OFFSET + float(Path(notes).read_text())

    def __call__(self, recording):
        assert not hasattr(recording, "reference") and recording.path.stem == recording.id
        return [(0, self.change, "first one"), (self.change, len(recording.samples()) / 16000, "second")]
"""
OWN_PARTS = """
from dataclasses import dataclass
import numpy as np
from sail.clustering.hierarchy import Partitions

@dataclass(frozen=True)
class Halves(Partitions):
    middle: int

class Clusterer:
    def __call__(self, evidence, segments):
        later = np.arange(len(segments)) >= len(segments) // 2
        return Halves(np.array([0 * later, 1 * later]), np.array([1.0]), len(segments) // 2)
"""


def put(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def command(*arguments):
    """In a process of its own, which imports the user's modules anew."""
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    words = [sys.executable, "-P", "-m", "sail", *arguments]
    ended = subprocess.run(words, capture_output=True, text=True, env=environment)
    return SimpleNamespace(status=ended.returncode, out=ended.stdout, err=ended.stderr)


def der(system, **wanted):
    (row,) = rows(system=system, set="test", protocol="full", variant="tuned", **wanted)
    return float(row["der"])


def test_a_class_runs_in_workers_and_again_when_what_it_reads_changes(cli):
    write_dialogues(test=[5, 5])
    system = "_target_: my_code.Mine\noptions: { second: 4.0 }\nnotes: notes.txt"
    put({"my work/mine.yaml": system, "my work/my_code.py": OWN_CLASS, "notes.txt": "0"})
    put({"my work/helpers/offsets.py": "OFFSET = 0"})
    run = (*RUN, "--systems", "my work/mine.yaml", "--stop-stage", "5")
    assert (computed(command(*run, "--nj", "2"))["turns"], der("mine")) == (2, 10)
    assert computed(command(*run)) == {}
    put({"my work/helpers/offsets.py": "OFFSET = 1"})
    assert (computed(command(*run))["turns"], der("mine")) == (2, 0)
    put({"notes.txt": "2"})
    assert (computed(command(*run))["turns"], der("mine")) == (2, 20)


def test_a_nested_setting_of_a_class_can_be_swept(cli):
    write_dialogues(train=[5], test=[6])
    put({"nested.yaml": "_target_: nested_code.Mine\noptions: { second: 1.0 }\nnotes: notes.txt"})
    put({"nested_code.py": OWN_CLASS.replace("from helpers.offsets import OFFSET", "OFFSET = 0")})
    put({"notes.txt": "0"})
    ended = cli("sweep", *RUN[1:], "--systems", "nested.yaml", "system.options.second=4,5,6", "protocol=full")
    assert ended.out.endswith("system=nested.yaml protocol=full system.options.second=5\n"), ended.err
    assert [row["der"] for row in rows(EXP / "sweep.csv", set="test")] == ["20.00", "10.00", "0.00"]


def test_an_own_part_shares_the_steps_before_it_and_has_a_dendrogram(cli):
    write_corpus(Path("corpus"), train=0, test=1)
    system = "base: bic\nbic_lambda: 0.5\ntune: null\nvariants: null\nparts: { clusterer: { _target_: %s } }"
    put({"own/halves.yaml": system % "own_parts.Clusterer", "own/own_parts.py": OWN_PARTS})
    counts = computed(cli(*RUN, "--systems", "bic,own/halves.yaml"))
    assert (counts["features"], counts["segments"], counts["hierarchy"]) == (1, 1, 2)
    assert rows(system="halves")[0]["hypothesis_speakers"] == "2"
    assert "merge tree of halves" in (EXP / "report.html").read_text()


def test_a_default_that_a_subclass_inherits_is_in_the_key(tmp_path):
    code = "from sail.scoring.fusion import DoverLap\nclass Mine(DoverLap): pass"
    (tmp_path / "heir.py").write_text(code)
    program = (
        "import sys, sail.settings, sail.steps.cache.fingerprints as f\n"
        "sail.settings.part_defaults()['sail.scoring.fusion.DoverLap']['rank_power'] = sys.argv[1]\n"
        "print(f.part_digest({'_target_': 'heir.Mine'}))"
    )
    keys = [subprocess.check_output([sys.executable, "-c", program, power], cwd=tmp_path) for power in "121"]
    assert keys[0] == keys[2] != keys[1]


def test_files_that_differ_in_a_model_give_two_rows(cli):
    write_dialogues(test=[5])
    code = "class Mine:\n def __init__(s, model): s.at = float(model.read_text())\n"
    put({"by_model.py": code + " def __call__(s, recording): return [(0, s.at, 'a'), (s.at, 10, 'b')]"})
    for name, second in (("small", "4"), ("large", "5")):
        system = "_target_: by_model.Mine\nmodel: ${models.embedding}\nmodels: { embedding: %s.bin }"
        put({f"{name}.yaml": system % name, f"{name}.bin": second})
    assert cli(*RUN, "--systems", "small.yaml,large.yaml", "--stop-stage", 5).status == 0
    assert (der("small"), der("large")) == (10, 0)


def test_a_class_that_fails_is_named_and_the_others_finish(cli):
    write_dialogues(test=[5])
    put({"good.yaml": "_target_: recipe_runs.Split\nsecond: 5", "bad.yaml": "_target_: recipe_runs.Split"})
    assert "bad.yaml: cannot build" in cli(*RUN, "--systems", "good.yaml,bad.yaml").err
    put({"bad.yaml": "_target_: recipe_runs.Split\nsecond: 5\ntrim: text"})
    ended = cli(*RUN, "--systems", "good.yaml,bad.yaml,fusion", "--stop-stage", 5)
    assert (ended.status, der("good")) == (1, 0)
    assert "bad failed: computing turns failed with TypeError" in ended.err and "Traceback" not in ended.err
    assert {row["system"] for row in rows()} == {"good"}


def test_another_tools_files_are_a_row_and_what_they_lack_is_named(cli):
    write_dialogues(train=[5], test=[5, 5, 5])
    write_guesses("theirs/a.rttm", test0=4, stranger=1)
    write_guesses("theirs/b.rttm", test1=5)
    put({"ours.yaml": "_target_: recipe_runs.Split\nsecond: 5"})
    run = (*RUN, "--systems", "ours.yaml", "--compare", "other=theirs")
    ended = cli(*run)
    assert (ended.status, der("other", recordings="3", without_output="1")) == (0, pytest.approx(36.67))
    assert not rows(system="other", set="train")
    for text in (ended.err, (EXP / "RESULTS.md").read_text(), (EXP / "report.html").read_text()):
        assert "other lacks 1 of the 3 recordings of test, scored as all missed: test2" in text
        assert "other lacks 1 of the 1 recordings of train" in text
    page = (EXP / "report.html").read_text()
    assert page.count('<span title="other">') == 3 and "Paired tests" in page and "Merge trees" not in page
    table = (EXP / "results.tex").read_text()
    assert "other & 36.67" in table and "other has no output for 1 recording" in table

    write_guesses("theirs/c.rttm", test2=5)
    assert (cli(*run, "--stop-stage", 5).status, der("other")) == (0, pytest.approx(3.33))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--compare", "theirs"], "is not NAME=PATH"),
        (["--compare", "../x=theirs"], "is not NAME=PATH"),
        (["--compare", "x=nowhere"], "--compare x: nowhere"),
        (["--compare", "BIC=theirs"], "two rows would be named"),
        (["--compare", "store=theirs"], "cannot be named store"),
        (["--compare", "x=theirs"], "none of the corpus's recordings"),
        (["--systems", "bic,fusion"], "needs two other rows"),
        (["--systems", "bic,sail,fusion", "system.rows=[bic,x]"], "fuses x"),
    ],
)
def test_a_bad_row_is_refused(cli, options, message):
    write_dialogues(test=[5])
    write_guesses("theirs/a.rttm", stranger=4)
    ended = cli(*RUN, "--systems", "bic", *options)
    assert ended.status and message in ended.err.splitlines()[-1]
    assert "stage 1" not in ended.err


def test_a_fusion_follows_the_majority_of_the_rows_that_have_the_recording(cli):
    write_dialogues(test=[5, 5])
    write_guesses("a.rttm", test0=5)
    write_guesses("b.rttm", test0=5)
    put({"ours.yaml": "_target_: recipe_runs.Split\nsecond: 3"})
    run = (*RUN, "--systems", "ours.yaml,fusion", "--compare", "a=a.rttm", "--compare", "b=b.rttm")
    assert cli(*run, "--stop-stage", 5).status == 0
    found = rows(EXP / "recordings.csv", system="fusion", protocol="full")
    assert [row["der"] for row in found] == ["0.00", "20.00"]
    assert cli(*run, "--stop-stage", 5, "system.rows=[a,b]").status == 0
    assert der("fusion", without_output="1") == 50


def test_xvector_scp_has_the_embeddings_of_the_cascade(cli):
    write_corpus(Path("corpus"), train=0, test=1)
    assert cli(*RUN, "--systems", "sail_plus", "--stop-stage", 4).status == 0
    recording = SystemInput("test0", AudioFile(Path("corpus/test/test0.wav")))
    expected = SystemConfig.load("sail_plus").build().analyse(recording).values["embeddings"]
    vectors = kaldiio.load_scp(str(EXP / "sail_plus/test/xvector.scp"))
    segments = [line.split() for line in (EXP / "sail_plus/test/segments").read_text().splitlines()]
    assert [line[0] for line in segments] == list(vectors) == sorted(vectors)
    np.testing.assert_allclose([vectors[key] for key in vectors], expected.vectors, atol=1e-5)
    np.testing.assert_allclose([float(line[2]) for line in segments], expected.starts / 100)
    assert {line[1] for line in segments} == {"test0"}


def test_beamforming_is_for_the_systems_that_take_one_channel(cli):
    write_corpus(Path("corpus"), train=0, test=1)
    voice = read_samples(AudioFile(Path("corpus/test/test0.wav")))
    write_audio(Path("corpus/test/test0.wav"), AudioArray(np.stack([voice, np.roll(voice, 9)])), True)
    run = (*RUN, "--systems", "bic,sail_plus", "--stop-stage", 1)
    assert computed(cli(*run))["features"] == 2
    before = {name: (EXP / name / "test/feats.scp").read_text() for name in ("bic", "sail_plus")}
    assert computed(cli(*run, "beamform=true")) == {"features": 1}
    assert [name for name in before if (EXP / name / "test/feats.scp").read_text() != before[name]] == ["bic"]
