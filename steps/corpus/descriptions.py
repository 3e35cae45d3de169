"""A recording's audio as JSON: which files or commands it comes from, and what is done with them."""

import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from sail.errors import SailError


def described(value: Any, name_of: Callable[[Path], str]) -> Any:
    """An Audio is its class under `type`, and its fields that differ from their defaults."""
    if isinstance(value, Path):
        return {"file": name_of(value)}
    if isinstance(value, tuple | list):
        return [described(item, name_of) for item in value]
    if not is_dataclass(value):
        return value
    own = {name: described(content, name_of) for name, content in _fields(value).items()}
    return {"type": f"{type(value).__module__}.{type(value).__name__}", **own}


def rebuilt(description: Any, folder: Path) -> Any:
    """The inverse of `described`. Relative names of files count from `folder`."""
    if isinstance(description, list):
        return tuple(rebuilt(item, folder) for item in description)
    if not isinstance(description, dict):
        return description
    if "file" in description:
        return folder / description["file"]
    kind = pkgutil.resolve_name(description["type"]) if description["type"].startswith("sail.") else None
    if not (isinstance(kind, type) and is_dataclass(kind)):
        raise SailError(f"{description['type']} is not a kind of audio")
    return kind(**{name: rebuilt(value, folder) for name, value in description.items() if name != "type"})


def parts_of(value: Any) -> Iterator[Any]:
    """An Audio, and every one that it is made of."""
    if isinstance(value, tuple | list):
        for item in value:
            yield from parts_of(item)
    elif is_dataclass(value):
        yield value
        yield from parts_of(list(_fields(value).values()))


def _fields(value: Any) -> dict[str, Any]:
    given = (each for each in fields(value) if each.init and getattr(value, each.name) != each.default)
    return {each.name: getattr(value, each.name) for each in given}
