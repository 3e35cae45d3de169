"""Short pieces in which, by the segmentation network, one person talks alone.

A local speaker of the network often holds two voices that take turns, but a piece hardly ever does.
"""

from dataclasses import dataclass

import numpy as np

from sail import intervals
from sail.activity.posteriors import TALKING, WINDOW, covering, headcounts, probabilities, sections
from sail.arrays import Array, Bools, Ints
from sail.errors import SailError
from sail.features.frames import FRAME_RATE
from sail.parts import Evidence, Segments

# In frames. A piece is cut at a longer pause or overlap than these, since the speaker may change there.
_PAUSE, _OVERLAP = 50, 20
_SEAM = 10  # the longest pause that is bridged between windows that do not overlap
_SHORTEST, _SHORTEST_OF_FEW = 40, 10
_FEW = 8  # pieces


@dataclass(frozen=True)
class SoloPieces:
    piece_seconds: float

    def __post_init__(self) -> None:
        if not 0.8 <= self.piece_seconds <= 10:
            raise SailError(f"system.piece_seconds is {self.piece_seconds}; it must be from 0.8 to 10")

    def __call__(self, evidence: Evidence) -> Segments:
        return segments_of(self.pieces(evidence))

    def pieces(self, evidence: Evidence) -> list[Ints]:
        """The frames of each piece, in order of time."""
        features, activity = evidence.features, evidence.activity
        assert activity is not None
        allowed = features.audible
        if evidence.speech is not None:
            allowed &= features.within(evidence.speech)
        if not allowed.any():
            return []
        counts = np.concatenate([headcounts(activity, *section) for section in sections(len(features))])
        frames = np.flatnonzero(allowed & (counts == 1))
        if len(frames) < _SHORTEST_OF_FEW:  # speech that is all overlap still needs a speaker
            frames = np.flatnonzero(allowed & (counts > 0))
        # Each stretch leaves out its first frame, so that pieces touch only where one voice goes on.
        stretches = [
            run[1:] for run in np.split(frames, np.flatnonzero(_may_change(activity, counts, frames)) + 1)
        ]
        longest = round(self.piece_seconds * FRAME_RATE)
        pieces = [
            piece
            for stretch in stretches
            if len(stretch) >= _SHORTEST_OF_FEW
            for piece in np.array_split(stretch, -(-len(stretch) // longest))
        ]
        # A short piece says little of its voice, so it is clustered only when there is hardly anything else.
        lengths = sorted(map(len, pieces))[-_FEW:]
        return [piece for piece in pieces if len(piece) >= min(_SHORTEST, lengths[0])]


def segments_of(pieces: list[Ints]) -> Segments:
    """One segment for each sorted array of frames."""
    spans = [np.empty((0, 2), np.int64)]
    for piece in pieces:
        held = np.zeros(piece[-1] + 1 - piece[0], np.bool_)
        held[piece - piece[0]] = True
        spans.append(intervals.runs(held) + piece[0])
    return Segments(np.concatenate(spans), np.repeat(np.arange(len(pieces)), list(map(len, spans[1:]))))


def _may_change(activity: Array, counts: Ints, frames: Ints) -> Bools:
    """For each of `frames` but the last, whether somebody else may be talking in the next."""
    before, after = frames[:-1], frames[1:]
    seen, changed = np.zeros((2, len(before)), np.bool_)
    for window in covering(activity, 0, len(counts)):
        start = int(window["start"])
        inside = slice(np.searchsorted(before, start), np.searchsorted(after, start + WINDOW))
        who = (probabilities(window) @ TALKING).argmax(axis=1)
        changed[inside] |= who[before[inside] - start] != who[after[inside] - start]
        seen[inside] = True
    overlap = np.cumsum(counts == 2, dtype=np.int32)
    pause = after - before > np.where(seen, _PAUSE, _SEAM)
    cut: Bools = changed | pause | (overlap[after] - overlap[before] > _OVERLAP)
    return cut
