"""A calibrated model of whether two clusters are one person: a logistic regression on a few cues.

    ln odds(two people) = intercept + Σ weight · cue,    score = even_score · exp(ln odds / slope).

So a pair with even odds scores `even_score`. It and `slope` put the score on the scale of the system's
threshold, a d′ or a cosine distance. benchmarks/fit_pairs.py fits the weights. For two clusters a and b, with
Sa and Sb seconds of speech, the cues are:

    reliability       r = 1 / (1 + prior_seconds · (1 / Sa + 1 / Sb)). It levels off at 1, so that one
                      threshold serves recordings of all lengths.
    log_reliability   ln r
    d_prime_<stream>  r · ln(d′ + d_prime_offset) in one stream of the embeddings; see `LeaveOneOut.d_primes`
    cosine_distance   ln(1 − cos(μa, μb) + cosine_offset), for the clusters' mean vectors
    cepstral_distance ln((ca − cb)ᵀ W⁻¹ (ca − cb) + cepstral_offset), for the clusters' mean cepstra c and the
                      covariance W within all clusters. Unlike a d′, it needs only one segment in a cluster.
    states_distance   ln(|ha − hb|² + states_offset), for the clusters' mean states h of the network
    transitions       see `transition_ratio`
    level_gap         r · min(1, |La − Lb| / max_level_gap_db), for their levels L in dB
    modulation_gap    r · |ln Ma − ln Mb|, where M is the RMS fall of the level within `fall_frames`.
                      Reverberation lowers M, so it changes with the distance from the microphone.
    few_changes       1 / (1 + (C / prior_changes)²), where the turn passes C times from one to the other.
                      Two people take turns often. One voice that changes slowly, or moves away from the
                      microphone, gives two clusters that seldom do.
    cannot_link, must_link   see `Constraints`

A name such as `few_changes*level_gap` is the product of two cues.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from sail import gaussian
from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints, one_hot
from sail.clustering.constraints import Constraints, LocalSpeakers
from sail.clustering.separation import LeaveOneOut, transition_ratio, turn_changes
from sail.embedding.embeddings import Embeddings, unit
from sail.embedding.gaussians import SpeakerGaussians
from sail.embedding.lstm_states import mean_states
from sail.errors import SailError
from sail.features.frames import FRAME_RATE
from sail.features.voice import DECIBELS, levels
from sail.settings import Count, Positive, configured


@configured
class PairModel:
    intercept: float
    weights: dict[str, float]
    even_score: Positive
    slope: Positive
    prior_seconds: Positive
    d_prime_offset: Positive
    spread_prior_segments: Positive
    cosine_offset: Positive
    cepstral_offset: Positive
    states_offset: Positive
    transition_prior: Positive
    max_level_gap_db: Positive
    fall_frames: Count
    prior_changes: Positive
    constraints: Constraints
    gaussians: SpeakerGaussians

    def plus(self, log_odds: float, weights: Mapping[str, float]) -> Self:
        """The model whose log odds are higher by `log_odds` + Σ weight · cue."""
        summed = {name: self.weights.get(name, 0) + weight for name, weight in weights.items()}
        return replace(self, intercept=self.intercept + log_odds, weights=self.weights | summed)

    def scores(self, pairs: "Pairs", labels: Ints) -> Floats:
        """(clusters, clusters), infinite on the diagonal."""
        cues = pairs.cues(labels, self.weights)
        log_odds = self.intercept + sum(weight * cues[name] for name, weight in self.weights.items())
        scores = self.score(log_odds)
        np.fill_diagonal(scores, np.inf)
        return scores

    def score(self, log_odds: Floats | float) -> Floats:
        """The score of a pair, from the log odds that it is two people."""
        return np.asarray(self.even_score * np.exp(np.asarray(log_odds, np.float64) / self.slope))

    def log_odds(self, scores: Floats) -> Floats:
        """The log odds that a pair is two people, from its score."""
        return np.asarray(self.slope * np.log(np.maximum(scores / self.even_score, 1e-9)))


class Pairs:
    """One recording's segments, ready to give the cues of any partition of them.

    Vectors are read from a `sample` of the segments only, which bounds the time for a long recording.
    """

    def __init__(self, model: PairModel, evidence: Evidence, segments: Embeddings, sample: Ints) -> None:
        self._model, self._sample = model, sample
        self._evidence, self._segments = evidence, segments
        self._seconds = segments.seconds
        self._frames = (segments.seconds[sample] * FRAME_RATE).astype(np.float32)
        (frames, owners), level = segments.frames(), levels(evidence.features).astype(np.float64)
        self._levels = DECIBELS * np.log(np.bincount(owners, np.exp(level[frames])) / segments.sizes)
        falls = level[np.maximum(frames - model.fall_frames, 0)] - level[frames]
        self._modulations = np.log(np.bincount(owners, np.maximum(falls, 0) ** 2) / segments.sizes + 1e-3) / 2
        self._vectors = segments.vectors[sample]
        self._streams = {f"d_prime_{name}": each[sample] for name, each in segments.streams().items()}
        self._neighbours, self._local = segments.neighbours(), LocalSpeakers(evidence.posteriors, segments)

    def cues(self, labels: Ints, names: Collection[str]) -> dict[str, Floats]:
        """A (clusters, clusters) table for each cue. Every cluster must have a segment in the sample."""
        model, totals = self._model, np.bincount(labels, self._seconds)
        reliability = 1 / (1 + model.prior_seconds * np.add.outer(1 / totals, 1 / totals))

        def gaps(values: Floats) -> Floats:
            means = np.bincount(labels, self._seconds * values) / totals
            return np.asarray(np.abs(np.subtract.outer(means, means)))

        cues = {
            "reliability": reliability,
            "log_reliability": np.log(reliability),
            "transitions": transition_ratio(labels, self._neighbours, model.transition_prior),
            "level_gap": reliability * np.minimum(gaps(self._levels) / model.max_level_gap_db, 1),
            "modulation_gap": reliability * gaps(self._modulations),
            "few_changes": 1 / (1 + (turn_changes(labels) / model.prior_changes) ** 2),
        }
        cues["cannot_link"], cues["must_link"] = model.constraints(self._local.seconds(labels))
        for distance in {factor for name in names for factor in name.split("*")} - cues.keys():
            cues[distance] = self._distance(distance, labels[self._sample], reliability)
        return {name: np.prod([cues[factor] for factor in name.split("*")], axis=0) for name in names}

    @cached_property
    def _statistics(self) -> Floats:
        sample = self._segments.select(self._sample)
        cepstra = self._model.gaussians.cepstra(self._evidence.features)
        return gaussian.statistics(cepstra, sample.spans, sample.owners)

    @cached_property
    def _states(self) -> Floats:
        return mean_states(self._evidence.posteriors, self._segments)[self._sample]

    def _distance(self, name: str, labels: Ints, reliability: Floats) -> Floats:
        if name == "cosine_distance":
            means = unit((one_hot(labels).T * self._frames) @ self._vectors)
            return np.asarray(np.log(1 - means @ means.T + self._model.cosine_offset))
        if name == "cepstral_distance":
            statistics = np.tensordot(one_hot(labels).T, self._statistics, 1)
            return np.asarray(np.log(gaussian.mean_distances(statistics) + self._model.cepstral_offset))
        if name == "states_distance":
            weights = one_hot(labels).T * self._frames
            means = weights @ self._states / weights.sum(axis=1, keepdims=True)
            gaps = means[:, None] - means
            return np.asarray(np.log(np.vecdot(gaps, gaps) + self._model.states_offset))
        if name not in self._streams:
            raise SailError(
                f"the clusterer weighs the cue {name}, which this embedder or network does not give"
            )
        others = LeaveOneOut(self._streams[name], self._frames, labels)
        d_primes = others.d_primes(self._model.spread_prior_segments)
        return np.asarray(reliability * np.log(d_primes + self._model.d_prime_offset))
