"""Who talks in the latest frames: the cascade's own tracker, with models of the speakers from the memory."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from sail import gaussian
from sail.activity.posteriors import Posteriors
from sail.arrays import Bools, Floats, Ints
from sail.resegmentation.tracking import TrackSpeakers
from sail.streaming.subsegments import Subsegment
from sail.streaming.windows import Window, stacked


def who_talks(
    refiner: TrackSpeakers,
    windows: Sequence[Window],
    first: int,
    subsegments: Sequence[Subsegment],
    speakers: Ints,
) -> tuple[Ints, Bools]:
    """The numbers of the known speakers, and (frames, those speakers): who talks from frame `first` on.

    `speakers` are those of the subsegments, with -1 for one that is not clustered yet.
    """
    latest, origin = windows[-1], windows[0].start
    posteriors = stacked(windows, np.array([window.start - origin for window in windows]))
    counts = refiner.counter(posteriors.count_probabilities(latest.end - origin))[first - origin :]
    counts *= (latest.evidence.features.audible & ~latest.evidence.activity.music)[first - latest.start :]
    numbers = np.unique(speakers[speakers >= 0])
    # There is no speaker yet while the first word is too short for a subsegment.
    if len(numbers) < 2 or not counts.any():
        return np.array([numbers.max(initial=0)]), counts[:, None] > 0
    members = (speakers == numbers[:, None]).astype(np.float32)
    beliefs = _beliefs(refiner, windows, posteriors, subsegments, members)[first - origin :]
    ranks = np.argsort(np.argsort(-beliefs, axis=1, kind="stable"), axis=1)
    return numbers, ranks < counts[:, None]


def _beliefs(
    refiner: TrackSpeakers,
    windows: Sequence[Window],
    posteriors: Posteriors,
    subsegments: Sequence[Subsegment],
    members: Floats,
) -> Floats:
    """(frames of the windows, speakers), where `members` is 1 for each speaker's subsegments."""
    origin, end = windows[0].start, windows[-1].end
    sizes = members * np.array(list(map(len, subsegments)), np.float32)
    states = sizes @ np.stack([each.states for each in subsegments]) / sizes.sum(axis=1, keepdims=True)
    statistics = np.tensordot(members, np.stack([each.statistics for each in subsegments]), 1)
    fit = _fit(refiner, windows, statistics)
    label_evidence, ends = np.zeros_like(fit), np.array([each.frames[-1] for each in subsegments])
    for index in np.flatnonzero(ends >= origin).tolist():
        frames = subsegments[index].frames - origin
        label_evidence[:, frames[frames >= 0]] = refiner.label_weight * members[:, index, None]
    nearby = sizes @ (ends > end - refiner.nearby_frames) / refiner.nearby_frames
    prior = (nearby + refiner.min_prior).astype(np.float32)
    return refiner.beliefs(posteriors, fit, label_evidence, states, prior / prior.sum(), 0, end - origin)


def _fit(refiner: TrackSpeakers, windows: Sequence[Window], statistics: Floats) -> Floats:
    """(speakers, frames of the windows). Each window gives its frames up to the next one's start."""
    centre = gaussian.moments(statistics.sum(axis=0))[0].astype(np.float32)
    edges = pairwise([*(window.start for window in windows), windows[-1].end])
    parts = [
        (window.evidence.features, last - first) for window, (first, last) in zip(windows, edges, strict=True)
    ]
    cepstra = np.concatenate([refiner.gaussians.cepstra(features)[:length] for features, length in parts])
    audible = np.concatenate([features.audible[:length] for features, length in parts])
    return refiner.fit(cepstra - centre, audible, refiner.gaussians.density_weights(statistics, centre))
