"""`adapt=segmentation` in a recipe."""

import csv
import sys
from pathlib import Path

import numpy as np
import pytest
from meetings import make_meeting, write_corpus

import sail
from sail.dataset import Recording
from sail.steps.adaptation import split
from sail.steps.corpus.entries import Entry
from sail.turns import Annotation, Turn

ADAPT = ("run", "--nj", "1", "--systems", "hybrid", "adapt=segmentation")
DEMO = ("--corpus", "demo", "corpus.seconds=30", "corpus.train_meetings=2", "corpus.test_meetings=1")
CUSTOM = ("--corpus", "custom", "--corpus-dir", "corpus")


@pytest.fixture
def ready(segmentation_model):
    pytest.importorskip("torch", reason="needs the extra `adapt`")


def rows(path):
    with Path(path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_loss_falls_on_the_demo_and_the_model_loads(cli, ready, segmentation_model):
    arguments = (
        *ADAPT,
        *DEMO,
        "adapt.steps=4",
        "adapt.batch_windows=2",
        "adapt.checks=2",
        "adapt.blends=[1]",
        "tune.points=2",
    )
    ended = cli(*arguments, "tune.also=false")
    assert ended.status == 0, ended.err
    exp = Path("exp/demo")
    losses = [
        float(row["held_out_loss"]) for row in rows(exp / "adapted/training.csv") if row["held_out_loss"]
    ]
    assert len(losses) == 3 and losses[-1] < 0.9 * losses[0]
    model = exp / "adapted/segmentation.onnx"
    assert model.read_bytes() != segmentation_model.read_bytes()
    assert sail.diarize(make_meeting(2, 30).write(Path("x.wav")), system="hybrid", segmentation_model=model)
    assert {"tuned", "adapted"} <= {row["variant"] for row in rows(exp / "results.csv")}
    assert "hybrid (adapted)" in (exp / "RESULTS.md").read_text().partition("aired test")[2]
    assert "network is adapted" in (exp / "report.html").read_text()
    assert "nothing computed anew" in cli(*arguments, "tune.also=false").err


def test_dev_is_held_out_and_only_train_and_dev_decide_the_model(cli, ready, tmp_path):
    corpus = write_corpus(tmp_path / "corpus", train=1, test=1)
    make_meeting(2, 30, 7).write(corpus / "dev/dev0.wav")
    arguments = (
        *ADAPT,
        *CUSTOM,
        "--stop-stage",
        "1",
        "adapt.steps=1",
        "adapt.batch_windows=1",
        "adapt.check_windows=1",
    )
    assert "on 1 recording of train, and checked on dev" in cli(*arguments).err
    make_meeting(2, 30, 8).write(corpus / "test/test0.wav")
    assert "adaptation: 0 computed, 1 reused" in cli(*arguments).err
    (corpus / "train/train0.uem").write_text("train0 1 0 20\n")
    assert "adaptation: 1 computed" in cli(*arguments).err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((*ADAPT, *CUSTOM), "needs a train set"),
        ((*ADAPT, *DEMO, "adapt.steps=0"), "steps is 0"),
        ((*ADAPT, *DEMO, "adapt.device=tpu"), "auto, cpu, cuda"),
        (("run", *DEMO, "adapt=segmentation"), "--systems neural,hybrid"),
    ],
)
def test_what_cannot_be_adapted_is_refused(cli, ready, tmp_path, arguments, said):
    write_corpus(tmp_path / "corpus", train=0, test=1)
    ended = cli(*arguments)
    assert ended.status == 1 and said in ended.err


def test_without_pytorch_the_error_says_what_to_install(cli, segmentation_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    ended = cli(*ADAPT, *DEMO)
    assert ended.status == 1 and 'pip install ".[adapt]"' in ended.err


def entry(name, audio_key=None):
    turns = tuple(Turn(start, start + 5, "a") for start in range(0, 100, 10))
    return Entry("train", Recording(name, None, Annotation(turns), np.array([[0.0, 100]])), audio_key or name)


@pytest.mark.parametrize(("count", "held_out"), [(2, 1), (6, 1), (40, 6)])
def test_what_is_held_out_is_not_trained_on(count, held_out):
    train = [entry(str(number)) for number in range(count)]
    made = split.within(train, 0.15)
    assert len(made.held_out) == held_out
    assert sorted(made.train + made.held_out, key=train.index) == train
    assert split.on_dev(train, [entry("copy", "0")]).train == train[1:]


def test_a_single_recording_is_divided_in_time():
    (train,), (held_out,), _ = split.within([entry("only")], 0.2)
    assert train.recording.uem.tolist() == [[0, 77]] and held_out.recording.uem.tolist() == [[77, 100]]
