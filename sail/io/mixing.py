"""From the channels of a source to those that were asked for, at 16 kHz."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from sail.arrays import Bools, Floats
from sail.errors import SailError
from sail.io.resampling import resampled
from sail.io.samples import RawBlock
from sail.settings import Count, NonNegative, Positive, Share, configured, shipped

Channel = int | Literal["mix"] | None

_SPARSE = 31  # every so many samples are enough to show the sign of a correlation


def mono_blocks(blocks: Iterable[RawBlock], channel: Channel, name: str) -> Iterator[Floats]:
    """One channel, counted from 0, or else the mix."""
    if channel is None or channel == "mix":
        mono = shipped(Downmix).mixed(blocks)
    else:
        mono = (one_channel(block, channel, name) for block in blocks)
    return (block[0] for block in resampled(mono))


def one_channel(block: RawBlock, channel: int, name: str) -> RawBlock:
    if not 0 <= channel < len(block.samples):
        raise SailError(f"{name}: no channel {channel}; it has {len(block.samples)}, counted from 0")
    return RawBlock(block.samples[[channel]], block.rate)


def all_channels(blocks: Iterable[RawBlock], count: int) -> Iterator[Floats]:
    """Always `count` channels. Where a file changes to another number midway, each of them holds the mix."""
    for found, run in groupby(blocks, lambda block: len(block.samples)):
        if found == count:
            yield from resampled(run)
        else:
            yield from (np.tile(block, (count, 1)) for block in resampled(shipped(Downmix).mixed(run)))


class _Levels(NamedTuple):
    """The power of each channel's quiet and loud frames in one block."""

    floor: Floats
    peak: Floats


@configured
class Downmix:
    """The mean of the channels. An inverted one is turned over, and one with only loud noise is left out."""

    mirror_correlation: Share
    frame_seconds: Positive
    samples_per_frame: Count
    floor_percentile: NonNegative
    peak_percentile: NonNegative
    speech_range_db: NonNegative
    excess_noise_db: NonNegative
    harmless_noise_db: NonNegative
    lookahead_seconds: NonNegative

    def mixed(self, blocks: Iterable[RawBlock]) -> Iterator[RawBlock]:
        for count, run in groupby(blocks, lambda block: len(block.samples)):
            if count == 1:
                yield from run
                continue
            for (samples, rate), usable in self.with_usable(run):
                few = np.ascontiguousarray(samples[:, ::_SPARSE])
                if (products := few @ few.T).min() < 0:  # only then can a channel be inverted
                    products = samples @ samples.T
                weights = self.signs(products, usable) / count
                yield RawBlock((weights.astype(np.float32) @ samples)[None], rate)

    def signs(self, products: Floats, usable: Bools) -> Floats:
        """For each channel 1, -1 if it is inverted, or 0 if it is not usable. `products` is X Xᵀ."""
        energies = products.diagonal()
        loudest = int(np.where(usable, energies, -1).argmax())
        limits = self.mirror_correlation * np.sqrt(energies) * np.sqrt(energies[loudest])
        mirrored = products[loudest] < -limits
        signs: Floats = np.where(mirrored == mirrored[usable.argmax()], 1.0, -1.0) * usable
        return signs

    def with_usable(self, blocks: Iterable[RawBlock]) -> Iterator[tuple[RawBlock, Bools]]:
        """Each block, and which of its channels are not drowned in noise.

        A block that seems to have such a channel waits for `lookahead_seconds`. By then its speaker may have
        spoken, or the other channels may have shown what speech is like.
        """
        waiting: deque[tuple[RawBlock, Floats]] = deque()
        seconds, levels = 0.0, None
        for block in blocks:
            levels = self._levels(block, levels)
            waiting.append((block, levels.floor))
            seconds += block.samples.shape[1] / block.rate
            while waiting and (
                seconds > self.lookahead_seconds or self._has_speech(waiting[0][1], levels).all()
            ):
                first, floor = waiting.popleft()
                seconds -= first.samples.shape[1] / first.rate
                yield first, self._usable(floor, levels)
        for block, floor in waiting:
            assert levels is not None
            yield block, self._usable(floor, levels)

    def _levels(self, block: RawBlock, earlier: _Levels | None) -> _Levels:
        """This block's floor, and the highest peak so far."""
        channels, length = block.samples.shape
        size = min(round(self.frame_seconds * block.rate), length)
        frames = block.samples[:, : length - length % size].reshape(channels, -1, size)
        power = np.ascontiguousarray(frames[..., :: max(1, size // self.samples_per_frame)]).var(axis=2)
        ranks = np.array([self.floor_percentile, self.peak_percentile]) / 100 * (power.shape[1] - 1)
        floor, peak = np.sort(power)[:, np.rint(ranks).astype(int)].T
        return _Levels(floor, np.maximum(peak, earlier.peak) if earlier else peak)

    def _has_speech(self, floor: Floats, levels: _Levels) -> Bools:
        return levels.peak > floor * 10 ** (self.speech_range_db / 10)

    def _usable(self, floor: Floats, levels: _Levels) -> Bools:
        has_speech = self._has_speech(floor, levels)
        if has_speech.all() or not has_speech.any():
            return np.ones(len(floor), bool)
        like_others = np.median(floor[has_speech]) * 10 ** (self.excess_noise_db / 10)
        harmless = np.median(levels.peak[has_speech]) * 10 ** (-self.harmless_noise_db / 10)
        usable: Bools = has_speech | (floor <= max(like_others, harmless))
        return usable
