"""`sail` and `bic` against slow, literal forms of the paper's equations."""

from functools import partial
from itertools import combinations

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

import sail
from sail import gaussian, threads
from sail.clustering.agglomeration import agglomerate
from sail.clustering.bic import SingleGaussians
from sail.clustering.bounded import BoundedAgglomeration
from sail.clustering.igmm import IncrementalMixtures
from sail.clustering.stopping import StopAtFirstAbove, UndoWhileAbove
from sail.io.audio import AudioFile, read_samples
from sail.io.rttm import read_rttm
from sail.segmentation.leader_follower import SILENCE, follow


def random_segments(seed, count=8, voices=3, dimension=4):
    rng = np.random.default_rng(seed)
    means, shapes = rng.normal(0, 1.5, (voices, dimension)), rng.normal(size=(voices, dimension, dimension))
    shapes = np.eye(dimension) + 0.3 * shapes
    owners = np.arange(count) % voices
    segments = [
        means[who] + rng.normal(size=(rng.integers(60, 200), dimension)) @ shapes[who] for who in owners
    ]
    edges = np.cumsum([0, *map(len, segments)])
    segments = [segment.astype(np.float32) for segment in segments]
    return segments, np.concatenate(segments), np.column_stack([edges[:-1], edges[1:]]), owners


def fitted(frames):
    return multivariate_normal(frames.mean(axis=0), np.cov(frames.T, bias=True))


def single_glr(x, y):
    """Eq. 2, as a ratio of likelihoods."""
    x, y, both = np.concatenate(x), np.concatenate(y), np.concatenate(x + y)
    return fitted(x).logpdf(x).sum() + fitted(y).logpdf(y).sum() - fitted(both).logpdf(both).sum()


def mixture_glr(x, y):
    """Eq. 5 and 6: a cluster is the frame-weighted sum of its segments' Gaussians."""

    def log_likelihood(segments):
        frames = np.concatenate(segments)
        parts = [np.log(len(each) / len(frames)) + fitted(each).logpdf(frames) for each in segments]
        return logsumexp(parts, axis=0).sum()

    return log_likelihood(x) + log_likelihood(y) - log_likelihood(x + y)


def literal_merges(segments, glr):
    """Algorithm 2: (kept, absorbed, ln GLR, frames of the pair) of each merge, the last first."""
    clusters, steps = {number: [segment] for number, segment in enumerate(segments)}, []
    while len(clusters) > 1:
        distance, x, y = min((glr(clusters[x], clusters[y]), x, y) for x, y in combinations(clusters, 2))
        clusters[x] += clusters.pop(y)
        steps.append((x, y, distance, sum(map(len, clusters[x]))))
    return np.array(steps[::-1])


@pytest.mark.parametrize("seed", range(3))
def test_igmm_is_equations_5_to_7(seed):
    segments, frames, spans, _ = random_segments(seed)
    tree, expected = (
        agglomerate(IncrementalMixtures(frames, spans, 100)),
        literal_merges(segments, mixture_glr),
    )
    np.testing.assert_array_equal(tree.merges, expected[:, :2])
    np.testing.assert_allclose(tree.scores, expected[:, 2] / expected[:, 3], atol=2e-4)  # eq. 7


def test_densities_computed_when_needed_give_the_same_tree():
    _, frames, spans, _ = random_segments(5, count=400, voices=5)
    whole, lean = (agglomerate(IncrementalMixtures(frames, spans, megabytes)) for megabytes in (100, 0))
    np.testing.assert_array_equal(lean.merges, whole.merges)
    np.testing.assert_allclose(lean.scores, whole.scores, atol=1e-6)


