"""`sail sweep`."""

import csv
import re
import shlex
from pathlib import Path

import pytest
from meetings import write_corpus


@pytest.fixture
def sweep(cli, tmp_path):
    write_corpus(tmp_path / "corpus")
    return lambda *more: cli("sweep", "--corpus", "custom", "--corpus-dir", "corpus", "--nj", "1", *more)


def rows(name="sweep.csv"):
    with Path("exp/custom", name).open() as file:
        return list(csv.DictReader(file))


def total_computed(ended, kind):
    return sum(map(int, re.findall(rf"{kind}: (\d+) computed", ended.err)))


def test_a_grid_shares_its_clusterings_and_picks_on_train(sweep, cli):
    grid = ("system=sail", "system.eta=range(0.05,0.65,0.1)", "features.num_ceps=12,19")
    ended = sweep(*grid)
    assert (ended.status, total_computed(ended, "hierarchy")) == (0, 2 * 4)
    table = rows()
    assert list(table[0])[:6] == ["trial", "status", "system.eta", "features.num_ceps", "system", "variant"]
    assert len(table) == 6 * 2 * 2
    train, test = (
        next(row for row in table if (row["best"], row["set"]) == ("1", s)) for s in ("train", "test")
    )
    assert float(train["der"]) == min(float(row["der"]) for row in table if row["set"] == "train")
    assert Path("exp/custom/sweep.png").read_bytes().startswith(b"\x89PNG")
    assert not re.search(r"[1-9]\d* computed", sweep(*grid).err)

    best = ended.out.rpartition("Best on train: ")[2].split()
    assert cli("run", "--corpus", "custom", "--nj", "1", "--stop-stage", "5", *best).status == 0
    key = ("system", "variant", "set", "protocol", "der")
    assert [test[name] for name in key] in [[row[name] for name in key] for row in rows("results.csv")]


def test_failed_trials_are_marked_and_the_rest_finish(sweep):
    ended = sweep("system=bic", "features.num_ceps=0,12,99", "tune.points=5")
    assert ended.status == 1
    assert ended.err.count("failed: features.num_ceps") == 2
    assert [row["status"] for row in rows()] == ["failed", "ok", "ok", "failed"]
    assert rows()[1]["tuned_on"] == "train"


def test_a_system_is_tried_once_for_a_setting_that_it_lacks(sweep):
    assert sweep("system=sail,bic", "system.eta=0.1,0.2", "tune=none").status == 0
    tried = [(row["system"], row["system.eta"]) for row in rows() if row["set"] == "test"]
    assert tried == [("sail", "0.1"), ("sail", "0.2"), ("bic", "")]


def test_a_search_is_repeatable_and_resumes(sweep):
    space = ("system.eta=tag(log, interval(0.02, 0.7))", "system.block_seconds=1,2")
    assert sweep(*space, "--trials", "6").status == 0
    first = [row["system.eta"] for row in rows()]
    assert len(set(first)) == 6
    assert all(0.02 <= float(eta) <= 0.7 for eta in first)
    assert total_computed(sweep(*space, "--trials", "9"), "hierarchy") == 0
    assert [row["system.eta"] for row in rows()][:12] == first


def test_an_interval_of_a_whole_setting_is_whole_and_the_best_has_every_override(sweep):
    fixed = ["system.block_seconds=1", "tune=none", "tune_on=[train]", "max_speakers=null"]
    ended = sweep("system=bic", "features.num_ceps=interval(10,20)", "--trials", "2", *fixed)
    assert ended.status == 0
    assert set(fixed) < set(shlex.split(ended.out.rpartition("Best on train: ")[2]))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("system.eta=0.1", "nothing to sweep"),
        ("system.etta=0.1,0.2", "system.eta"),
        ("system.eta=range(0,1,0.00000001)", "limit of 10,000"),
        ("system.eta=interval(1,0)", "must rise"),
        ("protocol=full,fair", "cannot be ranked"),
    ],
)
def test_a_bad_sweep_is_refused_in_one_line(sweep, override, message):
    ended = sweep("system=sail", override)
    assert (ended.status, len(ended.err.splitlines()), message in ended.err) == (1, 1, True)
