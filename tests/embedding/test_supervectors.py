import numpy as np
import pytest
from meetings import make_meeting
from scipy.cluster.hierarchy import fcluster, linkage
from scripted import clouds, same_partition

from sail.config import SystemConfig
from sail.embedding.grouping import ward
from sail.errors import SailError
from sail.io.audio import AudioArray
from sail.mixture import MixtureGrower
from sail.pca import principal_axes
from sail.system import SystemInput


def test_groups_are_wards_clusters():
    points = clouds(80, 3, 3, dimension=10)[0]
    assert same_partition(ward(points, 7), fcluster(linkage(points, "ward"), 7, "maxclust"))
    assert len(set(ward(np.zeros((9, 2)), 4))) == 4


def test_principal_axes_span_what_the_svd_does():
    points = np.random.default_rng(0).normal(size=(200, 12)) * ([9, 7, 5] + [1] * 9)
    theirs, ours = np.linalg.svd(points - points.mean(axis=0))[2][:3].T, principal_axes(points, 3)
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-4)


def test_a_grown_mixture_finds_its_components():
    points, labels = clouds(800, 2, 8, dimension=3)
    assert same_partition(MixtureGrower(components=2)(points).expect(points)[0].argmax(axis=1), labels)


def test_duplicates_are_found_at_any_shift_and_gain():
    once = make_meeting(3, 60).samples
    hiss = np.random.default_rng(0).normal(0, 2e-4, len(once) - 16077).astype(np.float32)
    twice = SystemInput("twice", AudioArray(np.concatenate([once, once[16077:] / 2 + hiss])))
    segments = SystemConfig.load("sail_plus").build().analyse(twice).values["embeddings"]
    repeated, second = segments.first_copies != np.arange(len(segments)), segments.starts >= 6000
    assert repeated[second].mean() > 0.85
    assert repeated[~second].mean() < 0.05


def test_a_front_end_without_pitch_is_refused():
    system = SystemConfig.load("sail_plus").updated({"features": "mfcc12"}).build()
    with pytest.raises(SailError, match="features=voice"):
        system(SystemInput("meeting", make_meeting(2, 20).audio))
