"""Stage 3, with a system whose error for each value is known by arithmetic."""

from pathlib import Path

import pytest
import yaml
from recipe_runs import EXP, RUN, computed, rows, write_dialogues
from scipy.stats import ttest_rel

from sail.config import SystemConfig, with_tuned
from sail.scoring.result import Score
from sail.steps.diarization.chance import StoredChance
from sail.steps.diarization.tune import best_value

SYSTEM = """
_target_: recipe_runs.Split
second: 3.0
trim: 1.0
tune: { setting: second, low: 2, high: 8, points: 7, also: { trim: [0.0, 0.5, 2.0] } }
"""


@pytest.fixture
def run(cli):
    Path("split.yaml").write_text(SYSTEM)

    def run(train, *more):
        write_dialogues(train=train, test=[6])
        ended = cli(*RUN, "--systems", "split.yaml", "--stop-stage", 3, "protocol=full", *more)
        assert ended.status == 0, ended.err
        return ended, yaml.safe_load((EXP / "split/tuned.yaml").read_text())

    return run


def test_a_clear_gain_is_taken_and_the_shipped_values_have_a_row(run):
    ended, tuned = run([6, 6, 7], "--stop-stage", 5)
    assert (tuned["second"], tuned["trim"], tuned["tuned_on"], tuned["der"]) == (6, 0, "train", 3.33)
    found = {row["variant"]: row for row in rows(set="test", protocol="full")}
    assert [found["tuned"][key] for key in ("der", "tuned_on", "also_tuned")] == ["0.00", "train", "trim=0.0"]
    assert [found["shipped"][key] for key in ("der", "value", "tuned_on")] == ["40.00", "3.0", "default"]
    assert "split (shipped settings)" in ended.out
    settings = with_tuned(SystemConfig.load("split.yaml"), EXP / "split/tuned.yaml").settings
    assert (settings["system.second"], settings["system.trim"]) == (6, 0)


@pytest.mark.parametrize("train", [[6], [2, 7], [3, 4, 4], [1, 7, 7]], ids=str)
def test_the_shipped_value_stays_unless_another_is_better_beyond_chance(run, train):
    ended, tuned = run(train, "tune.also=false")
    assert (tuned["second"], tuned["trim"], tuned["tuned_on"]) == (3, 1, "default")
    assert "no other is better beyond chance" in ended.err


def test_the_level_can_be_set_to_take_any_gain(run):
    assert run([3, 4, 4], "tune.level=1")[1]["second"] == 4


def test_a_given_value_stays_while_the_others_are_tuned(run):
    ended, tuned = run([6, 6], "system.second=5")
    assert (tuned["second"], tuned["trim"], computed(ended)["turns"]) == (5, 0, 4 * 2)


def test_without_tuning_the_console_does_not_say_tuned(run):
    ended, _ = run([6, 6], "tune=none", "--stop-stage", 5)
    assert "tuned" not in ended.out + ended.err


def test_a_bad_tune_entry_is_refused_before_any_work(cli):
    for old, new in (("low: 2", "lo: 2"), ("high: 8", "high: 1"), ("{ trim", "{ trimm"), (": second", ": x")):
        Path("split.yaml").write_text(SYSTEM.replace(old, new))
        ended = cli(*RUN, "--systems", "split.yaml")
        assert (ended.status, len(ended.err.splitlines())) == (1, 1)
        assert "split.yaml" in ended.err and "`tune`" in ended.err


def test_p_is_that_of_the_paired_t_test():
    before, after = [30, 60, 45, 90], [28, 61, 30, 70]
    test = StoredChance(*([Score(600, miss_seconds=error) for error in own] for own in (before, after)))
    assert test.compute(None) == pytest.approx(ttest_rel(before, after, alternative="greater").pvalue)


def test_the_best_value_is_the_middle_of_the_widest_lowest_stretch():
    assert best_value(list("abcdefg"), [1, 5, 1, 1, 1, 5, 5]) == "d"
