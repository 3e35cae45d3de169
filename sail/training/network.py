"""The segmentation network in PyTorch (PyanNet: SincNet, four bidirectional LSTMs, three linear layers).

Its weights come from an ONNX file and go back into the same graph, so the result runs like the original.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import numpy_helper
from torch import Tensor
from torch.nn import functional

from sail.arrays import Floats
from sail.errors import SailError
from sail.training.windows import SAMPLES

TOLERANCE = 1e-4  # between the probabilities of the two forms
_SINC_STRIDE, _POOL = 10, 3
_LAYERS = {"InstanceNormalization": 4, "Conv": 3, "LSTM": 4, "MatMul": 3, "Add": 3}
_GATES = [0, 2, 3, 1]  # ONNX orders the gates i, o, f, c, and PyTorch i, f, c, o


class Network:
    """`weights` are the tensors that train, in the graph's own layout: all but the sinc filters."""

    def __init__(self, path: Path, device: str = "cpu") -> None:
        try:
            self._model = onnx.load(path)
            stored = {tensor.name: tensor for tensor in self._model.graph.initializer}
            self._layers: dict[str, list[list[str]]] = {kind: [] for kind in _LAYERS}
            for node in _nodes(self._model.graph):
                if node.op_type in _LAYERS and (names := [name for name in node.input if name in stored]):
                    self._layers[node.op_type].append(names)
            if {kind: len(found) for kind, found in self._layers.items()} != _LAYERS:
                raise ValueError("it has other layers")
            self._tensors = {
                name: torch.tensor(numpy_helper.to_array(stored[name]), device=device)
                for found in self._layers.values()
                for names in found
                for name in names
            }
            self._device = device
            self._check_against(path)
        except Exception as error:  # the errors of onnx, onnxruntime and PyTorch share no class
            cause = str(error).strip().partition("\n")[0]
            raise SailError(
                f"{path}: cannot adapt this model ({cause}). It must be a float export of pyannote's "
                "segmentation-3.0, or a model adapted from one"
            ) from error
        fixed = {*self._layers["InstanceNormalization"][0], *self._layers["Conv"][0]}
        self.weights = [each.requires_grad_() for name, each in self._tensors.items() if name not in fixed]

    def __call__(self, samples: Floats) -> Tensor:
        """(windows, samples) to the log-probabilities (windows, steps, classes)."""
        norms, convolutions, lstms, products, sums = (
            [[self._tensors[name] for name in names] for names in found] for found in self._layers.values()
        )
        # One window at a time, the large output of the sinc filters stays in the processor's cache.
        filtered = (
            functional.conv1d(window, *convolutions[0], stride=_SINC_STRIDE).abs_()
            for window in _normalised(torch.tensor(samples[:, None], device=self._device), *norms[0])
        )
        x = torch.stack([functional.max_pool1d(window, _POOL) for window in filtered])
        x = functional.leaky_relu(_normalised(x, *norms[1]))
        for convolution, norm in zip(convolutions[1:], norms[2:], strict=True):
            x = functional.max_pool1d(functional.conv1d(x, *convolution), _POOL)
            x = functional.leaky_relu(_normalised(x, *norm))
        x = x.permute(2, 0, 1)
        for lstm in lstms:
            x = _bidirectional_lstm(x, *lstm)
        for number, ((matrix,), (bias,)) in enumerate(zip(products, sums, strict=True)):
            x = (functional.leaky_relu(x) if number else x) @ matrix + bias
        return x.transpose(0, 1).log_softmax(dim=-1)

    def to_onnx(self) -> bytes:
        """The original file with the present weights."""
        for stored in self._model.graph.initializer:
            if stored.name in self._tensors:
                values = self._tensors[stored.name].detach().cpu().numpy()
                stored.CopyFrom(numpy_helper.from_array(values, stored.name))
        return bytes(self._model.SerializeToString())

    def _check_against(self, path: Path) -> None:
        """A file with the same layers may still join them in another way."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        noise = np.random.default_rng(0).normal(0, 0.1, (1, SAMPLES)).astype(np.float32)
        theirs = np.exp(session.run(None, {session.get_inputs()[0].name: noise[:, None]})[0])
        ours = self(noise).exp().cpu().numpy()
        if not (gap := np.abs(ours - theirs).max()) <= TOLERANCE:
            raise ValueError(f"in PyTorch its output differs by {gap:.2g}")


def _nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    """The sinc filters sit in a branch that checks the input's shape."""
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            if attribute.name == "then_branch":
                yield from _nodes(attribute.g)


def _normalised(x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    """Instance normalisation. With a group for each channel, this is the same and faster."""
    return functional.group_norm(x, x.shape[1], scale, shift)


def _bidirectional_lstm(x: Tensor, inputs: Tensor, recurrent: Tensor, biases: Tensor) -> Tensor:
    """(steps, windows, features) through one layer, given the W, R and B of ONNX's LSTM operator."""
    parts = (inputs, recurrent, *biases.chunk(2, dim=1))
    weights = [part[side].unflatten(0, (4, -1))[_GATES].flatten(0, 1) for side in (0, 1) for part in parts]
    state = x.new_zeros(2, x.shape[1], recurrent.shape[-1])
    output, _, _ = torch.lstm(
        x, (state, state), weights, has_biases=True, num_layers=1, dropout=0.0,
        train=torch.is_grad_enabled(), bidirectional=True, batch_first=False,
    )  # fmt: skip
    return output
