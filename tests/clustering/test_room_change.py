"""Made-up embeddings of a long recording whose second half is shifted."""

import numpy as np
import pytest

from sail.clustering.room_change import RoomChange
from sail.embedding.embeddings import Embeddings
from sail.features.frames import Features
from sail.settings import shipped

COUNT = 1200
LATER = np.arange(COUNT) >= COUNT // 2


def change_in(voices, shift, floor_step):
    rng = np.random.default_rng(0)
    centres, room = rng.normal(size=(8, 40)), rng.normal(size=40)
    vectors = centres[voices] + shift * LATER[:, None] * room + rng.normal(size=(COUNT, 40))
    spans = 100 * np.arange(COUNT)[:, None] + [0, 100]
    segments = Embeddings(spans, np.arange(COUNT), vectors.astype(np.float32), np.ones(COUNT))
    levels = np.repeat(10 + floor_step * LATER, 100).astype(np.float32)
    features = Features(np.empty((len(levels), 0)), levels, float(COUNT))
    return segments, shipped(RoomChange)(features, segments, voices)


def test_the_shift_is_taken_out_and_the_voices_stay_apart():
    voices = np.arange(COUNT) % 4
    segments, change = change_in(voices, shift=1.0, floor_step=3.0)
    vectors = segments.without(change).vectors
    means = np.array(
        [[vectors[(voices == v) & half].mean(axis=0) for half in (LATER, ~LATER)] for v in range(4)]
    )
    assert np.linalg.norm(means[:, 0] - means[:, 1], axis=1).max() < 1
    assert np.linalg.norm(np.diff(means[:, 0], axis=0), axis=1).min() > 5


@pytest.mark.parametrize(
    ("voices", "shift", "floor_step"),
    [
        pytest.param(np.arange(COUNT) % 4, 0.0, 3.0, id="only more noise"),
        pytest.param(np.arange(COUNT) % 4 + 4 * LATER, 0.0, 0.0, id="other people in the same room"),
        pytest.param(LATER.astype(int), 0.0, 3.0, id="two lectures"),
    ],
)
def test_what_is_no_change_of_room(voices, shift, floor_step):
    assert change_in(voices, shift, floor_step)[1] is None
