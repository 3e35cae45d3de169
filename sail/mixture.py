"""Gaussian mixtures with diagonal covariances, fitted by EM (GMM-KL paper, section 5)."""

from dataclasses import dataclass, replace

import numpy as np

from sail.arrays import Floats, Ints, compiled
from sail.gaussian import RIDGE
from sail.settings import Count, NonNegative, Positive, configured

_MIN_LOG_SHARE = -60  # a guard: smaller posteriors would be subnormal numbers, which are slow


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
        factors = np.hstack([constants[:, None], means * precisions, -precisions / 2]).astype(frames.dtype)
        # Components lie along the first axis in memory, which makes sums and maxima over them fast.
        return np.asarray(factors @ _powers(frames, centre.astype(frames.dtype)).T).T

    def expect(self, frames: Floats) -> tuple[Floats, Floats]:
        """Each frame's posterior over the components, and its log-likelihood under the whole mixture."""
        shares = self.log_densities(frames)
        peaks = shares.max(axis=1, keepdims=True)
        shares -= peaks
        np.exp(np.maximum(shares, _MIN_LOG_SHARE, out=shares), out=shares)
        totals = shares.sum(axis=1, keepdims=True)
        shares /= totals
        return shares, (peaks + np.log(totals))[:, 0]

    def statistics(self, frames: Floats, spans: Ints) -> tuple[Floats, Floats]:
        """For each span of frames and each component, Σ γ(t) and Σ γ(t) x(t), where γ is the posterior."""
        posteriors = self.expect(frames)[0].T
        extended = np.ones((len(frames), 1 + frames.shape[1]), frames.dtype)
        extended[:, 1:] = frames
        sums = np.array([posteriors[:, first:last] @ extended[first:last] for first, last in spans.tolist()])
        return sums[..., 0], sums[..., 1:]

    def adapted_weights(self, counts: Floats, relevance: float) -> Floats:
        """MAP adaptation to `statistics`, with a prior of `relevance` frames a component."""
        with_prior = counts + relevance * len(self.weights) * self.weights
        return np.asarray(with_prior / with_prior.sum(axis=-1, keepdims=True))

    def adapted_means(self, counts: Floats, sums: Floats, relevance: float) -> Floats:
        """MAP adaptation: a component moves half-way to its frames once it has `relevance` of them."""
        return np.asarray((sums + relevance * self.means) / (counts[..., None] + relevance))


@configured
class MixtureFitter:
    """EM from a k-means++ start. It gives scikit-learn's mixture, which takes a second to import."""

    iterations: Count
    min_component_frames: Count

    def __call__(self, frames: Floats, components: int, seed: int = 0) -> Mixture:
        """Few frames get fewer components."""
        count = max(1, min(components, len(frames) // self.min_component_frames))
        # k-means++ measures plain distances, so every coefficient gets the same scale first.
        sample = np.asarray(frames, np.float64)
        centre, scale = sample.mean(axis=0), np.sqrt(sample.var(axis=0) + RIDGE)
        sample = (sample - centre) / scale
        starts = _k_means_starts(sample, count, np.random.RandomState(seed))
        mixture = Mixture(np.full(count, 1 / count), starts, np.full(starts.shape, RIDGE))
        powers = _powers(sample, np.zeros_like(centre))
        for _ in range(self.iterations):
            mixture = _maximise(mixture.expect(sample)[0], powers)
            mixture = replace(mixture, variances=mixture.variances + RIDGE)
        return Mixture(mixture.weights, mixture.means * scale + centre, mixture.variances * scale**2)


@configured
class MixtureGrower:
    """EM that doubles the components until there are enough, for frames of about unit variance.

    It has no random start, so similar frames give a similar mixture.
    """

    components: Count
    iterations: Count
    split_deviations: NonNegative
    min_variance: Positive

    def __call__(self, frames: Floats) -> Mixture:
        mixture = Mixture(np.ones(1), frames.mean(axis=0)[None], frames.var(axis=0)[None] + RIDGE)
        powers = _powers(frames, np.zeros(frames.shape[1], frames.dtype))
        while len(mixture.weights) < self.components:
            widest = np.eye(frames.shape[1])[mixture.variances.argmax(axis=1)]
            steps = self.split_deviations * widest * np.sqrt(mixture.variances)
            means = np.vstack([mixture.means + steps, mixture.means - steps])
            mixture = Mixture(np.tile(mixture.weights / 2, 2), means, np.tile(mixture.variances, (2, 1)))
            for _ in range(self.iterations):
                mixture = _maximise(mixture.expect(frames)[0], powers, RIDGE)
                mixture = replace(mixture, variances=np.maximum(mixture.variances, self.min_variance))
        return mixture


def _maximise(posteriors: Floats, powers: Floats, guard: float = 1e-15) -> Mixture:
    """EM's M step. `guard` is added to each count, for a component that has no frames."""
    sums = posteriors.T @ powers
    counts = sums[:, 0] + guard
    means, squares = np.hsplit(sums[:, 1:] / counts[:, None], 2)
    return Mixture(counts / counts.sum(), means, squares - means**2)


def _k_means_starts(points: Floats, count: int, random: np.random.RandomState) -> Floats:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007).

    A few points are drawn by their squared distance from the starts so far. The one that most lowers the sum
    of those distances is the next start.
    """
    squares = np.vecdot(points, points)
    starts, nearest = [], np.full(len(points), np.inf)
    drawn = (random.uniform(size=1) * len(points)).astype(np.int64)
    for _ in range(count):
        distances = np.clip(squares[drawn, None] + squares - 2 * points[drawn] @ points.T, 0, nearest)
        best = distances.sum(axis=1).argmin()
        starts.append(points[drawn[best]])
        nearest = distances[best]
        totals = nearest.cumsum()
        drawn = totals.searchsorted(random.uniform(size=2 + int(np.log(count))) * totals[-1])
    return np.array(starts)


@compiled
def _powers(frames: Floats, centre: Floats) -> Floats:
    """[1, x, x²] for each frame, where x is the frame less `centre`."""
    width = len(centre)
    powers = np.empty((len(frames), 1 + 2 * width), frames.dtype)
    for t in range(len(frames)):
        powers[t, 0] = 1
        for i in range(width):
            x = frames[t, i] - centre[i]
            powers[t, 1 + i], powers[t, 1 + width + i] = x, x * x
    return powers
