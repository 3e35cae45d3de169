"""The start of held-out clustering: more groups than speakers, by Ward's method."""

import numpy as np

from sail import threads
from sail.arrays import Floats, Ints
from sail.clustering.hierarchy import MOST_SPEAKERS
from sail.embedding.grouping import ward
from sail.pca import principal_axes
from sail.sections import Sections
from sail.settings import Count, Whole, configured


@configured
class Seeding:
    dimensions: Count
    groups: Count
    groups_per_section: Whole
    min_groups: Count
    group_size: Count
    max_segments: Count
    sections: Sections

    def __call__(self, vectors: Floats) -> Ints:
        """A group for each vector. A long recording is grouped in sections, whose groups are then merged.

        To find the sections, each vector counts as one second.
        """
        sections = [vectors[first:last] for first, last in self.sections.spans(len(vectors), len(vectors))]
        size = len(sections[0])
        count = min(self.groups, max(1, size // self.group_size, min(size // 2, self.min_groups)))
        found = threads.ordered_map(lambda section: ward(self._directions(section), count), sections)
        labels = np.concatenate([groups + count * number for number, groups in enumerate(found)])
        if len(sections) == 1:
            return labels
        means = np.array([vectors[labels == group].mean(axis=0) for group in range(labels.max() + 1)])
        pooled = min(MOST_SPEAKERS, self.groups + self.groups_per_section * (len(sections) - 1))
        return np.asarray(ward(means, pooled)[labels])

    def representatives(self, vectors: Floats, groups: Ints) -> Ints:
        """For each vector, the index of the one that represents it, so that at most `max_segments` are left.

        In a small group every vector represents itself. A large group is sampled evenly, and each vector is
        represented by the most similar one in that sample.
        """
        chosen, largest = np.arange(len(groups)), max(1, self.max_segments // (groups.max() + 1))
        for group in np.flatnonzero(np.bincount(groups) > largest).tolist():
            members = np.flatnonzero(groups == group)
            sample = members[np.linspace(0, len(members) - 1, largest).astype(int)]
            centred = vectors[sample] - vectors[sample].mean(axis=0)
            likeness = (vectors[members] - vectors[sample].mean(axis=0)) @ centred.T
            chosen[members] = sample[(likeness / (np.linalg.norm(centred, axis=1) + 1e-9)).argmax(axis=1)]
            chosen[sample] = sample
        return chosen

    def _directions(self, vectors: Floats) -> Floats:
        """The centred vectors on their principal axes, scaled to unit length."""
        points = (vectors - vectors.mean(axis=0)) @ principal_axes(vectors, self.dimensions)
        return np.asarray(points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-9))
