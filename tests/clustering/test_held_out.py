"""Clustering made-up embeddings, and cutting the hierarchy."""

from dataclasses import replace

import numpy as np
import pytest
from scripted import NOBODY, evidence_of, same_partition

from sail.clustering.cut import OutlierCut
from sail.clustering.hierarchy import Partitions, keeping_every_label
from sail.config import SystemConfig
from sail.embedding.embeddings import Embeddings, unit
from sail.features.frames import Features
from sail.settings import instantiate


def clustered(voices, minutes, **overrides):
    """Two seconds of each of `voices`, spread over the recording, of which the network says nothing."""
    rng, frames = np.random.default_rng(0), 6000 * minutes
    centres = unit(rng.normal(size=(max(voices) + 1, 192)) + 0.5 * rng.normal(size=192))
    vectors = unit(centres[voices] + 0.9 * unit(rng.normal(size=(len(voices), 192)))).astype(np.float32)
    spans = np.linspace(0, frames - 200, len(voices)).astype(int)[:, None] + [0, 200]
    segments = Embeddings(spans, np.arange(len(voices)), vectors, np.full(len(voices), 2.0))
    features = Features(np.empty((frames, 0)), np.ones(frames, np.float32), frames / 100)
    parts = SystemConfig.load("neural").updated(overrides).parts()
    hierarchy = instantiate(parts["clusterer"])(
        replace(evidence_of((1, NOBODY, 0)), features=features), segments
    )
    return segments, hierarchy, hierarchy.labels(instantiate(parts["stop"])(hierarchy.scores))


@pytest.mark.parametrize("minutes", [1, 10, 60, 600])
def test_the_same_voices_are_found_at_any_length(minutes):
    voices = np.arange(max(20, 4 * minutes)) % 4
    assert same_partition(clustered(voices, minutes)[2], voices)


def test_a_guest_in_the_first_and_the_last_minute_keeps_one_label_through_sections_and_sampling():
    voices = np.arange(900) % 3
    voices[:4] = voices[-4:] = 3
    seeding = "system.parts.clusterer.seeding"
    small = {
        f"{seeding}.sections.seconds": 150,
        f"{seeding}.sections.whole_seconds": 150,
        f"{seeding}.max_segments": 400,
    }
    assert same_partition(clustered(voices, 180, **small)[2], voices)


@pytest.mark.parametrize(("count", "minutes", "most"), [(30, 2, 30), (300, 40, 128)])
def test_every_count_can_be_cut(count, minutes, most):
    segments, hierarchy, _ = clustered(np.arange(count) % 2, minutes)
    assert [len(set(level)) for level in hierarchy.levels] == list(range(1, len(hierarchy.levels) + 1))
    assert [len(set(OutlierCut(0.15)(segments, hierarchy, n))) for n in (1, 2, 7, 500)] == [1, 2, 7, most]


def test_a_weak_split_gives_way_to_the_furthest_outliers():
    vectors = np.float32([[0], [1], [5], [20], [21], [29]])
    segments = Embeddings(1000 * np.arange(6)[:, None] + [0, 1000], np.arange(6), vectors, np.full(6, 10.0))
    hierarchy = Partitions([[0] * 6, [0, 0, 0, 1, 1, 1], [0, 2, 2, 1, 1, 1]], [5.0, 1.0])
    assert OutlierCut(2.0)(segments, hierarchy, 3).tolist() == [0, 0, 0, 1, 1, 2]
    assert OutlierCut(0.5)(segments, hierarchy, 3).tolist() == [0, 2, 2, 1, 1, 1]


def test_a_lost_label_comes_back_even_if_that_loses_another():
    assert keeping_every_label(np.array([0, 1, 2, 2]), np.array([1, 2, 2, 2])).tolist() == [0, 1, 2, 2]
    assert keeping_every_label(np.array([0, 0, 1, 2]), np.array([0, 2, 0, 2])).tolist() == [0, 2, 1, 2]
