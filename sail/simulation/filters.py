"""Impulse responses of a room and of a telephone line, and their application."""

import numpy as np

from sail.arrays import Floats
from sail.io.audio import SAMPLE_RATE


def convolved(samples: Floats, response: Floats) -> Floats:
    """Full convolution on the last axis. scipy.signal takes longer to import than a meeting to render."""
    length = samples.shape[-1] + response.shape[-1] - 1
    step = 1 << max(0, length.bit_length() - 3)
    size = -(-length // step) * step  # 4 to 8 times a power of two
    return np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size), size)[..., :length]


def room_response(rt60: float, direct_db: float, rng: np.random.Generator) -> Floats:
    """The direct sound at time 0, then, `direct_db` weaker, reflections that fall by 60 dB in `rt60` seconds.

    The tail is decaying noise, as in statistical room acoustics, and grows denser over the first 50 ms.
    """
    seconds = np.arange(round(rt60 * SAMPLE_RATE)) / SAMPLE_RATE
    if rt60 < 0.02:
        return np.ones(1, np.float32)
    density = np.clip((seconds / 0.05) ** 2, 0.02, 1)
    arrives = (rng.random(len(seconds)) < density) & (seconds > 0.002)
    tail = arrives * rng.standard_normal(len(seconds)) / np.sqrt(density) * 10 ** (-3 * seconds / rt60)
    tail = np.convolve(tail, [0.75, 0.25])  # walls and air absorb the high frequencies most
    tail *= 10 ** (-direct_db / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return tail.astype(np.float32)


def through_telephone(response: Floats) -> Floats:
    """The response followed by a line that passes 300 to 3,400 Hz. The filter is causal: no label moves."""
    from scipy import signal

    band = signal.ellip(6, 0.5, 60, [300, 3400], "bandpass", output="sos", fs=SAMPLE_RATE)
    padding = [(0, 0)] * (response.ndim - 1) + [(0, SAMPLE_RATE // 8)]
    return np.asarray(signal.sosfilt(band, np.pad(response, padding)), np.float32)
