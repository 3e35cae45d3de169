"""The training loop: it resumes exactly, and never gives back a worse network."""

from importlib import resources

import pytest
from meetings import make_meeting

pytest.importorskip("torch", reason="needs the extra `adapt`")

from sail import threads
from sail.dataset import Recording
from sail.errors import SailError
from sail.io.audio import AudioArray
from sail.settings import instantiate, parse_yaml
from sail.training.network import Network
from sail.training.trainer import adapt
from sail.turns import Annotation


def training(**changes):
    shipped = parse_yaml((resources.files("sail.conf") / "adapt/segmentation.yaml").read_text("utf-8"))
    return instantiate(shipped | {"device": "cpu", "batch_windows": 1, "check_windows": 1} | changes)


@pytest.fixture(scope="module")
def meetings():
    made = make_meeting(2, 30)
    return [Recording("meeting", AudioArray(made.samples), Annotation(made.turns))]


def test_a_stopped_run_goes_on_to_the_same_result_on_any_threads(segmentation_model, meetings, tmp_path):
    arguments = (segmentation_model, meetings, meetings, training(steps=3, checks=1, checkpoint_steps=1))
    whole, seen = adapt(*arguments, tmp_path / "whole"), []

    def stop(curves):
        if len(curves.losses) == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        adapt(*arguments, tmp_path / "parts", stop)
    with threads.using(2):
        resumed = adapt(*arguments, tmp_path / "parts", lambda curves: seen.append(len(curves.losses)))
    assert seen == [1, 2, 3]
    assert resumed == whole


def test_harmful_training_stops_early_and_keeps_the_stock_weights(segmentation_model, meetings, tmp_path):
    harmful = training(steps=50, checks=50, patience=2, learning_rate=3.0)
    model, curves = adapt(segmentation_model, meetings, meetings, harmful, tmp_path)
    assert [check.step for check in curves.checks] == [0, 1, 2]
    assert model == segmentation_model.read_bytes()


def test_recordings_with_no_labelled_speech_are_refused(segmentation_model, meetings, tmp_path):
    with pytest.raises(SailError, match=r"no reference speech .* blank"):
        adapt(segmentation_model, [Recording("blank", meetings[0].audio)], meetings, training(), tmp_path)


def test_a_blend_lies_between_the_stock_and_the_trained_weights(segmentation_model, meetings, tmp_path):
    def weights(name, blend):
        settings = training(steps=1, blends=[blend], learning_rate=1e-3)
        (tmp_path / name).write_bytes(adapt(segmentation_model, meetings, meetings, settings, tmp_path)[0])
        return Network(tmp_path / name).weights[-1].detach()

    stock = Network(segmentation_model).weights[-1].detach()
    half, whole = weights("half.onnx", 0.5), weights("whole.onnx", 1.0)
    assert (whole - stock).abs().max() > 5e-4
    assert (half - (stock + whole) / 2).abs().max() < 1e-6
