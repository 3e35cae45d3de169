"""The layers of a network in 16-bit integers. Arrays are (items, height, width, channels)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sail.arrays import Array, Floats, Ints
from sail.networks import kernels
from sail.networks.engine import ModelError

# An activation function is max(x, slope × x), and is given by its slope.
LINEAR, LEAKY_RELU, RELU, ABSOLUTE = 1.0, 0.01, 0.0, -1.0
_CACHE_LINE = 64  # bytes


class Quantised(NamedTuple):
    levels: Ints
    units: Floats  # the value of a 1 in each item


@dataclass(frozen=True)
class Norm:
    """scale × x + shift in each channel. `epsilon` is for a norm that standardises its input first."""

    scale: Floats
    shift: Floats
    epsilon: float = 0.0

    def __call__(self, x: Floats, slope: float = LINEAR) -> Floats:
        """The norm and then an activation function, of as many channels of x as the norm has."""
        require(len(self.scale) == len(self.shift) <= x.shape[3])
        rows = kernels.normalise(x.reshape(-1, x.shape[3]), self.scale, self.shift, slope)
        return rows.reshape(*x.shape[:3], -1)

    def standardising(self, mean: Floats, variance: Floats) -> "Norm":
        """scale × (x - mean) / √(variance + ε) + shift."""
        scale = self.scale / np.sqrt(variance + np.float32(self.epsilon))
        return Norm(scale, self.shift - scale * mean)


@dataclass(frozen=True)
class Filter:
    """A convolution, or with a kernel of 1 × 1 a linear layer. Its pairs are (height, width)."""

    weights: Ints  # as the kernels read them
    scales: Floats  # the value of a 1 in each output's weights
    bias: Floats
    inputs: int
    outputs: int
    kernel: Sequence[int]
    strides: Sequence[int]
    pads: Sequence[int]
    dilation: int  # along the width

    @classmethod
    def of(
        cls,
        weights: Floats,
        bias: Floats,
        strides: Sequence[int] = (1, 1),
        pads: Sequence[int] = (0, 0),
        dilation: int = 1,
    ) -> "Filter":
        """From weights of shape (outputs, inputs, height, width)."""
        outputs, inputs, *kernel = weights.shape
        runs = weights.transpose(0, 2, 3, 1).reshape(outputs, len(_runs(kernel, dilation)), -1)
        spare = -outputs % kernels.PANEL
        rows = np.pad(runs, [(0, spare), (0, 0), (0, runs.shape[2] % 2)]).reshape(outputs + spare, -1)
        levels, scales = _rounded(rows)
        packed = aligned(levels.reshape(-1, kernels.PANEL, rows.shape[1] // 2, 2).transpose(0, 2, 1, 3))
        return cls(packed, scales, np.pad(bias, (0, spare)), inputs, outputs, kernel, strides, pads, dilation)

    def __call__(self, x: Floats, slope: float = LINEAR, pool: int = 1) -> Floats:
        """The convolution, then an activation function, then max pooling along the width."""
        return self.apply(quantise(x, self.pads), slope, pool)

    def apply(self, x: Quantised, slope: float, pool: int = 1) -> Floats:
        items, height, width, channels = x.levels.shape
        rows = (height - self.kernel[0]) // self.strides[0] + 1
        columns = ((width - 2 - (self.kernel[1] - 1) * self.dilation) // self.strides[1] + 1) // pool
        require(channels == self.inputs and rows > 0 and columns > 0)
        out = np.empty((items, rows, columns, len(self.scales)), np.float32)
        strides = self.strides[0], self.strides[1]
        kernels.convolve(*x, self.weights, self.scales, self.bias, self._runs, strides, slope, pool, out)
        return np.ascontiguousarray(out[..., : self.outputs])

    @cached_property
    def _runs(self) -> Ints:
        return _runs(self.kernel, self.dilation)


@dataclass(frozen=True)
class Layers:
    """Each kind in the order of the model's graph. A direction of an LSTM is two filters: input and state."""

    filters: list[Filter]
    norms: list[Norm]
    lstms: list[Filter]


def quantise(x: Floats, pads: Sequence[int]) -> Quantised:
    return Quantised(*kernels.quantise(np.ascontiguousarray(x), pads[0], pads[1]))


def aligned(array: Array) -> Array:
    """A copy that starts at a line of the processor's cache, so that no vector is read from two lines."""
    space = np.empty(array.nbytes + _CACHE_LINE, np.uint8)
    copy = np.ndarray(array.shape, array.dtype, space, -space.ctypes.data % _CACHE_LINE)
    copy[...] = array
    return copy


def bidirectional_lstm(x: Quantised, filters: Sequence[Filter]) -> Quantised:
    """Both `x` and the result have one column of padding."""
    size = filters[1].inputs
    out = np.zeros((*x.levels.shape[:3], 2 * size), np.int16)
    for backward, (first, second) in ((False, filters[:2]), (True, filters[2:])):
        require(first.inputs == x.levels.shape[3] and first.outputs == second.outputs == 4 * size)
        weights, scales = (first.weights, second.weights), (first.scales, second.scales)
        kernels.lstm(*x, weights, scales, first.bias + second.bias, backward, out)
    return Quantised(out, np.full(len(out), 1 / kernels.LEVELS, np.float32))


def require(fits: bool) -> None:
    """The kernels check no index, so every shape is checked before them."""
    if not fits:
        raise ModelError("its layers do not fit each other or their input")


def _rounded(rows: Floats) -> tuple[Ints, Floats]:
    """Each row's weights as integers that no sum can overflow with, and the value of a 1 in each row.

    Each rounding error is carried to the next weight. So the errors cancel on an input's mean and on its low
    frequencies, which are most of it. This also adds up to 1 to each weight's size.
    """
    sizes, room, largest = np.abs(rows), kernels.WEIGHT_SUM - rows.shape[1], np.iinfo(np.int16).max - 1
    scales = np.maximum(sizes.sum(axis=1) / room, sizes.max(axis=1) / largest)
    scales = np.maximum(scales, np.finfo(np.float32).tiny)
    running = np.rint(np.cumsum(rows / scales[:, None], axis=1, dtype=np.float64))
    return np.diff(running, axis=1, prepend=0).astype(np.int16), scales


def _runs(kernel: Sequence[int], dilation: int) -> Ints:
    """The (row, column) at which each unbroken run of a position's inputs starts."""
    columns = range(0, kernel[1] * dilation, dilation) if dilation > 1 else [0]
    return np.array([(row, column) for row in range(kernel[0]) for column in columns])
