"""From labelled subsegments to turns with overlap, by following each local speaker through its window.

The network is right about how many people talk far more often than about who they are. So each local speaker
gets a hidden Markov chain whose state is one of the recording's speakers. The state seldom changes while the
local speaker talks, and changes more readily in its pauses. The evidence for a speaker in a block of 100 ms
is the sum of three terms, in nats:

    the mean over the block's frames of max(L − the best speaker's L, −max_penalty),
    max(states_weight · (the nearest speaker's D − D) / 2, −max_penalty),
    label_weight · the share of the block that the clustering gave to this speaker.

L is the log-likelihood of the frame's cepstra under the speaker's Gaussian. D is the squared distance of the
network's LSTM states from the speaker's mean states. If the network counts n active speakers in a frame, the
frame goes to the n speakers with the highest probability of talking.
"""

from itertools import pairwise
from typing import Annotated

import numpy as np

from sail import gaussian, intervals, threads
from sail.activity.evidence import Evidence
from sail.activity.overlap import SpeakerCounter
from sail.activity.posteriors import ALONE, BLOCK, BLOCKS, TALKING, WINDOW, Posteriors
from sail.arrays import Array, Bools, Floats, Ints
from sail.embedding.gaussians import SpeakerGaussians
from sail.features.frames import FRAME_RATE
from sail.sections import Sections
from sail.segmentation.segments import Segments
from sail.settings import Count, NonNegative, Positive, Share, Within, configured
from sail.turns import Turn, from_speakers

_CHUNK = 60 * WINDOW  # frames that are decoded at a time


@configured
class TrackSpeakers:
    bridge_seconds: Annotated[float, Within(0, 10)]
    switch_in_speech: Share
    switch_in_pause: Share
    max_penalty: Positive
    states_weight: NonNegative
    label_weight: NonNegative
    nearby_frames: Count
    min_prior: Positive
    prior_frames: Positive
    passes: Count
    counter: SpeakerCounter  # its own, so that tuning its thresholds does not embed or cluster again
    gaussians: SpeakerGaussians
    sections: Sections

    needs = ("network",)

    def __call__(self, evidence: Evidence, segments: Segments, labels: Ints) -> list[Turn]:
        features, speakers = evidence.features, int(labels.max()) + 1
        given = np.full(len(features), -1, np.int16)
        frames, owners = segments.frames()
        given[frames] = labels[owners]
        tracker = _Tracker(self, evidence, given, speakers)
        sections = self.sections.spans(features.duration, len(features))
        talking = np.concatenate(list(threads.ordered_map(tracker, sections)))
        _keep_everybody(talking, given, speakers)
        times = {}
        for who in range(speakers):
            spans = intervals.runs((talking[:, 0] == who) | (talking[:, 1] == who))
            times[str(who)] = intervals.union(spans / FRAME_RATE, self.bridge_seconds)
        return from_speakers(times)

    def fit(self, cepstra: Floats, audible: Bools, weights: Floats) -> Floats:
        """(speakers, frames): the log-likelihood under each Gaussian of `weights`, less the best one's."""
        scores = np.hstack(
            [
                weights @ gaussian.quadratic_terms(cepstra[at : at + WINDOW])
                for at in range(0, len(cepstra), WINDOW)
            ]
        )
        return np.asarray(np.maximum(scores - scores.max(axis=0), -self.max_penalty) * audible)

    def beliefs(
        self,
        windows: Posteriors,
        fit: Floats,
        label_evidence: Floats,
        means: Floats,
        prior: Floats,
        first: int,
        last: int,
    ) -> Floats:
        """(frames, speakers): the probability that each speaker talks, in the frames `first` to `last`.

        `fit` and `label_evidence` are (speakers, frames) nats from the first window's start. The latter
        counts only where a local speaker is alone. `means` are the speakers' mean states.
        """
        starts, classes = windows.starts, windows.by_frame()
        classes[..., ALONE] += 1e-3  # given speech needs a speaker even where the network hears none
        by_block = classes.reshape(len(starts), BLOCKS, BLOCK, -1).mean(axis=2)
        talks, alone = (by_block @ TALKING)[..., None], by_block[..., ALONE, None]
        nearness = self.states_weight * (
            windows.states.astype(np.float32) @ means.T - np.vecdot(means, means) / 2
        )
        nearness = np.maximum(nearness - nearness.max(axis=-1, keepdims=True), -self.max_penalty)
        evidence = (
            talks * (_in_blocks(fit, starts) + nearness)[:, :, None]
            + alone * _in_blocks(label_evidence, starts)[:, :, None]
        )
        switch = self.switch_in_speech * talks + self.switch_in_pause * (1 - talks).clip(0)
        identity = forward_backward(evidence, switch, prior)
        local = (classes @ TALKING).reshape(len(starts), BLOCKS, BLOCK, -1)
        return windows.averaged((local @ identity).reshape(len(starts), WINDOW, -1), first, last)


