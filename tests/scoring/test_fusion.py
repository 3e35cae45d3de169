"""DOVER-Lap, against cases worked by hand and against its authors' package."""

import time
from functools import reduce
from itertools import permutations

import numpy as np
import pytest

import sail
from sail.scoring.fusion import DoverLap, fuse
from sail.turns import Turn, merged


def conversation(speakers, turns, rng):
    starts = np.cumsum(rng.uniform(1, 4, turns)).round(2)
    ends = (starts + rng.uniform(0.5, 4, turns)).round(2)
    return merged(map(Turn, starts.tolist(), ends.tolist(), map(str, rng.integers(speakers, size=turns))))


def with_errors(reference, rng):
    """Other names, moved edges, and some turns lost, confused or given to a speaker who does not exist."""
    known = sorted({turn.speaker for turn in reference})
    names = dict(zip(known, rng.permutation(known).tolist(), strict=True))
    turns = []
    for start, end, speaker in reference:
        who = rng.choice([names[speaker], rng.choice(known), "extra", ""], p=[0.8, 0.1, 0.05, 0.05])
        moved = np.round(np.add([start, end], rng.uniform(-0.2, 0.2, 2)), 2).tolist()
        turns += [Turn(*moved, str(who))] * bool(who)
    return merged(turns)


def test_the_majority_decides_who_talks_and_how_many():
    one = [Turn(0, 10, "a"), Turn(8, 20, "b")]
    two = [Turn(0, 10, "y"), Turn(8, 20, "x"), Turn(25, 30, "x")]
    three = [Turn(0, 14, "b"), Turn(14, 20, "a")]
    fused = DoverLap(smoothing_regions=0)([one, two, three])
    assert fused == [Turn(0, 10, "speaker1"), Turn(8, 20, "speaker2")]


def test_a_hypothesis_with_no_turns_votes_for_silence():
    said = [Turn(1, 2, "a")]
    assert fuse([]) == fuse([[], []]) == fuse([said, [], []]) == []
    assert fuse([said]) == fuse([said, said, []]) == [Turn(1, 2, "speaker1")]


def test_the_order_of_the_hypotheses_does_not_matter():
    rng = np.random.default_rng(0)
    reference = conversation(4, 60, rng)
    hypotheses = [with_errors(reference, rng) for _ in range(4)]
    assert len({tuple(fuse(order)) for order in permutations(hypotheses)}) == 1


def test_many_speakers_take_little_time_and_the_errors_cancel():
    rng = np.random.default_rng(1)
    reference = conversation(100, 800, rng)
    hypotheses = [with_errors(reference, rng) for _ in range(5)]  # 100⁵ groups of speakers
    began = time.process_time()
    fused = fuse(hypotheses)
    assert time.process_time() - began < 10
    assert sail.score(reference, fused).der < min(sail.score(reference, each).der for each in hypotheses) / 2


@pytest.mark.parametrize("systems", [3, 4])
def test_it_agrees_with_the_dover_lap_package(systems, monkeypatch):
    package = pytest.importorskip("dover_lap.src.doverlap")
    from dover_lap.libs.turn import Turn as TheirTurn

    rng = np.random.default_rng(systems)
    reference = conversation(4, 150, rng)
    hypotheses = [with_errors(reference, rng) for _ in range(systems)]
    given = [[TheirTurn(t.start, t.end, speaker_id=t.speaker, file_id="f") for t in h] for h in hypotheses]
    with monkeypatch.context() as patch:
        # The package adds arrays of different shapes in a way that numpy has refused since 1.24.
        plain = np.sum
        patch.setattr(np, "sum", lambda x, **k: reduce(np.add, x) if isinstance(x, list) else plain(x, **k))
        found = package.DOVERLap.combine_turns_list(given, "f", gaussian_filter_std=0.5)
    theirs = [Turn(float(t.onset), float(t.offset), str(t.speaker_id)) for t in found]
    assert sail.score(theirs, fuse(hypotheses)).der < 0.5