@pytest.mark.parametrize("megabytes", [100, 0])
def test_long_segments_and_merges_that_are_given_follow_equation_5(megabytes):
    segments, frames, spans, _ = random_segments(6, count=320)
    segments, spans = (
        [np.concatenate(segments[:20]), *segments[20:]],
        np.vstack([[0, spans[19, 1]], spans[20:]]),
    )
    clusters = IncrementalMixtures(frames, spans, megabytes)
    for kept, absorbed in [(0, 5), (1, 2), (3, 4), (1, 3), *((n, n + 1) for n in range(7, 300, 2))]:
        clusters.merge(kept, absorbed, 0.0)
    expected = [
        mixture_glr([segments[0], segments[5]], other)
        for other in (segments[1:5], segments[6:7], segments[7:9])
    ]
    np.testing.assert_allclose(clusters.distances(0, np.array([1, 6, 7])), expected, rtol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_bic_is_equations_2_to_4(seed):
    segments, frames, spans, _ = random_segments(seed)
    tree, expected = agglomerate(SingleGaussians(frames, spans)), literal_merges(segments, single_glr)
    np.testing.assert_array_equal(tree.merges, expected[:, :2])
    for weight in (0.1, 1, 5, 100):
        delta_bic = expected[::-1, 2] - weight / 2 * (4 + 4 * 5 / 2) * np.log(len(frames))
        merges_made = next((step for step, delta in enumerate(delta_bic) if delta > 0), len(delta_bic))
        assert StopAtFirstAbove(weight)(tree.scores) == len(segments) - merges_made


def test_the_two_stopping_rules_read_from_opposite_ends():
    scores = np.array([0.5, 0.4, 0.1, 0.3, 0.05])  # the last merge first
    assert [UndoWhileAbove(eta)(scores) for eta in (0.01, 0.2, 0.4, 0.5)] == [6, 3, 2, 1]
    assert [StopAtFirstAbove(weight)(scores) for weight in (0.01, 0.2, 0.4, 0.5)] == [6, 5, 2, 1]


@pytest.mark.parametrize("update_silence", [False, True])
def test_leader_follower_is_algorithm_1(update_silence):
    segments, frames, spans, _ = random_segments(4, count=24, voices=4)
    clusters, expected = [[segments[0] + np.float32(0.3)], [frames]], []
    stats = gaussian.statistics(frames, spans)
    silence = gaussian.statistics(clusters[0][0], spans[:1])[0]
    for segment in segments:
        nearest = int(np.argmin([single_glr([segment], cluster) for cluster in clusters]))
        if nearest == 1:
            nearest = len(clusters)
            clusters.append([])
        if nearest != SILENCE or update_silence:
            clusters[nearest].append(segment)
        expected.append(nearest)
    assert SILENCE in expected and len(clusters) > 3
    assert follow(stats, silence, stats.sum(axis=0), update_silence).tolist() == expected


def test_every_level_of_a_tree_has_that_many_speakers_and_nests():
    _, frames, spans, owners = random_segments(0, count=12)
    tree = agglomerate(IncrementalMixtures(frames, spans, 100))
    for count in range(1, 12):
        assert len(set(zip(tree.labels(count), tree.labels(count + 1), strict=True))) == count + 1
    assert tree.labels(3).tolist() == owners.tolist()


@pytest.mark.parametrize("model", [partial(IncrementalMixtures, table_megabytes=100), SingleGaussians])
def test_the_bounded_form_keeps_one_label_a_voice_and_never_sees_it_all(model):
    segments, _, _, owners = random_segments(1, count=600)
    sizes = []

    def make(chosen):
        sizes.append(len(chosen))
        edges = np.cumsum([0, *(len(segments[number]) for number in chosen)])
        return model(np.concatenate([segments[n] for n in chosen]), np.column_stack([edges[:-1], edges[1:]]))

    with threads.using(1):
        tree = BoundedAgglomeration()(make, len(segments), seconds=12_000)
    assert tree.labels(3).tolist() == owners.tolist()
    assert max(sizes) < 200


def test_sail_on_a_simulated_meeting_in_real_voices(shared):
    stem = shared / "data/standin/train/train05_near"
    reference = read_rttm(stem.with_suffix(".rttm"))[stem.name].turns
    turns = sail.diarize(stem.with_suffix(".opus"), system="sail")
    assert sail.score(reference, turns, collar=0.25, skip_overlap=True).der < 19


def test_sail_with_a_given_count_tells_real_readers_apart(shared):
    """Four readers take turns, an utterance each. Labels drawn by chance would confuse over half."""
    readers = [sorted((shared / "data/voices" / name).iterdir()) for name in ("1998", "2033", "2414", "3331")]
    clips = [
        (file.parent.name, read_samples(AudioFile(file)))
        for turn in zip(*readers, strict=False)
        for file in turn
    ]
    ends = np.cumsum([len(samples) / 16000 for _, samples in clips])
    reference = [
        (end - len(samples) / 16000, end, who) for (who, samples), end in zip(clips, ends, strict=True)
    ]
    turns = sail.diarize(
        np.concatenate([samples for _, samples in clips]), 16000, system="sail", num_speakers=4
    )
    assert sail.score(reference, turns, collar=0.25).confusion < 15
