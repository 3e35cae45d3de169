"""What a recipe, a sweep and the report need of a system: a recording's turns, as a stored result."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sail.clustering.hierarchy import Hierarchy
from sail.segmentation.segments import Segments
from sail.system import SpeakerBounds
from sail.turns import Turn

from ...cache.store import Cache, Stored, read_json
from ...corpus.entries import Entry
from .tuning import Tuning


class StoredTurns(Stored[list[Turn]]):
    kind = "turns"

    def load(self, path: Path) -> list[Turn]:
        return list(map(Turn._make, read_json(path)))


class Dendrogram(NamedTuple):
    segments: Segments
    hierarchy: Hierarchy
    clusters: int  # where it is cut
    threshold: float | None  # that the stopping rule compares the hierarchy's scores with


class RecipeSystem(ABC):
    """Only the abstract members are required. The others are abilities that a system may have."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def description(self) -> dict[str, Any]:
        """For config.yaml: all that its turns depend on, beside the recording."""

    @abstractmethod
    def turns(self, entry: Entry, bounds: SpeakerBounds, cache: Cache) -> StoredTurns:
        """`cache` can be asked for what `analysed` names, since that is in the store by now."""

    def check(self) -> None:  # noqa: B027
        """Raise a SailError now for a bad setting, and not once for each recording."""

    def lacks(self, entry: Entry) -> bool:
        """Whether it has no output for a recording. Its turns are then empty."""
        return False

    def extracted(self, entry: Entry) -> list[Stored[Any]]:
        """What stage 1 stores: results that depend on the audio alone."""
        return []

    def analysed(self, entry: Entry) -> list[Stored[Any]]:
        """What stage 2 stores: results that no threshold and no number of speakers changes."""
        return []

    def embeddings(self, entry: Entry) -> Stored[Segments] | None:
        """The result of stage 2 that has a vector for each subsegment."""
        return None

    def dendrogram(self, entry: Entry, bounds: SpeakerBounds, cache: Cache) -> Dendrogram | None:
        return None

    @property
    def tuning(self) -> Tuning | None:
        return None

    @property
    def settings(self) -> Mapping[str, Any]:
        """By their names without `system.`, as in the system's file."""
        return {}

    def with_settings(self, values: Mapping[str, Any]) -> "RecipeSystem":
        """A copy with other values for some of `settings`."""
        return self
