"""Linear discriminant analysis of the segmentation network's LSTM states, within recordings.

Speakers are compared only with others of their own recording, so the directions tell people apart, not rooms.
"""

from collections.abc import Collection, Iterable

import numpy as np
from scipy.linalg import eigh

from sail.arrays import Floats

DIMENSIONS = 32
SHRINKAGE = 0.5  # of each state's own variance, added to the scatter within speakers
PURITY = 0.85  # of a subsegment that is used
MOST_SEGMENTS = 150  # a recording with more counts for less than their number
KNEE = 0.3  # a direction with this share of the best one's ratio is scaled by √½


class Discriminants:
    def __init__(self, recordings: Iterable[tuple[Floats, Floats, list[str]]]) -> None:
        """A recording is its subsegments' mean states, each speaker's seconds in each, and their names."""
        within, freedom, means, voices = 0.0, 0.0, [], []
        for states, seconds, names in recordings:
            pure = seconds.max(axis=1) > PURITY * seconds.sum(axis=1)
            speakers, labels, counts = np.unique(
                seconds[pure].argmax(axis=1), return_inverse=True, return_counts=True
            )
            if len(speakers):
                states, weight = states[pure], min(1.0, (MOST_SEGMENTS / len(labels)) ** 0.5)
                centres = np.eye(len(speakers))[labels].T @ states / counts[:, None]
                residuals = states - centres[labels]
                within, freedom = (
                    within + weight * residuals.T @ residuals,
                    freedom + weight * (len(labels) - len(counts)),
                )
                means.append((centres - states.mean(axis=0)) * np.sqrt(weight * counts)[:, None])
                voices += [names[speaker] for speaker in speakers]
        within /= freedom
        spreads, axes = np.linalg.eigh(within + np.diag(SHRINKAGE * within.diagonal() + 1e-7))
        self._whitener, self._voices = axes / np.sqrt(spreads), np.array(voices)
        self._means = np.vstack(means) @ self._whitener
        self._products = self._means @ self._means.T

    def projection(self, without: Collection[str] = ()) -> Floats:
        """(states, DIMENSIONS). It tells the voices of its fit apart too well, so some can be left out."""
        kept = np.flatnonzero(~np.isin(self._voices, list(without)))
        ratios, mixes = eigh(
            self._products[np.ix_(kept, kept)], subset_by_index=(len(kept) - DIMENSIONS, len(kept) - 1)
        )
        directions = self._means[kept].T @ (mixes / np.sqrt(ratios + KNEE * ratios[-1]))
        return (self._whitener @ directions)[:, ::-1].astype(np.float32)
