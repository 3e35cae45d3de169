"""Intervals and paired tests, against SciPy's and against what they promise."""

import math

import numpy as np
import pytest
from scipy import stats

from sail.scoring.result import Score
from sail.scoring.significance import Comparison, holm


def scores(errors, seconds):
    return [
        Score(float(s), confusion_seconds=float(e), recordings=1)
        for e, s in zip(errors, seconds, strict=True)
    ]


def two_systems(count, seed, gap=0.02):
    random = np.random.default_rng(seed)
    seconds, hardness = random.uniform(300, 1200, count), random.gamma(4, 0.05, count)
    first, second = ((hardness + random.normal(shift, 0.03, count)).clip(0) * seconds for shift in (0, gap))
    return first, second, seconds


@pytest.mark.parametrize(("count", "tolerance"), [(3, 1e-12), (11, 1e-12), (40, 0.02)])
def test_the_paired_test_is_scipys(count, tolerance):
    first, second, seconds = two_systems(count, 1, gap=0.01)
    expected = stats.permutation_test(
        (first, second),
        lambda a, b, axis: (a - b).sum(axis),
        permutation_type="samples",
        n_resamples=20_000,
        random_state=0,
    ).pvalue
    comparison = Comparison([scores(first, seconds), scores(second, seconds)])
    assert 0.01 < expected < 1
    assert comparison.p_value(0, 1) == comparison.p_value(1, 0) == pytest.approx(expected, abs=tolerance)


def test_a_large_sets_intervals_are_scipys():
    first, second, seconds = two_systems(200, 2)
    comparison = Comparison([scores(first, seconds), scores(second, seconds)])
    for estimate, errors in ((comparison.der(0), first), (comparison.difference(0, 1), first - second)):
        expected = stats.bootstrap(
            (errors, seconds),
            lambda e, s, axis: 100 * e.sum(axis) / s.sum(axis),
            paired=True,
            method="percentile",
            random_state=0,
        ).confidence_interval
        assert estimate.value == pytest.approx(100 * errors.sum() / seconds.sum())
        assert estimate[1:] == pytest.approx(tuple(expected), abs=0.04 * (expected.high - expected.low))


def test_intervals_of_eight_recordings_hold_the_truth_about_as_often_as_they_say():
    random, held = np.random.default_rng(0), []
    for seed in range(400):
        seconds = random.uniform(900, 1200, 8)
        estimate = Comparison([scores(random.normal(0.2, 0.05, 8) * seconds, seconds)], seed).der(0)
        held.append(estimate.low <= 20 <= estimate.high)
    assert 0.92 < np.mean(held) < 0.98  # plain percentiles give 0.89


def test_equal_systems_do_not_differ_and_a_sampled_p_is_never_0():
    first, _, seconds = two_systems(30, 3)
    comparison = Comparison([scores(first, seconds), scores(first, seconds), scores(first + 9, seconds)])
    assert (comparison.p_value(0, 1), comparison.difference(0, 1)) == (1, (0, 0, 0))
    assert comparison.p_value(0, 2) == 1 / 10_001


def test_recordings_with_nothing_scored_are_no_evidence():
    first, second, seconds = two_systems(7, 4)
    plain = Comparison([scores(first, seconds), scores(second, seconds)])
    padded = Comparison([scores(errors, seconds) + [Score(recordings=1)] * 20 for errors in (first, second)])
    assert (padded.der(0), padded.p_value(0, 1)) == (plain.der(0), plain.p_value(0, 1))


@pytest.mark.parametrize(("seconds", "der"), [([10], 10), ([10, 0], 20), ([0, 0], math.nan)])
def test_fewer_than_two_scored_recordings_give_no_interval_and_no_test(seconds, der):
    comparison = Comparison([scores([1] * len(seconds), seconds)] * 2)
    assert comparison.der(0) == pytest.approx((der, math.nan, math.nan), nan_ok=True)
    assert math.isnan(comparison.p_value(0, 1))


def test_holms_correction():
    adjusted = holm([0.01, 0.04, math.nan, 0.03, 0.005, 0.9])
    assert adjusted == pytest.approx([0.04, 0.09, math.nan, 0.09, 0.025, 0.9], nan_ok=True)
