"""The power spectrum against a literal form with numpy's FFT."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from sail.features.filterbank import PCM_SCALE, Filterbank
from sail.features.frames import HOP


@pytest.mark.parametrize("milliseconds", [10, 20, 25.07, 32, 128])
def test_spectra_are_numpys(milliseconds):
    samples, bank = np.random.default_rng(0).normal(0.3, 0.1, 30011), Filterbank(10, milliseconds, "hamming")
    frames = sliding_window_view(samples * PCM_SCALE, bank.frame_length)[::HOP]
    frames = frames - frames.mean(axis=1, keepdims=True)
    emphasised = frames - 0.97 * np.hstack([frames[:, :1], frames[:, :-1]])
    expected = abs(np.fft.rfft(emphasised * np.hamming(bank.frame_length), bank.fft_size)) ** 2
    power, energy = bank.spectra(samples)
    np.testing.assert_allclose(power.T, expected, rtol=1e-4, atol=1e-7 * expected.mean())
    np.testing.assert_allclose(energy, (frames**2).sum(axis=1), rtol=1e-5)


def test_a_frame_does_not_depend_on_where_its_block_starts():
    samples, bank = np.random.default_rng(0).normal(size=30000), Filterbank(23, 25.0, "povey")
    np.testing.assert_allclose(bank(samples[5 * HOP : -999])[0], bank(samples)[0][5:-7], rtol=1e-6)


def test_a_constant_signal_has_no_power_at_all():
    power, energy = Filterbank(23, 25.0, "povey").spectra(np.full(2000, 0.123, np.float32))
    assert power.shape == (257, 11) and not power.any() and not energy.any()
