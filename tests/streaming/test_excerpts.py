from types import SimpleNamespace

import numpy as np
import pytest

from sail.streaming.memory import Forgetting, Memory
from sail.streaming.subsegments import Cut, Subsegment


@pytest.mark.parametrize("step", [30, 100, 200])
def test_each_subsegment_is_kept_once_and_with_the_latest_window_while_that_holds_it(step):
    rng, memory, given = np.random.default_rng(step), Memory(Forgetting(windows=1000)), []
    for end in range(step, 9000, step):
        window = SimpleNamespace(start=max(0, end - 1000), end=end)
        first = max(memory.last_frame + 1, end - 300) + rng.integers(200)
        new = [Subsegment(np.arange(first, end), *np.ones((3, 1)))] if end - first > 40 else []
        memory.add(window, Cut(new, []))
        given += new
        assert memory.subsegments == given
        for own, subsegments in memory.excerpts:
            assert all(own.start <= each.frames[0] and each.frames[-1] < own.end for each in subsegments)
            assert all((own is window) == (each.frames[0] >= window.start) for each in subsegments)
    assert 8 <= len(memory.excerpts) <= 13  # so the windows hardly overlap


def test_who_has_said_little_is_forgotten_last():
    seconds = np.array([[0, 3.0], [8, 0], [8, 0], [8, 0], [1, 0]])
    assert Forgetting(recent_windows=1)(seconds) == 1
