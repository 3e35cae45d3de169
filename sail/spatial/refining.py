"""Turns from positions: a speaker talks while their positions are heard, however many others talk.

The one-channel turns decide between people who share a position. They are also kept where no position is
heard.
"""

import numpy as np

from sail import intervals
from sail.activity.evidence import Evidence
from sail.arrays import Bools, Ints
from sail.intervals import Intervals
from sail.settings import NonNegative, Share, configured
from sail.spatial.onsets import STEP_RATE, STRIDE
from sail.spatial.positions import Positions
from sail.spatial.segmenting import Located
from sail.spatial.talking import CountFusion, TalkDetector
from sail.turns import Turn, by_speaker, from_speakers


@configured
class PositionRefiner:
    detector: TalkDetector
    fusion: CountFusion
    min_similarity: Share  # of a position with no subsegment to one whose speaker gets its sound
    stay_seconds: NonNegative  # a speaker uses a position within this time of their subsegments there
    min_seconds: NonNegative  # of a turn
    bridge_seconds: NonNegative
    unheard_seconds: NonNegative  # one-channel speech with no position is kept if it is this long

    def __call__(
        self, evidence: Evidence, positions: Positions, located: Located, labels: Ints, turns: list[Turn]
    ) -> list[Turn]:
        """`turns` are the one-channel refiner's, whose speakers are the labels as text."""
        by_voice = by_speaker(turns)
        spoken = [by_voice.get(str(who), np.empty((0, 2))) for who in range(labels.max() + 1)]
        spans, places = located.spans, located.places
        nearest = self._nearest_labels(positions, places, spans, labels)
        claims = [
            self._claims(positions, places[labels == who], spans[labels == who], times)
            for who, times in enumerate(spoken)
        ]
        unclaimed = np.ones(len(positions.steps), bool)
        for claimed in claims:
            unclaimed[claimed] = False
        odds = []
        for who, claimed in enumerate(claims):
            own = unclaimed & (nearest == who)
            own[claimed] = True
            odds.append(self.detector(positions.track(own), positions.totals))
        if len(evidence.posteriors):
            odds = self.fusion(
                odds, evidence.posteriors.count_probabilities(len(evidence.features))[::STRIDE]
            )
        found = [self._times(each > 0) for each in odds]
        heard = intervals.union(np.vstack(found))
        for who, times in enumerate(spoken):
            unheard = intervals.subtract(times, heard)
            unheard = unheard[np.diff(unheard)[:, 0] >= self.unheard_seconds]
            # A speaker who is left with nothing keeps their subsegments, so that a given count holds.
            own_spans = spans[labels == who] / STEP_RATE if not len(found[who]) else unheard
            found[who] = intervals.union(np.vstack([found[who], unheard, own_spans]))
        return from_speakers({str(who): times for who, times in enumerate(found)})

    def _times(self, talking: Bools) -> Intervals:
        times = intervals.union(intervals.runs(talking) / STEP_RATE, self.bridge_seconds)
        return times[np.diff(times)[:, 0] >= self.min_seconds]

    def _claims(self, positions: Positions, places: Ints, spans: Ints, spoken: Intervals) -> Ints:
        """The masses at a speaker's positions of the time, where one channel shows them talking."""
        talking = np.flatnonzero(intervals.contains(spoken, (positions.steps + 0.5) / STEP_RATE))
        claimed, reach = np.zeros(len(talking), bool), self.stay_seconds * STEP_RATE
        for place in np.unique(places):
            there = spans[places == place]
            stays = intervals.union(there, reach)
            here = np.flatnonzero(positions.owners[talking] == place)
            claimed[here] = intervals.contains(stays, positions.steps[talking[here]])
        return np.asarray(talking[claimed])

    def _nearest_labels(self, positions: Positions, places: Ints, spans: Ints, labels: Ints) -> Ints:
        """For each mass, the label of the nearest subsegment at its position, or at a like one; else -1."""
        used = np.unique(places)
        alike = positions.similarities[:, used]
        stand_ins = np.where(alike.max(axis=1) > self.min_similarity, used[alike.argmax(axis=1)], -1)
        stand_ins[used] = used
        owners, nearest = stand_ins[positions.owners], np.full(len(positions.owners), -1)
        for place in used:
            there, here = spans[places == place], owners == place
            borders = (there[1:, 0] + there[:-1, 1]) / 2
            nearest[here] = labels[places == place][
                np.searchsorted(borders, positions.steps[here], side="right")
            ]
        return nearest
