"""Reading the weights in an ONNX file. Only the first use of a model needs this, and the slow `onnx`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from sail.arrays import Floats
from sail.networks.engine import ModelError
from sail.networks.layers import Filter, Layers, Norm, require


def read_model(path: Path) -> onnx.ModelProto | None:
    """None for a file of another format, or with weights in other files: onnxruntime may still run it."""
    try:
        model = onnx.load_model_from_string(path.read_bytes())
    except DecodeError:
        return None
    return None if any(each.external_data for each in model.graph.initializer) else model


def read_layers(path: Path) -> Layers:
    """The layers that have weights. How they are connected is not read: exports differ too much in that."""
    if not (model := read_model(path)):
        raise ModelError("it is not a single ONNX file")
    layers, constants = Layers([], [], []), dict[str, onnx.TensorProto]()
    for node in _nodes(model.graph, constants):
        options = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
        known = (constants[name] for name in node.input if name in constants)
        arrays = [onnx.numpy_helper.to_array(each) for each in known if each.data_type == each.FLOAT]
        match node.op_type, arrays:
            case "Conv", [weights, *bias] if node.input[1] in constants:
                layers.filters.append(_convolution(weights, bias, options))
            case "MatMul", [weights] if weights.ndim == 2:
                layers.filters.append(_linear(weights.T, _added_to(node, model.graph, constants)))
            case "BatchNormalization", [scale, shift, mean, variance]:
                layers.norms.append(
                    Norm(scale, shift, options.get("epsilon", 1e-5)).standardising(mean, variance)
                )
            case "InstanceNormalization", [scale, shift]:
                layers.norms.append(Norm(scale.copy(), shift.copy(), options.get("epsilon", 1e-5)))
            case "LSTM", [inputs, states, bias, *_]:
                require(len(inputs) == 2 and bias.shape == (2, 2 * inputs.shape[1]))
                for side in (0, 1):
                    input_bias, state_bias = np.split(bias[side], 2)
                    layers.lstms.extend(
                        [_linear(inputs[side], [input_bias]), _linear(states[side], [state_bias])]
                    )
    return layers


def _nodes(graph: onnx.GraphProto, constants: dict[str, onnx.TensorProto]) -> Iterator[onnx.NodeProto]:
    """In order, and of an `If` only the first branch. `constants` gets the tensors that are known so far."""
    constants.update({each.name: each for each in graph.initializer})
    for node in graph.node:
        if node.op_type == "Constant":
            constants[node.output[0]] = node.attribute[0].t
        elif node.op_type == "Identity" and node.input[0] in constants:
            constants[node.output[0]] = constants[node.input[0]]
        elif node.op_type == "If":
            yield from _nodes(onnx.helper.get_node_attr_value(node, "then_branch"), constants)
        else:
            yield node


def _added_to(
    node: onnx.NodeProto, graph: onnx.GraphProto, constants: dict[str, onnx.TensorProto]
) -> list[Floats]:
    sums = (each for each in graph.node if each.op_type == "Add" and node.output[0] in each.input)
    return [
        onnx.numpy_helper.to_array(constants[name])
        for each in sums
        for name in each.input
        if name in constants
    ]


def _linear(weights: Floats, bias: list[Floats]) -> Filter:
    return _convolution(weights[:, :, None], bias, {})


def _convolution(weights: Floats, bias: list[Floats], options: dict[str, Any]) -> Filter:
    """One with a single axis gets a height of 1."""
    axes, outputs = weights.ndim - 2, len(weights)
    require(axes in (1, 2) and weights.size > 0 and all(each.shape == (outputs,) for each in bias))

    def pair(name: str, neutral: int) -> list[int]:
        return [neutral, *options.get(name, [neutral] * axes)[:axes]][-2:]

    return Filter.of(
        weights.reshape(*weights.shape[:2], -1, weights.shape[-1]),
        bias[0] if bias else np.zeros(outputs, np.float32),
        pair("strides", 1),
        pair("pads", 0),
        pair("dilations", 1)[1],
    )
