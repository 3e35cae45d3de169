"""DOVER-Lap: several hypotheses of one recording vote on who speaks when (Raj et al., SLT 2021).

1. The speakers of all hypotheses get common labels (label_mapping.py).
2. The hypotheses are ranked by their agreement with the others. Rank r has the weight r^-p, and the weights
   are scaled to add up to 1.
3. The edges of all turns cut the speech into regions. A label's vote in a region is the summed weight of the
   hypotheses that have it there. The votes add up to the weighted mean number of speakers. That many labels,
   rounded, win the region.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sail import intervals
from sail.arrays import Bools, Floats, Ints
from sail.scoring.label_mapping import Speakers
from sail.scoring.timeline import Timeline
from sail.settings import Count, NonNegative, configured, shipped
from sail.turns import Turn, merged, numbered


class Votes(NamedTuple):
    """Only the votes above zero, so that many speakers need no more memory than a few."""

    regions: Ints
    labels: Ints
    weights: Floats


@configured
class DoverLap:
    rank_power: NonNegative
    smoothing_regions: NonNegative
    majority_first: bool
    beam: Count

    def __call__(self, hypotheses: Sequence[Sequence[Turn]]) -> list[Turn]:
        """The fused turns, with the speakers named `speaker1`, `speaker2`, ... in order of appearance."""
        # A fixed order breaks ties, so the order of the arguments never matters.
        timelines = sorted((Timeline.of(turns).merged() for turns in hypotheses), key=_tie_order)
        if not any(len(timeline.spans) for timeline in timelines):
            return []
        speakers = Speakers(timelines)
        agreement = speakers.agreement_by_hypothesis().round(9)
        ranks = 1.0 + np.argsort(-agreement if self.majority_first else agreement, kind="stable").argsort()
        weights = ranks**-self.rank_power / np.sum(ranks**-self.rank_power)
        labels = speakers.common_labels(self.beam)

        spans = np.concatenate([timeline.spans for timeline in timelines]).round(6)
        edges = np.unique(spans)
        covered = edges.searchsorted(spans)
        voters = speakers.of_turns.repeat(covered[:, 1] - covered[:, 0])
        votes = Votes(intervals.indices(covered), labels[voters], weights[speakers.hypotheses[voters]])
        spoken, regions = np.unique(votes.regions, return_inverse=True)  # all agree on the other regions
        votes = _smoothed(_summed(votes._replace(regions=regions)), self.smoothing_regions, len(spoken))
        won = _winners(votes)
        starts, ends = (edges[spoken[votes.regions[won]] + side].tolist() for side in (0, 1))
        return numbered(merged(map(Turn, starts, ends, map(str, votes.labels[won].tolist()))))


def fuse(hypotheses: Sequence[Sequence[Turn]]) -> list[Turn]:
    """DOVER-Lap with the shipped settings. A hypothesis with no turns votes for silence.

    >>> fuse([[Turn(0, 4, "a")], [Turn(0, 4, "x")], [Turn(0, 9, "p")]])
    [Turn(start=0.0, end=4.0, speaker='speaker1')]
    """
    return shipped(DoverLap)(hypotheses)


def _tie_order(timeline: Timeline) -> tuple[float, bytes]:
    """More speech first."""
    return -round(intervals.total(timeline.spans), 6), np.sort(timeline.spans, axis=0).tobytes()


def _summed(votes: Votes) -> Votes:
    """One vote for each region and label."""
    width = votes.labels.max(initial=0) + 1
    distinct, places = np.unique(votes.regions * width + votes.labels, return_inverse=True)
    return Votes(distinct // width, distinct % width, np.bincount(places, votes.weights).astype(float))


def _smoothed(votes: Votes, deviation: float, regions: int) -> Votes:
    """A Gaussian filter over neighbouring regions."""
    reach = round(4 * deviation)
    if not reach:
        return votes
    shifts = np.arange(-reach, reach + 1)
    kernel = np.exp(-0.5 * (shifts / deviation) ** 2)
    targets = (votes.regions[:, None] + shifts).ravel()
    # What would leave the recording is reflected back, so that every region keeps a total weight of 1.
    targets = np.where(targets < 0, -1 - targets, np.minimum(targets, 2 * regions - 1 - targets))
    weights = np.outer(votes.weights, kernel / kernel.sum()).ravel()
    return _summed(Votes(targets.clip(0, regions - 1), votes.labels.repeat(len(shifts)), weights))


def _winners(votes: Votes) -> Bools:
    counts = np.rint(np.bincount(votes.regions, votes.weights))
    order = np.lexsort((-votes.weights.round(9), votes.regions))
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - votes.regions.searchsorted(votes.regions[order])
    return np.asarray(places < counts[votes.regions])
