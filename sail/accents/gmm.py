"""Two readings of the GMM-KL paper's "GMM" classifier (section 6)."""

from collections.abc import Iterable, Sequence

import numpy as np

from sail.accents.classifier import Model, Utterance, check_counts
from sail.accents.linear import best_discriminant
from sail.arrays import Floats, Ints
from sail.errors import SailError
from sail.features.mfcc import with_deltas
from sail.mixture import Mixture, MixtureFitter
from sail.pca import Pca
from sail.settings import Count, configured

_MAX_COMPONENTS = 256


@configured
class EvenFitter:
    """Fits a mixture to about the same number of frames from each recording, however long it is."""

    fitted_frames: Count
    fitter: MixtureFitter

    def __call__(self, recordings: Iterable[Floats], count: int, components: int) -> Mixture:
        share = max(1, self.fitted_frames // count)
        sample = np.concatenate([_at_most(frames, share) for frames in recordings])
        return self.fitter(_at_most(sample, self.fitted_frames), components)


@configured
class DensityClassifier:
    """The method of section 5: one GMM, each recording as a vector of its densities, and PCA.

    A linear discriminant then separates the accents. Low cepstra follow the vowels and high ones the voice,
    so how many to use is tuned, together with the discriminant's penalty.
    """

    components: int
    relevance: float
    coefficients: list[int]
    pca_dimensions: int
    penalties: list[float]
    delta_frames: Count
    fitter: EvenFitter
    projection: Pca

    def __post_init__(self) -> None:
        check_counts(
            components=(self.components, _MAX_COMPONENTS), pca_dimensions=(self.pca_dimensions, 2000)
        )
        for count in self.coefficients or [0]:
            check_counts(coefficients=(count, 100))
        for name, values in (("relevance", [self.relevance]), ("penalties", self.penalties)):
            if not values or not all(type(each) in (int, float) and 0 < each < np.inf for each in values):
                raise SailError(f"system.{name} takes numbers above 0, not {getattr(self, name)!r}")

    def fit(self, utterances: Sequence[Utterance], labels: Ints, speakers: Ints) -> Model:
        counts = sorted({min(count, utterances[0].frames.shape[1]) for count in self.coefficients})
        models = (self._fit(utterances, labels, speakers, count) for count in counts)
        return min(models, key=lambda model: float(model["error"]))

    def _fit(self, utterances: Sequence[Utterance], labels: Ints, speakers: Ints, count: int) -> Model:
        mixture = self.mixture(utterances, count)
        vectors = self.vectors(mixture, utterances)
        centre, axes = self.projection(vectors, self.pca_dimensions)
        best = best_discriminant((vectors - centre) @ axes, labels, speakers, self.penalties)
        slopes = axes @ best.slopes
        tuned = {"coefficients": count, "penalty": best.penalty, "error": best.error}
        linear = {"slopes": slopes, "offsets": best.offsets - centre @ slopes}
        return {name: np.asarray(value) for name, value in (vars(mixture) | linear | tuned).items()}

    def scores(self, model: Model, utterances: Sequence[Utterance]) -> Floats:
        mixture = Mixture(model["weights"], model["means"], model["variances"])
        return np.asarray(self.vectors(mixture, utterances) @ model["slopes"] + model["offsets"])

    def mixture(self, utterances: Sequence[Utterance], count: int) -> Mixture:
        """Of the first `count` coefficients and their deltas."""
        return self.fitter(
            (self._moving(each, count) for each in utterances), len(utterances), self.components
        )

    def vectors(self, mixture: Mixture, utterances: Sequence[Utterance]) -> Floats:
        """Where a recording puts each component, in standard deviations, and how often it uses it."""
        rows = []
        for utterance in utterances:
            frames = self._moving(utterance, mixture.means.shape[1] // 2)
            (counts,), (sums,) = mixture.statistics(frames, np.array([[0, len(frames)]]))
            shifts = mixture.adapted_means(counts, sums, self.relevance) - mixture.means
            shifts /= np.sqrt(mixture.variances * shifts.size)  # so that neither half swamps the other
            rows.append(np.concatenate([shifts.ravel(), np.sqrt(counts / len(frames))], dtype=np.float32))
        return np.array(rows)

    def _moving(self, utterance: Utterance, count: int) -> Floats:
        return with_deltas(utterance.frames[:, :count], 1, self.delta_frames)[utterance.speech]


@configured
class LikelihoodClassifier:
    """The textbook reading: a GMM for each accent, and the highest mean log-likelihood wins."""

    components: int
    fitter: EvenFitter

    def __post_init__(self) -> None:
        check_counts(components=(self.components, _MAX_COMPONENTS))

    def fit(self, utterances: Sequence[Utterance], labels: Ints, speakers: Ints) -> Model:
        model: Model = {}
        for label in range(labels.max() + 1):
            own = np.flatnonzero(labels == label).tolist()
            mixture = self.fitter((utterances[index].spoken for index in own), len(own), self.components)
            model |= {f"{name}{label}": array for name, array in vars(mixture).items()}
        return model

    def scores(self, model: Model, utterances: Sequence[Utterance]) -> Floats:
        mixtures = [
            Mixture(model[f"weights{label}"], model[f"means{label}"], model[f"variances{label}"])
            for label in range(len(model) // 3)
        ]
        return np.array([[each.expect(one.spoken)[1].mean() for each in mixtures] for one in utterances])


def _at_most(frames: Floats, count: int) -> Floats:
    return frames[:: -(-len(frames) // count)].copy()
