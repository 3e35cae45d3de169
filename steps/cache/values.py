"""The value of any step as an .npz file: its arrays, and a JSON layout that says how they fit together."""

import json
import pkgutil
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sail.arrays import Array
from sail.errors import SailError
from sail.io.npz import read_npz, write_npz

_LAYOUT = "layout"


def write_value(path: Path, value: Any) -> None:
    """A value is made of arrays, numbers, text, dataclasses, tuples, lists and mappings."""
    arrays: dict[str, Array] = {}
    layout = _layout(value, "value", arrays)
    write_npz(path, {_LAYOUT: np.frombuffer(json.dumps(layout).encode(), np.uint8), **arrays})


def read_value(path: Path) -> Any:
    arrays = read_npz(path)
    return _rebuilt(json.loads(arrays[_LAYOUT].tobytes()), arrays)


def read_fields(path: Path, *names: str) -> list[Any]:
    """Some fields of a stored dataclass, each an array or a number, without its other arrays."""
    members = json.loads(read_npz(path, [_LAYOUT])[_LAYOUT].tobytes())["fields"]
    stored = [f"value.{name}" for name in names if isinstance(members[name], dict)]
    arrays = read_npz(path, stored) if stored else {}
    return [_rebuilt(members[name], arrays) for name in names]


def _layout(value: Any, name: str, arrays: dict[str, Array]) -> Any:
    if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
        arrays[name] = np.asarray(value)
        return {"array" if isinstance(value, np.ndarray) else "number": name}
    if value is None or isinstance(value, int | float | str):
        return value
    kind = type(value)
    if is_dataclass(value) or _is_named_tuple(kind):
        names = (
            [field.name for field in fields(value) if field.init] if is_dataclass(value) else value._fields
        )
        members = {each: _layout(getattr(value, each), f"{name}.{each}", arrays) for each in names}
        return {"class": f"{kind.__module__}:{kind.__qualname__}", "fields": members}
    if isinstance(value, list | tuple | dict):
        items = value.items() if isinstance(value, dict) else value
        container = "dict" if isinstance(value, dict) else "list" if isinstance(value, list) else "tuple"
        return {container: [_layout(each, f"{name}.{at}", arrays) for at, each in enumerate(items)]}
    raise SailError(
        f"a {kind.__name__} cannot be stored; a step gives arrays, numbers and dataclasses of them"
    )


def _rebuilt(layout: Any, arrays: dict[str, Array]) -> Any:
    match layout:
        case {"array": name}:
            return arrays[name]
        case {"number": name}:
            return arrays[name][()]
        case {"class": name, "fields": members}:
            kind = pkgutil.resolve_name(name)
            if not (is_dataclass(kind) or _is_named_tuple(kind)):  # so a stored file can call nothing else
                raise TypeError(f"{name} is not a dataclass")
            return kind(**{key: _rebuilt(each, arrays) for key, each in members.items()})
        case dict():
            ((container, items),) = layout.items()
            return {"list": list, "tuple": tuple, "dict": dict}[container](_rebuilt(e, arrays) for e in items)
    return layout


def _is_named_tuple(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, tuple) and hasattr(kind, "_fields")
