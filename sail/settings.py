"""Classes whose fields are settings, with their defaults in `conf/parts/`.

Each file there maps the full name of a class to the defaults of its fields. A system's file names the class
as a `_target_`, and gives only the values that differ. For example:

    @configured                          sail.sections.Sections:
    class Sections:                        seconds: 1200.0
        seconds: Positive
"""

import math
import pkgutil
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import resources
from numbers import Integral, Real
from typing import Annotated, Any, NamedTuple, TypeVar, dataclass_transform, get_args

import yaml

from sail.errors import SailError

Part = TypeVar("Part")


class Within(NamedTuple):
    """The allowed values of a setting, as in `seconds: Annotated[float, Within(0.5, 10)]`."""

    low: float
    high: float = math.inf

    def check(self, name: str, value: Any) -> None:
        if not (isinstance(value, Real) and self.low <= float(value) <= self.high):
            allowed = (
                f"from {self.low:g} to {self.high:g}" if self.high < math.inf else f"at least {self.low:g}"
            )
            raise SailError(f"the setting {name} is {value!r}; it must be {allowed}")


Count = Annotated[int, Within(1)]
Whole = Annotated[int, Within(0)]
Positive = Annotated[float, Within(1e-12)]
NonNegative = Annotated[float, Within(0)]
Share = Annotated[float, Within(0, 1)]


def parse_yaml(text: str) -> Any:
    return yaml.load(text, yaml.CSafeLoader)


@cache
def part_defaults() -> dict[str, dict[str, Any]]:
    """The defaults in all files of `conf/parts/`, by the full name of their class."""
    folder = resources.files("sail.conf") / "parts"
    files = (file for file in folder.iterdir() if file.name.endswith(".yaml"))
    return {name: values for file in files for name, values in parse_yaml(file.read_text("utf-8")).items()}


@dataclass_transform(frozen_default=True)
def configured(cls: type[Part]) -> type[Part]:
    """Make a frozen dataclass that takes its defaults from `conf/parts/` and checks its fields' ranges."""
    for name, value in part_defaults().get(f"{cls.__module__}.{cls.__qualname__}", {}).items():
        setattr(cls, name, field(default_factory=partial(instantiate, value)))
    kinds: dict[str, Any] = cls.__annotations__
    # The fields whose type is `Annotated[type, Within(...)]`.
    limited = {name: get_args(kind) for name, kind in kinds.items() if hasattr(kind, "__metadata__")}
    own_checks = getattr(cls, "__post_init__", lambda _: None)

    def check(self: Part) -> None:
        for name, (kind, limit) in limited.items():
            limit.check(name, value := getattr(self, name))
            if kind is int and not isinstance(value, Integral):
                raise SailError(f"the setting {name} is {value!r}; it must be a whole number")
        own_checks(self)

    cls.__post_init__ = check  # type: ignore[attr-defined]
    return dataclass(frozen=True)(cls)


def from_conf() -> Any:
    """Tells a type checker that a field has a default. `configured` puts in the value from `conf/parts/`."""


def shipped(cls: type[Part]) -> Part:
    """An instance with every default. Unlike `cls()`, a type checker accepts this."""
    return cls()


def instantiate(node: Any) -> Any:
    """Build the object that a mapping's `_target_` names, with its other keys as arguments.

    This is Hydra's convention. Hydra's own function takes longer to import than a short clip takes to
    diarize.
    """
    if not (isinstance(node, dict) and "_target_" in node):
        return node
    arguments = {key: instantiate(value) for key, value in node.items() if key != "_target_"}
    return pkgutil.resolve_name(node["_target_"])(**arguments)
