"""pyannote's segmentation network in 16-bit integers: SincNet, bidirectional LSTMs and linear layers."""

import numpy as np

from sail.arrays import Floats
from sail.networks import kernels
from sail.networks.layers import (
    ABSOLUTE,
    LEAKY_RELU,
    Layers,
    Norm,
    Quantised,
    bidirectional_lstm,
    quantise,
    require,
)

_POOL = 3


def pyannet(layers: Layers, windows: Floats) -> list[Floats]:
    """Of (windows, 1, samples): the (windows, frames, classes) log probabilities, then each LSTM's states."""
    require(len(layers.norms) == 4 and len(layers.filters) > 4 and len(layers.lstms) > 0)
    require(windows.shape[1] == 1)
    x = Quantised(
        *map(np.concatenate, zip(*(_sincnet(layers, window[0]) for window in windows), strict=True))
    )
    states = []
    for first in range(0, len(layers.lstms), 4):
        x = bidirectional_lstm(x, layers.lstms[first : first + 4])
        states.append(x.levels[:, 0, 1:-2] * x.units[0])
    first_linear, *hidden, classifier = layers.filters[3:]
    y = first_linear.apply(x, LEAKY_RELU)[:, :, 1:-1]  # without the padding
    for linear in hidden:
        y = linear(y, LEAKY_RELU)
    logits = classifier(y)[:, 0]
    logits -= logits.max(axis=-1, keepdims=True)
    logits -= np.log(np.exp(logits).sum(axis=-1, keepdims=True))
    return [logits, *states]


def _sincnet(layers: Layers, samples: Floats) -> Quantised:
    """One window at a time, whose activations then fit the processor's cache."""
    (sinc, *convolutions), (first_norm, *norms) = layers.filters[:3], layers.norms
    norm = first_norm.standardising(samples.mean(), samples.var())
    require(len(norm.scale) == 1)
    x = sinc((norm.scale * samples + norm.shift).reshape(1, 1, -1, 1), ABSOLUTE, _POOL)
    for convolution, norm in zip(convolutions, norms, strict=False):
        x = convolution(_standardised(x, norm), pool=_POOL)
    return quantise(_standardised(x, norms[-1]), pads=(0, 1))


def _standardised(x: Floats, norm: Norm) -> Floats:
    require(len(norm.scale) == x.shape[3])
    return norm.standardising(*kernels.moments(x[0, 0]))(x, LEAKY_RELU)
