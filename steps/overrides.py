"""Overrides in Hydra's grammar: `system.eta=0.1`, and in a sweep `system.eta=0.05,0.1`."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from sail.errors import SailError

if TYPE_CHECKING:
    from hydra.core.override_parser.types import Override


def is_override(word: str) -> bool:
    """Among the names of files. A file that exists is not one, whatever its name."""
    return bool(re.match(r"[+~]*[\w.]+=", word)) and not os.path.lexists(word)


def parse(texts: Iterable[str]) -> dict[str, "Override"]:
    """By key; of two with one key, the later counts. A key that adds a setting starts with `+`."""
    parsed = {}
    for text in texts:
        from hydra.core.override_parser.overrides_parser import OverridesParser  # slow, and often not needed
        from hydra.errors import HydraException

        try:
            override = OverridesParser.create().parse_override(text)
        except HydraException as error:
            cause = str(error).partition("\n")[0]
            raise SailError(
                f"{text!r} is not an option or an override such as system.eta=0.1: {cause}"
            ) from error
        if override.is_delete() or override.package:
            raise SailError(f"{text!r}: an override is `key=value`; settings cannot be deleted or moved")
        adds = override.is_add() or override.is_force_add()
        parsed["+" * (adds and not _is_of_systems(override.key_or_group)) + override.key_or_group] = override
    return parsed


def values(texts: Iterable[str]) -> dict[str, Any]:
    """The one value of each key."""
    parsed = parse(texts)
    for override in parsed.values():
        if override.is_sweep_override():
            raise SailError(f"{override.input_line!r} names several values; `sail sweep` tries each of them")
    return {key: override.value() for key, override in parsed.items()}


def split(overrides: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those about the recipe, and those about its systems."""
    systems = {key: value for key, value in overrides.items() if _is_of_systems(key)}
    return {key: value for key, value in overrides.items() if key not in systems}, systems


def written(value: Any) -> str:
    """A value as an override gives it."""
    if isinstance(value, list):
        return f"[{','.join(map(written, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{written(each)}" for key, each in value.items()) + "}"
    if isinstance(value, str):
        is_plain = re.fullmatch(r"(?!(true|false|null|nan|inf)$)[a-z][\w.-]*", value, re.I | re.A)
        return value if is_plain else "'" + value.replace("'", "\\'") + "'"
    return json.dumps(value)


def _is_of_systems(key: str) -> bool:
    return key.partition(".")[0] in ("system", "features", "device", "optimise")
