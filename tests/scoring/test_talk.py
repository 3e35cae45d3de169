"""Talk time, turns and interruptions."""

import numpy as np
import pytest

from sail.scoring.talk import Talk, talk_by_speaker
from sail.turns import Turn


def talk(*turns):
    return talk_by_speaker(Turn(*turn) for turn in turns)


def test_short_pauses_stay_inside_a_turn_but_are_not_talk():
    assert talk((0, 2, "a"), (1, 3, "a"), (4, 5, "a"), (6.5, 7, "a"), (9, 9, "b")) == {
        "a": Talk(4.5, 2, 0, 0)
    }


@pytest.mark.parametrize(
    ("start", "end", "is_interruption"),
    [
        (8, 12, True),
        (7, 8, False),  # a remark inside the turn
        (10, 12, False),  # just as it ends
        (9.999999999999, 12, False),  # the same, but for the rounding of start + duration
        (5.2, 12, False),  # in a pause
        (0, 12, False),  # both start together
    ],
)
def test_an_interruption_starts_over_speech_and_takes_the_floor(start, end, is_interruption):
    found = talk((0, 5, "a"), (5.5, 10, "a"), (start, end, "b"))
    assert (found["b"].interruptions, found["a"].interrupted) == (is_interruption, is_interruption)
    assert found["a"].interruptions == found["b"].interrupted == 0


@pytest.mark.parametrize("seed", range(10))
def test_against_the_definition_taken_literally(seed):
    talking = np.random.default_rng(seed).random((4, 120)) < 0.4  # half a second each
    turns = []
    for who, row in enumerate(talking):
        steps = np.flatnonzero(row)
        turns += [
            (run[0], run[-1] + 1, who) for run in np.split(steps, np.flatnonzero(np.diff(steps) > 3) + 1)
        ]
    cuts = [(b, a) for a in turns for b in turns if a[0] < b[0] < a[1] < b[1] and talking[a[2], b[0]]]
    found = talk(*((step / 2, step / 2 + 0.5, str(who)) for who, step in np.argwhere(talking)))
    for who, row in enumerate(talking):
        made, suffered = ({pair[side] for pair in cuts if pair[side][2] == who} for side in (0, 1))
        assert found[str(who)] == (row.sum() / 2, sum(t[2] == who for t in turns), len(made), len(suffered))
    assert [each.seconds for each in found.values()] == sorted(talking.sum(axis=1) / 2, reverse=True)
