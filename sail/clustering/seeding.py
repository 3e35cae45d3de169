"""The start of held-out clustering: more groups than speakers, of a bounded choice of the segments."""

import numpy as np

from sail import threads
from sail.arrays import Floats, Ints
from sail.clustering.agglomeration import agglomerate
from sail.clustering.hierarchy import MOST_SPEAKERS

_DIRECTIONS = 32  # main axes
_GROUPS = 40  # for one section
_MORE_GROUPS = 12  # for each further section
_FEWEST_GROUPS = 4  # unless that would be under two segments each
_GROUP_SIZE = 5  # segments, at least, on average
_SECTION = 1200  # segments: about 20 minutes
_MOST_SEGMENTS = 8000  # that are moved between merges


def seed_groups(vectors: Floats) -> Ints:
    """A group for each vector. Long recordings are grouped in sections, whose groups are then pooled."""
    sections = np.array_split(vectors, -(-len(vectors) // _SECTION))
    size = len(sections[0])
    count = min(_GROUPS, max(1, size // _GROUP_SIZE, min(size // 2, _FEWEST_GROUPS)))
    found = list(threads.ordered_map(lambda section: ward_groups(section, count), sections))
    labels = np.concatenate([groups + count * number for number, groups in enumerate(found)])
    if len(sections) == 1:
        return labels
    means = np.array([vectors[labels == group].mean(axis=0) for group in range(labels.max() + 1)])
    pooled = min(MOST_SPEAKERS, _GROUPS + _MORE_GROUPS * (len(sections) - 1))
    return np.asarray(agglomerate(_Ward(means)).labels(pooled)[labels])


def thinned(vectors: Floats, groups: Ints) -> Ints:
    """For each vector, itself or the likest in an even sample of its group. Small groups stay whole."""
    stand_ins, largest = np.arange(len(groups)), _MOST_SEGMENTS // (groups.max() + 1)
    for group in np.flatnonzero(np.bincount(groups) > largest).tolist():
        members = np.flatnonzero(groups == group)
        sample = members[np.linspace(0, len(members) - 1, largest).astype(int)]
        centred = vectors[sample] - vectors[sample].mean(axis=0)
        likeness = (vectors[members] - vectors[sample].mean(axis=0)) @ centred.T
        stand_ins[members] = sample[(likeness / (np.linalg.norm(centred, axis=1) + 1e-9)).argmax(axis=1)]
        stand_ins[sample] = sample
    return stand_ins


def along_main_axes(vectors: Floats, count: int) -> Floats:
    """The vectors, less their mean, in the `count` directions in which they differ most."""
    points = vectors - vectors.mean(axis=0)
    if len(points) <= count:
        return np.asarray(points)
    # Subspace iteration, from some of the points: a full eigendecomposition costs ten times as much.
    axes = points[np.linspace(0, len(points) - 1, count).astype(int)].T
    for _ in range(6):
        axes = np.linalg.qr(points.T @ (points @ axes)).Q
    return np.asarray(points @ axes)


def ward_groups(vectors: Floats, count: int) -> Ints:
    """Ward's clustering of the vectors' directions along their main axes, where the speakers differ."""
    points = along_main_axes(vectors, _DIRECTIONS)
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-9
    return agglomerate(_Ward(points)).labels(count)


class _Ward:
    """Clusters whose distance is what merging them adds to the sum of squares."""

    def __init__(self, points: Floats) -> None:
        self._means, self._sizes = points.copy(), np.ones(len(points))
        self._squares = np.vecdot(points, points)

    def __len__(self) -> int:
        return len(self._sizes)

    def distances(self, cluster: int, others: Ints) -> Floats:
        squares = self._squares - 2 * (self._means @ self._means[cluster]) + self._squares[cluster]
        return np.asarray(squares[others] / (1 / self._sizes[others] + 1 / self._sizes[cluster]))

    def merge(self, kept: int, absorbed: int, distance: float) -> float:
        self._sizes[kept] += self._sizes[absorbed]
        share = self._sizes[absorbed] / self._sizes[kept]
        self._means[kept] += share * (self._means[absorbed] - self._means[kept])
        self._squares[kept] = self._means[kept] @ self._means[kept]
        return distance