class _Tracker:
    """Tracks the speakers of one recording, a section at a time.

    `given` is the speaker of each frame of a clustered subsegment, and -1 elsewhere.
    """

    def __init__(self, settings: TrackSpeakers, evidence: Evidence, given: Ints, speakers: int) -> None:
        features, self._posteriors, self._settings = evidence.features, evidence.posteriors, settings
        self._given, self._speakers, self._audible = given, speakers, features.audible
        self._counts = settings.counter(evidence.posteriors.count_probabilities(len(features)))
        self._counts *= features.audible & ~evidence.activity.music
        if evidence.speech is not None:
            self._counts = np.maximum(self._counts, 1) * features.within(evidence.speech)
        self._cepstra, self._states = settings.gaussians.cepstra(features), evidence.posteriors.block_states()
        self._centre = self._cepstra[np.flatnonzero(given >= 0)[::10]].mean(axis=0)
        stats, states = self._statistics(given, 0)
        share = np.minimum(1, settings.prior_frames / gaussian.counts(stats))
        # A little of each speaker from the whole recording, for sections in which they say little.
        self._elsewhere = stats * share[:, None, None], states * share[:, None]

    def __call__(self, section: Ints) -> Ints:
        """(frames, 2): the first and the second speaker of each frame of a section, or -1."""
        first, last = section.tolist()
        counts = self._counts[first:last]
        given = known = self._given[first:last]
        for _ in range(self._settings.passes):
            stats, sums = map(np.add, self._statistics(known, first), self._elsewhere)
            weights = self._settings.gaussians.density_weights(stats, self._centre)
            means = (sums / gaussian.counts(stats)[:, None]).astype(np.float32)
            ranks = []
            for start, end in pairwise([*range(first, last, _CHUNK), last]):
                windows = self._posteriors.covering(start, end)
                prior = self._prior(known, windows.starts + WINDOW // 2 - first)
                ranks.append(_two_best(self._beliefs(windows, weights, means, prior, start, end)))
            ranked = np.concatenate(ranks)
            # The next pass learns from all single-speaker speech, and not only from the subsegments.
            known = np.where((counts == 1) & self._audible[first:last], ranked[:, 0], given)
        return np.where(counts[:, None] > np.arange(2), ranked, -1)

    def _statistics(self, who: Ints, first: int) -> tuple[Floats, Floats]:
        """Each speaker's Gaussian statistics and sum of states, from the speaker `who` of each frame."""
        edges = np.flatnonzero(np.diff(who, prepend=-2, append=-2))
        spans = np.column_stack([edges[:-1], edges[1:]])[who[edges[:-1]] >= 0]
        # An empty span of the last speaker gives everybody a row.
        owners = np.append(who[spans[:, 0]], self._speakers - 1)
        stats = gaussian.statistics(self._cepstra[first:], np.vstack([spans, [0, 0]]), owners)
        sums = np.zeros((self._speakers, self._states.shape[1]))
        for (start, end), owner in zip((spans + first).tolist(), owners.tolist(), strict=False):
            sums[owner] += (end - start) * self._states[start // BLOCK : -(-end // BLOCK)].mean(axis=0)
        return stats, sums

    def _beliefs(
        self, windows: Posteriors, weights: Floats, means: Floats, prior: Floats, first: int, last: int
    ) -> Floats:
        settings, heard = self._settings, slice(windows.starts[0], windows.starts[-1] + WINDOW)
        fit = settings.fit(self._cepstra[heard] - self._centre, self._audible[heard], weights)
        given = self._given[heard] == np.arange(self._speakers)[:, None]
        return settings.beliefs(
            windows, fit, np.float32(settings.label_weight) * given, means, prior, first, last
        )

    def _prior(self, who: Ints, middles: Ints) -> Floats:
        """(windows, 1, speakers): each speaker's prior, from their share of the time near the window."""
        reach = self._settings.nearby_frames
        nearby = [
            np.bincount(who[max(0, at - reach) : max(0, at + reach)] + 1, minlength=self._speakers + 1)[1:]
            for at in middles
        ]
        prior = (np.array(nearby) / (2 * reach) + self._settings.min_prior).astype(np.float32)
        return np.asarray(prior / prior.sum(axis=1, keepdims=True))[:, None]


def forward_backward(log_evidence: Floats, switch: Floats, prior: Floats) -> Floats:
    """State posteriors along axis 1. With probability `switch`, a chain draws a new state from `prior`."""
    evidence = np.exp(log_evidence - log_evidence.max(axis=-1, keepdims=True))
    posteriors: Floats = np.empty_like(evidence)
    forward: Array = prior
    for t in range(evidence.shape[1]):
        forward = (forward + switch[:, t] * (prior - forward)) * evidence[:, t]
        posteriors[:, t] = forward = forward / forward.sum(axis=-1, keepdims=True)
    backward = np.ones_like(forward)
    for t in reversed(range(evidence.shape[1])):
        posteriors[:, t] *= backward
        backward *= evidence[:, t]
        backward /= np.vecdot(backward, prior)[..., None]
        backward += switch[:, t] * (1 - backward)
    posteriors /= posteriors.sum(axis=-1, keepdims=True)
    return posteriors


def _in_blocks(values: Floats, starts: Ints) -> Floats:
    """(windows, BLOCKS, speakers): the means of (speakers, frames) values, which are 0 past their end."""
    offsets = starts - starts[0]
    padded = np.pad(values, ((0, 0), (0, offsets[-1] + WINDOW - values.shape[1])))
    means = padded.reshape(len(values), -1, BLOCK) @ np.full(BLOCK, 1 / BLOCK, np.float32)
    return np.asarray(means.T[offsets[:, None] // BLOCK + np.arange(BLOCKS)])


def _two_best(beliefs: Floats) -> Ints:
    best = beliefs.argmax(axis=1)
    beliefs[np.arange(len(beliefs)), best] = -1
    return np.column_stack([best, beliefs.argmax(axis=1)]).astype(np.int16)


def _keep_everybody(talking: Ints, given: Ints, speakers: int) -> None:
    """A speaker who has lost every frame gets their subsegments back, so that a given count holds."""
    while len(lost := np.flatnonzero(np.bincount(talking.ravel() + 1, minlength=speakers + 1)[1:] == 0)):
        theirs = np.isin(given, lost)
        talking[theirs, 0] = given[theirs]
