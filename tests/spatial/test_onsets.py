"""The spectrogram against an FFT, and onsets against a sound whose start is known."""

import numpy as np
import pytest

from sail.spatial.onsets import OnsetDetector, Spectrogram


def test_sections_of_uneven_blocks_hold_the_fft_of_centred_windows():
    samples = np.random.default_rng(0).standard_normal((3, 80000), np.float32)
    spectrogram = Spectrogram(low_hertz=125, high_hertz=1000, spacing_hertz=62.5, max_channels=2)
    spectra = np.concatenate(list(spectrogram.sections(np.split(samples, [7, 33333], axis=1), [130, 120])), 2)
    folded = np.array([samples[0] + samples[2], samples[1]])
    for step in (1, 99, 100, 129, 130, 248):
        window = folded[:, 320 * step + 160 - 256 :][:, :512] * np.hanning(512)
        assert spectra[..., step] == pytest.approx(np.fft.rfft(window)[:, 4:32:2].T, abs=1e-3)


def test_the_start_of_a_sound_is_an_onset_and_its_reverberation_is_not():
    rng, seconds = np.random.default_rng(0), np.arange(-16000, 16000) / 16000
    envelope = 0.01 + (seconds > 0) * 10 ** (-3 * np.abs(seconds) / 0.5)
    samples = (rng.standard_normal((4, len(seconds))) * envelope).astype(np.float32)
    bands, _ = OnsetDetector()(next(Spectrogram().sections([samples], [100])))
    masses = sum(np.bincount(band.steps, band.weights, 100) for band in bands) / len(bands)
    assert masses[50] > 0.9
    assert max(masses[:48].max(), masses[54:].max()) < 0.05
