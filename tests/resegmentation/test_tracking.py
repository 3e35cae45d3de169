from itertools import product

import numpy as np
from scripted import BOTH, FIRST, NOBODY, SECOND, evidence_of

from sail import intervals
from sail.resegmentation.tracking import TrackSpeakers, forward_backward
from sail.segmentation.segments import Segments
from sail.turns import by_speaker


def track(evidence, spans, labels):
    return by_speaker(TrackSpeakers(0.0)(evidence, Segments.of_spans(np.array(spans)), np.array(labels)))


def test_forward_backward_is_the_sum_over_all_paths():
    rng = np.random.default_rng(0)
    logs, switch, prior = rng.normal(size=(5, 3)), rng.random(5), rng.dirichlet(np.ones(3))
    expected = np.zeros((5, 3))
    for path in product(range(3), repeat=5):
        steps = [switch[t] * prior[path[t]] + (1 - switch[t]) * (path[t] == path[t - 1]) for t in range(1, 5)]
        expected[range(5), path] += prior[path[0]] * np.prod(steps) * np.exp(logs[range(5), path].sum())
    found = forward_backward(logs[None], switch[None, :, None], prior[None])[0]
    np.testing.assert_allclose(found, expected / expected.sum(axis=1, keepdims=True))


def test_two_voices_in_one_local_speaker_are_parted_and_overlap_is_kept():
    known = [(5, FIRST, 0), (5, SECOND, 1)]
    merged = [(4, FIRST, 0), (6, FIRST, 1)]
    overlapping = [(4, SECOND, 0), (2, BOTH, 0), (3, FIRST, 1), (1, NOBODY, 7)]
    times = track(evidence_of(*known, *merged, *overlapping), [[0, 500], [500, 1000]], [0, 1])
    np.testing.assert_allclose(times["0"], [(0, 5), (10, 14), (20, 26)], atol=0.11)
    np.testing.assert_allclose(times["1"], [(5, 10), (14, 20), (24, 29)], atol=0.11)


def test_a_label_crosses_sections_and_an_hour_of_silence():
    evidence = evidence_of((5, FIRST, 0), (5, SECOND, 1), (3600, NOBODY, 7), (5, FIRST, 1), (5, SECOND, 0))
    times = track(evidence, [[0, 500], [500, 1000]], [0, 1])
    np.testing.assert_allclose(times["0"], [(0, 5), (3615, 3620)], atol=0.03)


def test_a_label_with_no_voice_of_its_own_keeps_some_speech():
    times = track(evidence_of((20, FIRST, 0)), [[0, 900], [900, 905], [905, 2000]], [0, 1, 0])
    assert intervals.total(times["1"]) > 0
