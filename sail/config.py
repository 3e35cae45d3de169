"""Building a system from its YAML file in conf/, where each default is stated once.

A system's file holds its settings at the top level, and under `parts` the classes that read them.
"""

import copy
import logging
import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from sail.errors import SailError
from sail.settings import instantiate

if TYPE_CHECKING:
    from sail.pipeline import System

log = logging.getLogger(__name__)

# Keys of a system's file that describe it, and are not settings to override.
_STRUCTURE = ("features", "parts", "tune", "variants", "models")


def choices(group: str) -> list[str]:
    files = (resources.files("sail.conf") / group).iterdir()
    return sorted(file.name.removesuffix(".yaml") for file in files if file.name.endswith(".yaml"))


def default_system(models: Mapping[str, Path | None]) -> str:
    """The most accurate system whose download is known to work, or the one that a given model is for."""
    return "neural" if models.get("embedding") else "hybrid"


@cache
def _read(group: str, name: str) -> dict[str, Any]:
    if name not in choices(group):
        raise SailError(f"unknown {group} {name!r}; choose from {', '.join(choices(group))}")
    text = (resources.files("sail.conf") / group / f"{name}.yaml").read_text(encoding="utf-8")
    return dict(yaml.safe_load(text))


@dataclass(frozen=True)
class SystemConfig:
    name: str
    system: dict[str, Any]
    features: dict[str, Any]

    @classmethod
    def load(cls, name: str, group: str = "system") -> "SystemConfig":
        system = _read(group, name)
        return cls(name, system, _read("features", system["features"]))

    @property
    def settings(self) -> dict[str, Any]:
        """Everything that an override can change, under its dotted name."""
        system = {f"system.{key}": value for key, value in self.system.items() if key not in _STRUCTURE}
        features = {f"features.{key}": value for key, value in self.features.items() if key != "_target_"}
        return {**system, "features": self.system["features"], **features}

    @property
    def models(self) -> list[str]:
        return list(self.system.get("models", ()))

    def updated(self, overrides: Mapping[str, Any]) -> "SystemConfig":
        """A copy with overrides such as {"system.eta": 0.1}. `features` picks another front end."""
        front_end = str(overrides.get("features", self.system["features"]))
        features = _read("features", front_end) if "features" in overrides else self.features
        changed = SystemConfig(self.name, {**self.system, "features": front_end}, dict(features))
        known = changed.settings
        for key, value in overrides.items():
            if key not in known:
                raise unknown_setting(str(key), [changed])
            if key != "features":
                group, _, setting = key.partition(".")
                getattr(changed, group)[setting] = _like(known[key], value, key)
        return changed

    def locate_models(self, given: Mapping[str, Path | None]) -> dict[str, Path]:
        """The file of each network that the system needs: the one given, or else its default download."""
        if not self.models:
            return {}
        from sail.networks.models import locate

        return {name: locate(name, given.get(name)) for name in self.models}

    def parts(self, models: Mapping[str, Path | str] | None = None) -> dict[str, dict[str, Any]]:
        """Each part's class and arguments, with `${setting}` and `${models.name}` filled in."""
        files = {f"models.{name}": (models or {}).get(name) for name in self.models}
        values = {**self.system, **files}

        def filled(node: Any) -> Any:
            if isinstance(node, dict):
                return {key: filled(value) for key, value in node.items()}
            if isinstance(node, str) and node.startswith("${"):
                return copy.copy(values[node[2:-1]])
            return node

        return {"features": self.features, **filled(self.system["parts"])}

    def build(self, models: Mapping[str, Path | None] | None = None) -> "System":
        """`models` gives files for `segmentation` or `embedding`, in place of the default downloads."""
        from sail.pipeline import System

        parts = self.parts(self.locate_models(models or {}))
        return System(**{role: instantiate(part) for role, part in parts.items()})


def warn_of_unused(models: Mapping[str, Path | None], configs: Sequence[SystemConfig]) -> None:
    for name, file in models.items():
        if file and not any(name in config.models for config in configs):
            chosen = ", ".join(config.name for config in configs)
            log.warning(f"{file} is not used: no {name} model is needed by {chosen}")


def unknown_setting(key: str, configs: Sequence[SystemConfig]) -> SailError:
    known = sorted({setting for config in configs for setting in config.settings})
    alike = [setting for setting in known if setting.partition(".")[0] == key.partition(".")[0]]
    names = ", ".join(config.name for config in configs)
    return SailError(f"no setting {key!r} in {names}; choose from {', '.join(alike or known)}")


def _is_finite(number: Any) -> bool:
    """Unlike math.isfinite, it takes a whole number of any size."""
    return bool(abs(number) <= sys.float_info.max) if isinstance(number, int) else math.isfinite(number)


def _like(default: Any, value: Any, key: str) -> Any:
    """`value` as the type of the default, so that 8 and 8.0 name the same stored result."""
    is_number = isinstance(value, Real) and not isinstance(value, bool) and _is_finite(value)
    if type(default) in (int, float) and is_number and (isinstance(default, float) or value == int(value)):
        return type(default)(value)
    if default is None or (type(value) is type(default) and not isinstance(value, float)):
        return value
    kinds = {bool: "true or false", int: "a whole number", float: "a number", str: "text", list: "a list"}
    raise SailError(f"{key} must be {kinds[type(default)]}, not {value!r}")
