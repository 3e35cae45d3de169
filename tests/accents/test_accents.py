"""Classifiers and their validation on arrays, and the accent task from a corpus to its report."""

import csv
import shutil
from importlib.util import find_spec

import numpy as np
import pytest
from meetings import voices
from scipy.stats import binomtest
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score, confusion_matrix

from sail.accents.classifier import Utterance
from sail.accents.linear import ridge
from sail.accents.validation import accuracies, confusion, deal_folds
from sail.config import SystemConfig
from sail.io.audio import AudioArray, Excerpt, write_audio
from sail.settings import instantiate

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="PyTorch (the lstm extra) is not installed")
GMM_ON = ("run", "--corpus=speech_accent", "--systems=gmm", "--corpus-dir")
QUICK = ["system.repeats=1", "system.components=4", "folds=2", "--nj", "1"]


def made_up(labels, seed, effect=1.0):
    """Frames of two sounds. An accent moves one of them, along an axis of its own; a speaker moves both."""
    rng, utterances = np.random.default_rng(seed), []
    for label in labels:
        sound = np.repeat(rng.integers(2, size=30), 10)[:, None]
        frames = rng.normal(0, 0.5, (300, 5)) + rng.normal(0, 0.1, 5) + (2 * sound - 1) * np.eye(5)[4]
        frames += effect * sound * np.eye(5)[label]
        utterances.append(Utterance(frames.astype(np.float32), np.ones(300, bool)))
    return utterances


def classifier(name, **settings):
    config = SystemConfig.load(name, "classifier").updated({f"system.{k}": v for k, v in settings.items()})
    return instantiate(config.parts()["classifier"])


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("gmm", {"components": 4}),
        ("gmm_ml", {"components": 4}),
        pytest.param("lstm", {"hidden_units": 8, "learning_rate": 0.03}, marks=needs_torch),
    ],
)
def test_three_unequal_classes_are_learnt_and_the_same_each_time(name, settings):
    labels, unseen = np.repeat([0, 1, 2], [14, 6, 4]), np.repeat([0, 1, 2], 5)
    system = classifier(name, **settings)
    model, again = (system.fit(made_up(labels, 0), labels, np.arange(24)) for _ in range(2))
    assert system.scores(model, made_up(unseen, 1)).argmax(axis=1).tolist() == unseen.tolist()
    assert all(np.array_equal(model[key], again[key]) for key in model)


def test_the_number_of_coefficients_is_tuned_on_the_training_side():
    labels = np.repeat([0, 1], 8)
    system = classifier("gmm", components=2, coefficients=[1, 4])
    assert system.fit(made_up(labels + 2, 0), labels, np.arange(16))["coefficients"] == 4


def test_the_larger_class_is_not_favoured_when_there_is_nothing_to_learn():
    labels, system, answers = np.repeat([0, 1], [24, 8]), classifier("gmm", components=8), []
    for seed in range(6):
        model = system.fit(made_up(labels, seed, effect=0), labels, np.arange(32))
        answers += system.scores(model, made_up(labels, 10 + seed, effect=0)).argmax(axis=1).tolist()
    assert 0.35 < np.mean(answers) < 0.65


def test_leaving_out_a_speaker_is_the_same_as_fitting_again_without_them():
    rng = np.random.default_rng(0)
    points, targets = rng.normal(size=(20, 30)), rng.normal(size=(20, 3))
    weights, groups = rng.uniform(0.5, 2, 20), rng.integers(7, size=20)
    solution, held_out = ridge(points, targets, weights, groups, 2.0)
    np.testing.assert_allclose(solution[:-1].T, Ridge(2.0).fit(points, targets, weights).coef_, atol=1e-9)
    for out in np.unique(groups)[:, None] == groups:
        theirs = Ridge(2.0).fit(points[~out], targets[~out], weights[~out])
        np.testing.assert_allclose(held_out[out], theirs.predict(points[out]), atol=1e-9)


@pytest.mark.parametrize("folds", [2, 3, 5, 9])
def test_folds_share_no_speaker_and_spread_every_class(folds):
    accent_of = np.repeat([0, 1, 2], [11, 4, 7])
    speakers = np.repeat(np.arange(22), np.random.default_rng(folds).integers(1, 6, 22))
    first, second = (deal_folds(accent_of[speakers], speakers, folds, 0, repeat) for repeat in range(2))
    pairs = np.unique(np.column_stack([speakers, first]), axis=0)
    assert len(pairs) == 22 and set(first) == set(range(folds)) and (first != second).any()
    assert all(np.ptp(np.bincount(pairs[accent_of == n, 1], minlength=folds)) <= 1 for n in range(3))


def test_accuracies_agree_with_scikit_learn_and_intervals_count_speakers():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], [120, 80])
    answers = np.where(rng.random(200) < 0.8, labels, 1 - labels)
    right = (answers == labels).astype(float)
    plain, balanced = found = accuracies(right, labels, np.arange(200))
    assert balanced.value == pytest.approx(100 * balanced_accuracy_score(labels, answers))
    wilson = binomtest(int(right.sum()), 200).proportion_ci(method="wilson")
    assert plain == pytest.approx((100 * right.mean(), 100 * wilson.low, 100 * wilson.high), abs=1)
    np.testing.assert_allclose(accuracies(np.repeat(right, 5), *np.repeat([labels, range(200)], 5, 1)), found)
    assert (confusion(np.array([answers, answers]), labels) == confusion_matrix(labels, answers)).all()


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """One voice stands for each accent, and each of its clips for a speaker."""
    folder, lines = tmp_path_factory.mktemp("archive"), ["filename,native_language,speakerid,country"]
    for country, voice, count in (("usa", "john", 7), ("uk", "cori", 7), ("india", "kristin", 4)):
        for source in voices()[voice].sources[:count]:
            write_audio(folder / "recordings" / f"clip{len(lines)}.wav", Excerpt(source, 0, 8))
            lines.append(f"clip{len(lines)},english,{len(lines)},{country}")
    (folder / "speakers_all.csv").write_text("\n".join(lines))
    return folder


