"""The kinds of part that a cascade is made of. `sail.pipeline.STEPS` says in which order they run.

A part is a frozen dataclass of its settings. What it gives depends on those and its arguments alone, so
recipes can store it. A part that reads the value of an optional step names that step's part in `needs`, as in
`needs = ("embedder",)`.
"""

from typing import Protocol

from sail.activity.evidence import Activity, Evidence
from sail.activity.posteriors import Posteriors
from sail.arrays import Floats, Ints
from sail.clustering.hierarchy import Hierarchy
from sail.embedding.embeddings import Embeddings
from sail.features.frames import Features
from sail.intervals import Intervals
from sail.io.audio import Audio
from sail.segmentation.segments import Segments
from sail.spatial.positions import Positions
from sail.spatial.screening import Channels
from sail.turns import Turn


class FrontEnd(Protocol):
    def extract(self, audio: Audio) -> Features: ...


class ChannelScreen(Protocol):
    def __call__(self, audio: Audio, /) -> Channels: ...


class Network(Protocol):
    def __call__(self, audio: Audio) -> Posteriors: ...


class ActivityDetector(Protocol):
    def __call__(self, features: Features, posteriors: Posteriors, speech: Intervals | None) -> Activity: ...


class Locator(Protocol):
    def __call__(self, evidence: Evidence, /) -> Positions:
        """Called with two or more distinct channels. It gives no position if they tell no people apart."""
        ...


class Segmenter(Protocol):
    def __call__(self, evidence: Evidence, /) -> Segments: ...


class Embedder(Protocol):
    def __call__(self, evidence: Evidence, segments: Segments, /) -> Embeddings:
        """Called with at least one segment. It may leave some out."""
        ...


class Clusterer(Protocol):
    def __call__(self, evidence: Evidence, segments: Segments, /) -> Hierarchy:
        """Called with at least two segments, which are `Embeddings` if the cascade has an embedder.

        It reads no threshold and no number of speakers.
        """
        ...


class StoppingRule(Protocol):
    def __call__(self, scores: Floats, /) -> int:
        """The number of speakers, from a hierarchy's scores."""
        ...


class Cut(Protocol):
    def __call__(self, segments: Segments, hierarchy: Hierarchy, count: int, /) -> Ints:
        """A label for each segment: `count` of them, or as many as there can be."""
        ...


class Refiner(Protocol):
    def __call__(self, evidence: Evidence, segments: Segments, labels: Ints, /) -> list[Turn]:
        """Turns from a label for each segment. Every label keeps some speech, so a given count holds."""
        ...
