"""Who talks in the latest frames.

As in `sail.resegmentation.tracking`, each local speaker of a window is a hidden Markov chain over the
speakers. The evidence for speaker k in a block is

    talks · (mean log-likelihood of the cepstra under k's Gaussian)
    + alone · (label_weight · [its subsegment is k's] + cosine_weight · cos(its subsegment, k's mean)),

where `talks` and `alone` are the probabilities that the local speaker talks, and talks alone.
"""

from collections.abc import Sequence

import numpy as np

from sail import gaussian
from sail.activity.overlap import SpeakerCounter
from sail.activity.posteriors import ALONE, BLOCK, BLOCKS, TALKING, WINDOW, Posteriors
from sail.arrays import Bools, Floats, Ints
from sail.embedding.embeddings import unit
from sail.embedding.gaussians import SpeakerGaussians
from sail.resegmentation.tracking import forward_backward
from sail.settings import Count, NonNegative, Positive, Share, configured
from sail.streaming.subsegments import Subsegment
from sail.streaming.windows import Window


class Speakers:
    """What the memory says of each speaker. `of_subsegments` has -1 for those that are not clustered yet."""

    def __init__(self, subsegments: Sequence[Subsegment], of_subsegments: Ints) -> None:
        self.subsegments, self.numbers = subsegments, np.unique(of_subsegments[of_subsegments >= 0])
        self.members = (of_subsegments == self.numbers[:, None]).astype(np.float32)
        self.seconds = self.members * np.array([each.seconds for each in subsegments], np.float32)
        self.ends = np.array([each.frames[-1] for each in subsegments])
        vectors = np.stack([each.vector for each in subsegments])
        self.cosines = unit(self.seconds @ vectors) @ unit(vectors).T
        self.statistics = np.tensordot(self.members, np.stack([each.statistics for each in subsegments]), 1)


@configured
class LiveTracker:
    switch_in_speech: Share
    switch_in_pause: Share
    max_frame_penalty: Positive
    gaussian_weight: NonNegative
    label_weight: NonNegative
    cosine_weight: NonNegative
    nearby_frames: Count
    overall_prior: NonNegative
    min_prior: Positive

    def __call__(
        self,
        windows: Sequence[Window],
        first: int,
        speakers: Speakers | None,
        gaussians: SpeakerGaussians,
        counter: SpeakerCounter,
    ) -> tuple[Ints, Bools]:
        """The speakers, and (frames, speakers): who talks in each frame from `first` on."""
        latest, origin = windows[-1], windows[0].start
        stack = Posteriors(
            np.array([window.start - origin for window in windows]),
            np.concatenate([window.evidence.posteriors.classes for window in windows]),
            np.empty((len(windows), BLOCKS, 0), np.float16),
        )
        counts = counter(stack.count_probabilities(latest.end - origin))[first - origin :]
        counts *= (latest.evidence.features.audible & ~latest.evidence.activity.music)[first - latest.start :]
        if speakers is None:  # the first word is too short for a subsegment
            return np.zeros(1, np.int64), counts[:, None] > 0
        beliefs = self._beliefs(windows, stack.by_frame(), speakers, gaussians)
        beliefs = stack.averaged(beliefs, first - origin, latest.end - origin)
        ranks = np.argsort(np.argsort(-beliefs, axis=1, kind="stable"), axis=1)
        return speakers.numbers, ranks < counts[:, None]

    def _beliefs(
        self, windows: Sequence[Window], classes: Floats, speakers: Speakers, gaussians: SpeakerGaussians
    ) -> Floats:
        """(windows, WINDOW, speakers): the probability that each one talks."""
        centre = gaussian.moments(speakers.statistics.sum(axis=0))[0].astype(np.float32)
        weights = gaussians.density_weights(speakers.statistics, centre)
        fit = np.stack([self._fit(window, gaussians, weights, centre) for window in windows])
        likeness = np.stack([self._likeness(window, speakers) for window in windows])
        by_block = _by_block(classes)
        talks, alone = (by_block @ TALKING)[..., None], by_block[..., ALONE, None]
        evidence = talks * _by_block(fit)[:, :, None] + alone * _by_block(likeness)[:, :, None]
        switch = self.switch_in_speech * talks + self.switch_in_pause * (1 - talks).clip(0)
        identity = forward_backward(evidence, switch, self._prior(speakers, windows[-1].end))
        local = (classes @ TALKING).reshape(len(windows), BLOCKS, BLOCK, -1)
        return np.asarray(local @ identity).reshape(len(windows), WINDOW, -1)

    def _fit(self, window: Window, gaussians: SpeakerGaussians, weights: Floats, centre: Floats) -> Floats:
        features, fit = window.evidence.features, np.zeros((WINDOW, len(weights)), np.float32)
        scores = weights @ gaussian.quadratic_terms(gaussians.cepstra(features) - centre)
        scores = np.maximum(scores - scores.max(axis=0), -self.max_frame_penalty)
        fit[: len(features)] = (self.gaussian_weight * scores * features.audible).T
        return fit

    def _likeness(self, window: Window, speakers: Speakers) -> Floats:
        likeness = np.zeros((WINDOW, len(speakers.numbers)), np.float32)
        for index in np.flatnonzero(speakers.ends >= window.start).tolist():
            frames = speakers.subsegments[index].frames - window.start
            likeness[frames[(frames >= 0) & (frames < WINDOW)]] = (
                self.label_weight * speakers.members[:, index]
                + self.cosine_weight * speakers.cosines[:, index]
            )
        return likeness

    def _prior(self, speakers: Speakers, now: int) -> Floats:
        """Whoever has talked lately is likely to talk again."""
        overall, nearby = (
            speakers.seconds.sum(axis=1),
            speakers.seconds @ (speakers.ends > now - self.nearby_frames),
        )
        prior = nearby / nearby.sum().clip(1) + self.overall_prior * overall / overall.sum() + self.min_prior
        return np.asarray(prior / prior.sum(), np.float32)


def _by_block(values: Floats) -> Floats:
    return np.asarray(values.reshape(len(values), BLOCKS, BLOCK, -1).mean(axis=2))
