"""Statistics of a voice against a universal background model (UBM) that is learned from the recording alone.

The UBM is a small mixture that sorts frames into broad classes of sound. With γ for a frame's posteriors over
those classes, its statistics are, side by side:

    for each class, γ · r, where r is the frame's cepstra less their expected value under γ, whitened
    the products of each pair of its whitened deltas
    γ itself
    a soft histogram of its pitch

The statistics of several frames are the sum of theirs.
"""

from typing import Annotated

import numpy as np

from sail.arrays import Floats, Ints
from sail.errors import SailError
from sail.features.frames import Features
from sail.features.voice import VoiceFeatures
from sail.gaussian import RIDGE
from sail.mixture import MixtureGrower
from sail.settings import Count, NonNegative, Positive, Share, Within, configured


@configured
class Ubm:
    mixture: MixtureGrower
    fitted_frames: Count
    class_ceps: Count
    temperature: Positive
    spectrum_ceps: Count
    delta_ceps: Count
    delta_frames: Count
    delta_weight: NonNegative
    min_pitch: Positive
    max_pitch: Positive
    pitch_bins: Annotated[int, Within(2)]
    pitch_floor: Positive
    min_voicing: Annotated[float, Within(0.001, 1)]
    whitening_floor: Share

    def fit(self, features: Features, times: Ints) -> "UbmStatistics":
        if not isinstance(features, VoiceFeatures):
            raise SailError("this system reads pitch and voicing, which only features=voice gives")
        return UbmStatistics(self, features, times[:: -(-len(times) // self.fitted_frames)])


class UbmStatistics:
    """A UBM of one recording, fitted on the frames `sample`."""

    def __init__(self, ubm: Ubm, features: VoiceFeatures, sample: Ints) -> None:
        self._ubm, self._features = ubm, features
        low, high = np.log([ubm.min_pitch, ubm.max_pitch])
        self._pitch_bins = np.linspace(low, high, ubm.pitch_bins, dtype=np.float32)
        cues = self._cues(sample)
        self._centre, self._scale = cues.mean(axis=0), np.sqrt(cues.var(axis=0) + RIDGE)
        self._classes = ubm.mixture((cues - self._centre) / self._scale)
        posteriors, cepstra = self._posteriors(sample), features.frames[sample]
        totals = posteriors.sum(axis=0) + 1
        self._class_scale = np.sqrt(len(sample) / totals)
        self._class_means = posteriors.T @ cepstra / totals[:, None]
        self._whitener = _whitener(cepstra - posteriors @ self._class_means, ubm.whitening_floor)
        self._delta_whitener = _whitener(self._deltas(sample), ubm.whitening_floor)
        self._pitch_scale = 1 / np.sqrt(self._pitches(sample).mean(axis=0) + ubm.pitch_floor)

    def sums(self, times: Ints, sizes: Ints) -> Floats:
        """(cells, dimension): the sum over each cell, where `times` holds one cell after another."""
        posteriors = self._posteriors(times)
        residuals = (self._features.frames[times] - posteriors @ self._class_means) @ self._whitener
        weights, cepstra = _by_cell(posteriors * self._class_scale, sizes), _by_cell(residuals, sizes)
        deltas = _by_cell(self._deltas(times) @ self._delta_whitener, sizes)
        return np.hstack(
            [
                (weights.mT @ cepstra).reshape(len(sizes), -1),
                self._ubm.delta_weight * _products(deltas),
                weights.sum(axis=1),
                _by_cell(self._pitches(times) * self._pitch_scale, sizes).sum(axis=1),
            ]
        )

    def streams(self, means: Floats) -> list[tuple[Floats, Ints]]:
        """The spectrum, delta and pitch streams of mean statistics, each with the columns that it comes from.

        Another microphone, or a turn of the head, shifts the cepstra of all classes alike. That shift is
        taken out of the spectrum stream (channel compensation).
        """
        width, columns, count = len(self._whitener), np.arange(means.shape[1]), len(self._class_scale)
        edges = [count * width, -count - len(self._pitch_bins), -len(self._pitch_bins)]
        by_class, deltas, classes, pitches = np.split(columns, edges)
        by_class = by_class.reshape(count, width)[:, : self._ubm.spectrum_ceps]
        shift = 1 / self._class_scale @ means[:, by_class]
        spectrum = (means[:, by_class] - means[:, classes, None] * shift[:, None]).reshape(len(means), -1)
        return [(spectrum, by_class.ravel()), (means[:, deltas], deltas), (means[:, pitches], pitches)]

    def _deltas(self, times: Ints) -> Floats:
        frames = self._features.frames[:, : self._ubm.delta_ceps]
        steps = (
            frames[np.minimum(times + lag, len(frames) - 1)] - frames[np.maximum(times - lag, 0)]
            for lag in range(1, self._ubm.delta_frames + 1)
        )
        return np.asarray(sum(steps))

    def _cues(self, times: Ints) -> Floats:
        """What the UBM's classes are found from: the first cepstra, the level and the voicing."""
        features = self._features
        shape = features.frames[times, : self._ubm.class_ceps]
        return np.column_stack([shape, features.level[times], features.voicing[times]])

    def _posteriors(self, times: Ints) -> Floats:
        logs = self._classes.log_densities((self._cues(times) - self._centre) / self._scale).T.copy()
        odds = np.exp(np.maximum((logs - logs.max(axis=0)) / self._ubm.temperature, -20))
        return np.asarray(odds / odds.sum(axis=0)).T

    def _pitches(self, times: Ints) -> Floats:
        """A soft histogram, to which unvoiced frames add nothing."""
        features, bins = self._features, self._pitch_bins
        steps = (features.pitch[times, None] - bins) / (bins[1] - bins[0])
        voiced = np.clip(1 / self._ubm.min_voicing * features.voicing[times, None] - 1, 0, 1)
        return np.asarray(np.exp(-0.5 * np.minimum(steps * steps, 40)) * voiced)


def _whitener(deviations: Floats, floor: float) -> Floats:
    """The matrix that gives `deviations` unit covariance. It is symmetric, so columns keep their meaning."""
    spreads, axes = np.linalg.eigh((deviations.T @ deviations).astype(np.float64) / len(deviations))
    return np.asarray(axes / np.sqrt(spreads + floor * spreads.mean() + RIDGE) @ axes.T, np.float32)


def _by_cell(rows: Floats, sizes: Ints) -> Floats:
    """(cells, longest, columns), padded with zeros."""
    cells = np.zeros((len(sizes), sizes.max(), rows.shape[1]), np.float32)
    cells[np.arange(sizes.max()) < sizes[:, None]] = rows
    return cells


def _products(cells: Floats) -> Floats:
    """The sum over each cell of the product of each pair of columns."""
    rows, columns = np.triu_indices(cells.shape[2])
    return np.asarray((cells.mT @ cells)[:, rows, columns])
