"""The front end `voice`: fine cepstra, and each frame's level, pitch and voicing, from one FFT."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np

from sail.arrays import Floats, compiled
from sail.features.filterbank import band_energies, floored_log
from sail.features.frames import ENERGY_FLOOR, Features
from sail.features.mfcc import Mfcc
from sail.io.audio import SAMPLE_RATE
from sail.settings import Count, NonNegative, Positive, Share, configured

DECIBELS = float(10 / np.log(10))  # in one unit of log energy


@dataclass(frozen=True)
class VoiceFeatures(Features):
    level: Floats  # the log energy in the speech band; the only one of these that depends on the gain
    pitch: Floats  # the best candidate, in ln Hz
    voicing: Floats  # how well its harmonics fit: about 0.07 in noise, and up to 0.5 in a clean vowel


def levels(features: Features) -> Floats:
    """Each frame's log energy: in the speech band, if the front end gives that."""
    return features.level if isinstance(features, VoiceFeatures) else features.log_energy


@configured
class VoiceFrontEnd(Mfcc):
    """Cepstra over a floored spectrum. Pitch is found by matching the spectrum against harmonic combs."""

    _: KW_ONLY
    spectral_floor: Share
    level_low_freq: NonNegative
    level_high_freq: Positive
    min_pitch: Positive
    max_pitch: Positive
    pitch_candidates: Count
    pitch_frames: Count
    harmonics_high_freq: Positive
    harmonics_fade_hz: Positive
    first_trough_weight: Share
    min_tilt_gain: Positive
    formant_width_hz: Positive

    def analyse(self, samples: Floats) -> VoiceFeatures:
        power, energy = self.spectra(samples)
        bands = band_energies(self._bands, power)
        bands[:-1] += self.spectral_floor * bands[:-1].mean(axis=0)
        logs = floored_log(bands)
        fits = _flattened(power[: len(self._combs)], self._tilt, self.pitch_frames).T @ self._combs
        best = fits.argmax(axis=1)
        return VoiceFeatures(
            frames=logs[:-1].T @ self.cosines,
            log_energy=floored_log(energy),
            duration=len(samples) / SAMPLE_RATE,
            level=logs[-1].copy(),
            pitch=np.log(self._pitches, dtype=np.float32)[best],
            voicing=fits[np.arange(len(fits)), best],
        )

    @cached_property
    def _pitches(self) -> Floats:
        return np.geomspace(self.min_pitch, self.max_pitch, self.pitch_candidates)

    @cached_property
    def _hertz(self) -> Floats:
        return np.fft.rfftfreq(self.fft_size, 1 / SAMPLE_RATE)

    @cached_property
    def _bands(self) -> Floats:
        """(FFT bins, mel bins + 1): the mel filters, then the speech band."""
        speech = (self._hertz >= self.level_low_freq) & (self._hertz <= self.level_high_freq)
        return np.column_stack([self.mel_weights, speech * self._tilt]).astype(np.float32)

    @cached_property
    def _tilt(self) -> Floats:
        """Undoes half of the pre-emphasis, which leaves a vowel's low harmonics about level."""
        turns = self._hertz / SAMPLE_RATE
        gain = np.abs(1 - self.preemphasis * np.exp(2j * np.pi * turns))
        return np.asarray(1 / np.maximum(gain, self.min_tilt_gain), np.float32)

    @cached_property
    def _combs(self) -> Floats:
        """(low FFT bins, pitches): positive on a pitch's harmonics, negative between, blind to formants."""
        hertz = self._hertz[self._hertz < self.harmonics_high_freq, None]
        harmonic = hertz / self._pitches
        # Later harmonics count for less, so that half the pitch, which fits them all as well, loses.
        combs = np.cos(2 * np.pi * harmonic) / np.sqrt(np.maximum(harmonic, 1))
        # The cosine crosses 0 at ¼ and ¾ of the pitch. Its peak at 0 Hz is no harmonic.
        combs *= np.select([harmonic > 0.75, harmonic > 0.25], [1, self.first_trough_weight])
        combs *= np.minimum((self.harmonics_high_freq - hertz) / self.harmonics_fade_hz, 1)
        envelope = np.exp(-0.5 * ((hertz - hertz.T) / self.formant_width_hz) ** 2)
        combs -= (envelope / envelope.sum(axis=0)) @ combs
        return np.asarray(combs / np.linalg.norm(combs, axis=0), np.float32)


@compiled
def _flattened(power: Floats, tilt: Floats, width: int) -> Floats:
    """(bins, frames): the fourth root of each tilted spectrum, at unit length, averaged over `width` frames.

    The root keeps one strong harmonic from outvoting the rest. The end frames are repeated.
    """
    bins, count = power.shape
    roots, squares = np.empty_like(power), np.zeros(count, np.float32)
    for k in range(bins):
        gain = tilt[k]
        for t in range(count):
            magnitude = np.sqrt(power[k, t] * gain)
            roots[k, t] = np.sqrt(magnitude)
            squares[t] += magnitude
    scales = np.empty_like(squares)
    for t in range(count):
        scales[t] = 1 / (width * np.sqrt(squares[t] + ENERGY_FLOOR))
    means, padded = np.zeros_like(power), np.empty(count + width, np.float32)
    for k in range(bins if count else 0):
        inner = padded[width // 2 :]
        for t in range(count):
            inner[t] = roots[k, t] * scales[t]
        padded[: width // 2], inner[count:] = inner[0], inner[count - 1]
        for lag in range(width):
            shifted = padded[lag:]
            for t in range(count):
                means[k, t] += shifted[t]
    return means
