"""Keeping each speaker's identity from one clustering to the next.

Clusters are matched one to one with speakers, so as to maximise the sum over the matched pairs of

    the cluster's seconds that voted for the speaker + output_weight · those that went out with their label.

Each subsegment then votes for its cluster's speaker, and its older votes fade. So one odd clustering changes
little, and two people who were merged for a while get their own labels back.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.optimize import linear_sum_assignment

from sail.arrays import Floats, Ints
from sail.features.frames import FRAME_RATE
from sail.settings import NonNegative, Share, configured
from sail.streaming.subsegments import Subsegment


@configured
class Voting:
    fading: Share
    output_weight: NonNegative
    min_shared: Share
    min_seconds: NonNegative


class Votes:
    """Speakers are numbers below `most`."""

    def __init__(self, voting: Voting, most: int) -> None:
        self._voting, self._none = voting, np.zeros(most, np.float32)
        self._votes: dict[Subsegment, Floats] = {}
        self._output: dict[Subsegment, Floats] = {}  # its seconds that went out as each speaker

    def speakers(self, subsegments: Sequence[Subsegment]) -> Ints:
        """The speaker of each, or -1 if it has no vote."""
        votes = self._table(self._votes, subsegments)
        return np.where(votes.any(axis=1), votes.argmax(axis=1), -1)

    def seconds(self, subsegments: Sequence[Subsegment]) -> Floats:
        """(subsegments, speakers): each one's length, shared out by its votes."""
        votes = self._table(self._votes, subsegments)
        lengths = np.array([each.seconds for each in subsegments], np.float32)
        return np.asarray(votes * (lengths / votes.sum(axis=1).clip(1e-20))[:, None])

    def note_output(self, subsegments: Sequence[Subsegment], spans: Sequence[tuple[int, int, int]]) -> None:
        """`spans` are the first frame, the past-the-last frame and the speaker of each new turn, in order."""
        for each in reversed(subsegments):
            if not spans or each.frames[-1] < spans[0][0]:
                break
            seconds = self._output[each] = self._output.get(each, self._none).copy()
            for start, end, speaker in spans:
                seconds[speaker] += (
                    np.count_nonzero((each.frames >= start) & (each.frames < end)) / FRAME_RATE
                )

    def hand_on(self, growing: Sequence[Subsegment], successors: Sequence[Subsegment]) -> None:
        """What is known of a growing subsegment goes to those that its speech has been cut into."""
        for table, old in product((self._votes, self._output), growing):
            if (row := table.pop(old, None)) is not None:
                for new in successors:
                    if 2 * np.isin(old.frames, new.frames).sum() > min(len(old), len(new)):
                        table[new] = row

    def cast(self, subsegments: Sequence[Subsegment], clusters: Ints, reserved: Sequence[int]) -> None:
        """A new voice takes the lowest number that has no speech in the memory, and is not `reserved`."""
        voting, numbers = self._voting, np.arange(len(self._none))
        members = (clusters == np.arange(clusters.max() + 1)[:, None]).astype(np.float32)
        totals = members @ np.array([each.seconds for each in subsegments])
        votes, output = self._table(self._votes, subsegments), self._table(self._output, subsegments)
        shared = members @ (self.seconds(subsegments) + voting.output_weight * output)
        is_free = ~np.isin(numbers, [*self.speakers(subsegments), *reserved])
        fresh_start = voting.min_shared * np.outer(totals, is_free * np.linspace(1, 0.5, len(numbers)))
        for cluster, speaker in zip(*linear_sum_assignment(shared + fresh_start, maximize=True), strict=True):
            if not is_free[speaker] or totals[cluster] >= min(voting.min_seconds, totals.max()):
                votes[clusters == cluster] *= 1 - voting.fading
                votes[clusters == cluster, speaker] += 1
        votes[votes < 1e-12] = 0  # subnormal numbers are slow
        self._votes, self._output = (dict(zip(subsegments, rows, strict=True)) for rows in (votes, output))

    def _table(self, known: dict[Subsegment, Floats], subsegments: Sequence[Subsegment]) -> Floats:
        rows = [known.get(each, self._none) for each in subsegments]
        return np.array(rows, np.float32).reshape(len(rows), len(self._none))
