"""What the systems that a YAML file builds have in common."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from sail.system import SpeakerBounds

from ...cache.store import Cache
from ...corpus.entries import Entry
from .base import RecipeSystem, StoredTurns
from .fused_turns import DOVER_LAP, FusedTurns
from .setup import Setup
from .tuning import Tuning


@dataclass(frozen=True, eq=False)
class SystemFromFile(RecipeSystem):
    setup: Setup

    @abstractmethod
    def turns_of_array(self, array: Entry, bounds: SpeakerBounds, cache: Cache) -> StoredTurns: ...

    def arrays(self, entry: Entry) -> Sequence[Entry]:
        """What it is run on: the recording, or each of its microphone arrays if they are not in step."""
        return entry.arrays

    def turns(self, entry: Entry, bounds: SpeakerBounds, cache: Cache) -> StoredTurns:
        hypotheses = [self.turns_of_array(array, bounds, cache) for array in self.arrays(entry)]
        return FusedTurns(entry, DOVER_LAP, hypotheses) if len(hypotheses) > 1 else hypotheses[0]

    @property
    def name(self) -> str:
        return self.setup.config.name

    @property
    def description(self) -> dict[str, Any]:
        return self.setup.description

    def check(self) -> None:
        self.setup.build()

    @cached_property
    def tuning(self) -> Tuning | None:
        return Tuning.of(self.setup.config)

    @cached_property
    def settings(self) -> Mapping[str, Any]:
        return self.setup.settings

    def with_settings(self, values: Mapping[str, Any]) -> Self:
        return replace(self, setup=self.setup.with_settings(values))
