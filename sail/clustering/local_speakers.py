"""What the segmentation network says about pairs of clusters: two local speakers are two people."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sail import intervals
from sail.activity.posteriors import ALONE, WINDOW, probabilities
from sail.arrays import Floats, Ints
from sail.features.frames import FRAME_RATE
from sail.parts import Evidence, Segments

_HALF_PRESENT_SECONDS = 1.0  # of a cluster's speech in one window
_DOUBT = 0.5  # windows' worth of doubt in every share


class LocalSpeakers:
    def __init__(self, evidence: Evidence, segments: Segments) -> None:
        assert evidence.activity is not None
        times = intervals.indices(segments.spans)  # sorted, since pieces do not overlap
        owners = np.repeat(segments.owners, np.diff(segments.spans)[:, 0])
        met, seconds = [], []
        for number, window in enumerate(evidence.activity):
            inside = slice(*np.searchsorted(times, [window["start"], window["start"] + WINDOW]))
            present, firsts = np.unique(owners[inside], return_index=True)
            alone = probabilities(window)[times[inside] - window["start"], ALONE]
            met.append(np.column_stack([present, np.full(len(present), number)]))
            seconds.append(np.add.reduceat(alone, firsts) / FRAME_RATE)
        # For each meeting of a segment and a window, its seconds as each local speaker.
        self._segments, self._windows = np.concatenate(met).T
        self._seconds = np.concatenate(seconds)

    def shares(self, labels: Ints) -> tuple[Floats, Floats]:
        """(clusters, clusters) twice: of the windows that hold both, the share in which they are two local
        speakers, and the share in which they are one. Both are near 0 for clusters that seldom meet."""
        spoken = np.zeros((labels.max() + 1, self._windows.max() + 1, 3), np.float32)
        np.add.at(spoken, (labels[self._segments], self._windows), self._seconds)
        spoken /= spoken.sum(axis=2, keepdims=True) + _HALF_PRESENT_SECONDS
        present, flat = spoken.sum(axis=2), spoken.reshape(len(spoken), -1)
        together, same = present @ present.T, flat @ flat.T
        return (together - same) / (together + _DOUBT), same / (together + _DOUBT)


@dataclass(frozen=True)
class NetworkHints:
    """Makes a clusterer's score of two clusters up to e^`apart` times higher, or e^`same` times lower."""

    apart: float
    same: float

    def __call__(self, evidence: Evidence, segments: Segments) -> Callable[[Ints], Floats]:
        """From a label for each segment to a (clusters, clusters) table of factors."""
        local = LocalSpeakers(evidence, segments)

        def factors(labels: Ints) -> Floats:
            apart, same = local.shares(labels)
            return np.asarray(np.exp(self.apart * apart - self.same * same))

        return factors
