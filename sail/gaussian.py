"""Full-covariance Gaussians: sufficient statistics, log-likelihoods and the GLR.

The statistics of some frames are the matrix Σ [1, x][1, x]ᵀ: their count, sum and sum of squares in one.
Those of a union are the sum of its parts'.
"""

import numpy as np

from sail.arrays import Floats, Ints, compiled

# A numerical guard, added to every variance. It keeps a covariance of too few or identical frames from being
# singular, and is far below the variance of any cepstral coefficient of real sound.
RIDGE = 1e-4


def statistics(frames: Floats, spans: Ints, owners: Ints | None = None) -> Floats:
    """(groups, d + 1, d + 1): the statistics of each span of frames, or of each owner's spans together."""
    owners = np.arange(len(spans)) if owners is None else owners
    width = frames.shape[1] + 1
    totals = np.zeros((int(owners.max(initial=-1)) + 1, width, width))
    extended = np.ones((4096, width))
    for owner, (first, last) in zip(owners.tolist(), spans.tolist(), strict=True):
        for start in range(first, last, len(extended)):
            batch = extended[: last - start]
            batch[:, 1:] = frames[start : start + len(batch)]
            totals[owner] += batch.T @ batch
    return totals


def counts(stats: Floats) -> Floats:
    return stats[..., 0, 0]


def moments(stats: Floats) -> tuple[Floats, Floats]:
    """The maximum-likelihood means and covariances."""
    scaled = stats / stats[..., :1, :1]
    means = scaled[..., 0, 1:]
    outer = means[..., :, None] * means[..., None, :]
    return means, scaled[..., 1:, 1:] - outer + RIDGE * np.eye(means.shape[-1])


def pooled_covariance(stats: Floats) -> Floats:
    """The mean of a stack's covariances, weighted by their counts."""
    return np.asarray(np.average(moments(stats)[1], axis=0, weights=counts(stats)))


def mean_distances(stats: Floats) -> Floats:
    """(groups, groups): the squared Mahalanobis distances of the means, under the pooled covariance."""
    means = moments(stats)[0]
    gaps = means[:, None] - means
    return np.asarray(np.vecdot(gaps @ np.linalg.inv(pooled_covariance(stats)), gaps))


def spreads(stats: Floats) -> Floats:
    """N ln|Σ| of each of a stack of statistics: the terms that a GLR is made of."""
    return _joint_spreads(np.zeros(stats.shape[1:]), stats, np.arange(len(stats)))


def log_glr(one: Floats, one_spread: float, stats: Floats, all_spreads: Floats, others: Ints) -> Floats:
    """ln GLR between `one` and each of `stats[others]`, given their `spreads` (SAIL, eq. 2)."""
    return (_joint_spreads(one, stats, others) - one_spread - all_spreads[others]) / 2


def quadratic_terms(frames: Floats) -> Floats:
    """(terms, frames) float32: the upper triangle of [1, x][1, x]ᵀ for each frame.

    Give it frames of about zero mean, and the same frames to `statistics`: single precision needs that.
    """
    return _quadratic_terms(np.ascontiguousarray(frames.T, np.float32))


def density_weights(means: Floats, covariances: Floats) -> Floats:
    """(Gaussians, terms) float32, such that `weights @ quadratic_terms(frames)` is every log density."""
    dimension = means.shape[1]
    precisions = np.linalg.inv(covariances)
    linear = np.einsum("gij,gj->gi", precisions, means)
    constant = np.vecdot(linear, means) + np.linalg.slogdet(covariances)[1] + dimension * np.log(2 * np.pi)
    rows, columns = np.triu_indices(dimension)
    quadratic = precisions[:, rows, columns] * np.where(rows == columns, -0.5, -1.0)
    return np.column_stack([-constant / 2, linear, quadratic]).astype(np.float32)


@compiled
def _quadratic_terms(coordinates: Floats) -> Floats:
    dimension, count = coordinates.shape
    terms = np.empty(((dimension + 1) * (dimension + 2) // 2, count), np.float32)
    row = dimension + 1
    for t in range(count):
        terms[0, t] = 1
    for i in range(dimension):
        for t in range(count):
            terms[i + 1, t] = coordinates[i, t]
        for j in range(i, dimension):
            for t in range(count):
                terms[row, t] = coordinates[i, t] * coordinates[j, t]
            row += 1
    return terms


@compiled
def _joint_spreads(one: Floats, stats: Floats, others: Ints) -> Floats:
    """N ln|Σ| of `one` pooled with each of `stats[others]`, by Gaussian elimination.

    Eliminating the count's row takes the mean out, so the pivots after it are those of N Σ. The pairs lie
    along the innermost axis, where the processor handles several at once.
    """
    width, lanes = len(one), min(64, len(others))
    result, work, ratio = np.zeros(len(others)), np.empty((width, width, lanes)), np.empty(lanes)
    for first in range(0, len(others), 64):
        size = min(lanes, len(others) - first)
        for n in range(size):
            other = stats[others[first + n]]
            for i in range(width):
                for j in range(i, width):
                    work[i, j, n] = one[i, j] + other[i, j]
                if i:
                    work[i, i, n] += RIDGE * work[0, 0, n]
        for k in range(width - 1):
            for i in range(k + 1, width):
                for n in range(size):
                    ratio[n] = work[k, i, n] / work[k, k, n]
                for j in range(i, width):
                    source, target = work[k, j], work[i, j]
                    for n in range(size):
                        target[n] -= ratio[n] * source[n]
        for n in range(size):
            determinant = 1.0
            for k in range(1, width):
                determinant *= max(work[k, k, n] / work[0, 0, n], RIDGE)
                if k % 32 == 0 or k == width - 1:  # before the product can overflow
                    result[first + n] += work[0, 0, n] * np.log(determinant)
                    determinant = 1.0
    return result
