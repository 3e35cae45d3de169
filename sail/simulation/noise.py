"""Stationary coloured noise."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sail.arrays import Floats
from sail.io.audio import SAMPLE_RATE, Audio
from sail.simulation.filters import convolved

_TAPS = 512


def colouring(slope: float) -> Floats:
    """A filter under which white noise's power falls as 1 / f ** slope above 100 Hz: 1 is pink, 2 brown."""
    gains = np.maximum(np.fft.rfftfreq(_TAPS, 1 / SAMPLE_RATE), 100) ** (-slope / 2)
    return np.asarray(np.fft.fftshift(np.fft.irfft(gains)) * np.hanning(_TAPS), np.float32)


def plus_noise(
    blocks: Iterable[Floats], power: float, colour: Floats, rng: np.random.Generator
) -> Iterator[Floats]:
    """Add white noise, filtered by `colour`, at a mean power. Each channel has noise of its own."""
    colour = colour * float(np.sqrt(power) / np.linalg.norm(colour))
    history = len(colour) - 1
    white = None
    for block in blocks:
        if white is None:
            white = rng.standard_normal((*block.shape[:-1], history), np.float32)
        white = np.concatenate([white[..., -history:], rng.standard_normal(block.shape, np.float32)], axis=-1)
        yield block + convolved(white, colour)[..., history : white.shape[-1]]


@dataclass(frozen=True)
class _NoisyAudio:
    source: Audio
    snr_db: float
    seed: int
    slope: float

    def __str__(self) -> str:
        return f"{self.source} with noise at {self.snr_db:g} dB"

    @cached_property
    def _source_power(self) -> float:
        sums = [(float(block.var()) * len(block), len(block)) for block in self.source.blocks() if len(block)]
        return sum(energy for energy, _ in sums) / max(1, sum(count for _, count in sums))

    def blocks(self) -> Iterator[Floats]:
        power = self._source_power / 10 ** (self.snr_db / 10)
        return plus_noise(
            self.source.blocks(), power, colouring(self.slope), np.random.default_rng(self.seed)
        )


def with_noise(audio: Audio, snr_db: float, seed: int = 0, slope: float = 1.0) -> Audio:
    """`audio` plus noise `snr_db` under its mean power, pauses included. `slope` is as in `colouring`."""
    return _NoisyAudio(audio, snr_db, seed, slope)
