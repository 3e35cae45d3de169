"""The top of a ladder: the speakers that a user asks for and the voices do not show.

They are nearly always people who say a word or two. A split that the evidence hardly supports halves a main
speaker, which costs far more. So such splits are dropped, and each further speaker is one odd segment.
"""

from collections.abc import Callable

import numpy as np

from sail.arrays import Floats, Ints
from sail.clustering.hierarchy import MOST_SPEAKERS, Partitions
from sail.clustering.stopping import StopAtFirstAbove
from sail.features.frames import FRAME_RATE

_ENOUGH_FRAMES = 20 * FRAME_RATE  # in less speech even two people score low


def with_quiet_speakers(
    ladder: Partitions, least_score: float, frames: float, oddness: Callable[[Ints], Floats]
) -> Partitions:
    """`oddness` says how unlike its cluster each segment is. The new rungs score 0."""
    count = StopAtFirstAbove(least_score * min(1, frames / _ENOUGH_FRAMES))(ladder.scores)
    rows = list(ladder.rows[:count])
    for segment in np.argsort(-oddness(ladder.labels(count)), kind="stable").tolist():
        if len(rows) == MOST_SPEAKERS:
            break
        if np.count_nonzero(rows[-1] == rows[-1][segment]) > 1:
            rows.append(rows[-1].copy())
            rows[-1][segment] = len(rows) - 1
    return Partitions(np.array(rows), np.pad(ladder.scores[: count - 1], (0, len(rows) - count)))
