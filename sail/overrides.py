"""Settings as a tree of mappings: listing them by dotted name, and changing one."""

import math
import sys
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

from sail.errors import SailError

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text", list: "a list"}


def leaves(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each setting's dotted name and value. A `_target_` or a `${name}` is not a setting."""
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{name}.")
        elif name != "_target_" and reference(value) is None:
            yield f"{prefix}{name}", value


def reference(value: Any) -> str | None:
    """The name in a value of the form `${name}`, or None for any other value."""
    return value[2:-1] if isinstance(value, str) and value.startswith("${") and value.endswith("}") else None


def set_nested(tree: Any, key: str, value: Any) -> None:
    """Set the value under a dotted name, whose parents exist. In a list, a name is an index."""
    name, _, rest = key.partition(".")
    place = int(name) if isinstance(tree, list) else next((each for each in tree if str(each) == name), name)
    if rest:
        set_nested(tree[place], rest, value)
    else:
        tree[place] = value


def like(default: Any, value: Any, key: str) -> Any:
    """`value`, converted to the type of the default. So 8 and 8.0 lead to the same stored result."""
    is_number = isinstance(value, Real) and not isinstance(value, bool) and _is_finite(value)
    if type(default) in (int, float) and is_number and (isinstance(default, float) or value == int(value)):
        return type(default)(value)
    if default is None or (type(value) is type(default) and not isinstance(value, float)):
        return value
    raise SailError(f"{key} must be {_KINDS[type(default)]}, not {value!r}")


def _is_finite(number: Any) -> bool:
    """Unlike math.isfinite, it takes a whole number of any size."""
    return bool(abs(number) <= sys.float_info.max) if isinstance(number, int) else math.isfinite(number)
