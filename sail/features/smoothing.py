"""Smoothing along time: sliding windows, and Viterbi decoding."""

import numpy as np
from scipy import ndimage

from sail.arrays import Bools, Floats, Ints, compiled


def moving_average(values: Floats, width: int) -> Floats:
    """The mean of the `width` rows around each row. The end rows are repeated."""
    return np.asarray(ndimage.uniform_filter1d(values, width, axis=0, mode="nearest"))


def moving_count(mask: Bools, reach: int) -> Ints:
    """How many are true within `reach` places of each place."""
    totals = np.cumsum(np.pad(mask, (reach + 1, reach)))
    return totals[2 * reach + 1 :] - totals[: len(mask)]


def lower_envelope(values: Floats, width: int) -> Floats:
    """The morphological opening: `values` without their peaks narrower than `width`. Steps stay in place."""
    return np.asarray(ndimage.grey_opening(values, min(width, len(values)), mode="constant", cval=-np.inf))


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
