"""Which of a recording's channels work, and whether they tell more than one would.

A channel is broken if it is often much louder than the others, or drops out, and is never louder with a
voice. It is idle if it holds only steady sound. It is a copy if it is another channel, up to gain and sign.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sail.arrays import Bools, Floats, Ints
from sail.io.audio import Audio, Multichannel, channel_blocks, channel_count
from sail.io.mixing import mono_blocks
from sail.io.samples import BLOCK, SAMPLE_RATE, RawBlock, sliding
from sail.settings import Count, NonNegative, Positive, Share, configured

_SILENCE = 1e-20  # power


@dataclass(frozen=True)
class Channels:
    broken: Ints  # the numbers of those that would harm the mix
    distinct: Ints  # the numbers of those that are neither broken, idle nor copies

    @staticmethod
    def as_one() -> "Channels":
        return Channels(np.empty(0, np.int64), np.zeros(1, np.int64))


@dataclass(frozen=True)
class ChosenChannels(Multichannel):
    source: Audio
    numbers: tuple[int, ...]

    @classmethod
    def without(cls, source: Audio, numbers: Ints) -> "ChosenChannels":
        return cls(source, tuple(np.setdiff1d(np.arange(channel_count(source)), numbers).tolist()))

    def __str__(self) -> str:
        return str(self.source)

    def blocks(self) -> Iterator[Floats]:
        return mono_blocks((RawBlock(each, SAMPLE_RATE) for each in self.channel_blocks()), "mix", str(self))

    def channel_count(self) -> int:
        return len(self.numbers)

    def channel_blocks(self) -> Iterator[Floats]:
        return (block[list(self.numbers)] for block in channel_blocks(self.source))


class _Measures(NamedTuple):
    levels: Floats  # (frames, channels), in dB
    tested: Floats  # (tests, channels): the level in a tested frame, or NaN where there is no excess
    periodic: Bools  # (tests, channels)
    products: Floats  # (blocks, channels, channels)


@configured
class ChannelScreen:
    frame_samples: Count
    preemphasis: Share
    floor_quantile: Share  # of a channel's frames
    peak_frames: Count  # its peak is the level that this many frames reach
    min_contrast_db: NonNegative  # of its peak, or of a voice, over its floor
    excess_db: NonNegative  # over the median of the other channels, in a frame that is tested for a voice
    test_frames: Count  # one of this many is tested: that with most excess
    min_tests: Count
    min_pitch: Positive
    max_pitch: Positive
    decimation: Count  # of a frame in which a voice is looked for
    min_periodicity: Share  # a voice's autocorrelation at its period
    chance_tests: list[float]  # among this many tested frames of noise,
    chance_voiced: list[float]  # this many may seem voiced
    dropout_db: Positive  # under a channel's usual level against the others,
    dropout_share: Share  # in this many of the frames
    min_residual: Share  # of a channel's power that another must leave unexplained, or it is a copy

    def __call__(self, audio: Audio) -> Channels:
        if channel_count(audio) == 1:
            return Channels.as_one()
        blocks = sliding(channel_blocks(audio), BLOCK, BLOCK)
        parts = [self._measure(block) for block in blocks if block.shape[1] > self.frame_samples]
        if not parts:
            return Channels.as_one()
        measures = _Measures(*map(np.concatenate, zip(*parts, strict=True)))
        idle, broken = self._faults(measures)
        if (idle | broken).all():
            return Channels.as_one()
        distinct: list[int] = []
        for channel in np.flatnonzero(~idle & ~broken).tolist():
            if all(self._differ(measures.products, channel, other) for other in distinct):
                distinct.append(channel)
        return Channels(np.flatnonzero(broken), np.array(distinct))

    def _measure(self, block: Floats) -> _Measures:
        count = block.shape[1] // self.frame_samples
        frames = block[:, : count * self.frame_samples].reshape(len(block), count, -1)
        frames = frames - frames.mean(axis=2, keepdims=True)
        whole = self.frame_samples // self.decimation * self.decimation
        low = frames[..., :whole].reshape(len(block), count, -1, self.decimation) @ np.ones(
            self.decimation, "f4"
        )
        levels = _levels(frames)
        excess = np.pad(_excess(levels), [(0, 0), (0, -count % self.test_frames)], constant_values=-np.inf)
        chosen = excess.reshape(len(block), -1, self.test_frames).argmax(axis=2)
        at = np.arange(len(block))[:, None], chosen + np.arange(0, count, self.test_frames)
        tested = np.where(excess[at] > self.excess_db, levels[at], np.nan)
        # The voice itself must be louder here, and not only some hiss above it.
        periodic = _excess(_levels(low))[at] > self.excess_db
        periodic[periodic.copy()] = self._periodicity(low[at][periodic]) > self.min_periodicity
        # Microphones that are close together differ only at high frequencies.
        emphasised = block[:, 1:] - self.preemphasis * block[:, :-1]
        return _Measures(levels.T, tested.T, periodic.T, (emphasised @ emphasised.T)[None])

    def _periodicity(self, frames: Floats) -> Floats:
        # The root of the power flattens the spectrum, so that a narrow band of noise does not look periodic.
        correlations = np.fft.irfft(np.abs(np.fft.rfft(frames, 2 * frames.shape[1])))
        rate = SAMPLE_RATE / self.decimation
        lags = slice(int(rate / self.max_pitch), int(rate / self.min_pitch))
        return np.asarray(correlations[:, lags].max(axis=1) / (correlations[:, 0] + _SILENCE))

    def _faults(self, measures: _Measures) -> tuple[Bools, Bools]:
        """Which channels are idle, and which are broken."""
        levels, tested, periodic, _ = measures
        floors = np.quantile(levels, self.floor_quantile, axis=0) + self.min_contrast_db
        idle = np.sort(levels, axis=0)[-min(self.peak_frames, len(levels))] <= floors
        tests, voiced = (~np.isnan(tested)).sum(axis=0), (periodic & (tested > floors)).sum(axis=0)
        excess = _excess(levels.T)
        usual = np.quantile(excess, 1 - self.dropout_share, axis=1, keepdims=True)
        drops_out = (excess < usual - self.dropout_db).mean(axis=1) > self.dropout_share
        is_odd = (tests >= self.min_tests) | (drops_out & ((~idle).sum() > 2))
        return idle, is_odd & (voiced <= np.interp(tests, self.chance_tests, self.chance_voiced))

    def _differ(self, products: Floats, first: int, second: int) -> bool:
        """Whether, in any block, one channel is not the other at the gain that fits the whole recording."""
        own, shared, other = products[:, [first, first, second], [first, second, second]].T.astype(np.float64)
        gain = shared.sum() / other.sum()
        residuals = own - 2 * gain * shared + gain**2 * other
        return bool((residuals > self.min_residual * np.maximum(own, own.mean())).any())


def _levels(frames: Floats) -> Floats:
    return np.asarray(10 * np.log10(np.vecdot(frames, frames) / frames.shape[-1] + _SILENCE))


def _excess(levels: Floats) -> Floats:
    """Each row, less the median of the other rows."""
    others = [np.median(np.delete(levels, row, axis=0), axis=0) for row in range(len(levels))]
    return np.asarray(levels - np.array(others))
