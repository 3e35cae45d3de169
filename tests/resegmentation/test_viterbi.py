from itertools import product

import numpy as np
import pytest
from meetings import make_meeting

from sail import intervals
from sail.config import SystemConfig
from sail.features.smoothing import best_path
from sail.io.audio import AudioArray
from sail.pipeline import KeepSegments
from sail.system import SystemInput
from sail.turns import speech


def test_the_best_path_beats_every_other():
    rng = np.random.default_rng(0)
    for _ in range(20):
        scores, penalties = rng.normal(size=(6, 3)).astype(np.float32), rng.uniform(0, 2, 6)
        paths = np.array(list(product(range(3), repeat=6)))
        totals = scores[np.arange(6), paths].sum(axis=1) - (np.diff(paths) != 0) @ penalties[1:]
        assert best_path(scores, penalties).tolist() == paths[totals.argmax()].tolist()


def test_resegmentation_puts_a_change_where_it_is():
    talks = (make_meeting((name,), 20) for name in ("ljspeech", "john"))
    first, second = (
        made.samples[intervals.indices((speech(made.turns) * 16000).astype(int))] for made in talks
    )
    system, change = SystemConfig.load("sail_plus").build(), len(first) / 16000
    values = system.analyse(SystemInput("two", AudioArray(np.concatenate([first, second])))).values
    late = (values["embeddings"].starts > 100 * (change + 1)).astype(int)

    def found(refiner):
        return min(
            t.start for t in refiner(values["evidence"], values["embeddings"], late) if t.speaker == "1"
        )

    assert found(KeepSegments()) > change + 1
    assert found(system.refiner) == pytest.approx(change, abs=0.2)
