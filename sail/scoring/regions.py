"""Which time counts. md-eval maps speakers on the evaluated region, and counts errors on the scored one."""

import numpy as np

from sail import intervals
from sail.arrays import Floats
from sail.intervals import TOLERANCE, Intervals
from sail.scoring.protocol import Protocol
from sail.scoring.timeline import activity
from sail.turns import Annotation

NON_LEX_MARGIN = 0.5


def default_region(reference: Annotation) -> Intervals:
    """What is scored without a UEM: from the reference's first record to its last."""
    records = [*reference.turns, *(mark for mark in reference.marks if mark.kind != "NOSCORE")]
    starts, ends = (record[0] for record in records), (record[1] for record in records)
    return intervals.union([min(starts, default=0.0), max(ends, default=0.0)])


def without_noscore(region: Intervals, reference: Annotation) -> Intervals:
    unscored = _marked(reference, "NOSCORE")
    return intervals.subtract(region, intervals.union(unscored)) if len(unscored) else region


def scored_region(
    evaluated: Intervals, reference: Annotation, lines: Floats, protocol: Protocol
) -> Intervals:
    """`lines` are the reference's turns as written: each has its collars, and may overlap its own speaker."""
    removed = []
    if protocol.collar:
        removed.append(lines.reshape(-1, 1) + np.array([-protocol.collar, protocol.collar]))
    if len(noises := _marked(reference, "NON-LEX")):
        removed.append(_widened(noises, _marked(reference, "LEXEME"), lines))
    if protocol.skip_overlap:
        removed.append(overlapped(lines))
    return intervals.subtract(evaluated, intervals.union(np.concatenate(removed))) if removed else evaluated


def overlapped(lines: Floats) -> Intervals:
    """The time that two or more of the spans cover."""
    edges, (count,) = activity(lines)
    shared = np.flatnonzero(count > 1)
    return intervals.union(np.column_stack([edges[shared], edges[shared + 1]]))


def _marked(reference: Annotation, kind: str) -> Floats:
    spans = [mark[:2] for mark in reference.marks if mark.kind == kind and mark.end > mark.start]
    return np.array(spans, dtype=float).reshape(-1, 2)


def _widened(noises: Floats, words: Floats, lines: Floats) -> Floats:
    """Laughs and breaths with a margin on each side, which stops at a word or at the edge of a turn."""
    spoken = lines[lines[:, 1] > lines[:, 0]]
    stops = np.sort(np.concatenate([[-np.inf, np.inf], words.ravel(), spoken.ravel()]))
    starts, ends = noises.T
    before = np.maximum(starts - NON_LEX_MARGIN, stops[stops.searchsorted(starts + TOLERANCE) - 1])
    after = np.minimum(ends + NON_LEX_MARGIN, stops[stops.searchsorted(ends - TOLERANCE)])
    in_word = intervals.contains(intervals.union(words), noises)
    return np.where(in_word, noises, np.column_stack([before, after]))
