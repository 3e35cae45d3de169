"""The speaker embedding network CAM++ (Wang et al., 2023) in 16-bit integers."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from sail.arrays import Floats
from sail.networks import kernels
from sail.networks.layers import RELU, Filter, Layers, Norm, require

_HEAD_FILTERS = 12
_BLOCKS = (12, 24, 16)  # the layers of each dense block
_SEGMENT = 100  # frames that share a context


class _DenseLayer(NamedTuple):
    norm: Norm
    bottleneck: Filter
    local: Filter
    squeeze: Filter
    excite: Filter


def campplus(layers: Layers, features: Floats) -> list[Floats]:
    """Its one output, the (items, dimensions) embeddings, of (items, frames, mel bins)."""
    # A dense layer has four filters and one norm. Each block ends with one of each, and so does the network.
    require(len(layers.filters) == _HEAD_FILTERS + 1 + 4 * sum(_BLOCKS) + len(_BLOCKS) + 1)
    require(len(layers.norms) == sum(_BLOCKS) + len(_BLOCKS) + 1)
    filters, norms = iter(layers.filters[_HEAD_FILTERS:]), iter(layers.norms)
    x = np.concatenate([_head(iter(layers.filters), item) for item in features])
    x = next(filters)(x, RELU)
    for count in _BLOCKS:
        x = _dense_block(x, [_DenseLayer(next(norms), *islice(filters, 4)) for _ in range(count)])
        x = next(filters)(next(norms)(x, RELU))
    x = np.maximum(x, 0)
    statistics = np.stack([_mean_and_deviation(item[0]) for item in x])
    return [next(norms)(next(filters)(statistics[:, None, None]))[:, 0, 0]]


def _head(filters: Iterator[Filter], features: Floats) -> Floats:
    """Residual convolutions over frequency and time, for one item, whose activations then fit the cache."""
    x = next(filters)(features.T[None, :, :, None], RELU)
    for has_shortcut_filter in (True, False, True, False):
        y = next(filters)(x, RELU)
        y = next(filters)(y)
        shortcut = next(filters)(x) if has_shortcut_filter else x
        require(shortcut.shape == y.shape)
        x = np.maximum(np.add(y, shortcut, out=y), 0, out=y)
    x = next(filters)(x, RELU)
    return x.transpose(0, 2, 3, 1).reshape(1, 1, x.shape[2], -1)


def _dense_block(x: Floats, layers: list[_DenseLayer]) -> Floats:
    """Each layer reads all channels so far and adds some, which a mask from their context weighs.

    The context is the mean over all frames plus the mean over the frame's segment.
    """
    frames, used = x.shape[2:]
    x = np.pad(x, [(0, 0)] * 3 + [(0, sum(layer.local.outputs for layer in layers))])
    segments = np.arange(frames) // _SEGMENT
    members = segments == np.arange(segments[-1] + 1)[:, None]
    averaging = (members / members.sum(axis=1, keepdims=True) + 1 / frames).astype(np.float32)
    for norm, bottleneck, local, squeeze, excite in layers:
        hidden = bottleneck(norm(x, RELU), RELU)
        require(hidden.shape[1:3] == (1, frames))
        mask = 0.5 + 0.5 * np.tanh(excite(squeeze(averaging @ hidden, RELU)) / 2)  # the sigmoid
        added = local(hidden)
        require(added.shape[2:] == (frames, excite.outputs))
        np.multiply(added, mask.take(segments, axis=2), out=x[..., used : used + local.outputs])
        used += local.outputs
    return x


def _mean_and_deviation(frames: Floats) -> Floats:
    require(len(frames) > 1)
    mean, variance = kernels.moments(frames)
    return np.concatenate([mean, np.sqrt(variance * (len(frames) / (len(frames) - 1)))])
