"""Gaussian mixtures with diagonal covariances, fitted by EM, and PCA (GMM-KL paper, section 5)."""

import warnings
from dataclasses import dataclass

import numpy as np

from sail.arrays import Floats
from sail.gaussian import RIDGE
from sail.settings import Count, NonNegative, Positive, configured


@dataclass(frozen=True)
class Mixture:
    weights: Floats  # (components,)
    means: Floats  # (components, dimension)
    variances: Floats  # (components, dimension)

    def log_densities(self, frames: Floats) -> Floats:
        """(frames, components): ln of each weighted Gaussian (eq. 2), in the precision of `frames`."""
        centre = self.weights @ self.means  # squares of numbers far from 0 would cancel badly in float32
        means, precisions = self.means - centre, 1 / self.variances
        constants = np.log(self.weights) - (means**2 * precisions + np.log(2 * np.pi / precisions)).sum(1) / 2
        centred = frames - centre.astype(frames.dtype)
        factors = np.vstack([(means * precisions).T, -precisions.T / 2]).astype(frames.dtype)
        densities: Floats = np.hstack([centred, centred**2]) @ factors + constants.astype(frames.dtype)
        return densities

    def expect(self, frames: Floats) -> tuple[Floats, Floats]:
        """Each frame's posterior over the components, and its log-likelihood under the whole mixture."""
        shares = self.log_densities(frames)
        peaks = shares.max(axis=1, keepdims=True)
        shares -= peaks
        np.exp(np.maximum(shares, -60, out=shares), out=shares)  # subnormal numbers are slow
        totals = shares.sum(axis=1, keepdims=True)
        shares /= totals
        return shares, (peaks + np.log(totals))[:, 0]

    def adapted(self, frames: Floats, posteriors: Floats, relevance: float) -> "Mixture":
        """With its means adapted, and its weights too: their prior is `relevance` frames a component."""
        counts = posteriors.sum(axis=0) + relevance * len(self.weights) * self.weights
        return Mixture(
            counts / counts.sum(), self.adapted_means(frames, posteriors, relevance), self.variances
        )

    def adapted_means(self, frames: Floats, posteriors: Floats, relevance: float) -> Floats:
        """MAP adaptation: a component moves half-way to its frames once it has `relevance` of them."""
        counts = posteriors.sum(axis=0)[:, None]
        return np.asarray((posteriors.T @ frames + relevance * self.means) / (counts + relevance))


def fit_mixture(
    frames: Floats, components: int, iterations: int = 20, max_frames: int = 20000, seed: int = 0
) -> Mixture:
    """EM from a seeded start, on at most `max_frames` evenly spaced frames, of which there must be two.

    Few frames get fewer components.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    sample = np.asarray(frames[:: -(-len(frames) // max_frames)], np.float64)
    model = GaussianMixture(
        max(1, min(components, len(sample) // 20)),
        covariance_type="diag",
        reg_covar=RIDGE,
        max_iter=iterations,
        init_params="k-means++",
        random_state=seed,
    )
    # k-means++ measures plain distances, so every coefficient gets the same scale first.
    centre, scale = sample.mean(axis=0), np.sqrt(sample.var(axis=0) + RIDGE)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # `iterations` is a budget
        model.fit((sample - centre) / scale)
    return Mixture(model.weights_, model.means_ * scale + centre, model.covariances_ * scale**2)


@configured
class MixtureGrower:
    """EM that doubles the components until there are enough, for frames of about unit variance.

    It has no random start, so similar frames give a similar mixture, and it spares a short job the second
    that scikit-learn takes to import.
    """

    components: Count
    iterations: Count
    split_deviations: NonNegative
    min_variance: Positive

    def __call__(self, frames: Floats) -> Mixture:
        mixture = Mixture(np.ones(1), frames.mean(axis=0)[None], frames.var(axis=0)[None] + RIDGE)
        powers = np.hstack([frames, frames**2])
        while len(mixture.weights) < self.components:
            widest = np.eye(frames.shape[1])[mixture.variances.argmax(axis=1)]
            steps = self.split_deviations * widest * np.sqrt(mixture.variances)
            means = np.vstack([mixture.means + steps, mixture.means - steps])
            mixture = Mixture(np.tile(mixture.weights / 2, 2), means, np.tile(mixture.variances, (2, 1)))
            for _ in range(self.iterations):
                shares = mixture.expect(frames)[0]
                counts = shares.sum(axis=0) + RIDGE
                means, squares = np.hsplit(shares.T @ powers / counts[:, None], 2)
                mixture = Mixture(
                    counts / counts.sum(), means, np.maximum(squares - means**2, self.min_variance)
                )
        return mixture


def principal_axes(vectors: Floats, dimensions: int) -> tuple[Floats, Floats]:
    """PCA: the vectors' mean, and as columns at most `dimensions` directions in which they differ most."""
    from sklearn.utils.extmath import randomized_svd

    centre = vectors.mean(axis=0, dtype=np.float64).astype(vectors.dtype)
    return centre, randomized_svd(vectors - centre, min(dimensions, *vectors.shape), random_state=0)[2].T
