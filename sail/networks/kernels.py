"""The inner loops of networks in 16-bit integers. Arrays are (items, height, width, channels).

An x86 processor multiplies and adds twice as many 16-bit integers in a cycle as floats. Unlike 8 bits, 16
bits need no calibration and hardly change a network's output. Each item is scaled and summed by itself, so
its result does not depend on its batch.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from sail.arrays import Floats, Ints, compiled

# No input is larger than LEVELS, and the sizes of one output's weights add up to at most WEIGHT_SUM.
# So no sum reaches 2³¹.
LEVELS = 2**13
WEIGHT_SUM = 2**18 - 1

# The processor's name and features, as numba compiles for them.
PROCESSOR: tuple[str, ...] = cpu_target.target_context.codegen().magic_tuple()
_FEATURES = PROCESSOR[2].split(",")
SUPPORTED = "+avx2" in _FEATURES
# The 32-bit sums in a vector register, and the instruction that gives a[2i] b[2i] + a[2i+1] b[2i+1] for each.
_LANES, _MULTIPLY_PAIRS = (
    (16, "llvm.x86.avx512.pmaddw.d.512") if "+avx512bw" in _FEATURES else (8, "llvm.x86.avx2.pmadd.wd")
)
# The sums of so many positions and outputs stay in registers.
_ROWS, PANEL = 4, 2 * _LANES

_ONE, _HALF = np.float32(1), np.float32(0.5)
# Callers of such a function leave out its first argument, which numba's own annotations do not know.
_written_for_llvm: Callable[[Any], Callable[..., None]] = intrinsic


@_written_for_llvm
def _tile(_: Any, sums: Any, x: Any, starts: Any, weights: Any, panel: Any, first: Any, count: Any) -> Any:
    """For each row r and each output c of one panel, sums[r, c] += Σₖ x[starts[r] + k] w[2 first + k, c].

    k runs over `count` pairs of inputs. The sums start from zero if `first` is 0. The weights w are
    stored as (panels, pairs, PANEL, 2). It is written for LLVM: numba finds no such instruction in a loop.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, x, starts, weights, panel, first, count = (
            context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        int32, index, add, load = ir.IntType(32), ir.IntType(64), builder.add, partial(builder.load, align=1)
        shorts, ints = ir.VectorType(ir.IntType(16), 2 * _LANES), ir.VectorType(int32, _LANES)
        multiply_type, zeros, halves = ir.FunctionType(ints, [shorts, shorts]), ints(None), (0, _LANES)
        multiply = cgutils.get_or_insert_function(builder.module, multiply_type, _MULTIPLY_PAIRS)

        def at(array: Any, kind: Any, *indices: Any) -> Any:
            shape = cgutils.unpack_tuple(builder, array.shape)
            item = cgutils.get_item_pointer2(context, builder, array.data, shape, None, "C", indices)
            return builder.bitcast(item, kind.as_pointer())

        column, is_new = builder.mul(panel, index(PANEL)), builder.icmp_signed("==", first, index(0))
        places, totals = {}, {}
        for row, half in product(range(_ROWS), halves):
            places[row, half] = place = at(sums, ints, index(row), add(column, index(half)))
            totals[row, half] = cgutils.alloca_once_value(builder, builder.select(is_new, zeros, load(place)))
        with cgutils.for_range(builder, count) as loop:
            pair, offset = add(first, loop.index), builder.mul(loop.index, index(2))
            factors = {half: load(at(weights, shorts, panel, pair, index(half), index(0))) for half in halves}
            for row, start in enumerate(cgutils.unpack_tuple(builder, starts)):
                in_one_lane = builder.insert_element(zeros, load(at(x, int32, add(start, offset))), int32(0))
                in_every_lane = builder.bitcast(builder.shuffle_vector(in_one_lane, zeros, zeros), shorts)
                for half in halves:
                    products = builder.call(multiply, [in_every_lane, factors[half]])
                    builder.store(add(builder.load(totals[row, half]), products), totals[row, half])
        for key, place in places.items():
            builder.store(builder.load(totals[key]), place, align=1)

    return types.void(sums, x, starts, weights, types.int64, types.int64, types.int64), generate


@compiled
def _starts(first: int, step: int, rows: int) -> tuple[int, int, int, int]:
    """Where each row of a tile starts. With fewer than four rows, the last is repeated."""
    return first, first + min(1, rows - 1) * step, first + min(2, rows - 1) * step, first + (rows - 1) * step


@compiled
def _level(x: np.float32) -> np.int32:
    """The nearest integer to x, from -LEVELS to LEVELS. Unlike np.rint, this vectorises."""
    return np.int32(np.int32(x + np.float32(LEVELS + 0.5)) - LEVELS)


@compiled
def normalise(x: Floats, scale: Floats, shift: Floats, slope: float) -> Floats:
    """max(v, slope v) for v = scale x + shift, in as many columns of x as `scale` has."""
    out, leak = np.empty((len(x), len(scale)), np.float32), np.float32(slope)
    for row in range(len(x)):
        for c in range(len(scale)):
            v = scale[c] * x[row, c] + shift[c]
            out[row, c] = max(v, leak * v)
    return out


@compiled
def quantise(x: Floats, top: int, left: int) -> tuple[Ints, Floats]:
    """x as integers, and the value of a 1 in each item.

    The integers have `top` rows and `left` columns of zeros on both sides, and one more column, since
    inputs are read in pairs.
    """
    items, height, width, channels = x.shape
    levels = np.empty((items, height + 2 * top, (width + 2 * left + 1) * channels), np.int16)
    units = np.empty(items, np.float32)
    for item in range(items):
        rows = x[item].reshape(height, -1)
        units[item] = max(float(_peak(rows.reshape(-1))), 1e-20) / LEVELS
        gain = _ONE / units[item]
        levels[item, :top] = levels[item, top + height :] = 0
        for i in range(height):
            padded = levels[item, top + i]
            padded[: left * channels] = padded[(left + width) * channels :] = 0
            inner = padded[left * channels :]
            for k in range(rows.shape[1]):
                inner[k] = _level(rows[i, k] * gain)
    return levels.reshape(items, height + 2 * top, -1, channels), units


@compiled
def _peak(x: Floats) -> np.float32:
    """The largest size. Without its sign, a float's bits sort as it does, and their maximum vectorises."""
    bits, peak = x.view(np.int32), np.int32(0)
    for k in range(len(bits)):
        peak = max(peak, np.int32(bits[k] & 0x7FFFFFFF))
    return np.int32(peak).view(np.float32)


@compiled
def convolve(
    levels: Ints,
    units: Floats,
    weights: Ints,
    scales: Floats,
    bias: Floats,
    runs: Ints,
    strides: tuple[int, int],
    slope: float,
    pool: int,
    out: Floats,
) -> None:
    """Write max(v, slope v) for the convolution v to `out`, as its maximum over each `pool` columns.

    The inputs of one position are equal runs of `levels`, which start at the (row, column) offsets `runs`.
    """
    x, (_, height, width, channels) = levels.reshape(-1), levels.shape
    pairs, step, leak = weights.shape[1] // len(runs), strides[1] * channels, np.float32(slope)
    sums = np.empty((_ROWS, len(scales)), np.int32)
    totals, results = sums.reshape(-1), out.reshape(-1)
    gains, offsets = np.empty(sums.size, np.float32), np.empty(sums.size, np.float32)
    for item in range(out.shape[0]):
        for row in range(_ROWS):  # repeated for each row of a tile, which is then one long loop
            for c in range(len(scales)):
                gains[row * len(scales) + c], offsets[row * len(scales) + c] = (
                    scales[c] * units[item],
                    bias[c],
                )
        for i in range(out.shape[1]):
            for j in range(0, out.shape[2], _ROWS):
                rows = min(_ROWS, out.shape[2] - j)
                values = results[((item * out.shape[1] + i) * out.shape[2] + j) * len(scales) :]
                for phase in range(pool):
                    corner = (item * height + i * strides[0]) * width * channels + (j * pool + phase) * step
                    for run in range(len(runs)):
                        first = corner + (runs[run, 0] * width + runs[run, 1]) * channels
                        starts = _starts(first, pool * step, rows)
                        for panel in range(len(weights)):
                            _tile(sums, x, starts, weights, panel, run * pairs, pairs)
                    for k in range(rows * len(scales)):
                        v = np.float32(totals[k]) * gains[k] + offsets[k]
                        v = max(v, leak * v)
                        values[k] = max(v, values[k]) if phase else v


@compiled
def moments(x: Floats) -> tuple[Floats, Floats]:
    """The mean and the variance of each column."""
    (rows, columns), share = x.shape, _ONE / np.float32(len(x))
    mean, variance = np.zeros(columns, np.float32), np.zeros(columns, np.float32)
    for row in range(rows):
        for c in range(columns):
            mean[c] += share * x[row, c]
    for row in range(rows):
        for c in range(columns):
            variance[c] += share * (x[row, c] - mean[c]) * (x[row, c] - mean[c])
    return mean, variance


@compiled
def lstm(
    levels: Ints,
    units: Floats,
    weights: tuple[Ints, Ints],
    scales: tuple[Floats, Floats],
    bias: Floats,
    backward: bool,
    out: Ints,
) -> None:
    """One direction of an LSTM, with the weights of its input and of its state, and gates in ONNX's order.

    `levels` has one column of padding, and so has `out`, which gets the states in units of 1 / LEVELS: in the
    first half of its channels, or in the second if `backward`.
    """
    x, states, (items, _, width, channels) = levels.reshape(-1), out.reshape(-1), levels.shape
    size = out.shape[3] // 2
    from_x, from_state = np.empty((_ROWS, _ROWS, len(bias)), np.int32), np.empty((_ROWS, len(bias)), np.int32)
    gates, state_gains = np.empty(len(bias), np.float32), scales[1] / np.float32(LEVELS)
    onward = -channels if backward else channels
    for item in range(0, items, _ROWS):
        rows, cells = min(_ROWS, items - item), np.zeros((_ROWS, size), np.float32)
        for step in range(1, width - 2):
            t, before = (width - 2 - step, width - 1 - step) if backward else (step, step - 1)
            ahead = (step - 1) % _ROWS
            if not ahead:  # a tile of inputs is the next steps of one item, so that a lone item fills it too
                for panel in range(len(weights[0])):
                    for row in range(rows):
                        first = ((item + row) * width + t) * channels
                        x_starts = _starts(first, onward, min(_ROWS, width - 2 - step))
                        _tile(from_x[row], x, x_starts, weights[0], panel, 0, weights[0].shape[1])
            state_starts = _starts((2 * (item * width + before) + backward) * size, 2 * width * size, rows)
            for panel in range(len(weights[1])):
                _tile(from_state, states, state_starts, weights[1], panel, 0, weights[1].shape[1])
            for row in range(rows):
                unit, sums = units[item + row], from_x[row, ahead]
                for c in range(len(gates)):
                    heard = np.float32(sums[c]) * scales[0][c] * unit
                    gates[c] = heard + np.float32(from_state[row, c]) * state_gains[c] + bias[c]
                _lstm_cell(gates, cells[row], out[item + row, 0, t, backward * size :])


@compiled
def _lstm_cell(gates: Floats, cell: Floats, state: Ints) -> None:
    """c = σ(f) c + σ(i) tanh(g), and h = σ(o) tanh(c), for the gates i, o, f, g."""
    size = len(cell)
    i, o, f, g = gates[:size], gates[size:], gates[2 * size :], gates[3 * size :]
    for c in range(size):
        cell[c] = _sigmoid(f[c]) * cell[c] + _sigmoid(i[c]) * _tanh(g[c])
    for c in range(size):
        state[c] = _level(_sigmoid(o[c]) * _tanh(cell[c]) * np.float32(LEVELS))


@compiled
def _sigmoid(x: np.float32) -> np.float32:
    return _HALF + _HALF * _tanh(_HALF * x)


@compiled
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, cut after nine terms. It is within 1e-5, and unlike exp it vectorises."""
    f = np.float32
    x = min(max(x, f(-6.29)), f(6.29))  # where the fraction reaches 1
    s = x * x
    above = f(34459425) + s * (f(4729725) + s * (f(135135) + s * (f(990) + s)))
    below = f(34459425) + s * (f(16216200) + s * (f(945945) + s * (f(13860) + s * f(45))))
    return x * above / below
