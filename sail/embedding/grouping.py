"""A quick first grouping of vectors, by Ward's method."""

import numpy as np
from scipy.cluster.hierarchy import linkage

from sail.arrays import Floats, Ints


def ward(points: Floats, count: int) -> Ints:
    """Exactly `count` groups, also among equal points. SciPy's `cut_tree` takes ten times as long."""
    if len(points) <= count:
        return np.arange(len(points))
    merges = linkage(points, "ward")[: len(points) - count, :2].astype(np.int64)
    roots = np.arange(len(points) + len(merges))
    for number in reversed(range(len(merges))):  # merge n makes the cluster len(points) + n
        roots[merges[number]] = roots[len(points) + number]
    return np.unique(roots[: len(points)], return_inverse=True)[1]
