"""The interval algebra. A set of times is an (n, 2) array of sorted, disjoint [start, end) rows."""

import numpy as np
from numpy.typing import ArrayLike

from sail.arrays import Bools, Floats, Ints

Intervals = Floats

# Times closer than this are one instant, as in md-eval.
TOLERANCE = 1e-8


def union(pairs: ArrayLike, bridge: float = 0.0) -> Intervals:
    """The time that any (start, end) pair covers, with gaps of up to `bridge` closed."""
    rows = np.asarray(pairs, dtype=np.float64).reshape(-1, 2)
    rows = rows[rows[:, 1] - rows[:, 0] > TOLERANCE]
    if not len(rows):
        return rows
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    reach = np.maximum.accumulate(rows[:, 1])
    gaps = np.flatnonzero(rows[1:, 0] - reach[:-1] > bridge + TOLERANCE)
    return np.column_stack([rows[np.append(0, gaps + 1), 0], reach[np.append(gaps, -1)]])


def complement(times: Intervals) -> Intervals:
    return np.concatenate([[-np.inf], times.ravel(), [np.inf]]).reshape(-1, 2)


def contains(times: Intervals, instants: ArrayLike) -> Bools:
    """Which of the instants lie inside `times`."""
    inside: Bools = np.searchsorted(times.ravel(), np.asarray(instants), side="right") % 2 == 1
    return inside


def intersect(first: Intervals, second: Intervals) -> Intervals:
    edges = np.sort(np.concatenate([first.ravel(), second.ravel()]))
    starts = edges[:-1]
    kept = contains(first, starts) & contains(second, starts) & (starts < edges[1:])
    return union(np.column_stack([starts[kept], edges[1:][kept]]))


def subtract(first: Intervals, second: Intervals) -> Intervals:
    return intersect(first, complement(second))


def total(times: Intervals) -> float:
    return float((times[:, 1] - times[:, 0]).sum())


def runs(mask: Bools) -> Ints:
    """The [first, past-the-last) indices of each run of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def indices(spans: Ints) -> Ints:
    """Every index of each [first, past-the-last) span, one span after another."""
    lengths = spans[:, 1] - spans[:, 0]
    shifts = spans[:, 0] - (np.cumsum(lengths) - lengths)
    flat: Ints = np.repeat(shifts, lengths) + np.arange(lengths.sum())
    return flat


def mask(spans: ArrayLike, length: int) -> Bools:
    """Which of `length` indices lie in any [first, past-the-last) span."""
    inside = np.zeros(length, np.bool_)
    inside[indices(np.clip(spans, 0, length).astype(np.int64))] = True
    return inside


def cut_evenly(spans: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Each span of indices in its own count of nearly equal pieces, and the span that each piece is of."""
    owners = np.repeat(np.arange(len(spans)), counts)
    steps = indices(np.column_stack([np.zeros_like(counts), counts]))[:, None] + np.arange(2)
    return spans[owners, :1] + np.diff(spans)[owners] * steps // counts[owners, None], owners


def cut_to_about(spans: Ints, length: float) -> Ints:
    """Each span of indices in equal pieces, of as near to `length` as they can be."""
    counts = np.maximum(1, np.round(np.diff(spans)[:, 0] / length))
    return cut_evenly(spans, counts.astype(np.int64))[0]
