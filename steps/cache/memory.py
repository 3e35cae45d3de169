"""What one job keeps in memory: the values that it used last, up to a budget in bytes."""

import sys
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np

Value = TypeVar("Value")

# A step on ten hours of audio takes up to 1.6 GB of its own, and a job must fit in 2 GB.
BUDGET_BYTES = 160 * 2**20


class Memory:
    def __init__(self, budget_bytes: int = BUDGET_BYTES) -> None:
        self._free_bytes = budget_bytes
        self._budget_bytes = budget_bytes
        self._kept: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()  # the latest is last
        # A value that is over the budget, but that a step still holds, is not loaded a second time.
        self._in_use: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    def get(self, name: Hashable, make: Callable[[], Value], hidden_bytes: int = 0) -> Value:
        """`hidden_bytes` is what the value takes outside its arrays, as a loaded network does."""
        if name in self._kept:
            self._kept.move_to_end(name)
            return cast(Value, self._kept[name][0])
        if (value := self._in_use.get(name)) is None:
            value = make()
        with suppress(TypeError):  # a list or a number has no weak reference
            self._in_use[name] = value
        if (size := size_of(value) + hidden_bytes) <= self._budget_bytes:
            self._kept[name] = value, size
            self._free_bytes -= size
            while self._free_bytes < 0:
                self._free_bytes += self._kept.popitem(last=False)[1][1]
        return cast(Value, value)


def size_of(value: Any) -> int:
    """The bytes of a value, with those of the arrays and numbers in it."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    if is_dataclass(value):
        members = [getattr(value, field.name, None) for field in fields(value)]
    elif isinstance(value, dict):
        members = list(value.values())
    else:
        members = list(value) if isinstance(value, list | tuple) else []
    return sys.getsizeof(value) + sum(map(size_of, members))
