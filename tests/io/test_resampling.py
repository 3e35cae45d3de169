"""Samples that are pushed in chunks are resampled as if they came at once."""

import numpy as np
import pytest

from sail.io.resampling import Resampler


@pytest.mark.parametrize("rate", [8000, 16000, 44100, 48000])
def test_the_chunks_do_not_matter(rate):
    tone = np.sin(2 * np.pi * 440 * np.arange(rate) / rate)
    results = []
    for cuts in ([], [0, 1, 2, 3, 20, 20, 500], np.sort(np.random.default_rng(0).integers(0, rate, 300))):
        resampler = Resampler(rate)
        results.append(np.concatenate([*map(resampler.push, np.split(tone, cuts)), resampler.flush()]))
        np.testing.assert_array_equal(results[-1], results[0])
    expected = np.sin(2 * np.pi * 440 * np.arange(16000) / 16000)
    np.testing.assert_allclose(results[0][50:-50], expected[50:-50], atol=1e-3)
