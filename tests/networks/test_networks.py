"""Checking and running the two networks. Small models of our own stand in where any will do."""

import kaldi_native_fbank as knf
import numpy as np
import onnx
import onnxruntime
import pytest
from meetings import make_meeting

from sail import threads
from sail.activity import posteriors as activity
from sail.activity.network import SegmentationNetwork, _windows
from sail.embedding.extractor import Embedder
from sail.errors import SailError
from sail.io.audio import AudioArray

RATE = 16000


def write_model(path, signature, body, metadata=None):
    text = f'<ir_version: 8, opset_import: ["" : 17]> model {signature} {{ {body} }}'
    model = onnx.parser.parse_model(text)
    onnx.helper.set_model_props(model, metadata or {})
    onnx.save(model, path)
    return path


def peak_model(path, shape, metadata=None):
    """An embedding model whose vector is the highest value in each mel bin."""
    signature = f"(float[{shape}] any_name) => (float[B, D] other_name)"
    return write_model(
        path, signature, "other_name = ReduceMax <axes = [1], keepdims = 0> (any_name)", metadata
    )


class TestSegmentation:
    @pytest.mark.parametrize("hop", [250, 730, 1000])
    @pytest.mark.parametrize("length", [0, 100, 159_999, 160_000, 160_001, 200_000, 320_000, 333_333])
    def test_windows_hold_the_right_samples_and_cover_the_audio(self, hop, length):
        samples = np.arange(length, dtype=np.float32)
        cut = list(_windows(AudioArray(samples), hop))
        starts = np.array([start for start, _ in cut])
        for start, window in cut:
            np.testing.assert_array_equal(window, samples[start * 160 :][:160_000])
            assert start % activity.BLOCK == 0
            assert len(window) > min(length, 160_000) - 1600
        assert starts[0] == 0
        assert set(np.diff(starts)) <= set(range(1, hop + 1))
        assert starts[-1] * 160 + 160_000 >= length

    @pytest.mark.parametrize(("seconds", "count"), [(5, 1), (30, 9), (125, 24), (600, 60)])
    def test_short_recordings_get_closer_windows(self, tmp_path, seconds, count):
        network = SegmentationNetwork(peak_model(tmp_path / "m.onnx", "B, 1, T"), 10.0, 24)
        silent = network(AudioArray(np.zeros(seconds * RATE, np.float32)))
        assert len(silent) == count
        assert (silent.classes[..., 0] == 1).all()

    def test_it_gives_the_models_own_probabilities_at_any_gain(self, segmentation_model):
        samples = make_meeting(2, 40, seed=3).samples[: 10 * RATE]
        loud = (samples * 0.1 / samples.std())[None, None]
        expected = np.exp(
            onnxruntime.InferenceSession(segmentation_model).run(None, {"input_values": loud})[0]
        )
        for gain, offset in ((1, 0), (1e-4, 0), (1, 0.3)):
            found = SegmentationNetwork(segmentation_model, 10.0, 1)(AudioArray(samples * gain + offset))
            np.testing.assert_allclose(found.classes, expected, atol=0.01)

    def test_threads_change_no_bit(self, segmentation_model):
        network, audio = SegmentationNetwork(segmentation_model, 6.0, 1), make_meeting(2, 40, seed=3).audio
        with threads.using(2):
            spread = network(audio)
        assert spread.classes.tobytes() == network(audio).classes.tobytes()

    def test_a_file_that_is_no_such_model_is_refused(self, tmp_path):
        (tmp_path / "page.onnx").write_text("<html>")
        sound = AudioArray(np.sin(np.arange(RATE)))
        for model, cause in (
            (tmp_path / "page.onnx", "cannot load"),
            (peak_model(tmp_path / "embedding.onnx", "B, T, 80"), "fails on input"),
            (peak_model(tmp_path / "other.onnx", "B, 1, T"), "589 x 7"),
        ):
            with pytest.raises(SailError, match=f"{model.name}: not a usable segmentation model.*{cause}"):
                SegmentationNetwork(model, 10.0, 1)(sound)