def test_the_recipe_from_corpus_to_report(archive, cli, tmp_path):
    command = ["run", "--corpus", "speech_accent", "--corpus-dir", archive, "--systems", "gmm,gmm_ml", *QUICK]
    assert cli(*command).status == 0
    exp, data = tmp_path / "exp/speech_accent", tmp_path / "data/speech_accent/all"
    gmm, _ = rows_of(exp / "results.csv")
    answers = rows_of(exp / "gmm/answers.csv")
    recomputed = balanced_accuracy_score(
        [row["accent"] for row in answers], [row["repeat1"] for row in answers]
    )
    assert float(gmm["balanced_accuracy"]) == pytest.approx(100 * recomputed, abs=0.01) and recomputed > 0.8
    assert (gmm["system"], gmm["protocol"], gmm["classes"], gmm["speakers"]) == (
        "gmm",
        "1x2-fold",
        "us uk",
        "14",
    )
    census = [(row["accent"], row["speakers"], row["use"]) for row in rows_of(exp / "paper/table1.csv")]
    assert census[:3] == [
        ("us", "7", "classified"),
        ("uk", "7", "classified"),
        ("south_asia", "4", "plotted"),
    ]
    ours, lstm = rows_of(exp / "paper/table2.csv")
    assert ours["our accuracy"].startswith(gmm["accuracy"]) and lstm["our accuracy"] == "not run"
    assert len(list(exp.glob("paper/*.png"))) == (exp / "report.html").read_text().count("<img") == 4
    assert (data / "utt2spk").read_text().startswith("s1-clip1 s1\ns10-clip10 s10\n")
    assert len((data / "feats.scp").read_text().splitlines()) == 14
    assert "nothing computed anew" in cli(*command).err
    three = cli(*command, "--stop-stage", "5", "corpus.classes=[us,uk,south_asia]")
    assert "features: 0 computed, 18 reused" in three.err and "balanced 33.3" in three.out


def test_a_model_never_sees_the_recordings_that_it_answers_for(archive, cli, tmp_path):
    """With one answer's recording replaced, the model of its fold is the same, and only that one."""
    corpus, exp = shutil.copytree(archive, tmp_path / "corpus"), tmp_path / "exp/speech_accent"

    def models():
        cli(*GMM_ON, corpus, "--stop-stage=3", *QUICK)
        return {row["fold"]: (exp / row["model"]).read_bytes() for row in rows_of(exp / "gmm/models.csv")}

    before = models()
    shutil.copy(corpus / "recordings/clip18.wav", corpus / "recordings/clip1.wav")
    same = [fold for fold, model in models().items() if model == before[fold]]
    assert same == [row["repeat1"] for row in rows_of(exp / "folds.csv") if row["recording"] == "s1-clip1"]


def test_broken_silent_and_absent_recordings_are_named_and_the_rest_go_on(archive, cli, tmp_path):
    corpus = shutil.copytree(archive, tmp_path / "corpus")
    (corpus / "recordings/clip1.wav").write_text("not audio")
    write_audio(corpus / "recordings/clip2.wav", AudioArray(np.zeros(32000)))
    (corpus / "recordings/clip8.wav").unlink()
    run = [*GMM_ON, corpus, "--stop-stage=5", *QUICK]
    ended = cli(*run)
    assert ended.status == 1 and all(
        cause in ended.err for cause in ("decode", "s of speech", "clip8: no audio")
    )
    (row,) = rows_of(tmp_path / "exp/speech_accent/results.csv")
    assert (row["recordings"], row["missing_recordings"]) == ("11", "3")


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("--systems=sail", "choose from gmm, gmm_ml, lstm"),
        ("system.eta=1", "no setting 'system.eta'"),
        ("system.coefficients=[0]", "system.coefficients"),
        ("system.penalties=[]", "system.penalties"),
        ("system.repeats=0", "system.repeats"),
        ("folds=1", "folds must be"),
        ("folds=15", "only 14 speakers"),
        ("corpus.max_speakers=3", "has 3 usable speakers"),
        ("corpus.classes=[us]", "two or more"),
        ("corpus.classes=[us,mars]", "'mars'; choose from us, uk"),
        ("corpus.classes=[us,canada]", "no recording of the class canada"),
    ],
)
def test_a_bad_setting_is_named(argument, cause, archive, cli):
    ended = cli("run", "--corpus", "speech_accent", "--corpus-dir", archive, "--nj=1", argument)
    assert ended.status == 1 and cause in ended.err.splitlines()[-1]


def test_without_pytorch_the_lstm_is_left_out_or_refused(archive, cli, monkeypatch):
    for module in ("sail.accents.lstm", "sail.steps.accent.systems"):
        monkeypatch.setattr(f"{module}.find_spec", lambda name: None)
    run = ["run", "--corpus", "speech_accent", "--corpus-dir", archive, "--stop-stage=0"]
    assert cli(*run).status == 0
    assert "needs PyTorch" in cli(*run, "--systems=lstm").err
