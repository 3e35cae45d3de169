"""Resegmentation: speaker changes are moved from the edges of pieces to where the voices change."""

from dataclasses import dataclass

import numpy as np

from sail.arrays import Floats, Ints, compiled
from sail.clustering.hierarchy import keeping_every_label
from sail.clustering.voiceprints import VoiceModel
from sail.errors import SailError
from sail.features.frames import FRAME_RATE
from sail.parts import Evidence, Segments
from sail.turns import Turn

_CELL = 8  # frames: the grid that changes fall on
_PAUSE = 40  # frames; across a pause of this length or more,
_PAUSE_DISCOUNT = 0.6  # a change costs this much less
_MARGIN = 10  # frames by which a turn reaches into the pause at a change


@dataclass(frozen=True)
class Resegmenter:
    """For segments of one span each, in order of time, that lie within their track `speech`."""

    change_penalty: float  # in units of log-likelihood

    def __post_init__(self) -> None:
        if self.change_penalty < 0:
            raise SailError(f"system.change_penalty is {self.change_penalty}; it must be 0 or more")

    def __call__(self, evidence: Evidence, segments: Segments, labels: Ints) -> list[Turn]:
        cells = segments.spans
        if labels.any():
            cells, labels = self._decode(VoiceModel(evidence.features, segments), segments, labels)
        return _turns(cells, labels, segments.tracks["speech"])

    def _decode(self, model: VoiceModel, segments: Segments, labels: Ints) -> tuple[Ints, Ints]:
        sizes, scores = model.likelihoods(labels, _CELL)
        ends = np.cumsum(sizes)
        cells = np.column_stack([model.times[ends - sizes], model.times[ends - 1] + 1])
        pauses = np.append(0, cells[1:, 0] - cells[:-1, 1])
        penalties = self.change_penalty * (1 - _PAUSE_DISCOUNT * np.minimum(pauses / _PAUSE, 1))
        before = labels[np.searchsorted(segments.spans[:, 0], cells[:, 0], side="right") - 1]
        return cells, keeping_every_label(before, best_path(scores, penalties))


def _turns(cells: Ints, labels: Ints, speech: Ints) -> list[Turn]:
    """Each run of cells with one label and in one stretch of speech, out to the ends of that stretch."""
    stretches = np.searchsorted(speech[:, 0], cells[:, 0], side="right") - 1
    firsts = np.flatnonzero(np.diff(labels, prepend=-1) | np.diff(stretches, prepend=-1))
    starts, ends = cells[firsts, 0], cells[np.append(firsts[1:], len(cells)) - 1, 1]
    stretches = stretches[firsts]
    changes = np.flatnonzero(stretches[1:] == stretches[:-1])
    margins = np.minimum((starts[changes + 1] - ends[changes]) / 2, _MARGIN)
    times = speech[stretches].astype(np.float64)
    times[changes, 1], times[changes + 1, 0] = ends[changes] + margins, starts[changes + 1] - margins
    spoken = zip((times / FRAME_RATE).tolist(), labels[firsts].tolist(), strict=True)
    return [Turn(start, end, str(speaker)) for (start, end), speaker in spoken]


@compiled
def best_path(scores: Floats, penalties: Floats) -> Ints:
    """The states with the highest sum of `scores[t, state]`, less `penalties[t]` for a change before t."""
    steps, states = scores.shape
    totals, stays = np.zeros(states), np.empty((steps, states), np.bool_)
    path = np.empty(steps, np.int64)  # first the best state up to each step, then the answer
    for t in range(steps):
        changed = totals.max() - penalties[t]
        for state in range(states):
            stays[t, state] = totals[state] >= changed
            totals[state] = max(totals[state], changed) + scores[t, state]
        path[t] = totals.argmax()
    for t in range(steps - 1, 0, -1):
        if stays[t, path[t]]:
            path[t - 1] = path[t]
    return path
