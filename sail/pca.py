"""Principal component analysis, without scikit-learn, which takes a second to import.

`Pca` gives each axis accurately, for the GMM-KL paper's method. `principal_axes` is quicker, and is for
callers that need only the subspace.
"""

import numpy as np

from sail.arrays import Floats
from sail.settings import Share, Whole, configured

_ITERATIONS = 6  # by then the subspace has converged


@configured
class Pca:
    """By subspace iteration (Halko, Martinsson and Tropp, 2011), whose time is linear in the vectors.

    It gives the axes of scikit-learn's `randomized_svd`, up to their signs.
    """

    iterations: Whole
    iterations_for_many: Whole
    many_share: Share
    extra_dimensions: Whole

    def __call__(self, vectors: Floats, dimensions: int) -> tuple[Floats, Floats]:
        """The vectors' mean, and as columns at most `dimensions` directions in which they differ most."""
        centre = vectors.mean(axis=0, dtype=np.float64).astype(vectors.dtype)
        centred = vectors - centre
        is_wide = len(vectors) < len(centre)
        tall = centred.T if is_wide else centred
        start = np.random.RandomState(0).normal(size=(tall.shape[1], dimensions + self.extra_dimensions))
        basis = np.linalg.qr(tall @ start.astype(tall.dtype))[0]
        are_many = dimensions >= self.many_share * tall.shape[1]
        for _ in range(self.iterations_for_many if are_many else self.iterations):
            basis = np.linalg.qr(tall @ np.linalg.qr(tall.T @ basis)[0])[0]
        left, _, right = np.linalg.svd(basis.T @ tall, full_matrices=False)
        return centre, (basis @ left if is_wide else right.T)[:, :dimensions]


def principal_axes(vectors: Floats, count: int) -> Floats:
    """Orthonormal columns that span the first `count` principal axes, by subspace iteration."""
    points = vectors - vectors.mean(axis=0)
    axes = points[np.linspace(0, len(points) - 1, min(count, len(points))).astype(int)].T
    for _ in range(_ITERATIONS):
        axes = np.linalg.qr(points.T @ (points @ axes)).Q
    return np.asarray(axes)
