"""Which recordings the network trains on, and which are held out for early stopping and for tuning."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sail import intervals
from sail.display import counted
from sail.intervals import Intervals

from ..corpus.entries import Entry


class Split(NamedTuple):
    train: list[Entry]
    held_out: list[Entry]
    description: str  # of what is held out


def on_dev(train: list[Entry], dev: list[Entry]) -> Split:
    """A recording that is in both sets is not trained on."""
    unseen = {entry.audio_key for entry in dev}
    return Split([entry for entry in train if entry.audio_key not in unseen], dev, "dev")


def within(train: list[Entry], share: float) -> Split:
    """Hold out evenly spaced recordings, since names sort by site or series; or the end of a single one."""
    if len(train) == 1:
        return _within_one(train[0], share)
    count = min(len(train) - 1, max(1, round(share * len(train))))
    held_out = [train[int((number + 0.5) * len(train) / count)] for number in range(count)]
    names = ", ".join(entry.id for entry in held_out[:5]) + ", ..." * (count > 5)
    rest = on_dev(train, held_out).train
    return Split(rest, held_out, f"{counted(count, 'recording')} held out of train ({names})")


def _within_one(entry: Entry, share: float) -> Split:
    scored = entry.recording.uem
    assert scored is not None  # stage 0 gives every recording one

    def limited(region: Intervals) -> list[Entry]:
        return [replace(entry, recording=replace(entry.recording, uem=region))]

    ends = [turn.end for turn in entry.recording.reference.turns if intervals.contains(scored, turn.start)]
    cut = float(np.quantile(ends, 1 - share)) if ends else 0.0
    before = intervals.intersect(scored, intervals.union([0, cut]))
    description = f"{entry.id} from {cut:.0f} s on, which is held out of train"
    return Split(limited(before), limited(intervals.subtract(scored, before)), description)
