"""DOVER-Lap's greedy label mapping: which speakers of several hypotheses are one person.

Two speakers agree by their intersection over union, IoU = (time that both talk) / (time that either talks).
A *group* has at most one speaker of each hypothesis, and its weight is the IoU summed over its pairs. The
heaviest group gets a label, then the heaviest of the speakers that are left, and so on.

The paper lists every possible group, which takes exponential time and memory. Here a beam search finds each
speaker's heaviest group, and looks only at speakers who share some time.
"""

import heapq
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sail.arrays import Floats, Ints
from sail.scoring.timeline import Timeline, overlaps


class Group(NamedTuple):
    cost: float  # minus the weight, so that the heaviest sorts first
    members: tuple[int, ...]  # the first is the speaker that it was grown from


class Speakers:
    """The speakers of merged timelines, numbered through all of them."""

    def __init__(self, timelines: Sequence[Timeline]) -> None:
        self._sizes = [len(timeline.names) for timeline in timelines]
        offsets = np.cumsum([0, *self._sizes[:-1]])
        self.hypotheses = np.arange(len(timelines)).repeat(self._sizes)  # of each speaker
        self.of_turns = np.concatenate([t.speakers + at for t, at in zip(timelines, offsets, strict=True)])
        self._owners: list[int] = self.hypotheses.tolist()
        self._iou: list[dict[int, float]] = [{} for _ in self._owners]
        talk = np.concatenate([each.by_speaker(np.diff(each.spans)[:, 0]) for each in timelines])
        for one, other in combinations(range(len(timelines)), 2):
            shared, first, second = overlaps(timelines[one], timelines[other])
            codes = (first + offsets[one]) * len(talk) + second + offsets[other]
            pairs, places = np.unique(codes, return_inverse=True)
            both = np.bincount(places, np.diff(shared)[:, 0])
            first, second = np.divmod(pairs, len(talk))
            ious = both / (talk[first] + talk[second] - both)
            for a, b, iou in zip(first.tolist(), second.tolist(), ious.tolist(), strict=True):
                self._iou[a][b] = self._iou[b][a] = iou

    def agreement_by_hypothesis(self) -> Floats:
        """The IoU of each one's speakers with those of all the others, summed."""
        totals = [sum(own.values()) for own in self._iou]
        return np.bincount(self.hypotheses, totals, len(self._sizes)).astype(float)

    def common_labels(self, beam: int) -> Ints:
        """A label for each speaker.

        A round ends when the smallest hypothesis has no speaker left. In the next, every speaker may join
        a group again, but those who have a label keep it.
        """
        labels = np.full(len(self._owners), -1)
        waiting = [self._heaviest(speaker, set(), beam) for speaker in range(len(labels))]
        while waiting := sorted(group for group in waiting if labels[group.members[0]] < 0):
            queue, taken = waiting.copy(), set[int]()
            groups_left = min(filter(None, self._sizes))
            while queue and groups_left:
                first, *others = members = heapq.heappop(queue).members
                if taken.isdisjoint(members):
                    labels[[first, *(other for other in others if labels[other] < 0)]] = first
                    taken.update(members)
                    groups_left -= 1
                elif first not in taken:
                    heapq.heappush(queue, self._heaviest(first, taken, beam))
        return labels

    def _heaviest(self, speaker: int, taken: set[int], beam: int) -> Group:
        """Grow groups by one speaker at a time, and keep the `beam` heaviest of each size."""
        groups = [Group(0.0, (speaker,))]
        best = groups[0]
        while groups:
            best, grown = min(best, groups[0]), {}
            for cost, members in groups:
                present = {self._owners[member] for member in members}
                gains = Counter[int]()
                for member in members:
                    gains.update(self._iou[member])
                for other, gain in gains.items():
                    if other not in taken and self._owners[other] not in present:
                        grown[frozenset((*members, other))] = Group(cost - gain, (*members, other))
            groups = heapq.nsmallest(beam, grown.values())
        return best
