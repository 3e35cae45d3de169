"""Kaldi's framing, power spectrum and mel filterbank (no dither, edges snipped), in float32."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sail.arrays import Array, Floats, compiled
from sail.errors import SailError
from sail.features.frames import ENERGY_FLOOR, HOP
from sail.io.audio import SAMPLE_RATE

PCM_SCALE = 32768.0  # Kaldi works on the values of 16-bit samples
_BATCH = 200  # frames at a time: their spectra stay in the processor's cache

_WINDOWS: dict[str, Callable[[int], Array]] = {
    "hamming": np.hamming,
    "hanning": np.hanning,
    "povey": lambda length: np.hanning(length) ** 0.85,
    "rectangular": np.ones,
}


@dataclass(frozen=True)
class Filterbank:
    num_mel_bins: int
    frame_length_ms: float
    window: str
    preemphasis: float = 0.97
    low_freq: float = 20.0
    high_freq: float = SAMPLE_RATE / 2

    def __post_init__(self) -> None:
        if self.window not in _WINDOWS:
            raise SailError(f"features.window is {self.window!r}; choose from {', '.join(_WINDOWS)}")
        if not 10 <= self.frame_length_ms <= 128:
            raise SailError(f"features.frame_length_ms is {self.frame_length_ms}; it must be from 10 to 128")
        if not 0 <= self.low_freq < self.high_freq <= SAMPLE_RATE / 2:
            raise SailError("features.low_freq and high_freq must rise, within 0 to 8000 Hz")
        if not 3 <= self.num_mel_bins <= self.fft_size // 2 or not self.mel_weights.any(axis=0).all():
            raise SailError(f"features.num_mel_bins is {self.num_mel_bins}: under 3, or some would be empty")

    @property
    def frame_length(self) -> int:
        return int(self.frame_length_ms * SAMPLE_RATE / 1000)

    @property
    def fft_size(self) -> int:
        return 1 << (self.frame_length - 1).bit_length()

    @cached_property
    def taper(self) -> Floats:
        return np.asarray(_WINDOWS[self.window](self.frame_length), np.float32)

    @cached_property
    def mel_weights(self) -> Floats:
        """(FFT bins, mel bins): triangles that are evenly spaced on the mel scale."""
        edges = np.linspace(_mel(self.low_freq), _mel(self.high_freq), self.num_mel_bins + 2)
        bins = _mel(np.fft.rfftfreq(self.fft_size, 1 / SAMPLE_RATE))[:, None]
        distance = np.abs(bins - edges[1:-1]) / (edges[1] - edges[0])
        return np.asarray(np.maximum(0, 1 - distance), np.float32)

    def frame_count(self, samples: int) -> int:
        return max(0, (samples - self.frame_length) // HOP + 1)

    def spectra(self, samples: Floats) -> Iterator[tuple[Floats, Floats]]:
        """The power spectra and raw energies of successive batches of frames. The arrays are reused."""
        count = self.frame_count(len(samples))
        frames = np.zeros((min(count, _BATCH), self.fft_size), np.float32)
        transform: Array = np.empty((len(frames), self.fft_size // 2 + 1), np.complex64)
        power, energy = np.empty(transform.shape, np.float32), np.empty(len(frames), np.float32)
        # Any `norm` but the default keeps numpy's FFT in single precision; the taper undoes its scaling.
        taper = self.taper * np.float32(PCM_SCALE * self.fft_size)
        for first in range(0, count, _BATCH):
            size = min(_BATCH, count - first)
            _cut_frames(samples[first * HOP :], taper, np.float32(self.preemphasis), frames[:size], energy)
            np.fft.rfft(frames[:size], norm="forward", out=transform[:size])
            _square_magnitudes(transform[:size].reshape(-1), power.reshape(-1))
            yield power[:size], energy[:size]

    def __call__(self, samples: Floats) -> tuple[Floats, Floats]:
        """The (frames, mel bins) log filterbank energies of 16 kHz samples, and each frame's log energy."""
        count = self.frame_count(len(samples))
        mel, energies = np.empty((count, self.num_mel_bins), np.float32), np.empty(count, np.float32)
        for first, (power, energy) in zip(range(0, count, _BATCH), self.spectra(samples), strict=True):
            np.matmul(power, self.mel_weights, out=mel[first : first + _BATCH])
            energies[first : first + _BATCH] = energy
        return floored_log(mel), floored_log(energies)


def floored_log(energies: Floats) -> Floats:
    """The logarithm, in place."""
    np.log(np.maximum(energies, ENERGY_FLOOR, out=energies), out=energies)
    return energies


def _mel(hertz: float | Floats) -> Floats:
    return np.asarray(1127 * np.log1p(hertz / 700))


@compiled
def _cut_frames(
    samples: Floats, taper: Floats, preemphasis: np.float32, frames: Floats, energy: Floats
) -> None:
    """Remove each frame's mean, note its energy, pre-emphasise and taper it."""
    length = len(taper)
    centred = np.empty(length, np.float32)
    for t in range(len(frames)):
        raw, frame = samples[t * HOP : t * HOP + length], frames[t]
        total = 0.0  # in double precision, so that a constant signal leaves exactly nothing
        for i in range(length):
            total += raw[i]
        mean, squares = np.float32(total / length), np.float32(0)
        for i in range(length):
            centred[i] = raw[i] - mean
            squares += centred[i] * centred[i]
        energy[t] = squares * PCM_SCALE**2
        frame[0] = (centred[0] - preemphasis * centred[0]) * taper[0]
        for i in range(length - 1):
            frame[i + 1] = (centred[i + 1] - preemphasis * centred[i]) * taper[i + 1]


@compiled
def _square_magnitudes(values: Array, squares: Floats) -> None:
    for i in range(len(values)):
        squares[i] = values[i].real ** 2 + values[i].imag ** 2