class TestEmbedding:
    @pytest.fixture
    def subsegments(self):
        rng = np.random.default_rng(0)
        sounds = [rng.normal(0, 0.1, 160 * frames + 240).astype(np.float32) for frames in (100, 60, 100, 200)]
        return [(sound, np.arange(len(sound) // 160 - 1)) for sound in sounds]

    @pytest.mark.parametrize(
        ("shape", "metadata", "bins", "window"),
        [
            ("B, T, 80", {"framework": "3d-speaker", "sample_rate": "16000"}, 80, "povey"),
            ("B, T, 80", {"framework": "wespeaker", "normalize_samples": "0"}, 80, "hamming"),
            ("1, T, 40", {}, 40, "povey"),
            ("B, T, F", {}, 80, "povey"),
            ("B, T, F", {"feat_dim": "64", "window_type": "rectangular"}, 64, "rectangular"),
        ],
    )
    def test_any_model_gets_kaldis_filterbanks_less_their_mean(
        self, tmp_path, subsegments, shape, metadata, bins, window
    ):
        options = knf.FbankOptions()
        options.frame_opts.dither, options.frame_opts.window_type, options.mel_opts.num_bins = 0, window, bins
        found = Embedder(peak_model(tmp_path / "m.onnx", shape, metadata))(subsegments)
        for vector, (sound, _) in zip(found, subsegments, strict=True):
            kaldi = knf.OnlineFbank(options)
            kaldi.accept_waveform(RATE, (sound * 32768).tolist())
            logs = np.array([kaldi.get_frame(t) for t in range(kaldi.num_frames_ready)])
            expected = (logs - logs.mean(axis=0)).max(axis=0)
            # The lowest bins of white noise are so weak after pre-emphasis that they feel the floor.
            np.testing.assert_allclose(vector[12:] / vector[-1], expected[12:] / expected[-1], rtol=0.01)

    @pytest.mark.parametrize(
        ("key", "value", "cause"),
        [
            ("sample_rate", "8000", "sample_rate as '8000'"),
            ("feature_normalize_type", "per_feature", "per_feature"),
            ("framework", "nemo", "NeMo"),
            ("window_type", "blackman", "blackman"),
            ("window_size_ms", "long", "long"),
        ],
    )
    def test_a_model_that_asks_for_other_features_is_refused(self, tmp_path, key, value, cause):
        with pytest.raises(SailError, match=f"m.onnx: not a usable embedding model: its metadata.*{cause}"):
            Embedder(peak_model(tmp_path / "m.onnx", "B, T, 80", {key: value}))

    def test_a_model_of_fixed_length_takes_subsegments_of_any(self, tmp_path, subsegments):
        found = Embedder(peak_model(tmp_path / "m.onnx", "1, 150, 80"))(subsegments)
        np.testing.assert_allclose(np.linalg.norm(found, axis=1), np.ones(4), rtol=1e-5)

    @pytest.mark.parametrize(
        ("signature", "body", "cause"),
        [
            ("(float[B, T] x) => (float[B, T] y)", "y = Identity(x)", "three axes"),
            ("(float[B, T, 400] x) => (float[B, T, 400] y)", "y = Identity(x)", "mel bins"),
            ("(float[B, T, 80] x) => (float[B, T, 80] y)", "y = Identity(x)", "one vector"),
            (
                "(float[B, T, 80] x) => (float[B, 80] y)",
                "z = Sqrt(x) y = ReduceMean <axes = [1], keepdims = 0> (z)",
                "not finite",
            ),
        ],
    )
    def test_another_kind_of_model_is_refused(self, tmp_path, subsegments, signature, body, cause):
        with pytest.raises(SailError, match=f"m.onnx: not a usable embedding model.*{cause}"):
            Embedder(write_model(tmp_path / "m.onnx", signature, body))(subsegments)
