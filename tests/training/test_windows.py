"""Training windows: labels that follow the audio through every augmentation, and the UEM."""

import tracemalloc

import numpy as np
import pytest

from sail.dataset import Recording
from sail.io.audio import SAMPLE_RATE, AudioArray
from sail.training.augmentation import Augmentation
from sail.training.windows import STEP_TIMES, Corpus, Decoded
from sail.turns import Annotation, Mark, Turn

TURNS = (Turn(2, 6, "low"), Turn(13, 15, "low"), Turn(22, 23, "low"), Turn(30, 36, "high"))
HERTZ = {"low": 500, "high": 2000}
PLAIN = {
    **{
        "speed_share": 0,
        "speed_change": 0.15,
        "noise_share": 0,
        "noise_min_snr_db": 25,
        "noise_max_snr_db": 30,
    },
    **{"overlap_share": 0, "overlap_min_seconds": 1, "overlap_max_seconds": 2, "overlap_gain_db": 3},
}


def tones(folder, uem=None, marks=()):
    """Each speaker is a tone, so the audio itself says who talks."""
    times = np.arange(40 * SAMPLE_RATE) / SAMPLE_RATE
    samples = sum(np.sin(2 * np.pi * HERTZ[who] * times) * (times >= a) * (times < b) for a, b, who in TURNS)
    recording = Recording("tones", AudioArray(samples / 2), Annotation(TURNS, marks), uem)
    return Decoded.of(recording, folder / "tones.raw")


def heard(window):
    centres = np.rint(STEP_TIMES * SAMPLE_RATE).astype(int)
    spectra = np.abs(np.fft.rfft(window.samples[centres[:, None] + np.arange(-80, 80)] * np.hanning(160)))
    return np.column_stack([spectra[:, 3:8].max(axis=1), spectra[:, 15:26].max(axis=1)]) > 7


@pytest.mark.parametrize("change", [{}, {"speed_share": 1}, {"overlap_share": 1}, {"noise_share": 1}])
def test_the_labels_follow_the_audio(tmp_path, change):
    corpus = Corpus([tones(tmp_path)])
    for seed in range(6):
        window = Augmentation(**PLAIN | change).draw(corpus, np.random.default_rng(seed))
        plain = Augmentation(**PLAIN).draw(corpus, np.random.default_rng(seed))
        assert (heard(window) != window.talking).sum() <= 4  # a step at each edge
        assert np.array_equal(window.samples, plain.samples) == (not change)


def test_nothing_outside_the_uem_or_marked_noscore_is_learnt(tmp_path):
    corpus = Corpus([tones(tmp_path, np.array([[1.0, 16], [29, 99]]), (Mark(29, 37, "NOSCORE"),))])
    assert corpus.seconds == 15 + 3
    changed = Augmentation(**PLAIN | {"overlap_share": 1, "speed_share": 1})
    windows = [changed.draw(corpus, np.random.default_rng(seed)) for seed in range(30)]
    assert not any(heard(window)[window.scored, 1].any() for window in windows)
    assert {window.scored.all() for window in windows} == {True, False}


def test_memory_does_not_grow_with_the_recording(tmp_path):
    class Long:
        def blocks(self):
            return (np.ones(10 * SAMPLE_RATE, np.float32) for _ in range(60))

    tracemalloc.start()
    corpus = Corpus([Decoded.of(Recording("long", Long(), Annotation(TURNS)), tmp_path / "long.raw")])
    assert sum(window.samples.all() for window in corpus.spread(1000)) == 60
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6 < (tmp_path / "long.raw").stat().st_size / 3
