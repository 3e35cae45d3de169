"""A voice is one full-covariance Gaussian of MFCCs, and two voices differ by their KL divergence.

The Gaussian lives in the space of the cepstra themselves, so no recording's GMM or PCA is part of it. It is
held as its `sail.gaussian.statistics`, which add across recordings.
"""

import numpy as np

from sail import gaussian, intervals
from sail.activity.clear_speech import clear_speech
from sail.arrays import Bools, Floats
from sail.features.frames import FRAME_RATE, Features
from sail.features.mfcc import Mfcc

# Part of the store's format, hence not in conf/. The paper's 26 filters, without the energy, which a volume
# knob changes, and without the band above 7 kHz, which resamplers and codecs change.
FRONT_END = Mfcc(num_ceps=25, num_mel_bins=26, frame_length_ms=25.0, window="hamming", high_freq=7000.0)

_SHRINKAGE_FRAMES = 100
_SAMPLING_FRAMES = 450
_SAMPLING_GAIN = 3.5


def voice_of(features: Features, where: Bools | None = None) -> Floats:
    """The statistics of the clear speech among the frames `where`, by default all."""
    chosen = np.ones(len(features), bool) if where is None else where.copy()
    chosen[chosen] = clear_speech(features.log_energy[chosen])
    # One stretch at a time, so that hours of frames are never copied.
    spans = np.vstack([[0, 0], intervals.runs(chosen)])
    return np.asarray(gaussian.statistics(features.frames, spans, np.zeros(len(spans), np.int64))[0])


def seconds_of(voice: Floats) -> float:
    return float(gaussian.counts(voice)) / FRAME_RATE


def divergences(heard: Floats, known: Floats) -> Floats:
    """How far one voice is from each of a stack of voices, on the paper's scale from 0 (the same) to 1."""
    # A few seconds hold only some of a speaker's sounds, and that alone multiplies the divergence.
    support = 1 / (1 / gaussian.counts(heard) + 1 / gaussian.counts(known))
    allowance = 1 + _SAMPLING_GAIN * _SAMPLING_FRAMES / (support + _SAMPLING_FRAMES)
    nats = kl_divergence(*_shrunk(heard), *_shrunk(known))
    return np.asarray(-np.expm1(-np.maximum(nats, 0) / allowance / FRONT_END.num_ceps))


def kl_divergence(mean: Floats, covariance: Floats, means: Floats, covariances: Floats) -> Floats:
    """KL(p ‖ q) in nats (GMM-KL paper, eq. 3), for one Gaussian p and a stack of Gaussians q."""
    gaps = means - mean
    scatter = covariance + gaps[:, :, None] * gaps[:, None, :]
    traces = np.linalg.trace(np.linalg.solve(covariances, scatter))
    log_ratios = np.linalg.slogdet(covariances)[1] - np.linalg.slogdet(covariance)[1]
    return np.asarray((traces - len(mean) + log_ratios) / 2)


def _shrunk(voices: Floats) -> tuple[Floats, Floats]:
    """Means and covariances, with the correlations damped where few frames stand behind them."""
    means, covariances = gaussian.moments(voices)
    frames = gaussian.counts(voices)[..., None, None]
    trust = np.maximum(frames / (frames + _SHRINKAGE_FRAMES), np.eye(means.shape[-1]))
    return means, covariances * trust
