"""The PyTorch form of the network against onnxruntime, and the loss against sums done by hand."""

import numpy as np
import onnxruntime
import pytest
from meetings import make_meeting

torch = pytest.importorskip("torch", reason="needs the extra `adapt`")

from sail.errors import SailError  # noqa: E402
from sail.training.loss import errors, powerset_loss  # noqa: E402
from sail.training.network import Network  # noqa: E402
from sail.training.windows import SAMPLES, Window  # noqa: E402


def onnx_output(model, samples):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options).run(None, {"input_values": samples[:, None]})[0]


def test_both_forms_agree_before_and_after_the_weights_change(segmentation_model):
    network, samples = Network(segmentation_model), make_meeting(2, 30).samples[: 2 * SAMPLES].reshape(2, -1)
    with torch.no_grad():
        stock = network(samples).exp().numpy()
        assert np.abs(stock - np.exp(onnx_output(segmentation_model, samples))).max() < 1e-4
        for weight in network.weights:
            weight *= 0.9
        changed = network(samples).exp().numpy()
    assert np.abs(changed - stock).max() > 0.1
    assert np.abs(changed - np.exp(onnx_output(network.to_onnx(), samples))).max() < 1e-4


def test_another_network_is_refused(segmentation_model, tmp_path):
    import onnx

    model = onnx.load(segmentation_model)
    next(node for node in model.graph.node if node.op_type == "Abs").op_type = "Relu"
    onnx.save(model, tmp_path / "relu.onnx")
    (tmp_path / "text.onnx").write_text("no model")
    for name in ("relu.onnx", "text.onnx"):
        with pytest.raises(SailError, match=f"{name}: cannot adapt"):
            Network(tmp_path / name)


def window(*steps, scored=None):
    talking = np.array([[who in step for who in "abcd"] for step in steps])
    return Window(None, talking, np.array(scored or [True] * len(steps)))


def sure_of(*classes):
    """0.7 for one class a step, and 0.05 for each other. 0 is nobody, 1 to 3 one speaker, 4 to 6 two."""
    return torch.tensor(np.log(0.05 + 0.65 * np.eye(7)[list(classes)]))


@pytest.mark.parametrize(
    ("truth", "classes", "chances", "wrong"),
    [
        (window("", "a", "ab", "b"), (0, 3, 5, 1), [0.7] * 4, 0),  # any order of speakers will do
        (window("a", "a", "b"), (1, 1, 1), [0.7, 0.7, 0.05], 1),
        (window("a", "b", scored=[True, False]), (1, 0), [0.7], 0),
        (window("abc"), (4,), [0.8], 1),  # any pair of the three
        (window(*"aabbccd"), (1, 1, 2, 2, 3, 3, 1), [0.7] * 6 + [0.8], 1),  # anybody for a fourth speaker
    ],
)
def test_the_loss_and_the_errors(truth, classes, chances, wrong):
    assert powerset_loss(sure_of(*classes)[None], [truth]).item() == pytest.approx(-np.log(chances).sum())
    assert errors(sure_of(*classes).numpy(), truth) == wrong
