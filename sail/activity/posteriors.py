"""The segmentation network's output, on the pipeline's 10 ms frames.

The network hears ten seconds at a time and tells up to three *local* speakers apart in them. Its classes
are nobody, each of the three alone, and each pair. A local speaker means nothing outside its window.
"""

from dataclasses import dataclass

import numpy as np

from sail.arrays import Array, Floats, Ints
from sail.features.frames import FRAME_RATE, HOP

# These describe the model, and are not settings.
WINDOW = 10 * FRAME_RATE  # frames
STEPS, CLASSES = 589, 7  # the shape of its output for one window
STEP_SAMPLES, STEP_WIDTH = 270, 991  # the samples between two output steps, and under one
ALONE = slice(1, 4)  # the classes in which one local speaker talks
# (classes, local speakers): who talks in each class.
TALKING = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)

BLOCK = 10  # frames; every window starts on a whole number of them
BLOCKS = WINDOW // BLOCK
_COUNT_OF_CLASS = np.eye(3, dtype=np.float32)[TALKING.sum(axis=1).astype(int)]
_STEP_OF_FRAME = np.rint(((np.arange(WINDOW) + 0.5) * HOP - STEP_WIDTH / 2) / STEP_SAMPLES)
_STEP_OF_FRAME = _STEP_OF_FRAME.clip(0, STEPS - 1).astype(np.int64)
# (BLOCKS, STEPS): the mean of the network's steps over each block.
BLOCK_MEANS = np.eye(STEPS, dtype=np.float32)[_STEP_OF_FRAME].reshape(BLOCKS, BLOCK, STEPS).mean(axis=1)
_TAPER = np.hamming(WINDOW).astype(np.float32)[:, None]  # the network errs most at a window's edges
_CHUNK = 60 * WINDOW  # frames that are expanded at a time


@dataclass(frozen=True)
class Posteriors:
    starts: Ints  # the first frame of each window, in order
    classes: Array  # (windows, STEPS, CLASSES) float16: each class's probability
    states: Array  # (windows, BLOCKS, dimension) float16: the LSTM's states, projected to tell speakers apart

    @classmethod
    def empty(cls) -> "Posteriors":
        return cls(
            np.empty(0, np.int64),
            np.empty((0, STEPS, CLASSES), np.float16),
            np.empty((0, BLOCKS, 0), np.float16),
        )

    def __len__(self) -> int:
        return len(self.starts)

    def covering(self, first: int, last: int) -> "Posteriors":
        """The windows that hold any of the frames from `first` to `last`."""
        kept = slice(
            np.searchsorted(self.starts, first - WINDOW, side="right"), np.searchsorted(self.starts, last)
        )
        return Posteriors(self.starts[kept], self.classes[kept], self.states[kept])

    def by_frame(self, window: int | slice = slice(None)) -> Floats:
        """(..., WINDOW, CLASSES): each class's probability in each frame of one window, or of all."""
        return np.take(self.classes[window].astype(np.float32), _STEP_OF_FRAME, axis=-2)

    def averaged(self, values: Array, first: int, last: int) -> Floats:
        """The windows' values on one time axis, from `first` to `last`, averaged where windows overlap.

        `values` is (windows, WINDOW, n) or (windows, BLOCKS, n). Times are in frames or in blocks, to match.
        """
        length = values.shape[1]
        starts, taper = self.starts * length // WINDOW, _TAPER.reshape(length, -1).mean(axis=1, keepdims=True)
        origin = int(starts[0])
        sums = np.zeros((starts[-1] + length - origin, values.shape[-1]), np.float32)
        weights = np.zeros((len(sums), 1), np.float32)
        for start, value in zip((starts - origin).tolist(), values, strict=True):
            sums[start : start + length] += taper * value
            weights[start : start + length] += taper
        sums /= weights
        return sums[first - origin : last - origin]

    def block_states(self) -> Floats:
        """(blocks, dimension): the LSTM's states over the whole recording."""
        return self.averaged(self.states, 0, int(self.starts[-1]) // BLOCK + BLOCKS)

    def count_probabilities(self, frames: int) -> Floats:
        """(frames, 3): the probability that nobody, one person or two people talk."""
        result = np.empty((frames, 3), np.float32)
        for first in range(0, frames, _CHUNK):
            last = min(first + _CHUNK, frames)
            windows = self.covering(first, last)
            result[first:last] = windows.averaged(windows.by_frame() @ _COUNT_OF_CLASS, first, last)
        return result
