"""A supervector for each subsegment: the mean of its frames' UBM statistics, with what is said played down.

A subsegment is cut into cells of about a syllable. They share a speaker and differ in what is said, so their
scatter W shows which directions to distrust. Supervectors are whitened by it (within-class covariance
normalisation), which needs no labels.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from sail import intervals, threads
from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints
from sail.embedding.duplicates import DuplicateDetector
from sail.embedding.embeddings import Embeddings
from sail.embedding.lstm_states import mean_states
from sail.embedding.ubm import Ubm, UbmStatistics
from sail.features.frames import FRAME_RATE
from sail.gaussian import RIDGE
from sail.segmentation.segments import Segments
from sail.settings import Count, NonNegative, configured

BATCH = 128  # segments
_STREAMS = ("spectrum", "deltas", "pitch", "states")


@dataclass(frozen=True)
class Supervectors(Embeddings):
    """`vectors` hold all that is known of each voice, and the streams a part of it each."""

    spectrum: Floats
    deltas: Floats
    pitch: Floats
    states: Floats  # of the segmentation network's LSTM; of no width without one
    originals: Ints  # for each segment, itself or the earlier one that it repeats

    def streams(self) -> dict[str, Floats]:
        return {name: stream for name in _STREAMS if (stream := getattr(self, name)).shape[1]}

    def without_duplicates(self) -> tuple["Supervectors", Ints]:
        distinct, places = np.unique(self.originals, return_inverse=True)
        if len(distinct) == len(self):
            return self, places
        kept, rows = (
            self.select(distinct),
            (getattr(self, name)[distinct] for name in ("vectors", "seconds", *_STREAMS)),
        )
        return Supervectors(kept.spans, kept.owners, *rows, np.arange(len(kept))), places


@configured
class SupervectorEmbedder:
    ubm: Ubm
    cell_frames: Count
    shrinkage: NonNegative
    states_weight: NonNegative
    duplicates: DuplicateDetector

    def __call__(self, evidence: Evidence, segments: Segments) -> Supervectors:
        return self.embed(evidence, segments)[0]

    def embed(self, evidence: Evidence, segments: Segments) -> tuple[Supervectors, "SegmentStatistics"]:
        originals = self.duplicates(evidence.features.frames, segments)
        distinct, places = np.unique(originals, return_inverse=True)
        model = SegmentStatistics(self, evidence, segments.select(distinct))
        streams = [(model.means, np.arange(model.means.shape[1])), *model.ubm.streams(model.means)]
        vectors, spectrum, deltas, pitch = (model.whitened(*stream)[places] for stream in streams)
        seconds = model.sizes[places].astype(np.float64) / FRAME_RATE
        states = mean_states(evidence.posteriors, segments)
        states -= np.average(states[distinct], axis=0, weights=model.sizes)
        vectors = np.hstack([vectors, np.float32(self.states_weight) * states])
        rows = vectors, seconds, spectrum, deltas, pitch, states, originals
        return Supervectors(segments.spans, segments.owners, *rows), model


class HeardFrames:
    """The frames of each segment in which a voice is heard; if there are none, the audible ones, or else all."""

    def __init__(self, evidence: Evidence, segments: Segments) -> None:
        times, owners = segments.frames()
        kept = np.zeros(len(times), bool)
        for preferred in (evidence.activity.sounding[times], evidence.features.audible[times], True):
            kept |= preferred & (np.bincount(owners, kept) == 0)[owners]
        self.times, self.edges = times[kept], np.searchsorted(owners[kept], np.arange(len(segments) + 1))

    def cells(self, ubm: UbmStatistics, first: int, longest: int) -> tuple[Ints, Ints, Floats]:
        """The batch of segments from `first` on, cut evenly: each cell's segment among them, size and sum."""
        edges = self.edges[first : first + BATCH + 1]
        spans = np.column_stack([edges[:-1], edges[1:]])
        cells, owners = intervals.cut_evenly(spans, -(-np.diff(edges) // longest))
        sizes = cells[:, 1] - cells[:, 0]
        return owners, sizes, ubm.sums(self.times[edges[0] : edges[-1]], sizes)


class SegmentStatistics:
    """Each segment's mean UBM statistics, and the scatter of its cells about them."""

    def __init__(self, embedder: SupervectorEmbedder, evidence: Evidence, segments: Segments) -> None:
        self._embedder, self._heard = embedder, HeardFrames(evidence, segments)
        self.ubm = embedder.ubm.fit(evidence.features, self._heard.times)
        self.sizes = np.diff(self._heard.edges).astype(np.float32)
        means, scatter, freedom = [], np.zeros(()), 0
        for mean, squares, cells in threads.ordered_map(self._summarise, range(0, len(segments), BATCH)):
            means.append(mean)
            scatter, freedom = scatter + squares, freedom + cells - len(mean)
        self.means, self._freedom = np.concatenate(means), max(freedom, 1)
        self._within = scatter / self._freedom

    def whitener(self, columns: Ints | slice = slice(None)) -> Floats:
        """For W + shrinkage · mean(diag W) · (1 + dimensions / cells) · I: few cells are believed less."""
        within = self._within[columns][:, columns]
        ridge = (
            within.diagonal().mean() * self._embedder.shrinkage * (1 + len(within) / self._freedom) + RIDGE
        )
        return np.asarray(
            lapack.dtrtri(np.linalg.cholesky(within + ridge * np.eye(len(within))), lower=True)[0], np.float32
        )

    def whitened(self, values: Floats, columns: Ints) -> Floats:
        return np.asarray((values - self.sizes @ values / self.sizes.sum()) @ self.whitener(columns).T)

    def _summarise(self, first: int) -> tuple[Floats, Floats, int]:
        """The means of a batch of segments, their cells' scatter about them, and the number of cells."""
        owners, sizes, sums = self._heard.cells(self.ubm, first, self._embedder.cell_frames)
        members = (owners == np.arange(owners[-1] + 1)[:, None]).astype(np.float32)
        weights = sizes[:, None].astype(np.float32)
        means = members @ sums / (members @ weights)
        deviations = (sums - weights * means[owners]) / np.sqrt(weights)
        return means, deviations.T @ deviations, len(sizes)
