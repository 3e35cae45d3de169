"""Keeping each speaker's identity from one clustering to the next.

Each clustering's clusters are matched to the speakers with whom they share most speech, and each subsegment
gets a vote for its cluster's speaker. Old votes fade. So one odd clustering changes little, and two people
who were merged for a while get their own labels back.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.optimize import linear_sum_assignment

from sail.arrays import Floats, Ints
from sail.settings import NonNegative, Share, configured
from sail.streaming.subsegments import Subsegment


@configured
class Voting:
    fading: Share
    min_shared: Share
    min_seconds: NonNegative


class Votes:
    """Speakers are numbers below `most`."""

    def __init__(self, voting: Voting, most: int) -> None:
        self._voting, self._none = voting, np.zeros(most, np.float32)
        self._votes: dict[Subsegment, Floats] = {}

    def speakers(self, subsegments: Sequence[Subsegment]) -> Ints:
        """The speaker of each, or -1 if it has no vote."""
        votes = self._table(subsegments)
        return np.where(votes.any(axis=1), votes.argmax(axis=1), -1)

    def seconds(self, subsegments: Sequence[Subsegment]) -> Floats:
        """(subsegments, speakers): each one's length, shared out by its votes."""
        votes = self._table(subsegments)
        lengths = np.array([each.seconds for each in subsegments], np.float32)
        return np.asarray(votes * (lengths / votes.sum(axis=1).clip(1e-20))[:, None])

    def hand_on(self, growing: Sequence[Subsegment], successors: Sequence[Subsegment]) -> None:
        """A growing subsegment's votes go to those that its speech has been cut into."""
        for old, new in product(growing, successors):
            if old in self._votes and 2 * np.isin(old.frames, new.frames).sum() > min(len(old), len(new)):
                self._votes[new] = self._votes[old]

    def cast(self, subsegments: Sequence[Subsegment], clusters: Ints, reserved: Sequence[int]) -> None:
        """A new voice takes the lowest number that has no speech in the memory, and is not `reserved`."""
        voting, members = (
            self._voting,
            (clusters == np.arange(clusters.max() + 1)[:, None]).astype(np.float32),
        )
        totals = members @ np.array([each.seconds for each in subsegments])
        shared, numbers = members @ self.seconds(subsegments), np.arange(len(self._none))
        is_free = ~np.isin(numbers, [*self.speakers(subsegments), *reserved])
        fresh_start = voting.min_shared * np.outer(totals, is_free * np.linspace(1, 0.5, len(numbers)))
        matched = linear_sum_assignment(shared + fresh_start, maximize=True)
        votes = self._table(subsegments)
        for cluster, speaker in zip(*matched, strict=True):
            if not is_free[speaker] or totals[cluster] >= min(voting.min_seconds, totals.max()):
                votes[clusters == cluster] *= 1 - voting.fading
                votes[clusters == cluster, speaker] += 1
        votes[votes < 1e-12] = 0  # subnormal numbers are slow
        self._votes = dict(zip(subsegments, votes, strict=True))

    def _table(self, subsegments: Sequence[Subsegment]) -> Floats:
        rows = [self._votes.get(each, self._none) for each in subsegments]
        return np.array(rows, np.float32).reshape(len(rows), len(self._none))
