"""Measures of how far apart two clusters are: by their vectors, and by how they alternate in time."""

import numpy as np

from sail.arrays import Floats, Ints, compiled, one_hot
from sail.features.frames import FRAME_RATE


class LeaveOneOut:
    """Compares vectors with clusters, leaving each vector out of its own cluster.

    A vector x has a size n, in frames. For a vector i and a cluster k:

        products[i, k] = Σ_{j∈k, j≠i} n_j x_i·x_j,    frames[i, k] = Σ_{j∈k, j≠i} n_j.
    """

    def __init__(self, vectors: Floats, sizes: Floats, labels: Ints) -> None:
        self.sizes, self._labels = sizes, labels
        self._members = one_hot(labels)
        self._weights = self._members * sizes[:, None]
        sums, self._squares = _sums_and_squares(vectors, sizes, labels)
        self.products = vectors @ sums.T
        self.products[np.arange(len(labels)), labels] -= sizes * self._squares
        self.totals = sizes @ self._members
        self.frames = self.totals - self._weights

    def lengths(self) -> Floats:
        """(vectors, clusters): |Σ n x| over each cluster, without the vector itself."""
        crossed, own = self._weights * self.products, self._weights**2 * self._squares[:, None]
        return np.asarray(np.sqrt(np.maximum((crossed + own).sum(axis=0) - 2 * crossed - own, 1)))

    def log_likelihoods(self, prior_frames: float) -> Floats:
        """(vectors, clusters): x·μ − ½ |μ|², with μ = Σ n x / (Σ n + prior_frames).

        |μ|² counts pairs of different vectors only, or small clusters would seem far.
        """
        crossed = self._weights * self.products
        squares = crossed.sum(axis=0) - 2 * crossed
        frames = self.frames + prior_frames
        return np.asarray((self.products - squares / (2 * frames)) / frames)

    def d_primes(self, prior_segments: float) -> Floats:
        """(clusters, clusters): d′ = |μa − μb| / σ.

        σ is the spread of one second of speech along the line between the means. It is pooled over the two
        clusters, with `prior_segments` of the spread in all clusters.
        """
        along = self.products / np.maximum(self.frames, 1)  # x_i·μ_k
        centres = self._weights.T @ along / self.totals[:, None]  # μ_a·μ_b
        gaps = centres.diagonal()[:, None] - centres  # μ_a·(μ_a − μ_b)
        residuals = (along - centres[self._labels]) * np.sqrt(self.sizes)[:, None]
        scatter = self._members.T @ (residuals - np.vecdot(residuals, self._members)[:, None]) ** 2
        overall = residuals.T @ residuals / max(1, len(residuals) - len(centres))
        prior = prior_segments * (overall.diagonal()[:, None] - overall)
        freedom = np.bincount(self._labels) - 1 + prior_segments / 2
        variances = (scatter + scatter.T + prior + prior.T) / (freedom[:, None] + freedom)
        squares = np.maximum(gaps + gaps.T, 0) ** 2 * FRAME_RATE / np.maximum(variances, 1e-9)
        return np.asarray(np.sqrt(squares))


@compiled
def _sums_and_squares(vectors: Floats, sizes: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """Each cluster's Σ n x and each vector's x·x. One pass is far quicker than a product with the labels."""
    sums = np.zeros((labels.max() + 1, vectors.shape[1]), vectors.dtype)
    squares = np.empty(len(vectors), vectors.dtype)
    for row in range(len(vectors)):
        vector, total, size, square = vectors[row], sums[labels[row]], sizes[row], np.float32(0)
        for column in range(len(vector)):
            total[column] += size * vector[column]
            square += vector[column] * vector[column]
        squares[row] = square
    return sums, squares


def transition_ratio(labels: Ints, neighbours: Ints, prior: float) -> Floats:
    """(clusters, clusters): (T + prior / 2) / (E + prior).

    T counts the places where unbroken speech runs from one of two clusters into the other, and E is that
    count by chance. Two people mostly keep to their own phrases, but two kinds of sound from one person
    alternate within them.
    """
    count = int(labels.max()) + 1
    steps = np.bincount(labels[neighbours] @ [count, 1], minlength=count**2).reshape(count, count)
    steps = steps + steps.T
    ends = steps.diagonal()[:, None] + steps
    by_chance = ends * ends.T / np.maximum(ends + ends.T, 1)
    return np.asarray((steps + prior / 2) / (by_chance + prior))


@compiled
def turn_changes(labels: Ints) -> Floats:
    """(clusters, clusters): how often the label changes between the two, ignoring all other clusters."""
    count = labels.max() + 1
    changes, last_heard = np.zeros((count, count)), np.full(count, -1)
    for place in range(len(labels)):
        own = labels[place]
        for other in range(count):
            changes[own, other] += last_heard[other] > last_heard[own]
        last_heard[own] = place
    return changes + changes.T
