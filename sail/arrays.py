"""Array types, small operations that many modules share, and the way that inner loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])


def one_hot(labels: Ints) -> Floats:
    """(items, labels) float32: 1 where the item has the label. Labels count from 0."""
    return np.asarray(np.eye(labels.max() + 1, dtype=np.float32)[labels])


def compiled(function: Function) -> Function:
    """Compile with numba, cached on disk. Sums may be reordered, so they vectorise; infinities stay exact.

    numba notices edits to the function's own file only, so a kernel calls no kernel of another file.
    """
    import numba  # late: scoring and --help do without it

    flags = {"reassoc", "contract", "arcp", "nsz"}
    kernel = numba.njit(nogil=True, fastmath=flags, error_model="numpy")(function)
    if kernel is not function:  # NUMBA_DISABLE_JIT gives the function back
        with suppress(RuntimeError):  # no folder can be written, as in some containers: compile in each run
            kernel.enable_caching()
    return cast(Function, kernel)
