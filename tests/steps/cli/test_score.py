"""`sail score` with several hypotheses, and `sail fuse`."""

import json
from pathlib import Path

import pytest

from sail.io.rttm import format_rttm
from sail.turns import Turn

RECORDINGS = [f"m{number}" for number in range(6)]


def write(name, change, recordings=RECORDINGS):
    """Two speakers in ten seconds. The reference changes speaker at 5 s, so each second off is 10 points."""
    Path(name).write_text(format_rttm({r: [Turn(0, change, "a"), Turn(change, 10, "b")] for r in recordings}))


@pytest.fixture(autouse=True)
def files(cli):
    for name, change in (("ref.rttm", 5), ("good.rttm", 6), ("bad.rttm", 8)):
        write(name, change)


def test_hypotheses_stand_side_by_side_with_the_paired_test(cli):
    arguments = ("score", "--ref", "ref.rttm", "--hyp", "good.rttm", "--hyp", "bad.rttm")
    ended = cli(*arguments)
    rows = [line.split() for line in ended.out.splitlines()]
    assert ["m3", "10.00", "30.00"] in rows
    assert rows[-1][:4] == ["good.rttm", "-", "bad.rttm", "-20.00"]
    assert ended.err.count("no UEM was given") == 1
    content = json.loads(cli(*arguments, "--json").out)
    assert [each["der"] for each in content["hypotheses"].values()] == [10, 30]
    assert content["pairs"][0]["p"] == 2 / 2**6  # only no swap and all swaps give as wide a gap


def test_a_recording_that_one_hypothesis_lacks_is_named_and_counted(cli):
    write("part.rttm", 6, RECORDINGS[1:])
    ended = cli("score", "--ref", "ref.rttm", "--hyp", "good.rttm", "--hyp", "part.rttm", "--json")
    assert "part.rttm: missing from the hypothesis, so scored as all missed: m0" in ended.err
    assert json.loads(ended.out)["hypotheses"]["part.rttm"]["der"] == 25


def test_one_recording_and_one_file_twice_can_be_compared(cli):
    write("one.rttm", 5, ["m0"])
    arguments = ("score", "--ref", "one.rttm", "--hyp", "good.rttm", "--hyp", "good.rttm")
    assert "no difference can be significant" in cli(*arguments).out
    content = json.loads(cli(*arguments, "--json").out, parse_constant=pytest.fail)
    assert len(content["hypotheses"]) == 2 and content["pairs"][0]["p"] is None


@pytest.mark.parametrize("hyp", ["--hyp a.rttm b.rttm", "--hyp a.rttm --hyp b.rttm"])
def test_files_of_different_recordings_are_one_hypothesis(cli, hyp):
    write("a.rttm", 6, RECORDINGS[:3])
    write("b.rttm", 8, RECORDINGS[3:])
    assert json.loads(cli("score", "--ref", "ref.rttm", *hyp.split(), "--json").out)["der"] == 20


def test_fuse_prints_the_vote_and_names_what_a_system_lacks(cli):
    write("part.rttm", 8, RECORDINGS[1:])
    ended = cli("fuse", "ref.rttm", "good.rttm", "part.rttm")
    assert ended.status == 0 and "part.rttm" in ended.err and "m0" in ended.err
    Path("fused.rttm").write_text(ended.out)
    scores = json.loads(cli("score", "--ref", "ref.rttm", "--hyp", "fused.rttm", "--json").out)
    assert scores["recordings"]["m1"]["der"] == 10  # the median of the three changes
    assert not scores["not_in_hypothesis"]


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ("ref.rttm", "at least two"),
        ("ref.rttm no.rttm", "no.rttm"),
        ("ref.rttm other.rttm", "nothing to fuse"),
    ],
)
def test_fuse_refuses_what_it_cannot_fuse(cli, inputs, said):
    write("other.rttm", 5, ["x"])
    ended = cli("fuse", *inputs.split())
    assert ended.status and said in ended.err and not ended.out
