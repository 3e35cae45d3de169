"""Spreading one recording's work over the cores that it may use, without changing the result."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_allowed: ContextVar[int] = ContextVar("threads", default=1)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def available() -> int:
    """How many threads the running call may use: 1, unless it is inside `using`."""
    return _allowed.get()


class _OneBlasThread:
    """Holds BLAS at one thread from the first call's start to the last call's end, in any order.

    threadpoolctl lets only the thread that set a limit lift it, so a thread of our own does both.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls = 0
        self._holder: threading.Thread
        self._release: threading.Event

    def __enter__(self) -> None:
        with self._lock:
            if not self._calls:
                is_held, self._release = threading.Event(), threading.Event()
                arguments = (_libraries(), is_held, self._release)
                self._holder = threading.Thread(target=self._hold, args=arguments, daemon=True)
                self._holder.start()
                is_held.wait()
            self._calls += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._calls -= 1
            if not self._calls:
                self._release.set()
                self._holder.join()

    @staticmethod
    def _hold(libraries: ThreadpoolController, is_held: threading.Event, release: threading.Event) -> None:
        try:
            with libraries.select(user_api="blas").limit(limits=1):
                is_held.set()
                release.wait()
        finally:
            is_held.set()  # after an error too, or the caller would wait for ever


_ONE_BLAS_THREAD = _OneBlasThread()


@contextmanager
def using(count: int | None = None) -> Iterator[None]:
    """Let `ordered_map` use `count` threads, by default one a core.

    BLAS gets one thread: its own would crowd ours, and would make sums depend on their number.
    """
    token = _allowed.set(min(count or cores(), cores()))
    try:
        # Some libraries have one limit for the whole process, and others one for each thread.
        with _ONE_BLAS_THREAD, _libraries().limit(limits=1):
            yield
    finally:
        _allowed.reset(token)


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on the available threads, and never more than a few items ahead of its reader."""
    count = available()
    if count == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(count)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _libraries() -> ThreadpoolController:
    import numpy  # noqa: F401  # only a library that is loaded can be found

    return ThreadpoolController()
