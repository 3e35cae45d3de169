"""Tracks of one person each become channels; empty tracks and other versions are left out."""

import logging

import numpy as np
import pytest
from av.stream import Disposition
from media import babble, write_tracks

from sail.errors import SailError
from sail.io.audio import AudioFile, channel_count, read_channels, read_samples

A, B, C = (babble(2, seed) for seed in range(3))
DEFAULT, COMMENT = Disposition.default, Disposition.comment


@pytest.mark.parametrize(
    ("tracks", "expected"),
    [
        ([{"samples": 0 * A}, {"samples": B, "disposition": DEFAULT}], [B]),
        ([{"samples": 0 * A, "disposition": DEFAULT}, {"samples": B}], [B]),
        ([{"samples": 0 * A}, {"samples": 0 * B}], [0 * A]),
        ([{"samples": A}, {"samples": B}], [A, B]),
        ([{"samples": [A, A]}, {"samples": [0 * A, 0 * A]}, {"samples": C}], [A, C]),
        ([{"samples": A, "language": "eng"}, {"samples": B, "language": "eng"}], [A, B]),
        ([{"samples": A, "language": "eng"}, {"samples": B, "language": "fra"}], [A]),
        (
            [
                {"samples": A, "language": "eng"},
                {"samples": [B, C], "language": "fra", "disposition": DEFAULT},
            ],
            [B, C],
        ),
        ([{"samples": A}, {"samples": B, "disposition": COMMENT}], [A]),
        ([{"samples": [A, B]}, {"samples": [C] * 6}], [A, B]),
    ],
)
def test_which_tracks_are_taken(tmp_path, caplog, tracks, expected):
    caplog.set_level(logging.INFO)
    file = AudioFile(write_tracks(tmp_path / "a.mkv", tracks))
    assert channel_count(file) == len(expected)
    np.testing.assert_allclose(read_channels(file), expected, atol=1e-4)
    np.testing.assert_allclose(read_samples(file), np.mean(expected, axis=0), atol=1e-4)
    (note,) = caplog.messages
    assert f"a.mkv has {len(tracks)} audio tracks; taken" in note


def test_the_user_picks_a_track_or_a_channel(tmp_path):
    path = write_tracks(tmp_path / "a.mp4", [{"samples": A}, {"samples": [B, C]}], "alac")
    np.testing.assert_allclose(read_channels(AudioFile(path, track=1)), [B, C], atol=1e-4)
    np.testing.assert_allclose(read_samples(AudioFile(path, channel=1, track=1)), C, atol=1e-4)
    np.testing.assert_allclose(read_samples(AudioFile(path, channel=0)), A, atol=1e-4)
    with pytest.raises(SailError, match="no audio track 2; it has 2"):
        read_samples(AudioFile(path, track=2))


def test_tracks_keep_their_times_and_share_one_warning(tmp_path, caplog):
    tracks = [{"samples": A}, {"samples": B[:24000]}]
    path = write_tracks(tmp_path / "a.mkv", tracks, "pcm_s16le", retime=lambda t: t + 2 * (t > 0.99))
    expected = np.insert([A, np.pad(B[:24000], (0, 8000))], [16000] * 32000, 0, axis=1)
    np.testing.assert_allclose(read_channels(AudioFile(path)), expected, atol=1e-4)
    assert caplog.text.count("no sound from 1.0 s to 3.0 s") == 1
