"""Sliding windows along time."""

import numpy as np
from scipy import ndimage

from sail.arrays import Bools, Floats, Ints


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
