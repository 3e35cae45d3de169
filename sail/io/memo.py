"""Keeping a stream of blocks in memory, if it fits."""

from collections.abc import Callable, Iterator
from typing import Generic, Protocol, TypeVar


class _Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


Block = TypeVar("Block", bound=_Sized)


class Memo(Generic[Block]):
    def __init__(self, max_bytes: int) -> None:
        self.has_given_up = False
        self._max_bytes = max_bytes
        self._kept: list[Block] | None = None

    def read(
        self, make: Callable[[], Iterator[Block]], is_wanted: Callable[[Block], bool] = lambda _: True
    ) -> Iterator[Block]:
        """The blocks of `make()`. After one whole reading that fits, they come from memory."""
        if self._kept is not None:
            yield from self._kept
            return
        kept: list[Block] = []
        room = self._max_bytes
        for block in make():
            room -= block.nbytes
            self.has_given_up |= room < 0 or not is_wanted(block)
            if self.has_given_up:
                kept.clear()
            else:
                kept.append(block)
            yield block
        if not self.has_given_up:
            self._kept = kept
