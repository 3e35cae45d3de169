"""The cues of a pair of clusters, against slow literal forms."""

from dataclasses import replace
from itertools import combinations, groupby

import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis, sqeuclidean
from scripted import FIRST, NOBODY, SECOND, clouds, evidence_of

from sail.clustering.constraints import Constraints, LocalSpeakers
from sail.clustering.pairs import Pairs
from sail.clustering.separation import LeaveOneOut, transition_ratio, turn_changes
from sail.config import SystemConfig
from sail.embedding.embeddings import Embeddings
from sail.errors import SailError
from sail.segmentation.single_speaker import SingleSpeakerSubsegments
from sail.settings import instantiate


def test_a_vector_is_left_out_of_its_own_cluster():
    points, labels = clouds(24, 3, 1)[0], np.arange(24) % 3
    sizes = np.random.default_rng(1).uniform(30, 150, 24)
    weighted, found = points * sizes[:, None], LeaveOneOut(points, sizes, labels)
    for own, cluster in np.ndindex(24, 3):
        others = [other for other in np.flatnonzero(labels == cluster) if other != own]
        frames, total = sizes[others].sum() + 30, weighted[others].sum(axis=0)
        pairs = sum(weighted[a] @ weighted[b] for a, b in combinations(others, 2))
        literal = points[own] @ total / frames - pairs / frames**2
        assert found.log_likelihoods(30)[own, cluster] == pytest.approx(literal, abs=1e-4)
        assert found.lengths()[own, cluster] == pytest.approx(np.linalg.norm(total), rel=1e-4)


@pytest.mark.parametrize("count", [200, 4000])
@pytest.mark.parametrize("gap", [0, 3, 6])
def test_d_prime_is_the_true_gap_at_any_length(count, gap):
    points, labels = clouds(count, 2, gap)
    assert LeaveOneOut(points, np.full(count, 100.0), labels).d_primes(4)[0, 1] == pytest.approx(gap, abs=0.6)


def test_turn_changes_are_counted_among_each_two_alone():
    labels = np.random.default_rng(0).integers(4, size=60)
    for a, b in combinations(range(4), 2):
        assert turn_changes(labels)[a, b] == len(list(groupby(x for x in labels if x in (a, b)))) - 1


def test_the_transition_ratio_is_one_by_chance_and_near_zero_for_two_talks():
    neighbours = np.column_stack([np.arange(3999), np.arange(1, 4000)])
    assert transition_ratio(np.random.default_rng(0).integers(2, size=4000), neighbours, 6)[
        0, 1
    ] == pytest.approx(1, abs=0.05)
    assert transition_ratio(np.arange(4000) // 2000, neighbours, 6)[0, 1] < 0.01


def test_local_speakers_are_told_apart():
    evidence = evidence_of(*[(3, FIRST, 0), (3, SECOND, 1), (3, FIRST, 0), (1, NOBODY, 7)] * 10)
    segments = SingleSpeakerSubsegments(10)(evidence)
    labels = np.digitize(segments.starts % 1000, [290, 590])
    apart, same = Constraints()(LocalSpeakers(evidence.posteriors, segments).seconds(labels))
    assert min(apart[0, 1], apart[1, 2], same[0, 2]) > 0.8
    assert max(apart[0, 2], same[0, 1]) < 0.05


def test_a_score_is_the_formula():
    shipped = instantiate(SystemConfig.load("neural").parts()["clusterer"]).pairs
    model = replace(shipped, intercept=1.0, weights={"cosine_distance": 2.0, "reliability*few_changes": -3.0})
    vectors, spans = np.float32([[1, 0], [0, 1], [1, 0], [1, 0]]), 200 * np.arange(4)[:, None] + [0, 200]
    segments = Embeddings(spans, np.arange(4), vectors, np.full(4, 2.0))
    pairs, labels = Pairs(model, evidence_of((8, FIRST, 0)), segments, np.arange(4)), np.array([0, 0, 1, 1])
    reliability, few = 1 / (1 + model.prior_seconds / 2), 1 / (1 + model.prior_changes**-2)
    literal = 1 + 2 * np.log(1 - 0.5**0.5 + model.cosine_offset) - 3 * reliability * few
    assert model.log_odds(model.scores(pairs, labels))[0, 1] == pytest.approx(literal, abs=1e-5)
    with pytest.raises(SailError, match="d_prime_pitch"):
        pairs.cues(labels, ["d_prime_pitch"])


def test_the_distances_of_mean_cepstra_and_of_mean_states():
    model = instantiate(SystemConfig.load("hybrid").parts()["clusterer"]).pairs
    evidence = evidence_of((4, FIRST, 0), (2, SECOND, 1), (4, FIRST, 2))
    states = np.random.default_rng(0).normal(size=(*evidence.posteriors.states.shape[:2], 5))
    evidence = replace(evidence, posteriors=replace(evidence.posteriors, states=states))
    spans, labels = np.array([[0, 100], [100, 400], [400, 600], [600, 900]]), np.array([0, 0, 1, 2])
    segments = Embeddings(spans, np.arange(4), np.eye(4, dtype=np.float32), np.diff(spans)[:, 0] / 100)
    cues = Pairs(model, evidence, segments, np.arange(4)).cues(
        labels, ["cepstral_distance", "states_distance"]
    )

    edges = [400, 600, 900]
    cepstra = np.split(model.gaussians.cepstra(evidence.features), edges)[:3]
    within = np.cov(np.vstack([each - each.mean(axis=0) for each in cepstra]).T, bias=True)
    blocks = np.split(evidence.posteriors.block_states(), np.array(edges) // 10)
    for a, b in combinations(range(3), 2):
        distance = mahalanobis(cepstra[a].mean(axis=0), cepstra[b].mean(axis=0), np.linalg.inv(within))
        literal = np.log(distance**2 + model.cepstral_offset)
        assert cues["cepstral_distance"][a, b] == pytest.approx(literal, abs=1e-3)
        literal = np.log(sqeuclidean(blocks[a].mean(axis=0), blocks[b].mean(axis=0)) + model.states_offset)
        assert cues["states_distance"][a, b] == pytest.approx(literal, abs=1e-4)


def test_added_weights_add_to_the_log_odds():
    model = replace(
        instantiate(SystemConfig.load("hybrid").parts()["clusterer"]).pairs,
        intercept=1.0,
        weights={"a": 2.0, "b": 1.0},
    )
    summed = model.plus(0.5, {"b": -3.0, "c": 4.0})
    assert (summed.intercept, summed.weights) == (1.5, {"a": 2.0, "b": -2.0, "c": 4.0})
