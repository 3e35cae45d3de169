"""Reading a recording on another device's clock."""

from collections.abc import Iterable, Iterator
from itertools import count

import numpy as np

from sail.arrays import Floats, compiled
from sail.io.samples import BLOCK, Tape

_TAPS, _PHASES = 32, 512


def warped(blocks: Iterable[Floats], channels: int, offset: float, drift: float) -> Iterator[Floats]:
    """y[n] = x(n + offset + drift * n). Without drift, samples are only moved, by a whole number."""
    tape, step, filters = Tape(blocks, channels), 1 + drift, _filters()
    for first in count(0, BLOCK):
        position = offset + step * first if drift else round(offset) + first
        start = int(np.floor(position)) - _TAPS // 2 + 1
        stretch = tape.read(start, start + int(step * BLOCK) + _TAPS + 2)
        length = min(BLOCK, int(np.ceil((tape.length - position) / step)))
        if length <= 0:
            return
        if drift:
            yield _interpolated(stretch, position % 1, step, length, filters)
        else:
            yield stretch[:, _TAPS // 2 - 1 :][:, :length]


def _filters() -> Floats:
    """Windowed sinc filters. Row p gives the signal p / _PHASES of a sample after the middle tap."""
    distances = np.arange(_TAPS) - (_TAPS // 2 - 1) - np.arange(_PHASES + 1)[:, None] / _PHASES
    filters: Floats = np.sinc(distances) * np.cos(np.pi * distances / _TAPS) ** 2
    return filters.astype(np.float32)


@compiled
def _interpolated(samples: Floats, first: float, step: float, length: int, filters: Floats) -> Floats:
    result = np.empty((len(samples), length), np.float32)
    for channel in range(len(samples)):
        for n in range(length):
            position = first + step * n
            whole = int(position)
            taps, near = filters[int((position - whole) * _PHASES + 0.5)], samples[channel, whole:]
            total = np.float32(0)
            for tap in range(_TAPS):
                total += taps[tap] * near[tap]
            result[channel, n] = total
    return result
