"""Clustering by a GMM of the recording, PCA and KL divergence (GMM-KL paper, section 5).

A segment's density is the recording's mixture with its weights w and means μ moved towards the segment's
frames. For two such mixtures eq. 3 is at most KL(w ‖ w') + ½ Σ w (μ - μ')² / σ², and the first term is about
2 Σ (√w - √w')². So a segment is a vector, and the divergence is half a squared distance. PCA keeps the
directions in which segments differ most.
"""

from dataclasses import dataclass

import numpy as np

from sail import intervals, threads
from sail.arrays import Floats, Ints
from sail.clustering.bounded import SECTION_SECONDS, agglomerate_bounded
from sail.clustering.hierarchy import MergeTree
from sail.errors import SailError
from sail.features.frames import FRAME_RATE, Features
from sail.mixture import Mixture, fit_mixture, principal_axes
from sail.parts import Evidence, Segments

_FITTED_FRAMES = 6000
_EM_ITERATIONS = 6
_BATCH = 200  # segments whose frames are in memory at once
_MAX_COMPONENTS = 128  # of all mixtures together


@dataclass(frozen=True)
class GmmKlClusterer:
    components: int
    mixtures: int
    relevance: float
    pca: bool
    pca_dimensions: int
    prior_seconds: float

    def __post_init__(self) -> None:
        if min(self.components, self.mixtures) < 1 or self.components * self.mixtures > _MAX_COMPONENTS:
            raise SailError(f"system.components times system.mixtures must be 1 to {_MAX_COMPONENTS}")
        if min(self.relevance, self.pca_dimensions, self.prior_seconds) <= 0:
            raise SailError("system.relevance, pca_dimensions and prior_seconds must be above 0")

    def __call__(self, evidence: Evidence, segments: Segments) -> MergeTree:
        vectors = self.vectors(evidence.features, segments)
        seconds = segments.sizes / FRAME_RATE

        def make(chosen: Ints) -> AdaptedMixtures:
            # Past the length that thresholds are tuned on, a minor cluster is one with a small share.
            prior = self.prior_seconds * max(1, seconds[chosen].sum() / SECTION_SECONDS)
            return AdaptedMixtures(vectors[chosen], seconds[chosen], prior)

        return agglomerate_bounded(make, len(segments), evidence.features.duration)

    def vectors(self, features: Features, segments: Segments) -> Floats:
        times = intervals.indices(segments.spans)
        times = times[features.audible[times]]
        if len(times) < 2:  # speech regions that were given over digital silence
            return np.zeros((len(segments), 1))
        # EM's result hangs on its start. Vectors side by side average the divergence over several starts.
        step = -(-len(times) // _FITTED_FRAMES)
        samples = [features.frames[times[n * step // self.mixtures :: step]] for n in range(self.mixtures)]
        fitted = [
            fit_mixture(each, self.components, _EM_ITERATIONS, seed=n) for n, each in enumerate(samples)
        ]

        def vectors_of(chosen: Ints) -> Floats:
            frames, spans = segments.frames_of(features, chosen)
            parts = [density_vectors(mixture, frames, spans, self.relevance) for mixture in fitted]
            return np.asarray(np.hstack(parts) / self.mixtures**0.5)

        batches = np.split(np.arange(len(segments)), range(_BATCH, len(segments), _BATCH))
        vectors: Floats = np.concatenate(list(threads.ordered_map(vectors_of, batches)))
        if not self.pca:
            return vectors
        centre, axes = principal_axes(vectors, self.pca_dimensions)
        return np.asarray((vectors - centre) @ axes)


def density_vectors(mixture: Mixture, frames: Floats, spans: Ints, relevance: float) -> Floats:
    """For each span of frames, how far it moves the mixture, scaled as in the bound on eq. 3."""
    scale = np.sqrt(mixture.weights[:, None] / mixture.variances)
    posteriors = mixture.expect(frames)[0]
    vectors = np.empty((len(spans), mixture.means.size + len(mixture.weights)), np.float32)
    for vector, (first, last) in zip(vectors, spans.tolist(), strict=True):
        own = mixture.adapted(frames[first:last], posteriors[first:last], relevance)
        vector[:] = np.append(
            (own.means - mixture.means) * scale, 2 * (own.weights**0.5 - mixture.weights**0.5)
        )
    return vectors


class AdaptedMixtures:
    """A cluster is the mean of its segments' vectors. Scores are on the paper's scale from 0 to 1."""

    def __init__(self, vectors: Floats, seconds: Floats, prior_seconds: float) -> None:
        points = vectors.astype(np.float64)
        halves = np.vecdot(points, points) / 2
        self._divergences = np.maximum(halves[:, None] + halves - points @ points.T, 0)
        self._seconds = np.array(seconds, np.float64)
        self._prior_seconds = prior_seconds

    def __len__(self) -> int:
        return len(self._seconds)

    def _support(self, cluster: int, others: Ints | int) -> Floats:
        """The seconds of speech behind a comparison. Its sampling error goes with the inverse."""
        return np.asarray(1 / (1 / self._seconds[cluster] + 1 / self._seconds[others]))

    def distances(self, cluster: int, others: Ints) -> Floats:
        """Each side's KL divergence from the merged cluster, weighted by its seconds."""
        return np.asarray(self._divergences[cluster, others] * self._support(cluster, others))

    def merge(self, kept: int, absorbed: int, distance: float) -> float:
        # The pair's KL is distance / support. The prior discounts it where little speech is behind it.
        divergence = distance / (self._support(kept, absorbed) + self._prior_seconds)
        self._seconds[kept] += self._seconds[absorbed]
        share = self._seconds[absorbed] / self._seconds[kept]
        # The squared distances from a weighted mean of two points follow from those from the two.
        first, second = self._divergences[kept], self._divergences[absorbed]
        merged = (1 - share) * first + share * second - share * (1 - share) * first[absorbed]
        self._divergences[kept] = self._divergences[:, kept] = np.maximum(merged, 0)
        return float(-np.expm1(-divergence))
