"""MFCCs and arks against Kaldi's."""

import pickle
import shutil
import subprocess

import kaldi_native_fbank as knf
import numpy as np
import pytest
from meetings import make_meeting

from sail.config import SystemConfig
from sail.errors import SailError
from sail.features.mfcc import with_deltas
from sail.io.ark import read_matrix, scp_line, write_matrix
from sail.io.audio import AudioArray
from sail.settings import instantiate


def front_end(name):
    return instantiate(SystemConfig.load("sail").updated({"features": name}).features)


def kaldi_mfcc(samples, ours):
    options = knf.MfccOptions()
    options.frame_opts.dither = 0
    options.frame_opts.frame_length_ms = ours.frame_length_ms
    options.frame_opts.window_type = ours.window
    options.mel_opts.num_bins = ours.num_mel_bins
    options.mel_opts.high_freq = ours.high_freq
    options.num_ceps = ours.num_ceps + 1
    options.cepstral_lifter = ours.cepstral_lifter
    computer = knf.OnlineMfcc(options)
    computer.accept_waveform(16000, (samples * 32768).tolist())
    computer.input_finished()
    return np.array([computer.get_frame(t) for t in range(computer.num_frames_ready)])


@pytest.mark.parametrize("name", ["mfcc12", "mfcc26"])
def test_mfccs_are_kaldis(name):
    samples, ours = make_meeting(2, 30).samples[: 16000 * 21 + 77], front_end(name)  # across two block edges
    features, expected = ours.extract(AudioArray(samples)), kaldi_mfcc(samples, ours)
    assert features.frames.dtype == np.float32
    assert features.duration == len(samples) / 16000
    np.testing.assert_allclose(features.frames, expected[:, 0 if ours.use_energy else 1 :], atol=5e-3)
    np.testing.assert_allclose(features.log_energy, expected[:, 0], atol=1e-3)


@pytest.mark.parametrize(("samples", "frames"), [(0, 0), (319, 0), (320, 1), (160160, 1000), (160320, 1001)])
def test_only_whole_frames_count(samples, frames):
    assert front_end("mfcc12").extract(AudioArray(np.zeros(samples))).frames.shape == (frames, 12)


def test_deltas_of_a_parabola():
    t = np.arange(20, dtype=np.float32)
    result = with_deltas((t**2)[:, None], 2, 2)
    np.testing.assert_allclose(result[4:-4], np.column_stack([t**2, 2 * t, 2 + 0 * t])[4:-4], atol=1e-3)


def test_an_ark_name_is_only_a_name(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(7, 3)).astype(np.float32)
    path = tmp_path / "a,b; touch ran |"
    write_matrix(path, "réunion", matrix)
    np.testing.assert_array_equal(read_matrix(path), matrix)
    assert [file.name for file in tmp_path.iterdir()] == [path.name]


def test_a_pickle_in_an_ark_is_refused(tmp_path):
    path = tmp_path / "feats.ark"
    path.write_bytes(b"key PKL" + pickle.dumps(np.ones((2, 2))))
    with pytest.raises(SailError, match=r"feats\.ark: refused"):
        read_matrix(path)


def test_a_cut_off_ark_is_refused(tmp_path):
    path = tmp_path / "feats.ark"
    write_matrix(path, "key", np.ones((50, 3)))
    whole = path.read_bytes()
    for length in (0, 5, 12, 17, len(whole) - 4):
        path.write_bytes(whole[:length])
        with pytest.raises(SailError, match=r"feats\.ark"):
            read_matrix(path)


@pytest.mark.skipif(not shutil.which("copy-feats"), reason="Kaldi's copy-feats is not on the PATH")
def test_kaldi_reads_our_arks(tmp_path):
    path = tmp_path / "a folder" / "feats.ark"
    write_matrix(path, "é", np.array([[1.5, 2], [3, 4]]))
    scp = scp_line("é", path).encode()
    text = subprocess.run(
        ["copy-feats", "scp:-", "ark,t:-"], input=scp, capture_output=True, check=True
    ).stdout
    assert text.decode().split() == ["é", "[", "1.5", "2", "3", "4", "]"]
