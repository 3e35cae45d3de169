"""Mixtures and PCA against their formulas and scikit-learn."""

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.mixture import GaussianMixture
from sklearn.utils.extmath import randomized_svd

from sail.gaussian import RIDGE
from sail.mixture import Mixture, MixtureFitter
from sail.pca import Pca

FAR_APART = Mixture(np.array([0.3, 0.7]), np.array([[-20.0, 0], [20, 5]]), np.array([[1.0, 4], [2, 0.5]]))


def test_densities_are_equation_2_and_posteriors_are_scikit_learns():
    frames = np.random.default_rng(0).normal(0, 2, (50, 2))
    literal = norm.logpdf(frames[:, None], FAR_APART.means, np.sqrt(FAR_APART.variances)).sum(axis=2)
    np.testing.assert_allclose(FAR_APART.log_densities(frames), literal + np.log(FAR_APART.weights))
    theirs = GaussianMixture(3, covariance_type="diag", random_state=0).fit(frames)
    posteriors, likelihoods = Mixture(theirs.weights_, theirs.means_, theirs.covariances_).expect(frames)
    np.testing.assert_allclose(posteriors, theirs.predict_proba(frames), atol=1e-9)
    np.testing.assert_allclose(likelihoods, theirs.score_samples(frames))


def test_em_finds_the_mixture_behind_the_frames():
    rng = np.random.default_rng(0)
    drawn = rng.choice(2, 5000, p=FAR_APART.weights)
    frames = rng.normal(FAR_APART.means[drawn], np.sqrt(FAR_APART.variances[drawn]))
    fitted = MixtureFitter(iterations=20)(frames, 2)
    order = fitted.means[:, 0].argsort()
    np.testing.assert_allclose(fitted.means[order], FAR_APART.means, atol=0.15)
    np.testing.assert_allclose(fitted.variances[order], FAR_APART.variances, rtol=0.15)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("seed", range(3))
def test_em_gives_scikit_learns_mixture(seed):
    frames = np.random.default_rng(seed).gamma(2, size=(900, 5))
    frames = (frames - frames.mean(axis=0)) / frames.std(axis=0) * np.sqrt(1 - RIDGE)
    options = {"covariance_type": "diag", "reg_covar": RIDGE, "init_params": "k-means++", "tol": 0}
    theirs = GaussianMixture(8, max_iter=6, random_state=seed, **options).fit(frames)
    ours = MixtureFitter(iterations=6)(frames, 8, seed)
    np.testing.assert_allclose(ours.weights, theirs.weights_, atol=1e-8)
    np.testing.assert_allclose(ours.means, theirs.means_, atol=1e-8)
    np.testing.assert_allclose(ours.variances, theirs.covariances_, atol=1e-8)


def test_frames_that_are_all_alike_give_a_finite_mixture():
    frames = np.ones((200, 3), np.float32)
    assert np.isfinite(MixtureFitter()(frames, 4).expect(frames)[1]).all()


@pytest.mark.parametrize("shape", [(200, 60), (60, 200), (30, 200), (3, 40), (40, 3)])
def test_pca_gives_scikit_learns_axes(shape):
    vectors = np.random.default_rng(0).normal(3, size=shape)
    centre, axes = Pca()(vectors, 5)
    assert axes.shape == (shape[1], min(5, *shape))
    theirs = randomized_svd(vectors - vectors.mean(axis=0), axes.shape[1], random_state=0)[2].T
    np.testing.assert_allclose(abs((vectors - centre) @ axes), abs((vectors - centre) @ theirs), atol=1e-8)
