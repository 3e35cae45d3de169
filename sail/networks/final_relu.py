"""Taking an embedding before the ReLU in which some exports end.

The ReLU zeroes half of the vector, which tells voices apart less well, and moves every cosine. Without it,
all exports of the same weights give the same vectors, and one threshold suits them.
"""

from pathlib import Path

from sail.networks import cache


def without_final_relu(path: Path) -> Path | bytes:
    """The model's file, or a changed copy of its content if it has such a ReLU."""
    memo = f"{cache.sha256(path)}.no-final-relu"
    if cache.recall(memo) is not None:  # it saves importing `onnx` and reading the file
        return path
    from sail.networks.graph import read_model

    if model := read_model(path):
        for node in model.graph.node:
            if node.op_type == "Relu" and node.output[0] in [each.name for each in model.graph.output]:
                node.op_type = "Identity"
                return bytes(model.SerializeToString())
    cache.keep(memo, b"")
    return path
