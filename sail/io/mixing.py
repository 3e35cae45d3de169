"""From the channels of a source to those that were asked for, at 16 kHz."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

from sail.arrays import Floats
from sail.errors import SailError
from sail.io.resampling import resampled
from sail.io.samples import RawBlock

Channel = int | Literal["mix"] | None


def mono_blocks(blocks: Iterable[RawBlock], channel: Channel, name: str) -> Iterator[Floats]:
    """One channel, counted from 0, or else the mix."""

    def one(samples: Floats) -> Floats:
        if channel is None or channel == "mix":
            return mixed(samples)
        if not 0 <= channel < len(samples):
            raise SailError(f"{name}: no channel {channel}; it has {len(samples)}, counted from 0")
        return samples[channel, :]

    for block in resampled(RawBlock(one(samples)[None], rate) for samples, rate in blocks):
        yield block[0]


def all_channels(blocks: Iterable[RawBlock], count: int) -> Iterator[Floats]:
    """Always `count` channels. Where a file changes to another number midway, each of them holds the mix."""
    for block in resampled(blocks):
        yield block if len(block) == count else np.tile(mixed(block), (count, 1))


def mixed(planes: Floats) -> Floats:
    """The mean of the channels, with any that mirrors the loudest turned over so that it cannot cancel it."""
    if len(planes) == 1:
        return planes.reshape(-1)
    products = planes @ planes.T
    energies = products.diagonal()
    loudest = int(energies.argmax())
    mirrored = products[loudest] < -0.7 * np.sqrt(energies) * np.sqrt(energies[loudest])
    weights = np.where(mirrored == mirrored[0], 1, -1) / len(planes)
    mono: Floats = weights.astype(np.float32) @ planes
    return mono
