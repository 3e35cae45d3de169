from dataclasses import replace

import numpy as np
import pytest
from scripted import FIRST, clouds, evidence_of

from sail.activity.posteriors import Posteriors
from sail.embedding.lstm_states import mean_states
from sail.embedding.neural import NeuralEmbedder, excerpts
from sail.embedding.selection import StratifiedSample
from sail.io.audio import AudioArray
from sail.segmentation.segments import Segments


def test_samples_are_read_in_one_pass():
    samples = np.arange(40 * 16000, dtype=np.float32)
    members = [np.arange(first, last) for first, last in ((0, 50), (50, 900), (3000, 3100), (3900, 3998))]
    for frames, sound in zip(members, excerpts(AudioArray(samples), members, 400), strict=True):
        np.testing.assert_array_equal(sound, samples[frames[0] * 160 : frames[-1] * 160 + 400])


def test_copies_of_one_sound_are_embedded_once():
    evidence = evidence_of((30, FIRST, 0))
    frames = np.tile(np.random.default_rng(0).normal(size=(1000, 20)).astype(np.float32), (3, 1))
    evidence = replace(evidence, features=replace(evidence.features, frames=frames))
    segments = Segments.of_spans(np.array([100, 500, 1150, 2050])[:, None] + [0, 200])
    assert NeuralEmbedder("unused.onnx", 1.0, 20.0).choose(evidence, segments).starts.tolist() == [100, 500]


@pytest.mark.parametrize("seed", range(5))
def test_the_budget_holds_and_reaches_a_rare_voice(seed):
    points = clouds(300, 2, 12, seed, dimension=16)[0]
    points[[101, 102, 202], -1] += 12
    chosen = StratifiedSample()(points, np.full(300, 200), budget=8000)
    assert 36 <= len(chosen) <= 40
    assert {101, 102, 202} & set(chosen.tolist())


def test_a_segments_states_are_the_mean_over_its_frames():
    rng = np.random.default_rng(0)
    blocks = rng.normal(size=(150, 3)).astype(np.float16)
    posteriors = Posteriors(np.array([0, 500]), np.empty((2, 0, 0)), np.stack([blocks[:100], blocks[50:]]))
    members = np.array_split(np.flatnonzero(rng.random(1500) < 0.7), 11)
    literal = [blocks[frames // 10].astype(float).mean(axis=0) for frames in members]
    np.testing.assert_allclose(mean_states(posteriors, Segments.of_frames(members)), literal, atol=1e-5)
