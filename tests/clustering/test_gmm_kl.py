from dataclasses import replace

import numpy as np
import pytest
from meetings import make_meeting

from sail.clustering.agglomeration import agglomerate
from sail.clustering.gmm_kl import AdaptedMixtures
from sail.config import SystemConfig
from sail.embedding.densities import density_vectors
from sail.errors import SailError
from sail.io.audio import AudioArray
from sail.mixture import Mixture
from sail.system import SpeakerBounds, SystemInput
from sail.turns import speech

SECTIONS = "system.parts.clusterer.agglomeration.sections"
FAR_APART = Mixture(np.array([0.3, 0.7]), np.array([[-20.0, 0], [20, 5]]), np.array([[1.0, 4], [2, 0.5]]))


def diarize(audio, count=None, regions=None, **overrides):
    system = SystemConfig.load("gmm_kl").updated(overrides).build()
    return system(SystemInput("meeting", audio, regions, SpeakerBounds.of(count, None, None)))


def sample(mixture, count, seed=0):
    rng = np.random.default_rng(seed)
    drawn = rng.choice(len(mixture.weights), count, p=mixture.weights)
    return rng.normal(mixture.means[drawn], np.sqrt(mixture.variances[drawn]))


def test_half_a_squared_distance_is_about_equation_3_where_components_do_not_overlap():
    uneven = replace(FAR_APART, weights=np.array([0.55, 0.45]))
    frames = np.vstack([sample(FAR_APART, 30) + np.array([1, 0]), sample(uneven, 30, 1) + np.array([-1, 1])])
    spans = np.array([[0, 30], [30, 60]])
    first, second = density_vectors(FAR_APART, frames, spans, 8.0)
    counts, sums = FAR_APART.statistics(frames, spans)
    weights, means = FAR_APART.adapted_weights(counts, 8.0), FAR_APART.adapted_means(counts, sums, 8.0)
    p, q = (Mixture(*each, FAR_APART.variances) for each in zip(weights, means, strict=True))
    points = sample(p, 100000)
    sampled = np.mean(p.expect(points)[1] - q.expect(points)[1])
    assert np.sum((first - second) ** 2) / 2 == pytest.approx(sampled, rel=0.1)


def test_the_last_score_is_the_divergence_of_the_two_groups_on_the_papers_scale():
    vectors, seconds = np.array([[0.0], [0.3], [2.0]]), np.array([20.0, 10, 30])
    tree = agglomerate(AdaptedMixtures(vectors, seconds, prior_seconds=15))
    assert tree.labels(2).tolist() == [0, 0, 1]
    assert tree.scores[0] == pytest.approx(1 - np.exp(-((2 - 0.1) ** 2) / 2 / 2))  # 15 s of support: half


@pytest.mark.parametrize("overrides", [{}, {"system.pca": False}, {"features": "mfcc39"}])
def test_a_meeting_is_diarized(overrides):
    meeting = make_meeting(3, 180, 1)
    turns = diarize(meeting.audio, 3 if "features" in overrides else None, **overrides)
    assert len({turn.speaker for turn in turns}) == 3
    assert meeting.score(turns).der < 20
    assert turns == diarize(meeting.audio, 3, **overrides)


def test_three_times_the_same_audio_has_the_same_speakers():
    turns = diarize(AudioArray(np.tile(make_meeting(3, 180, 1).samples, 3)), **{f"{SECTIONS}.seconds": 120})
    assert len({turn.speaker for turn in turns}) == 3


def test_one_voice_is_one_speaker():
    assert {turn.speaker for turn in diarize(make_meeting(1, 60, 1).audio)} == {"speaker1"}


def test_the_bounded_form_finds_the_same_speakers():
    short = {f"{SECTIONS}.seconds": 60, f"{SECTIONS}.whole_seconds": 60}
    meeting = make_meeting(3, 180, 1)
    assert meeting.score(diarize(meeting.audio, 3, **short)).der < 20


@pytest.mark.parametrize("sound", [np.zeros(1), np.sin(np.arange(160) * np.pi / 8)])
def test_given_speech_over_frames_that_are_all_alike(sound):
    regions = np.array([[1.0, 39.0]])
    turns = diarize(AudioArray(np.resize(sound, 40 * 16000)), regions=regions)
    assert {turn.speaker for turn in turns} == {"speaker1"}
    assert speech(turns).tolist() == regions.tolist()


@pytest.mark.parametrize("setting", ["components", "relevance", "pca_dimensions", "window_seconds"])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(SailError, match=setting):
        SystemConfig.load("gmm_kl").updated({f"system.{setting}": 0}).build()
