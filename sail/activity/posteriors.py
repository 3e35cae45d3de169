"""What the segmentation network says of a recording, on the pipeline's 10 ms frames.

The network hears ten seconds at a time and tells up to three *local* speakers apart in them. Its classes
are nobody, each of the three alone, and each pair. A local speaker means nothing outside its window.
"""

import numpy as np

from sail.arrays import Array, Floats, Ints
from sail.features.filterbank import HOP
from sail.features.frames import FRAME_RATE

WINDOW = 10 * FRAME_RATE
BLOCK = 10  # frames; every window starts on a whole number of them
STEPS, CLASSES = 589, 7
# One window of the network's output: its first frame, and each class's probability at each step.
RECORD = np.dtype([("start", np.int64), ("classes", np.float16, (STEPS, CLASSES))])

ALONE = slice(1, 4)
# (classes, local speakers): who talks in each class.
TALKING = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
_HEADCOUNT = np.eye(3, dtype=np.float32)[TALKING.sum(axis=1).astype(int)]

_NOBODY = 0.4  # under a half, since bridging pauses adds speech

_STEP_SAMPLES, _STEP_WIDTH = 270, 991
_STEP_OF_FRAME = np.rint(((np.arange(WINDOW) + 0.5) * HOP - _STEP_WIDTH / 2) / _STEP_SAMPLES)
_STEP_OF_FRAME = _STEP_OF_FRAME.clip(0, STEPS - 1).astype(np.int64)
_TAPER = np.hamming(WINDOW).astype(np.float32)[:, None]  # the network errs most at a window's edges

# Long recordings are worked through in sections of about this length, which bounds time and memory.
_SECTION = 1200 * FRAME_RATE


def sections(frames: int) -> Ints:
    """The [first, past-the-last) frames of equal sections: one, for up to half an hour."""
    edges = np.linspace(0, frames, max(1, round(frames / _SECTION)) + 1).astype(np.int64)
    return np.column_stack([edges[:-1], edges[1:]])


def covering(activity: Array, first: int, last: int) -> Array:
    """The windows that hold any of the frames from `first` to `last`."""
    starts = activity["start"]
    return activity[np.searchsorted(starts, first - WINDOW, side="right") : np.searchsorted(starts, last)]


def probabilities(windows: Array) -> Floats:
    """(..., WINDOW, classes): each class's probability in each frame of one window, or of several."""
    return np.take(windows["classes"].astype(np.float32), _STEP_OF_FRAME, axis=-2)


def averaged(starts: Ints, values: Floats, first: int, last: int) -> Floats:
    """(frames, n): the mean of the windows' (WINDOW, n) values, in the frames from `first` to `last`."""
    origin = int(starts[0])
    sums = np.zeros((starts[-1] + WINDOW - origin, values.shape[-1]), np.float32)
    weights = np.zeros((len(sums), 1), np.float32)
    for start, value in zip((starts - origin).tolist(), values, strict=True):
        sums[start : start + WINDOW] += _TAPER * value
        weights[start : start + WINDOW] += _TAPER
    sums /= weights
    return sums[first - origin : last - origin]


def headcount_chances(activity: Array, first: int, last: int) -> Floats:
    """(frames, 3): the probability that nobody, one person or two people talk."""
    windows = covering(activity, first, last)
    return averaged(windows["start"], probabilities(windows) @ _HEADCOUNT, first, last)


def headcounts(activity: Array, first: int, last: int) -> Ints:
    """How many people talk in each frame: 0, 1 or 2."""
    chances = headcount_chances(activity, first, last)
    counts: Ints = (chances[:, 0] < _NOBODY).astype(np.int8) + (chances[:, 2] > 0.5)
    return counts
