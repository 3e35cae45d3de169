"""The generalised cross-correlation with phase transform (Knapp and Carter, 1976), which shows delays."""

import numpy as np
from scipy import fft

from sail.arrays import Array, Floats


def gcc_phat(cross_spectra: Array, max_delay: int) -> Floats:
    """R(d) = IFFT(X Y* / |X Y*|)(d) for d from -max_delay to max_delay, on the last axis.

    A peak at d means that x hears the sound d samples after y. The unit is R's standard deviation for
    unrelated signals, 1 / sqrt(size of the FFT).
    """
    scale = np.abs(cross_spectra)
    np.maximum(scale, 1e-20, out=scale)
    np.reciprocal(scale, out=scale)
    circular = fft.irfft(cross_spectra * scale)
    around_zero = np.concatenate([circular[..., -max_delay:], circular[..., : max_delay + 1]], axis=-1)
    deviations: Floats = around_zero * np.float32(np.sqrt(circular.shape[-1]))
    return deviations
