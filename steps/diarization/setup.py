"""A system with all its settings fixed, and the hash of each of its parts."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sail.config import SystemConfig
from sail.settings import instantiate

from ..cache.features import FrontEnd
from ..cache.fingerprints import code_digest, digest, part_digest

if TYPE_CHECKING:
    from sail.parts import StoppingRule
    from sail.pipeline import System


class HashedFile(NamedTuple):
    path: Path
    digest: str


@dataclass(frozen=True, eq=False)
class Setup:
    config: SystemConfig
    models: Mapping[str, HashedFile]

    @property
    def tuning(self) -> dict[str, Any]:
        """The `tune` entry of the system's file: `setting`, `symbol`, `score`, `low`, `high` and `log`."""
        return dict(self.config.system["tune"])

    @property
    def threshold_key(self) -> str:
        return f"system.{self.tuning['setting']}"

    @property
    def threshold(self) -> float:
        return float(self.config.settings[self.threshold_key])

    def with_threshold(self, value: float) -> "Setup":
        return Setup(self.config.updated({self.threshold_key: value}), self.models)

    @cached_property
    def front_end(self) -> FrontEnd:
        return FrontEnd(self.config.features)

    @cached_property
    def keys(self) -> dict[str, str]:
        """By part. A model counts by its content, wherever its file is."""
        parts = self.config.parts({name: model.digest for name, model in self.models.items()})
        return {role: digest(part_digest(part), code_digest("sail.pipeline")) for role, part in parts.items()}

    def stop(self) -> "StoppingRule":
        """The stopping rule alone: picking from stored ladders needs no other part."""
        rule: StoppingRule = instantiate(self.config.parts()["stop"])
        return rule

    def build(self) -> "System":
        return self.config.build({name: model.path for name, model in self.models.items()})
