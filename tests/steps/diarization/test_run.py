"""`sail run`: its files, and the rule that a stored result is reused exactly while it is up to date."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from meetings import make_meeting, write_corpus
from recipe_runs import DATA, EXP, RUN, computed, rows, write_dialogues

import sail
from sail.io.rttm import format_rttm, read_rttm
from sail.scoring.md_eval import find_md_eval
from sail.steps.cache import fingerprints
from sail.steps.diarization import task
from sail.turns import Turn

QUICK = ("run", "--corpus", "custom", "--nj", "1", "--systems", "sail", "tune.points=12")


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    write_corpus(tmp_path / "corpus")
    monkeypatch.setattr(task, "find_md_eval", lambda given: given)  # only where a test asks for it
    return lambda *more, last=5: cli(*QUICK, "--corpus-dir", "corpus", "--stop-stage", last, *more)


def test_the_results_are_those_of_the_written_files(run):
    ended = run("--systems", "sail,bic", last=6)
    assert ended.status == 0
    assert (
        (EXP / "results.csv").read_text().startswith("system,variant,set,subset,protocol,der,miss,false_al")
    )
    assert [len(rows(variant=name)) for name in ("tuned", "paper")] == [2 * 2 * 3] * 2
    for row in rows(variant="tuned"):
        folder, protocol = DATA / row["set"], yaml.safe_load(protocol_file(row["protocol"]))
        hypothesis = EXP / row["system"] / row["set"] / "hyp.rttm"
        rules = {key: protocol[key] for key in ("collar", "skip_overlap")}
        assert (
            row["der"]
            == f"{sail.score(folder / 'ref.rttm', hypothesis, uem=folder / 'all.uem', **rules).der:.2f}"
        )
        assert row["der"] in ended.out
    assert {row["value"] for row in rows(variant="paper")} == {"0.225", "25.0"}
    eta = yaml.safe_load((EXP / "sail/tuned.yaml").read_text())["eta"]
    direct = sail.diarize("corpus/test/test0.wav", system="sail", overrides={"system.eta": eta})
    assert list(read_rttm(EXP / "sail/test/hyp.rttm")["test0"].turns) == direct
    assert all((EXP / name).stat().st_size for name in ("RESULTS.md", "sail/config.yaml", "sail/log/run.log"))


def protocol_file(name):
    return (Path(__file__).parents[3] / f"conf/protocol/{name}.yaml").read_text()


def test_only_what_a_change_touches_is_computed(run):
    assert computed(run())["hierarchy"] == 4
    assert computed(run()) == {}
    assert set(computed(run("system.eta=0.0001"))) <= {"turns", "scores", "pictures"}
    assert rows(variant="tuned")[0]["value"] == "0.0001"
    assert set(computed(run("num_speakers=5"))) <= {"turns", "scores", "pictures"}
    assert set(computed(run("system.block_seconds=1"))) - {"pictures"} == {
        "segments",
        "hierarchy",
        "turns",
        "scores",
    }
    assert computed(run("--stage", "4", "features.num_ceps=19"))["features"] == 4
    assert computed(run()) == {}


def test_a_replaced_file_is_noticed_though_its_size_and_date_are_the_same(run, monkeypatch):
    monkeypatch.setattr(fingerprints, "_SETTLED_SECONDS", -1)
    run()
    path = Path("corpus/test/test0.wav")
    before = path.stat()
    shutil.copy("corpus/train/train1.wav", path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert computed(run("--stage", "4"))["features"] == 1


def test_a_changed_reference_is_only_scored_again(run):
    run()
    path = Path("corpus/test/test0.rttm")
    path.write_text("".join(path.read_text().splitlines(keepends=True)[1:]))
    assert set(computed(run("--stage", "5"))) == {"corpus", "scores"}


def test_changed_code_outdates_what_it_makes(run, monkeypatch):
    run()
    original = fingerprints._source
    monkeypatch.setattr(fingerprints, "_source", lambda name: original(name) + b"#" * name.endswith(".igmm"))
    try:
        for cached in (fingerprints.code_digest, fingerprints.source_digest):
            cached.cache_clear()
        assert set(computed(run())) == {"hierarchy", "turns", "scores"}
    finally:
        for cached in (fingerprints.code_digest, fingerprints.source_digest):
            cached.cache_clear()


def test_a_pipe_counts_by_the_files_that_it_names(run):
    shutil.move("corpus/test", "my audio")
    Path("corpus/test").mkdir()
    Path("corpus/test/wav.scp").write_text("test0 cat 'my audio/test0.wav' |\n")
    shutil.copy("my audio/test0.rttm", "corpus/test/rttm")
    run()
    assert computed(run()) == {}
    shutil.copy("my audio/test1.wav", "my audio/test0.wav")
    assert computed(run())["features"] == 1


def test_tuning_never_looks_at_the_test_set(run):
    run()
    tuned = (EXP / "sail/tuned.yaml").read_text()
    best = min(float(row["der"]) for row in rows(EXP / "sail/tuning.csv"))
    assert yaml.safe_load(tuned)["der"] == best
    make_meeting(4, 30, 9).write(Path("corpus/test/test0.wav"))
    run()
    assert (EXP / "sail/tuned.yaml").read_text() == tuned
    assert "No recipe tunes on test" in run("tune_on=test").err
    shutil.rmtree("corpus/train")
    run()
    assert {row["tuned_on"] for row in rows(variant="tuned")} == {"default"}
    assert not (DATA / "train/wav.scp").exists()


def test_the_true_number_of_speakers_can_be_given(run):
    run("num_speakers=reference")
    assert {row["right_counts"] for row in rows()} == {"2"}


def test_an_unreadable_recording_is_named_and_the_others_finish(run):
    Path("corpus/test/test0.wav").write_bytes(b"not audio")
    ended = run(last=6)
    assert ended.status == 1
    assert "test0.wav: cannot decode" in ended.err
    assert {(row["recordings"], row["missing_recordings"]) for row in rows(set="test")} == {("1", "1")}
    assert "test0" in (EXP / "RESULTS.md").read_text()


def test_a_moved_work_folder_with_odd_names_is_reused(run, cli):
    run("--work-dir", "old, (1) é")
    shutil.move("old, (1) é", "new place")
    assert computed(cli(*QUICK, "--work-dir", "new place", "--stage", "4", "--stop-stage", "5")) == {}
    assert "new place" in Path("new place", DATA, "test/feats.scp").read_text()


def test_more_jobs_than_recordings_give_the_same_files(run):
    run("--work-dir", "one")
    assert run("--work-dir", "many", "--nj", "64").status == 0
    for name in ("results.csv", "sail/test/hyp.rttm", "sail/tuning.csv"):
        assert Path("one", EXP, name).read_bytes() == Path("many", EXP, name).read_bytes()


def test_a_name_that_looks_like_a_command_never_reaches_wav_scp(run):
    folder = Path("a; touch ran |")
    shutil.move("corpus", folder)
    Path("corpus").symlink_to(folder)
    for suffix in (".wav", ".rttm"):
        Path(f"corpus/test/test0{suffix}").rename(f"corpus/test/=x $(touch ran) |{suffix}")
    assert run().status == 0
    lines = [line.split() for line in (DATA / "test/wav.scp").read_text().splitlines()]
    assert [(len(line), Path(line[1]).is_file()) for line in lines] == [(2, True)] * 2
    assert not Path("ran").exists()


def test_nothing_of_the_users_is_overwritten(run):
    (DATA / "test").mkdir(parents=True)
    (DATA / "test/wav.scp").write_text("mine\n")
    ended = run()
    assert (ended.status, "is in the way" in ended.err) == (1, True)
    assert (DATA / "test/wav.scp").read_text() == "mine\n"
    assert "would write into this corpus" in run("--corpus-dir", DATA).err

    run("--tag", "b")
    Path("exp/custom_b/sail/test/hyp.rttm").write_text("corrected by hand\n")
    assert run("--tag", "b").status == 0
    assert Path("exp/custom_b/sail/test/hyp.rttm.~1~").read_text() == "corrected by hand\n"


def test_a_report_never_stands_beside_other_results(run):
    run(last=6)
    run()
    assert (EXP / "report.html").exists()
    run("system.eta=0.01")
    assert not (EXP / "report.html").exists()


def test_figures_never_stand_beside_other_hypotheses(run):
    run()
    run(last=4)
    assert (EXP / "results.csv").exists()
    run("num_speakers=5", last=4)
    assert not (EXP / "results.csv").exists()


@pytest.mark.parametrize("damage", [b"", b"[7]", b'{"cut'])
def test_damaged_stored_files_are_made_again(run, damage):
    run("tune=none")
    results = (EXP / "results.csv").read_bytes()
    notes = [*Path().rglob(".written.json"), *DATA.rglob("manifest.json"), EXP / "log/file_digests.json"]
    for path in [*EXP.glob("store/*/*/*"), *notes]:
        path.write_bytes(damage)
    (EXP / "results.csv").write_text("mine")
    assert run("tune=none").status == 0
    assert (EXP / "results.csv").read_bytes() == results
    assert (EXP / "results.csv.~1~").read_text() == "mine"


def test_deleted_audio_of_a_simulated_corpus_is_made_again(cli):
    demo = ("run", "--nj", "1", "--stop-stage", "0", "corpus.seconds=30", "corpus.train_meetings=0")
    cli(*demo)
    (made := next(Path("data/demo").rglob("*.wav"))).unlink()
    assert (cli(*demo).status, made.exists()) == (0, True)


def test_a_change_is_noticed_in_a_corpus_that_a_run_wrote(run, cli):
    run(last=0)
    again = (*QUICK, "--corpus-dir", DATA, "--tag", "b", "--stop-stage", "0")
    shutil.rmtree(DATA / "prepared")
    assert cli(*again).status == 0
    reference = DATA / "test/ref.rttm"
    reference.write_text(reference.read_text().replace("bryce", "renamed"))
    assert cli(*again).status == 0
    assert "renamed" in Path("data/custom_b/test/ref.rttm").read_text()


def test_a_deleted_ark_is_made_again(run):
    run()
    next(EXP.rglob("*.ark")).unlink()
    assert computed(run()) == {"features": 1}


@pytest.mark.skipif(not find_md_eval(), reason="NIST's md-eval.pl is not installed")
def test_md_eval_is_run_and_must_agree(run):
    run("tune=none")
    assert {row["md_eval"] for row in rows()} == {"not run"}
    assert "md-eval gives the same figures" in run("tune=none", "--md-eval", find_md_eval()).out
    assert {row["md_eval"] for row in rows()} == {"agrees"}
    der = rows(variant="tuned", set="test", protocol="full")[0]["der"]  # with no collar, ties cost nothing
    printed = re.findall(r"DIARIZATION ERROR = (\S+)", (EXP / "sail/test/md-eval.full.txt").read_text())
    assert float(printed[-1]) == pytest.approx(float(der), abs=0.011)

    Path("other.pl").write_text(find_md_eval().read_text().replace("? $opt_c :", "? 0.1 :"))
    ended = run("tune=none", "--md-eval", "other.pl")
    assert (ended.status, "disagree" in ended.err) == (1, True)


@pytest.mark.skipif(not find_md_eval(), reason="md-eval is not installed")
def test_a_tie_that_md_eval_settles_otherwise_is_not_called_the_same_figure(cli):
    """In both rows, x and y match A equally long, and one of them lies partly in a collar."""
    write_dialogues(test=[8])
    for name, (x, y) in {"first": (0, 3), "second": (3, 6)}.items():
        Path(f"{name}.rttm").write_text(format_rttm({"test0": [Turn(x, x + 2, "x"), Turn(y, y + 2, "y")]}))
    rows_given = ("--compare", "first=first.rttm", "--compare", "second=second.rttm")
    Path("exact.yaml").write_text("_target_: recipe_runs.Split\nsecond: 8")
    ended = cli(*RUN, "--systems", "exact.yaml", *rows_given, "--stop-stage", 5, "--md-eval", find_md_eval())
    differing = []
    for row in rows(protocol="fair"):
        printed = (EXP / row["system"] / "test/md-eval.fair.txt").read_text()
        der = float(re.findall(r"DIARIZATION ERROR = (\S+)", printed)[-1])
        differing += [row["system"]] * (der > float(row["der"]) + 0.02)
    assert len(differing) == 1  # whichever of x and y this Perl prefers
    assert f"except for {differing[0]}. There, two speaker maps are equally good" in ended.out


def test_a_recipe_runs_without_fcntl_as_on_windows(cli):
    write_dialogues(test=[5])
    code = "import sys; sys.modules['fcntl'] = None; from sail.steps.cli import main; sys.exit(main())"
    ended = subprocess.run([sys.executable, "-c", code, *RUN, "--stop-stage", "0"], capture_output=True)
    assert ended.returncode == 0, ended.stderr
