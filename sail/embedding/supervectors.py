"""A supervector for each subsegment: the mean of its frames' UBM statistics, normalised for what is said.

A subsegment is cut into cells of about a syllable. They have one speaker and differ in what is said, so their
covariance W shows the directions that depend on the words. Supervectors are whitened by W (within-class
covariance normalisation), which needs no labels.
"""

from dataclasses import dataclass, replace
from typing import Self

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
    """`vectors` hold all the statistics. Each of the four streams holds one kind of them."""

    spectrum: Floats
    deltas: Floats
    pitch: Floats
    states: Floats  # of the segmentation network's LSTM; no columns in a system without it
    first_copies: Ints  # for each segment, the first that holds the same sound; usually itself

    follow_the_room = ("vectors", "spectrum", "deltas", "states")

    def streams(self) -> dict[str, Floats]:
        return {name: stream for name in _STREAMS if (stream := getattr(self, name)).shape[1]}

    def without(self, nuisance: Floats) -> Self:
        """The LSTM states also leave `vectors`, since another room does more to them than shift them."""
        shifted = super().without(nuisance)
        return replace(shifted, vectors=shifted.vectors[:, : self.vectors.shape[1] - self.states.shape[1]])

    def without_duplicates(self) -> tuple["Supervectors", Ints]:
        distinct, places = np.unique(self.first_copies, return_inverse=True)
        if len(distinct) == len(self):
            return self, places
        kept = self.select(distinct)
        rows = {name: getattr(self, name)[distinct] for name in ("vectors", "seconds", *_STREAMS)}
        return Supervectors(kept.spans, kept.owners, **rows, first_copies=np.arange(len(kept))), places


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
        """The supervectors, and the statistics of the distinct segments from which they are made."""
        first_copies = self.duplicates(evidence.features.frames, segments)
        distinct, places = np.unique(first_copies, return_inverse=True)
        model = SegmentStatistics(self, evidence, segments.select(distinct))
        streams = [(model.means, np.arange(model.means.shape[1])), *model.ubm.streams(model.means)]
        vectors, spectrum, deltas, pitch = (model.whitened(*stream)[places] for stream in streams)
        seconds = model.sizes[places].astype(np.float64) / FRAME_RATE
        states = mean_states(evidence.posteriors, segments)
        states -= np.average(states[distinct], axis=0, weights=model.sizes)
        vectors = np.hstack([vectors, np.float32(self.states_weight) * states])
        rows = vectors, seconds, spectrum, deltas, pitch, states, first_copies
        return Supervectors(segments.spans, segments.owners, *rows), model


class HeardFrames:
    """The frames of each segment in which a voice is heard.

    A segment with no such frame gets its audible frames, and one in digital silence gets all.
    """

    def __init__(self, evidence: Evidence, segments: Segments) -> None:
        times, owners = segments.frames()
        kept = np.zeros(len(times), bool)
        for preferred in (evidence.activity.sounding[times], evidence.features.audible[times], True):
            kept |= preferred & (np.bincount(owners, kept) == 0)[owners]
        self.times, self.edges = times[kept], np.searchsorted(owners[kept], np.arange(len(segments) + 1))

    def cells(self, ubm: UbmStatistics, first: int, longest: int) -> tuple[Ints, Ints, Floats]:
        """Cut BATCH segments, from `first` on, into cells of at most `longest` frames.

        For each cell, this gives its segment within the batch, its size, and the sum of its statistics.
        """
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
        """The matrix that whitens some columns' covariance W + shrinkage · mean(diag W) · (1 + d / ν) · I.

        d is the number of columns and ν is W's degrees of freedom, so an estimate from few cells shrinks
        more.
        """
        within = self._within[columns][:, columns]
        ridge = within.diagonal().mean() * self._embedder.shrinkage * (1 + len(within) / self._freedom)
        factor = np.linalg.cholesky(within + (ridge + RIDGE) * np.eye(len(within)))
        return np.asarray(lapack.dtrtri(factor, lower=True)[0], np.float32)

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
