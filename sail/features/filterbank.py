"""Kaldi's framing, power spectrum and mel filterbank (no dither, edges snipped), in float32."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from sail.arrays import Array, Floats, compiled
from sail.errors import SailError
from sail.features.frames import ENERGY_FLOOR, HOP
from sail.features.spectrum import power_spectra
from sail.io.audio import SAMPLE_RATE
from sail.settings import configured, from_conf

PCM_SCALE = 32768.0  # Kaldi works on the values of 16-bit samples

_WINDOWS: dict[str, Callable[[int], Array]] = {
    "hamming": np.hamming,
    "hanning": np.hanning,
    "povey": lambda length: np.hanning(length) ** 0.85,
    "rectangular": np.ones,
}


@configured
class Filterbank:
    num_mel_bins: int
    frame_length_ms: float
    window: str
    preemphasis: float = from_conf()
    low_freq: float = from_conf()
    high_freq: float = from_conf()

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

    def spectra(self, samples: Floats) -> tuple[Floats, Floats]:
        """The (FFT bins, frames) power of 16 kHz samples, and each frame's raw energy."""
        count, taper = self.frame_count(len(samples)), self.taper * np.float32(PCM_SCALE)
        power, energy = power_spectra(samples, count, taper, self.preemphasis, self.fft_size)
        return power, energy * np.float32(PCM_SCALE**2)

    def __call__(self, samples: Floats) -> tuple[Floats, Floats]:
        """The (frames, mel bins) log filterbank energies of 16 kHz samples, and each frame's log energy."""
        power, energy = self.spectra(samples)
        return floored_log(band_energies(self.mel_weights, power)).T.copy(), floored_log(energy)


def floored_log(energies: Floats) -> Floats:
    """The logarithm, in place. The floor is Kaldi's guard against ln 0."""
    np.log(np.maximum(energies, ENERGY_FLOOR, out=energies), out=energies)
    return energies


def _mel(hertz: float | Floats) -> Floats:
    return np.asarray(1127 * np.log1p(hertz / 700))


@compiled
def band_energies(weights: Floats, power: Floats) -> Floats:
    """(bands, frames): `weights.T @ power`, without the work of the many weights that are 0."""
    bands = np.zeros((weights.shape[1], power.shape[1]), np.float32)
    for k in range(len(weights)):
        for band in range(len(bands)):
            weight = weights[k, band]
            if weight != 0:
                for t in range(power.shape[1]):
                    bands[band, t] += weight * power[k, t]
    return bands
