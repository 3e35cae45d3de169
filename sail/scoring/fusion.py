"""DOVER-Lap: several hypotheses of one recording vote on who speaks when (Raj et al., SLT 2021).

1. *Label mapping.* The speakers of all hypotheses get common labels. Two speakers agree by their intersection
   over union, IoU = (time in which both talk) / (time in which either talks).
2. *Weights.* The hypotheses are ranked by their summed IoU with the others. Rank r has the weight r^-p, and the
   weights are scaled to add up to 1.
3. *Voting.* The edges of all turns cut time into regions. A label's vote in a region is the summed weight of the
   hypotheses that have it there. The votes add up to the weighted mean number of speakers; that many labels,
   rounded, win the region.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sail import intervals
from sail.arrays import Bools, Floats, Ints
from sail.scoring.assignment import best_pairs
from sail.scoring.timeline import Timeline, overlaps
from sail.settings import NonNegative, configured, shipped
from sail.turns import Turn, merged


class Agreement(NamedTuple):
    """The IoU of each pair of speakers who share any time. Speakers are numbered through all hypotheses."""

    first: Ints
    second: Ints
    iou: Floats


class Votes(NamedTuple):
    """Only the votes above zero, so that many speakers need no more memory than a few."""

    regions: Ints
    labels: Ints
    weights: Floats


@configured
class DoverLap:
    rank_power: NonNegative
    smoothing_regions: NonNegative

    def __call__(self, hypotheses: Sequence[Sequence[Turn]]) -> list[Turn]:
        """The fused turns, with the speakers named `speaker1`, `speaker2`, ... in order of appearance."""
        # A fixed order breaks ties, so the order of the arguments never matters.
        timelines = sorted((Timeline.of(turns).merged() for turns in hypotheses), key=_tie_order)
        if not any(len(timeline.spans) for timeline in timelines):
            return []
        sizes = [len(timeline.names) for timeline in timelines]
        owners, offsets = np.arange(len(sizes)).repeat(sizes), np.cumsum([0, *sizes])
        agreement = _agreement(timelines, offsets)
        totals = np.bincount(owners[agreement.first], agreement.iou, len(sizes))
        ranking = np.argsort(-totals.round(9), kind="stable")
        weights = (1.0 + ranking.argsort()) ** -self.rank_power
        labels = _common_labels(agreement, owners, ranking)

        speakers = np.concatenate([each.speakers + at for each, at in zip(timelines, offsets, strict=False)])
        spans = np.concatenate([timeline.spans for timeline in timelines]).round(6)
        edges = np.unique(spans)
        covered = edges.searchsorted(spans)
        voters = speakers.repeat(covered[:, 1] - covered[:, 0])
        votes = Votes(intervals.indices(covered), labels[voters], weights[owners[voters]] / weights.sum())
        votes = _smoothed(_summed(votes), self.smoothing_regions, len(edges) - 1)
        won = _winners(votes)
        starts, ends = edges[votes.regions[won]].tolist(), edges[votes.regions[won] + 1].tolist()
        return _renamed(merged(map(Turn, starts, ends, map(str, votes.labels[won].tolist()))))


def fuse(hypotheses: Sequence[Sequence[Turn]]) -> list[Turn]:
    """DOVER-Lap with the shipped settings. A hypothesis with no turns votes for silence.

    >>> fuse([[Turn(0, 4, "a")], [Turn(0, 4, "x")], [Turn(0, 9, "p")]])
    [Turn(start=0.0, end=4.0, speaker='speaker1')]
    """
    return shipped(DoverLap)(hypotheses)


def _tie_order(timeline: Timeline) -> tuple[float, bytes]:
    """More speech first."""
    return -round(intervals.total(timeline.spans), 6), np.sort(timeline.spans, axis=0).tobytes()


def _agreement(timelines: Sequence[Timeline], offsets: Ints) -> Agreement:
    """Each pair is listed both ways round."""
    talk = np.concatenate([each.by_speaker(np.diff(each.spans)[:, 0]) for each in timelines])
    pairs, seconds = [np.empty(0, np.int64)], [np.empty(0)]
    for one, other in combinations(range(len(timelines)), 2):
        shared, first, second = overlaps(timelines[one], timelines[other])
        first, second = first + offsets[one], second + offsets[other]
        pairs += [first * len(talk) + second, second * len(talk) + first]
        seconds += [np.diff(shared)[:, 0]] * 2
    distinct, places = np.unique(np.concatenate(pairs), return_inverse=True)
    both = np.bincount(places, np.concatenate(seconds))
    first, second = np.divmod(distinct, len(talk))
    return Agreement(first, second, both / (talk[first] + talk[second] - both))


def _common_labels(agreement: Agreement, owners: Ints, ranking: Ints) -> Ints:
    """A label for each speaker, such that the IoU summed over the pairs with one label is high.

    The paper lists every combination of speakers, which takes exponential time. Here each hypothesis in turn
    gets the best one-to-one map to the labels of the others: first of those ranked above it, then of all.
    """
    labels = np.arange(len(owners))
    placed = np.zeros(len(owners), bool)
    for unused, hypothesis in enumerate([*ranking, *ranking], start=1):
        own = owners == hypothesis
        known = own[agreement.first] & placed[agreement.second]
        gains = _summed(Votes(agreement.first[known], labels[agreement.second[known]], agreement.iou[known]))
        labels[own] = unused * len(owners) + np.flatnonzero(own)
        chosen = best_pairs(*gains)
        labels[gains.regions[chosen]] = gains.labels[chosen]
        placed |= own
    return labels


def _summed(votes: Votes) -> Votes:
    """One vote for each region and label."""
    width = votes.labels.max(initial=0) + 1
    distinct, places = np.unique(votes.regions * width + votes.labels, return_inverse=True)
    return Votes(distinct // width, distinct % width, np.bincount(places, votes.weights))


def _smoothed(votes: Votes, deviation: float, regions: int) -> Votes:
    """A Gaussian filter over neighbouring regions. The first and the last region repeat outwards."""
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


def _renamed(turns: list[Turn]) -> list[Turn]:
    labels = dict.fromkeys(turn.speaker for turn in turns)
    names = {label: f"speaker{number}" for number, label in enumerate(labels, start=1)}
    return [turn._replace(speaker=names[turn.speaker]) for turn in turns]
