"""Whether the known voice with the best score is the one that is heard, or a stranger's."""

from collections.abc import Mapping

import numpy as np

from sail.arrays import Floats
from sail.settings import Count, Positive, configured


@configured
class Decision:
    """The best score, normalised against the next best ones (the cohort), must pass a threshold.

    A stranger in the same room, or with the same accent, scores well against several known voices. Somebody
    who is known stands out from them. The margin is

        s₁ + w₁ c + w₂ / n_heard + w₃ / n_known - θ(people in the store),

    where s₁ ≥ s₂ ≥ ... are the scores, c is the mean of the `cohort_size` scores after s₁ and of
    `stranger_score` (at `stranger_weight`), and n counts a voice's frames or subsegments.
    """

    stranger_score: float  # a usual one, which stands for the cohort in a small store
    least_counts: tuple[float, float]  # n_heard and n_known; the weights were not fitted on fewer
    weights: tuple[float, float, float]
    thresholds: Mapping[int, float]  # by the number of people; interpolated on a log scale
    cohort_size: Count
    stranger_weight: Positive

    def terms(self, scores: Floats, heard_counts: Floats, known_counts: Floats) -> Floats:
        """s₁, c, 1 / n_heard and 1 / n_known for each row of (heard, known) scores and counts."""
        order = np.argsort(-scores, axis=1, kind="stable")
        best = np.take_along_axis(scores, order[:, : self.cohort_size + 1], axis=1)
        total = best[:, 1:].sum(axis=1) + self.stranger_weight * self.stranger_score
        cohort = total / (best.shape[1] - 1 + self.stranger_weight)
        known_count = known_counts[np.arange(len(scores)), order[:, 0]]
        counts = np.maximum(np.column_stack([heard_counts, known_count]), self.least_counts)
        return np.column_stack([best[:, 0], cohort, 1 / counts])

    def margins(self, terms: Floats, people: int) -> Floats:
        """Above 0 where the best voice gets its name."""
        sizes, thresholds = zip(*sorted(self.thresholds.items()), strict=True)
        return np.asarray(terms @ [1, *self.weights] - np.interp(np.log(people), np.log(sizes), thresholds))


@configured
class Decisions:
    embeddings: Decision
    fine: Decision
    coarse: Decision
