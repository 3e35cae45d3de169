"""Segments: the units that are clustered."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sail import intervals
from sail.arrays import Floats, Ints
from sail.features.frames import Features, is_audible


@dataclass(frozen=True)
class Segments:
    """Each segment is one or more spans of frames."""

    spans: Ints  # (spans, 2): [first, past-the-last) frames
    owners: Ints  # the segment that each span belongs to: sorted, from 0, none skipped

    @staticmethod
    def of_spans(spans: Ints) -> "Segments":
        return Segments(spans, np.arange(len(spans)))

    @staticmethod
    def of_frames(members: Sequence[Ints]) -> "Segments":
        """One segment for each sorted array of frames."""
        frames = np.concatenate([np.empty(0, np.int64), *members])
        owners = np.repeat(np.arange(len(members)), list(map(len, members)))
        firsts = np.flatnonzero((np.diff(frames, prepend=-2) != 1) | (np.diff(owners, prepend=-1) != 0))
        lasts = np.append(firsts, len(frames))[1:] - 1
        return Segments(np.column_stack([frames[firsts], frames[lasts] + 1]), owners[firsts])

    def __len__(self) -> int:
        return int(self.owners[-1]) + 1 if len(self.owners) else 0

    @property
    def starts(self) -> Ints:
        """The first frame of each segment."""
        return np.asarray(self.spans[np.searchsorted(self.owners, np.arange(len(self))), 0])

    @property
    def sizes(self) -> Ints:
        """The number of frames in each segment."""
        return np.bincount(self.owners, self.spans[:, 1] - self.spans[:, 0]).astype(np.int64)

    def frames(self) -> tuple[Ints, Ints]:
        """The frames of one segment after another, and the segment of each."""
        return intervals.indices(self.spans), np.repeat(self.owners, self.spans[:, 1] - self.spans[:, 0])

    def select(self, chosen: Ints) -> "Segments":
        """The segments with the sorted indices `chosen`, numbered again from 0."""
        kept = np.isin(self.owners, chosen)
        return Segments(self.spans[kept], np.searchsorted(chosen, self.owners[kept]))

    def neighbours(self) -> Ints:
        """(pairs, 2): each pair of segments of which the second starts exactly where the first ends."""
        order = np.argsort(self.spans[:, 0], kind="stable")
        spans, owners = self.spans[order], self.owners[order]
        touch = (spans[1:, 0] == spans[:-1, 1]) & (owners[1:] != owners[:-1])
        return np.asarray(np.column_stack([owners[:-1], owners[1:]])[touch])

    def frames_of(self, features: Features, chosen: Ints) -> tuple[Floats, Ints]:
        """The audible frames of the chosen segments, in one array, and each segment's span in it."""
        times, owners = self.select(chosen).frames()
        audible = is_audible(features.log_energy[times])
        edges = np.searchsorted(owners[audible], np.arange(len(chosen) + 1))
        return features.frames[times[audible]], np.column_stack([edges[:-1], edges[1:]])
