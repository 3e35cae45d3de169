"""Changing which of a model's values are its outputs. Like `graph`, only a model's first use needs this."""

from pathlib import Path

import numpy as np
import onnx
from onnx.helper import make_node, make_tensor_value_info

from sail.networks.graph import read_model


def with_our_outputs(path: Path, role: str) -> bytes:
    """The changed model, or nothing if it needs no change."""
    model, change = read_model(path), {"segmentation": _add_lstm_states, "embedding": _skip_final_relu}[role]
    return bytes(model.SerializeToString()) if model and change(model.graph) else b""


def _add_lstm_states(graph: onnx.GraphProto) -> bool:
    """Each LSTM's states become an output, as (batch, frames, directions × units)."""
    states = [node.output[0] for node in graph.node if node.op_type == "LSTM" and any(node.output[:1])]
    shape = onnx.numpy_helper.from_array(np.array([0, 0, -1], np.int64), "sail/shape")
    graph.initializer.append(shape)
    for number, name in enumerate(states):
        by_item, joined = f"sail/by_item{number}", f"sail/states{number}"
        graph.node.append(make_node("Transpose", [name], [by_item], perm=[2, 0, 1, 3]))
        graph.node.append(make_node("Reshape", [by_item, shape.name], [joined]))
        graph.output.append(make_tensor_value_info(joined, onnx.TensorProto.FLOAT, None))
    return bool(states)


def _skip_final_relu(graph: onnx.GraphProto) -> bool:
    """Some exports of CAM++ end in a ReLU, which zeroes half of the vector and moves every cosine.

    Without it, voices are told apart better, and one threshold suits all exports of the same weights.
    """
    outputs = {each.name for each in graph.output}
    final = [node for node in graph.node if node.op_type == "Relu" and node.output[0] in outputs]
    for node in final:
        node.op_type = "Identity"
    return bool(final)
