"""Which form of a model runs, and that it gives what the model gives."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from meetings import make_meeting
from submitit.core.utils import UncompletedJobError

from sail.errors import SailError
from sail.features.filterbank import Filterbank
from sail.networks import kernels
from sail.networks.runtime import Runtime
from sail.networks.session import Session, open_session, running_form

needs_avx2 = pytest.mark.skipif(not kernels.SUPPORTED, reason="the integer form needs AVX2")


@pytest.fixture(scope="module")
def windows():
    samples = make_meeting(3, 60, seed=5).samples[: 5 * 160_000].reshape(5, 1, -1)
    return (samples * 0.1 / samples.std(axis=2, keepdims=True)).astype(np.float32)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SAIL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def in_floats(path, batch):
    session = onnxruntime.InferenceSession(path)
    return session.run(None, {session.get_inputs()[0].name: batch})[0]


def changed(source, path, change):
    model = onnx.load(source)
    change(model)
    onnx.save(model, path)
    return path


@needs_avx2
def test_the_segmentation_form_agrees_whatever_its_batch(segmentation_model, windows):
    session = open_session(segmentation_model, "segmentation")
    found, expected = session(windows)[0], in_floats(segmentation_model, windows)
    assert session.form == "int16"
    assert np.abs(np.exp(found) - np.exp(expected)).mean() < 1e-3
    assert (found.argmax(axis=2) == expected.argmax(axis=2)).mean() > 0.995
    np.testing.assert_array_equal(session(windows[[4, 1]])[0], found[[4, 1]])


@pytest.mark.parametrize("optimise", [False, True])
def test_the_states_of_each_lstm_follow_the_logits(segmentation_model, windows, tmp_path, optimise):
    def give_what_follows_each_lstm(model):
        names = [node.output[0] for node in model.graph.node if node.op_type == "Reshape"]
        model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)

    path = changed(segmentation_model, tmp_path / "model.onnx", give_what_follows_each_lstm)
    _, *expected = onnxruntime.InferenceSession(path).run(None, {"input_values": windows[:2]})
    _, *states = open_session(segmentation_model, "segmentation", Runtime(optimise=optimise))(windows[:2])
    assert [(each.shape, each.dtype) for each in states] == [((2, 589, 256), np.float32)] * 4
    assert np.abs(np.array(states) - np.swapaxes(expected, 1, 2)).mean() < 2e-3


@needs_avx2
def test_both_exports_of_campplus_give_one_vector_whatever_the_batch(
    embedding_model, windows, tmp_path, cache
):
    def as_on_the_hub(model):
        relu = model.graph.node.pop()
        assert relu.op_type == "Relu"
        model.graph.output[0].name = relu.input[0]
        model.graph.output[0].type.tensor_type.shape.dim[0].dim_value = 1

    other = changed(embedding_model, tmp_path / "hub.onnx", as_on_the_hub)
    features = np.stack([Filterbank(80, 25.0, "povey")(window[0])[0][:221] for window in windows[:3]])
    features -= features.mean(axis=1, keepdims=True)
    expected = in_floats(other, features)
    np.testing.assert_allclose(
        Session(embedding_model, "embedding", Runtime(optimise=False))(features)[0], expected, atol=1e-4
    )
    for path in (embedding_model, other):
        session = Session(path, "embedding", Runtime())
        (found,) = session(features)
        assert session.form == "int16"
        assert np.linalg.norm(found - expected) < 0.01 * np.linalg.norm(expected)
        np.testing.assert_array_equal(session(features[2:])[0], found[2:])


@needs_avx2
def test_other_weights_get_their_own_form(segmentation_model, windows, tmp_path, cache):
    def adapt(model):
        (last,) = (each for each in model.graph.initializer if each.dims == [128, 7])
        last.raw_data = onnx.numpy_helper.to_array(last)[:, ::-1].tobytes()

    path = shutil.copyfile(segmentation_model, tmp_path / "model.onnx")
    open_session(path, "segmentation")
    session = open_session(changed(path, path, adapt), "segmentation")
    assert session.form == "int16"
    np.testing.assert_allclose(
        np.exp(session(windows[:1])[0]), np.exp(in_floats(path, windows[:1])), atol=0.05
    )


def test_another_architecture_with_the_same_weights_runs_in_floats(
    segmentation_model, windows, tmp_path, cache
):
    def change_an_activation(model):
        next(node for node in model.graph.node if node.op_type == "LeakyRelu").attribute[0].f = 0.3

    path = changed(segmentation_model, tmp_path / "model.onnx", change_an_activation)
    for _ in ("made", "cached"):
        session = Session(path, "segmentation", Runtime())
        assert session.form == "float on cpu"
    np.testing.assert_allclose(session(windows[:1])[0], in_floats(path, windows[:1]), atol=1e-3)


@pytest.mark.parametrize("setting", [{"optimise": False}, {"tolerance": 1e-6}])
def test_the_settings_can_ask_for_floats(segmentation_model, cache, setting):
    assert running_form(segmentation_model, "segmentation", replace(Runtime(), **setting)) == "float on cpu"


@needs_avx2
def test_no_state_of_the_cache_changes_the_result(segmentation_model, windows, cache):
    def result(_=None):
        return Session(segmentation_model, "segmentation", Runtime())(windows[:1])[0].tobytes()

    with ThreadPoolExecutor(2) as pool:
        (made,) = set(pool.map(result, range(2)))
    file = min((each for each in cache.iterdir() if each.stat().st_size > 1000), key=os.path.getsize)
    content, written = file.read_bytes(), file.stat().st_ino
    assert (result(), file.stat().st_ino) == (made, written)
    file.write_bytes(content[:-1000] + bytes(1000))
    assert (result(), file.read_bytes()) == (made, content)
    shutil.rmtree(cache)
    cache.touch()  # so that not even root can write in it
    assert result() == made


@needs_avx2
def test_a_warm_start_imports_no_slow_library(segmentation_model):
    Session(segmentation_model, "segmentation", Runtime())
    program = (
        "import sys; from sail.networks import models, session;"
        "session.open_session(models.locate('segmentation', None), 'segmentation');"
        "assert not {'huggingface_hub', 'onnx', 'onnxruntime'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA is here")
def test_cuda_is_refused_where_there_is_none(segmentation_model):
    with pytest.raises(SailError, match=r"device=cuda.*onnxruntime-gpu"):
        open_session(segmentation_model, "segmentation", Runtime(device="cuda"))
    with pytest.raises(SailError, match="choose from cpu, cuda"):
        Runtime(device="gpu")


def test_an_onnxruntime_with_the_old_pooling_is_refused(segmentation_model, monkeypatch):
    monkeypatch.setattr(onnxruntime, "__version__", "1.28.1")
    with pytest.raises(SailError, match=r"1\.29 or later"):
        Session(segmentation_model, "segmentation", Runtime(optimise=False))


@pytest.mark.skipif(not hasattr(signal, "SIGVTALRM"), reason="no timer signal here")
def test_a_schedulers_timeout_is_not_taken_for_a_bad_model(segmentation_model, windows):
    def time_out(*_):
        raise UncompletedJobError("timed out")

    session = Session(segmentation_model, "segmentation", Runtime(optimise=False))
    before = signal.signal(signal.SIGVTALRM, time_out)
    try:
        for work in (
            lambda: session(windows),
            lambda: Session(segmentation_model, "segmentation", Runtime(optimise=False)),
        ):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.003)
            with pytest.raises(UncompletedJobError):
                for _ in range(20):
                    work()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
