"""Soft cannot-link and must-link constraints between clusters, from the network's local speakers."""

import numpy as np

from sail.activity.posteriors import ALONE, WINDOW, Posteriors
from sail.arrays import Floats, Ints
from sail.features.frames import FRAME_RATE
from sail.segmentation.segments import Segments
from sail.settings import Positive, configured


class LocalSpeakers:
    """The seconds that each segment spends as each local speaker of each window."""

    def __init__(self, posteriors: Posteriors, segments: Segments) -> None:
        times, owners = segments.frames()  # sorted, since subsegments do not overlap
        met: list[Ints] = [np.empty((0, 2), np.int64)]
        seconds: list[Floats] = [np.empty((0, 3), np.float32)]
        for window, start in enumerate(posteriors.starts.tolist()):
            inside = slice(*np.searchsorted(times, [start, start + WINDOW]))
            present, firsts = np.unique(owners[inside], return_index=True)
            alone = posteriors.by_frame(window)[times[inside] - start, ALONE]
            met.append(np.column_stack([present, np.full(len(present), window)]))
            seconds.append(np.add.reduceat(alone, firsts) / FRAME_RATE)
        self._segments, self._windows = np.concatenate(met).T
        self._seconds = np.concatenate(seconds)

    def seconds(self, labels: Ints) -> Floats:
        """(clusters, windows, local speakers)."""
        spoken = np.zeros((labels.max() + 1, self._windows.max(initial=0) + 1, 3), np.float32)
        np.add.at(spoken, (labels[self._segments], self._windows), self._seconds)
        return spoken


@configured
class Constraints:
    """How often the network hears two clusters as two local speakers, and how often as one.

    A cluster's presence as local speaker l of a window is p(l) = S(l) / (Σ S + prior_seconds), where S(l) is
    its seconds as that speaker. With sums over all windows, two clusters a and b have

        together = Σ (Σ_l pa(l)) (Σ_l pb(l)),    same = Σ Σ_l pa(l) pb(l),
        cannot_link = (together − same) / (together + prior_windows),
        must_link = same / (together + prior_windows).

    Both are near 0 for clusters that seldom share a window.
    """

    prior_seconds: Positive
    prior_windows: Positive

    def __call__(self, seconds: Floats) -> tuple[Floats, Floats]:
        """The two (clusters, clusters) tables, from `LocalSpeakers.seconds`."""
        presence = seconds / (seconds.sum(axis=2, keepdims=True) + self.prior_seconds)
        present, flat = presence.sum(axis=2), presence.reshape(len(presence), -1)
        together, same = present @ present.T, flat @ flat.T
        return (together - same) / (together + self.prior_windows), same / (together + self.prior_windows)
