"""Ward clustering, for a first rough grouping of many vectors."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from sail.arrays import Floats, Ints


def ward(points: Floats, count: int) -> Ints:
    """A label for each point, by Ward's method. There are `count` groups even if points are equal.

    SciPy's `cut_tree` would do the cutting too, but takes ten times as long.
    """
    if len(points) <= count:
        return np.arange(len(points))
    merges = linkage(pdist(points), "ward")[: len(points) - count, :2].astype(np.int64)
    roots = np.arange(len(points) + len(merges))
    for number in reversed(range(len(merges))):  # merge n makes the cluster len(points) + n
        roots[merges[number]] = roots[len(points) + number]
    return np.unique(roots[: len(points)], return_inverse=True)[1]
