"""A system that fuses other rows of the table by DOVER-Lap."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sail.config import SystemConfig
from sail.errors import SailError
from sail.settings import instantiate
from sail.system import SpeakerBounds

from ...cache.fingerprints import digest
from ...cache.store import Cache
from ...corpus.entries import Entry
from ..runs import Run
from .base import RecipeSystem, StoredTurns
from .fused_turns import FusedTurns


@dataclass(frozen=True, eq=False)
class Fusion(RecipeSystem):
    config: SystemConfig
    members: Sequence[Run]  # so it fuses their turns as they are after tuning

    @classmethod
    def of(cls, config: SystemConfig, runs: Sequence[Run]) -> "Fusion":
        """`runs` are the main rows. The setting `rows` names some of them, or is empty for all."""
        by_name, rows = {run.name: run for run in runs}, config.system.get("rows") or []
        names = list(dict.fromkeys(map(str, rows if isinstance(rows, list) else [rows]))) or list(by_name)
        if unknown := [name for name in names if name not in by_name]:
            raise SailError(f"{config.name} fuses {unknown[0]}, but this run has only {', '.join(by_name)}")
        if len(names) < 2:
            raise SailError(f"{config.name} needs two other rows or more, from --systems or --compare")
        fusion = cls(config, [by_name[name] for name in names])
        instantiate(fusion._method)  # a bad value is refused now
        return fusion

    @property
    def name(self) -> str:
        return self.config.name

    @property
    def description(self) -> dict[str, Any]:
        rows = {run.name: digest(run.system.description)[:12] for run in self.members}
        return {"system": {"name": self.name, "method": self._method, "rows": rows}}

    def turns(self, entry: Entry, bounds: SpeakerBounds, cache: Cache) -> StoredTurns:
        """A row that lacks the recording has no vote: an empty hypothesis would vote for silence."""
        if failed := [run.name for run in self.members if run.error]:
            raise SailError(f"it fuses {failed[0]}, which failed")
        voters = [run.system for run in self.members if not run.system.lacks(entry)]
        return FusedTurns(entry, self._method, [each.turns(entry, bounds, cache) for each in voters])

    def lacks(self, entry: Entry) -> bool:
        return all(run.system.lacks(entry) for run in self.members)

    @property
    def _method(self) -> dict[str, Any]:
        return dict(self.config.system["method"])
