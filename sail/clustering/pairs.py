"""A calibrated model of whether two clusters are one person: a logistic regression on a few cues.

    ln odds(two people) = intercept + Σ weight · cue,    score = even_score · exp(ln odds / slope).

The score is on the scale of the distances among the cues. benchmarks/fit_pairs.py fits the weights. For clusters
a and b with S seconds of speech each, at most `max_seconds`, the cues are:

    d_prime_<stream>  ln(d′ + d_prime_offset) in one stream of the embeddings; see `LeaveOneOut.d_primes`
    cosine_distance   ln(1 − cos(μa, μb) + cosine_offset), for the clusters' means
    scarcity          ln(1 / Sa + 1 / Sb)
    duration          ln(Sa + Sb)
    transitions       see `transition_ratio`
    time_apart        min(1, (ta − tb)² / 3 (σa + σb)²) / (1 + time_prior_seconds · (1 / Sa + 1 / Sb)), for the
                      mean t and the deviation σ of their times. It nears 1 if one ends before the other begins,
                      as when somebody moves away from the microphone.
    cannot_link, must_link   see `Constraints`
"""

from collections.abc import Iterable

import numpy as np

from sail.activity.posteriors import Posteriors
from sail.arrays import Floats, Ints
from sail.clustering.constraints import Constraints, LocalSpeakers
from sail.clustering.separation import LeaveOneOut, transition_ratio
from sail.embedding.embeddings import Embeddings, unit
from sail.errors import SailError
from sail.features.frames import FRAME_RATE
from sail.settings import NonNegative, Positive, configured


@configured
class PairModel:
    intercept: float
    weights: dict[str, float]
    even_score: Positive
    slope: Positive
    max_seconds: Positive
    d_prime_offset: Positive
    spread_prior_segments: Positive
    cosine_offset: Positive
    transition_prior: Positive
    time_prior_seconds: NonNegative
    constraints: Constraints

    def scores(self, pairs: "Pairs", labels: Ints) -> Floats:
        """(clusters, clusters), infinite on the diagonal."""
        cues = pairs.cues(labels, self.weights)
        log_odds = self.intercept + sum(weight * cues[name] for name, weight in self.weights.items())
        scores: Floats = self.even_score * np.exp(np.asarray(log_odds, np.float64) / self.slope)
        np.fill_diagonal(scores, np.inf)
        return scores

    def log_odds(self, scores: Floats) -> Floats:
        """Of two people, from scores."""
        return np.asarray(self.slope * np.log(scores / self.even_score))


class Pairs:
    """One recording's segments, ready to give the cues of any partition of them.

    Vectors are read from a `sample` of the segments only, which bounds the time for a long recording.
    """

    def __init__(self, model: PairModel, posteriors: Posteriors, segments: Embeddings, sample: Ints) -> None:
        self._model, self._sample = model, sample
        self._seconds, self._times = segments.seconds, segments.starts / FRAME_RATE
        self._frames = (segments.seconds[sample] * FRAME_RATE).astype(np.float32)
        self._vectors = segments.vectors[sample]
        self._streams = {f"d_prime_{name}": each[sample] for name, each in segments.streams().items()}
        self._neighbours, self._local = segments.neighbours(), LocalSpeakers(posteriors, segments)

    def cues(self, labels: Ints, names: Iterable[str]) -> dict[str, Floats]:
        """A (clusters, clusters) table for each cue. Every cluster must have a segment in the sample."""
        model, totals = self._model, np.bincount(labels, self._seconds)
        seconds = np.minimum(totals, model.max_seconds)
        scarcity = np.add.outer(1 / seconds, 1 / seconds)
        times = np.bincount(labels, self._seconds * self._times) / totals
        spreads = np.sqrt(np.bincount(labels, self._seconds * (self._times - times[labels]) ** 2) / totals)
        apart = np.subtract.outer(times, times) ** 2 / (3 * np.add.outer(spreads, spreads) ** 2 + 1)
        cannot_link, must_link = model.constraints(self._local.seconds(labels))
        cues = {
            "scarcity": np.log(scarcity),
            "duration": np.log(np.add.outer(seconds, seconds)),
            "transitions": transition_ratio(labels, self._neighbours, model.transition_prior),
            "time_apart": np.minimum(apart, 1) / (1 + model.time_prior_seconds * scarcity),
            "cannot_link": cannot_link,
            "must_link": must_link,
        }
        return {
            name: cues[name] if name in cues else self._distance(name, labels[self._sample]) for name in names
        }

    def _distance(self, name: str, labels: Ints) -> Floats:
        if name == "cosine_distance":
            means = unit(
                (np.eye(labels.max() + 1, dtype=np.float32)[labels].T * self._frames) @ self._vectors
            )
            return np.asarray(np.log(1 - means @ means.T + self._model.cosine_offset))
        if name not in self._streams:
            raise SailError(
                f"the clusterer weighs the cue {name}, which this embedder or network does not give"
            )
        d_primes = LeaveOneOut(self._streams[name], self._frames, labels).d_primes(
            self._model.spread_prior_segments
        )
        return np.asarray(np.log(d_primes + self._model.d_prime_offset))
