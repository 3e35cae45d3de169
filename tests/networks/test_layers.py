"""The integer layers, against onnxruntime's float operators."""

import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

from sail.networks import kernels
from sail.networks.engine import ModelError
from sail.networks.layers import ABSOLUTE, Filter, bidirectional_lstm, quantise

pytestmark = pytest.mark.skipif(not kernels.SUPPORTED, reason="the integer form needs AVX2")


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def in_floats(operator, x, *constants, **attributes):
    tensors = [numpy_helper.from_array(each, f"c{number}") for number, each in enumerate(constants)]
    node = helper.make_node(operator, ["x", *(each.name for each in tensors)], ["y"], **attributes)
    ends = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in "xy")
    graph = helper.make_graph([node], "one", *ends, tensors)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": x})[0]


@pytest.mark.parametrize("width", [1, 2, 3, 4, 37])
@pytest.mark.parametrize(
    ("shape", "strides", "pads", "dilation"),
    [
        ((7, 5, 1, 1), (1, 1), (0, 0), 1),
        ((32, 1, 3, 3), (1, 1), (1, 1), 1),
        ((33, 32, 3, 3), (2, 1), (1, 1), 1),
        ((60, 9, 1, 5), (1, 2), (0, 2), 1),
        ((16, 7, 1, 3), (1, 1), (0, 2), 2),
    ],
)
def test_a_convolution(width, shape, strides, pads, dilation):
    weights, bias, x = normal(*shape), normal(shape[0]), normal(3, shape[1], 5, width)
    expected = in_floats("Conv", x, weights, bias, strides=strides, pads=pads * 2, dilations=(1, dilation))
    found = Filter.of(weights, bias, strides, pads, dilation)(x.transpose(0, 2, 3, 1))
    np.testing.assert_allclose(found.transpose(0, 3, 1, 2), expected, atol=2e-3 * expected.std())


def test_pooling_comes_after_the_activation():
    weights, bias, x = normal(20, 1, 1, 51), normal(20), normal(1, 1, 1, 1000)
    sizes = np.abs(in_floats("Conv", x, weights, bias, strides=(1, 10)))
    expected = in_floats("MaxPool", sizes, kernel_shape=(1, 3), strides=(1, 3))
    found = Filter.of(weights, bias, (1, 10))(x.transpose(0, 2, 3, 1), ABSOLUTE, pool=3)
    np.testing.assert_allclose(found.transpose(0, 3, 1, 2), expected, atol=0.02)


@pytest.mark.parametrize("inputs", [1, 2, 9, 1600])
@pytest.mark.parametrize("size", [0, 1e-12, 1, -1e12])
def test_the_largest_sum_does_not_overflow(inputs, size):
    layer = Filter.of(np.ones((1, inputs, 1, 1), np.float32), np.zeros(1, np.float32))
    assert layer(np.full((1, 1, 1, inputs), size, np.float32)).item() == pytest.approx(size * inputs, 0.01, 0)


@pytest.mark.parametrize("items", [1, 3, 4, 6])
def test_an_lstm(items):
    x, inputs, states, bias = normal(items, 40, 9), normal(2, 40, 9), normal(2, 40, 10) / 3, normal(2, 80)
    x *= np.arange(1, items + 1)[:, None, None]  # so that some gates saturate
    options = {"direction": "bidirectional", "hidden_size": 10}
    expected = in_floats("LSTM", x.transpose(1, 0, 2), inputs, states, bias, **options)
    filters = [
        Filter.of(weights[side, :, :, None, None], half)
        for side in (0, 1)
        for weights, half in zip((inputs, states), np.split(bias[side], 2), strict=True)
    ]
    levels, units = bidirectional_lstm(quantise(x[:, None], (0, 1)), filters)
    found = levels[:, 0, 1:41] * units[:, None, None]
    np.testing.assert_allclose(found, expected.transpose(2, 0, 1, 3).reshape(items, 40, 20), atol=0.01)


@pytest.mark.parametrize("shape", [(1, 3, 3, 5), (1, 2, 3, 4), (1, 3, 2, 4)])
def test_an_input_that_does_not_fit_is_refused(shape):
    with pytest.raises(ModelError):
        Filter.of(normal(8, 4, 3, 3), normal(8))(normal(*shape))
