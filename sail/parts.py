"""The kinds of part that a system is made of, and the values that pass between them.

    audio -> features -> segments -> partitions -> pick one -> refine -> turns

A part is a frozen dataclass of its settings. What it gives depends on those and its arguments alone, so
recipes can store it.
"""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from sail import intervals
from sail.arrays import Array, Floats, Ints
from sail.clustering.hierarchy import Ladder
from sail.features.frames import Features, is_audible
from sail.intervals import Intervals
from sail.io.audio import Audio
from sail.turns import Turn


@dataclass(frozen=True)
class Evidence:
    """All that is known of a recording before it is segmented."""

    audio: Audio  # decoded only if a part reads it
    features: Features
    activity: Array | None = None  # the output of the system's network, if it has one
    speech: Intervals | None = None  # speech regions that the user gave


@dataclass(frozen=True)
class Segments:
    """The units that are clustered. Each is one or more spans of frames; segments may overlap."""

    spans: Ints  # (spans, 2): [first, past-the-last) frames
    owners: Ints  # the segment that each span belongs to: sorted, from 0, none skipped
    tracks: dict[str, Array] = field(default_factory=dict)  # whatever else later parts read

    @classmethod
    def of_spans(cls, spans: Ints) -> "Segments":
        return cls(spans, np.arange(len(spans)))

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

    def frames_of(self, features: Features, chosen: Ints) -> tuple[Floats, Ints]:
        """The audible frames of some segments, one segment after another, and each one's span among them."""
        kept = np.isin(self.owners, chosen)
        times = intervals.indices(self.spans[kept])
        owners = np.repeat(self.owners[kept], self.spans[kept, 1] - self.spans[kept, 0])
        audible = is_audible(features.log_energy[times])
        edges = np.searchsorted(owners[audible], [chosen, chosen + 1])
        return features.frames[times[audible]], np.ascontiguousarray(edges.T)


class FrontEnd(Protocol):
    def extract(self, audio: Audio) -> Features: ...


class Network(Protocol):
    def __call__(self, audio: Audio) -> Array: ...


class Segmenter(Protocol):
    def __call__(self, evidence: Evidence) -> Segments: ...


class Clusterer(Protocol):
    def __call__(self, evidence: Evidence, segments: Segments) -> Ladder:
        """Called with at least two segments. Reads no threshold and no speaker count."""
        ...


class StoppingRule(Protocol):
    def __call__(self, scores: Floats) -> int:
        """The number of speakers, from a ladder's scores."""
        ...


class Refiner(Protocol):
    def __call__(self, evidence: Evidence, segments: Segments, labels: Ints) -> list[Turn]:
        """Turns from a label for each segment. Every label keeps some speech, so a given count holds."""
        ...
