"""What the systems that a YAML file builds have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from .base import RecipeSystem
from .setup import Setup
from .tuning import Tuning


@dataclass(frozen=True, eq=False)
class SystemFromFile(RecipeSystem):
    setup: Setup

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
