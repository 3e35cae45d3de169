"""Each segment as a vector of its densities, reduced by PCA (GMM-KL paper, section 5).

A segment's density is the recording's mixture with its weights w and means μ moved towards the segment's
frames. For two such mixtures eq. 3 is at most KL(w ‖ w') + ½ Σ w (μ - μ')² / σ², and the first term is about
2 Σ (√w - √w')². So a segment is a vector, and the divergence is half a squared distance. PCA keeps the
directions in which segments differ most.
"""

import numpy as np

from sail import intervals, threads
from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints
from sail.embedding.embeddings import Embeddings
from sail.errors import SailError
from sail.features.frames import FRAME_RATE, Features
from sail.mixture import Mixture, MixtureFitter
from sail.pca import Pca
from sail.segmentation.segments import Segments
from sail.settings import Count, Positive, configured

_BATCH = 200  # segments whose frames are in memory at once
_MAX_COMPONENTS = 128  # of all mixtures together: a limit on the settings, for memory's sake


@configured
class DensityEmbedder:
    components: Count
    mixtures: Count
    relevance: Positive
    pca: bool
    pca_dimensions: Count
    fitted_frames: Count
    fitter: MixtureFitter
    projection: Pca

    def __post_init__(self) -> None:
        if self.components * self.mixtures > _MAX_COMPONENTS:
            raise SailError(f"system.components times system.mixtures must be 1 to {_MAX_COMPONENTS}")

    def __call__(self, evidence: Evidence, segments: Segments) -> Embeddings:
        vectors = self.vectors(evidence.features, segments)
        return Embeddings(segments.spans, segments.owners, vectors, segments.sizes / FRAME_RATE)

    def vectors(self, features: Features, segments: Segments) -> Floats:
        times = intervals.indices(segments.spans)
        times = times[features.audible[times]]
        if len(times) < 2 or len(segments) < 2:  # nothing to compare, as in digital silence
            return np.zeros((len(segments), 1))
        # EM's result depends on its start. Vectors side by side average the divergence over several starts.
        step = -(-len(times) // self.fitted_frames)
        samples = [features.frames[times[n * step // self.mixtures :: step]] for n in range(self.mixtures)]
        fitted = [self.fitter(each, self.components, seed=n) for n, each in enumerate(samples)]

        def vectors_of(chosen: Ints) -> Floats:
            frames, spans = segments.frames_of(features, chosen)
            parts = [density_vectors(mixture, frames, spans, self.relevance) for mixture in fitted]
            return np.asarray(np.hstack(parts) / self.mixtures**0.5)

        batches = np.split(np.arange(len(segments)), range(_BATCH, len(segments), _BATCH))
        vectors: Floats = np.concatenate(list(threads.ordered_map(vectors_of, batches)))
        if not self.pca:
            return vectors
        centre, axes = self.projection(vectors, self.pca_dimensions)
        return np.asarray((vectors - centre) @ axes)


def density_vectors(mixture: Mixture, frames: Floats, spans: Ints, relevance: float) -> Floats:
    """For each span of frames, how far it moves the mixture, scaled as in the bound on eq. 3."""
    scale = np.sqrt(mixture.weights[:, None] / mixture.variances)
    counts, sums = mixture.statistics(frames, spans)
    means = (mixture.adapted_means(counts, sums, relevance) - mixture.means) * scale
    weights = 2 * (mixture.adapted_weights(counts, relevance) ** 0.5 - mixture.weights**0.5)
    return np.hstack([means.reshape(len(spans), -1), weights], dtype=np.float32)
