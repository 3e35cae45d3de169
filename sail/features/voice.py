"""The front end of `sail_plus`: fine cepstra, and each frame's level, pitch and voicing, from one FFT."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np

from sail.arrays import Floats
from sail.features.filterbank import floored_log
from sail.features.frames import ENERGY_FLOOR, Features
from sail.features.mfcc import Mfcc
from sail.features.smoothing import moving_average
from sail.io.audio import SAMPLE_RATE
from sail.settings import Count, NonNegative, Positive, Share, configured


@dataclass(frozen=True)
class VoiceFeatures(Features):
    level: Floats  # the log energy in the speech band; the only one of these that depends on the gain
    pitch: Floats  # the best candidate, in ln Hz
    voicing: Floats  # how well its harmonics fit: about 0.07 in noise, and up to 0.5 in a clean vowel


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
    formant_width_hz: Positive

    def analyse(self, samples: Floats) -> VoiceFeatures:
        count = self.frame_count(len(samples))
        bands = np.empty((count, self.num_mel_bins + 1), np.float32)
        low, energy = np.empty((count, len(self._combs)), np.float32), np.empty(count, np.float32)
        first = 0
        for power, raw in self.spectra(samples):
            batch = slice(first, first := first + len(power))
            np.matmul(power, self._bands, out=bands[batch])
            np.multiply(power[:, : len(self._combs)], self._tilt[: len(self._combs)], out=low[batch])
            energy[batch] = raw
        logs = floored_log(bands)
        # The fourth root keeps one strong harmonic from outvoting the rest.
        np.sqrt(np.sqrt(low, out=low), out=low)
        low /= np.sqrt(np.vecdot(low, low) + ENERGY_FLOOR)[:, None]
        fits = moving_average(low, self.pitch_frames) @ self._combs
        best = fits.argmax(axis=1)
        return VoiceFeatures(
            frames=logs[:, :-1] @ self.cosines,
            log_energy=floored_log(energy),
            duration=len(samples) / SAMPLE_RATE,
            level=logs[:, -1].copy(),
            pitch=np.log(self._pitches, dtype=np.float32)[best],
            voicing=fits[np.arange(count), best],
        )

    @cached_property
    def _pitches(self) -> Floats:
        return np.geomspace(self.min_pitch, self.max_pitch, self.pitch_candidates)

    @cached_property
    def _hertz(self) -> Floats:
        return np.fft.rfftfreq(self.fft_size, 1 / SAMPLE_RATE)

    @cached_property
    def _bands(self) -> Floats:
        """(FFT bins, mel bins + 1): the mel filters with the floor built in, then the speech band."""
        mel = self.mel_weights + self.spectral_floor * self.mel_weights.mean(axis=1, keepdims=True)
        speech = (self._hertz >= self.level_low_freq) & (self._hertz <= self.level_high_freq)
        return np.column_stack([mel, speech * self._tilt]).astype(np.float32)

    @cached_property
    def _tilt(self) -> Floats:
        """Undoes half of the pre-emphasis, which leaves a vowel's low harmonics about level."""
        turns = self._hertz / SAMPLE_RATE
        gain = np.abs(1 - self.preemphasis * np.exp(2j * np.pi * turns))
        return np.asarray(1 / np.maximum(gain, 0.03), np.float32)

    @cached_property
    def _combs(self) -> Floats:
        """(low FFT bins, pitches): positive on a pitch's harmonics, negative between, blind to formants."""
        hertz = self._hertz[self._hertz < self.harmonics_high_freq, None]
        harmonic = hertz / self._pitches
        # Later harmonics count for less, so that half the pitch, which fits them all as well, loses.
        combs = np.cos(2 * np.pi * harmonic) / np.sqrt(np.maximum(harmonic, 1))
        combs *= np.select([harmonic > 0.75, harmonic > 0.25], [1, 0.5]) * np.minimum(
            (self.harmonics_high_freq - hertz) / self.harmonics_fade_hz, 1
        )
        envelope = np.exp(-0.5 * ((hertz - hertz.T) / self.formant_width_hz) ** 2)
        combs -= (envelope / envelope.sum(axis=0)) @ combs
        return np.asarray(combs / np.linalg.norm(combs, axis=0), np.float32)
