"""Weighted delay-and-sum beamforming, after BeamformIt (Anguera, Wooters and Hernando, 2007).

y[n] = Σ_m w_m x_m[n + d_m], where d_m is microphone m's delay against a reference microphone. Delays and
weights are found anew for each window, and the windows are cross-faded. The array's geometry is not needed.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np
from scipy import fft

from sail.arrays import Array, Bools, Floats, Ints
from sail.io.audio import Audio, Excerpt, channel_blocks, channel_count
from sail.io.mixing import Downmix
from sail.io.samples import BLOCK, SAMPLE_RATE, RawBlock, Tape
from sail.settings import Count, NonNegative, Positive, Share, configured, shipped
from sail.spatial.gcc_phat import gcc_phat


@configured
class DelayAndSum:
    hop_seconds: Positive
    max_delay_seconds: Positive
    candidates: Count
    least_peak: NonNegative
    change_cost: NonNegative
    weight_rate: Share
    least_agreement: Share
    reference_seconds: Positive

    @property
    def hop(self) -> int:
        return round(self.hop_seconds * SAMPLE_RATE)

    @property
    def max_delay(self) -> int:
        return min(round(self.max_delay_seconds * SAMPLE_RATE), self.hop // 2)

    def blocks(self, audio: Audio) -> Iterator[Floats]:
        channels, hop, margin = channel_count(audio), self.hop, self.max_delay
        reference = self.reference(Excerpt(audio, 0, self.reference_seconds))
        tape, adder = Tape(_without_noisy(audio), channels), _Adder(self, channels)
        delays, polarity = np.zeros(channels, int), np.zeros(channels)
        step = max(1, BLOCK // hop) * hop
        for first in count(-hop, step):  # the first window starts early, so that sample 0 is not faded in
            samples = tape.read(first - margin, first + step + hop + margin)
            if first >= tape.length:
                return
            spectra = self._spectra(samples[:, margin:-margin])
            cross = spectra * spectra[reference].conj()
            heights = gcc_phat(cross[:, :-1] + cross[:, 1:], margin)  # a window is two hops
            # An inverted microphone has its deepest troughs where the others have their peaks.
            polarity += (heights.max(axis=2) ** 2 - heights.min(axis=2) ** 2).sum(axis=1)
            signs = np.where(polarity < 0, -1, 1).astype(np.float32)[:, None]
            path = self._best_path(heights * signs[:, None], delays)
            delays = path[-1]
            summed = adder.add(samples * signs, path)[max(0, -first) : tape.length - first]
            if len(summed):
                yield summed

    def reference(self, audio: Audio) -> int:
        """The microphone whose loudest moments correlate best with those of the others."""
        scores = np.zeros(channel_count(audio))
        for block in _without_noisy(audio):
            spectra = self._spectra(block)
            loudest = spectra[:, np.argsort(np.abs(spectra).sum(axis=(0, 2)))[-2:]]
            peaks = (
                np.abs(gcc_phat(loudest * loudest[:, None].conj(), self.max_delay)).max(axis=3).sum(axis=2)
            )
            scores += peaks.sum(axis=1) - peaks.diagonal()
        return int(scores.argmax())

    def _spectra(self, samples: Floats) -> Array:
        """(channels, hops, frequencies)."""
        frames = samples[:, : samples.shape[1] // self.hop * self.hop].reshape(len(samples), -1, self.hop)
        taper = np.minimum(4 * np.hanning(self.hop), 1).astype(np.float32)
        return np.asarray(fft.rfft(frames * taper))

    def _best_path(self, heights: Floats, last: Ints) -> Ints:
        """(windows, channels) delays: Viterbi search among each window's highest peaks, for each channel."""
        channels, windows, _ = heights.shape
        inner = heights[..., 1:-1]
        peaks = np.where((inner >= heights[..., :-2]) & (inner > heights[..., 2:]), inner, 0)
        places = np.argpartition(peaks, -self.candidates)[..., -self.candidates :]
        gains, candidates = np.take_along_axis(peaks, places, 2), places + 1 - self.max_delay
        rows = np.arange(channels)[:, None]
        paths = np.tile(last[:, None, None], (1, self.candidates, windows))
        states, scores = paths[..., 0].copy(), np.zeros((channels, self.candidates))
        for window in range(windows):
            is_clear = gains[:, window].max(axis=1, keepdims=True) > self.least_peak
            changes = np.abs(candidates[:, window, :, None] - states[:, None]) > 1
            totals = scores[:, None] - self.change_cost * changes + gains[:, window, :, None]
            paths = paths[rows, np.where(is_clear, totals.argmax(axis=2), np.arange(self.candidates))]
            scores = np.where(is_clear, totals.max(axis=2), scores)
            states = paths[..., window] = np.where(is_clear, candidates[:, window], states)
        best: Ints = paths[rows[:, 0], scores.argmax(axis=1)].T
        return best


class _Adder:
    """Sums delayed windows. A microphone's weight is its mean correlation with the others, of late."""

    def __init__(self, settings: DelayAndSum, channels: int) -> None:
        self._settings = settings
        self._products = np.zeros((channels, channels))
        self._fading = np.zeros(settings.hop, np.float32)
        self._rise = np.linspace(0, 1, settings.hop, dtype=np.float32)

    def add(self, samples: Floats, path: Ints) -> Floats:
        """One hop for each window. `samples` start `max_delay` before the first window."""
        hop, rate = self._settings.hop, self._settings.weight_rate
        windows = np.lib.stride_tricks.sliding_window_view(samples, 2 * hop, axis=1)
        hops = []
        for number, delays in enumerate(path):
            aligned = windows[np.arange(len(samples)), self._settings.max_delay + number * hop + delays]
            self._products += rate * (aligned @ aligned.T - self._products)
            summed = self._weights(aligned.any(axis=1)) @ aligned
            hops.append(self._fading + summed[:hop] * self._rise)
            self._fading = summed[hop:] * (1 - self._rise)
        return np.concatenate(hops)

    def _weights(self, is_live: Bools) -> Floats:
        if not is_live.any():
            return np.zeros(len(is_live), np.float32)
        norms = np.sqrt(self._products.diagonal()) + 1e-20
        correlations = np.maximum(self._products / norms / norms[:, None], 0)
        np.fill_diagonal(correlations, 0)
        # The small constant gives equal weights to microphones that share nothing.
        agreement = (correlations.sum(axis=1) / max(is_live.sum() - 1, 1) + 0.1) * is_live
        agreement[agreement < self._settings.least_agreement * np.median(agreement[is_live])] = 0
        weights: Floats = (agreement / agreement.sum()).astype(np.float32)
        return weights


def _without_noisy(audio: Audio) -> Iterator[Floats]:
    """The channels, with silence in place of any that holds only loud noise."""
    blocks = (RawBlock(block, SAMPLE_RATE) for block in channel_blocks(audio))
    for (samples, _), usable in shipped(Downmix).with_usable(blocks):
        yield samples if usable.all() else samples * usable[:, None]
