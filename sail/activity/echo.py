"""Echo removal for the segmentation network, which hears a distinct echo as a second speaker.

A copy of the sound that comes D samples later, with gain g, multiplies the spectrum by 1 + g e^(−iωD). So it
shows in the cepstrum as a peak of height g / 2 at D, where speech itself has only noise. The cepstrum's peaks
give the echo's filter, and the spectrum is divided by it (homomorphic deconvolution).
"""

import numpy as np

from sail.arrays import Array, Floats
from sail.io.audio import SAMPLE_RATE
from sail.settings import Positive, configured

_DECIMATION = 4  # every window is searched at this lower rate first, since most have no echo


@configured
class EchoCanceller:
    min_delay_seconds: Positive
    max_delay_seconds: Positive
    min_peak: Positive

    def __call__(self, samples: Floats) -> Floats:
        """A window of several seconds, without its echo. A window that has none is returned as it is."""
        if len(samples) < _DECIMATION:
            return samples
        coarse = samples[: len(samples) // _DECIMATION * _DECIMATION].reshape(-1, _DECIMATION)
        decimated = coarse @ np.ones(_DECIMATION, np.float32)
        if not self._peaks(_spectrum(decimated), SAMPLE_RATE / _DECIMATION).any():
            return samples
        padded = 2 * len(samples)  # or a copy of the window's end would come round to its start
        echo = np.exp(np.fft.rfft(2 * self._peaks(_spectrum(samples), SAMPLE_RATE), padded))
        return np.asarray(np.fft.irfft(np.fft.rfft(samples, padded) / echo)[: len(samples)], np.float32)

    def _peaks(self, spectrum: Array, rate: float) -> Floats:
        """The cepstrum where it stands out from its own noise, and 0 elsewhere."""
        cepstrum = np.fft.irfft(np.log(np.abs(spectrum) + 1e-20))
        searched = slice(round(self.min_delay_seconds * rate), round(self.max_delay_seconds * rate))
        peaks, values = np.zeros_like(cepstrum), cepstrum[searched]
        if 4 * searched.stop < len(cepstrum):
            peaks[searched] = values * (np.abs(values) > self.min_peak * np.abs(values).mean())
        return peaks


def _spectrum(samples: Floats) -> Array:
    return np.fft.rfft(samples, len(samples) + len(samples) % 2, norm="forward")  # this norm keeps float32
