"""The time-frequency bins that tell where a sound comes from.

A sound reaches the microphones directly before its echoes do. So a bin is used only if its power P stands
above what is left of earlier sound, and above the noise floor. Its weight is the share of new sound in it:

    w(t, f) = 1 − (max_d ρ^d P(t − d, f) + β) / P(t, f),

where P is in units of each channel's own noise floor, and is averaged over the channels. A noisy microphone
therefore counts for little, and a gain changes nothing.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from sail.arrays import Array, Floats, Ints
from sail.features.frames import FRAME_RATE, HOP
from sail.features.smoothing import moving_average
from sail.io.samples import SAMPLE_RATE, sliding
from sail.settings import Count, NonNegative, Positive, Share, configured
from sail.spatial.hermitian import outer_products

STRIDE = 2  # a step of the spatial analysis is this many frames of the features
STEP_RATE = FRAME_RATE // STRIDE
_BATCH = 100  # steps that are transformed at a time


@dataclass(frozen=True)
class Band:
    """The onsets at one frequency."""

    steps: Ints  # when each is; sorted, and no two alike
    weights: Floats
    products: Floats  # (channels², onsets): z zᴴ, for the channels' spectra z, whitened and of unit length


class Whitening(NamedTuple):
    """Two (frequencies, channels, channels) matrices."""

    matrices: Array  # from the channels' spectra to z
    halfway: Array  # from z back to half as much whitening


@configured
class Spectrogram:
    window_samples: Count
    low_hertz: NonNegative
    high_hertz: Positive
    spacing_hertz: Positive
    max_channels: Count  # further channels are added to these

    def sections(self, blocks: Iterable[Floats], lengths: Iterable[int]) -> Iterator[Array]:
        """(frequencies, channels, steps) spectra of consecutive sections, of `lengths` steps."""
        batches = self._batches(blocks)
        held = next(batches)
        for length in lengths:
            section, filled = np.zeros((*held.shape[:2], length), np.complex64), 0
            while count := min(length - filled, held.shape[2]):
                section[..., filled : filled + count] = held[..., :count]
                held, filled = held[..., count:], filled + count
                held = held if held.shape[2] else next(batches, held)
            yield section

    def _batches(self, blocks: Iterable[Floats]) -> Iterator[Array]:
        size, hop = self.window_samples, STRIDE * HOP
        hertz = np.arange(self.low_hertz, self.high_hertz, self.spacing_hertz)
        # A matrix product is as fast as an FFT here, since few of the frequencies are wanted.
        waves = np.exp(-2j * np.pi * np.outer(np.arange(size), hertz) / SAMPLE_RATE)
        basis = (np.hanning(size)[:, None] * waves).astype(np.complex64).view(np.float32)
        folded = map(self._folded, blocks)
        first = next(folded)
        margin = np.zeros((len(first), size), np.float32)
        padded = chain([margin[:, : max(0, size - hop) // 2], first], folded, [margin])
        for samples in sliding(padded, (_BATCH - 1) * hop + max(size, hop), _BATCH * hop):
            if samples.shape[1] >= size:
                frames = np.lib.stride_tricks.sliding_window_view(samples, size, axis=1)[:, ::hop]
                spectra = (frames.reshape(-1, size) @ basis).view(np.complex64)
                yield spectra.reshape(len(samples), -1, len(hertz)).transpose(2, 0, 1)

    def _folded(self, block: Floats) -> Floats:
        folded = block[: self.max_channels].copy()
        np.add.at(folded, np.arange(self.max_channels, len(block)) % len(folded), block[self.max_channels :])
        return folded


@configured
class OnsetDetector:
    decay: Share  # ρ: the power that reverberation keeps from one step to the next
    nearest_steps: Count  # the range of d
    farthest_steps: Count
    noise_margin: NonNegative  # β
    min_weight: Share
    floor_steps: Count  # the noise floor is a low quantile of the power, averaged over this many steps,
    floor_quantile: Share
    floor_gain: Positive  # times this, since a low quantile lies under the mean of the noise,
    floor_frequencies: Count  # and averaged over this many frequencies
    dynamic_range: Positive  # no floor lies further under the loudest channel's mean power
    whitening_ridge: Positive

    def __call__(self, spectra: Array) -> tuple[list[Band], Whitening]:
        """The onsets of (frequencies, channels, steps) spectra, and how they were whitened."""
        found = [self._band(each, floor) for each, floor in zip(spectra, self._floors(spectra), strict=True)]
        bands, matrices, halfway = zip(*found, strict=True)
        return list(bands), Whitening(np.array(matrices), np.array(halfway))

    def _floors(self, spectra: Array) -> Floats:
        """(frequencies, channels)"""
        size = min(self.floor_steps, spectra.shape[2])
        parts = spectra[..., : spectra.shape[2] // size * size].view(np.float32)
        parts = parts.reshape(*spectra.shape[:2], -1, 2 * size)
        powers = np.einsum("fcts,fcts->fct", parts, parts) / size
        powers = powers[..., powers.any(axis=(0, 1)) | (not powers.any())]  # digital silence sets no floor
        floors = self.floor_gain * np.quantile(powers, self.floor_quantile, axis=2)
        least = powers.mean(axis=2).max(axis=1, keepdims=True) / self.dynamic_range
        floors = np.maximum(moving_average(floors, self.floor_frequencies), least)
        return np.asarray(floors + np.finfo(np.float32).tiny, np.float32)

    def _band(self, spectra: Array, floors: Floats) -> tuple[Band, Array, Array]:
        gains = 1 / np.sqrt(floors)
        scaled = spectra * gains[:, None]
        power = (scaled.real**2 + scaled.imag**2).mean(axis=0)
        old = np.zeros_like(power)
        for delay in range(self.nearest_steps, self.farthest_steps + 1):
            np.maximum(old[delay:], self.decay**delay * power[:-delay], out=old[delay:])
        old += self.noise_margin
        steps = np.flatnonzero((1 - self.min_weight) * power > old)
        weights = 1 - old[steps] / power[steps]
        directions = scaled[:, steps] / np.sqrt(len(scaled) * power[steps])
        # What all sounds have in common, such as equal phases at low frequencies, is taken out.
        identity = np.eye(len(scaled))
        scatter = ((directions * weights) @ directions.conj().T + identity) / (weights.sum() + len(scaled))
        values, axes = np.linalg.eigh(len(scaled) * scatter + self.whitening_ridge * identity)
        whitener = (axes / np.sqrt(values) @ axes.conj().T).astype(np.complex64)
        directions = whitener @ directions
        directions /= np.linalg.norm(directions, axis=0)
        return (
            Band(steps, weights, outer_products(directions)),
            whitener * gains,
            axes * values**0.25 @ axes.conj().T,
        )
