"""Which systems a command runs."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from sail import config
from sail.config import SystemConfig
from sail.errors import SailError


def named(by_option: Sequence[str], by_override: Iterable[object]) -> list[str]:
    """`system=` picks among those of --systems, if both are given. Empty if neither is."""
    picked = list(map(str, by_override))
    known = {**{Path(name).stem: name for name in by_option}, **{name: name for name in by_option}}
    for name in picked:
        if by_option and name not in known:
            raise SailError(f"system={name} contradicts the option that names {', '.join(by_option)}")
    return list(dict.fromkeys([known.get(name, name) for name in picked] or by_option))


def take_one(by_option: str | None, overrides: dict[str, Any]) -> str | None:
    """The system of a command that runs one, if any is named. `system=` is taken out of `overrides`."""
    picked = [overrides.pop("system")] if "system" in overrides else []
    return next(iter(named([by_option] if by_option else [], picked)), None)


def check_settings(configs: Sequence[SystemConfig], keys: Iterable[str]) -> None:
    """One of the systems must have each of the settings."""
    for key in keys:
        if key != "system" and not any(key in each.settings for each in configs):
            raise config.unknown_setting(key, configs)
