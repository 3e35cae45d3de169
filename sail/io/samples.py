"""The form of all audio inside SAIL (16 kHz float32, in blocks), its limits, and work on plain blocks."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from sail.arrays import Array, Floats
from sail.errors import SailError

SAMPLE_RATE = 16000
BLOCK = 8 * SAMPLE_RATE  # samples
MAX_HOURS = 24
_SAMPLE_RATES = range(1000, 768001)


class RawBlock(NamedTuple):
    """Samples at the rate of their source."""

    samples: Floats  # (channels, samples), full scale at 1
    rate: int

    @property
    def nbytes(self) -> int:
        return self.samples.nbytes


def full_scale(samples: Array) -> Floats:
    """Samples of any type as float32, with full scale at 1."""
    if samples.dtype.kind == "f":
        return samples.astype(np.float32, copy=False)
    # 64-bit integers are what numpy makes of a list of 16-bit samples.
    half_range = 2.0 ** (8 * samples.itemsize - 1 if samples.itemsize < 8 else 15)
    scaled: Floats = np.multiply(samples, 1 / half_range, dtype=np.float32)
    return scaled - 1 if samples.dtype.kind == "u" else scaled


def as_pcm16(samples: Floats) -> Array:
    """The inverse of `full_scale` for 16 bits. Samples beyond full scale are clipped."""
    return np.asarray(np.clip(np.rint(samples * 32768), -32768, 32767), np.int16)


def checked_rate(rate: int, name: str) -> int:
    if rate not in _SAMPLE_RATES:
        raise SailError(f"{name}: a sample rate of {rate!r} Hz is not a whole number from 1,000 to 768,000")
    return rate


def check_length(seconds: float, name: str) -> None:
    if seconds > MAX_HOURS * 3600:
        raise SailError(f"{name}: longer than the limit of {MAX_HOURS} hours a recording; split it first")


def check_finite(samples: Floats, name: str) -> None:
    if not np.isfinite(samples).all():
        raise SailError(f"{name}: some samples are not finite numbers (NaN or infinity)")


def sliding(blocks: Iterable[Floats], length: int, hop: int) -> Iterator[Floats]:
    """Windows of `length` samples every `hop`, on the last axis. The last is shorter, and may be empty."""
    pending: list[Floats] = []
    waiting = 0
    for block in blocks:
        pending.append(block)
        waiting += block.shape[-1]
        if waiting >= length:
            samples = np.concatenate(pending, axis=-1)
            while samples.shape[-1] >= length:
                yield samples[..., :length]
                samples = samples[..., hop:]
            pending, waiting = [samples], samples.shape[-1]
    if pending:
        yield np.concatenate(pending, axis=-1)


def side_by_side(sources: Sequence[Iterable[Floats]], counts: Sequence[int]) -> Iterator[Floats]:
    """Blocks with the channels of all sources, which have `counts` of them. One that ends early is silent."""
    first_rows = np.cumsum([0, *counts])
    for parts in zip_longest(*(sliding(source, BLOCK, BLOCK) for source in sources)):
        present = [(row, part) for row, part in zip(first_rows, parts, strict=False) if part is not None]
        if length := max(part.shape[1] for _, part in present):
            block = np.zeros((first_rows[-1], length), np.float32)
            for row, part in present:
                block[row : row + len(part), : part.shape[1]] = part
            yield block


class Tape:
    """Any stretch of a stream of (channels, samples) blocks, asked for in order. Outside it is silence."""

    def __init__(self, blocks: Iterable[Floats], channels: int) -> None:
        self._blocks, self._channels = iter(blocks), channels
        self._held: deque[tuple[int, Floats]] = deque()  # each with the number of its first sample
        self.length = 0  # samples read so far; once it is less than a `stop`, the length of the stream

    def read(self, start: int, stop: int) -> Floats:
        """Samples before `start` are forgotten."""
        while True:
            while self._held and self._held[0][0] + self._held[0][1].shape[1] <= start:
                self._held.popleft()
            if self.length >= stop or (block := next(self._blocks, None)) is None:
                break
            self._held.append((self.length, block))
            self.length += block.shape[1]
        stretch = np.zeros((self._channels, stop - start), np.float32)
        for first, block in self._held:
            part = block[:, max(start - first, 0) : max(stop - first, 0)]
            stretch[:, max(first - start, 0) :][:, : part.shape[1]] = part
        return stretch
