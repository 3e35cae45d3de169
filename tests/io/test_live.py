"""A pipe gives the samples that its file gives, and gives them as they come."""

import io
import os

import numpy as np
import pytest
from media import babble, write_media, write_tracks

from sail.errors import SailError
from sail.io.audio import AudioArray, AudioFile, read_samples
from sail.io.live import live_blocks

SOUND = babble(10)


class Trickle(io.BytesIO):
    def read1(self, size):
        return super().read1(min(size, 333))


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.wav", "pcm_s16le"),
        ("a.mp3", "libmp3lame"),
        ("a.aac", "aac"),
        ("a.ts", "mp2"),
        ("a.webm", "libopus"),
    ],
)
def test_samples_come_soon_after_their_bytes(tmp_path, name, codec):
    path = write_media(tmp_path / name, [SOUND, SOUND / 2], codec, 48000)
    pipe, blocks, heard_at_half = Trickle(path.read_bytes()), [], 0
    for block in live_blocks(pipe):
        blocks.append(block)
        heard_at_half += len(block) * (pipe.tell() <= path.stat().st_size / 2)
    assert heard_at_half > 4.3 * 16000
    np.testing.assert_allclose(
        np.concatenate(blocks)[:159000], read_samples(AudioFile(path))[:159000], atol=1e-5
    )


def test_raw_samples_cut_at_any_byte():
    pcm = np.rint(SOUND * 32768).astype("<i2")
    heard = np.concatenate(list(live_blocks(Trickle(pcm.tobytes()), 8000)))
    np.testing.assert_array_equal(heard, read_samples(AudioArray(pcm, 8000)))


def test_a_real_pipe_is_not_waited_for():
    reading, writing = os.pipe()
    os.set_blocking(reading, False)  # so that a reader that waits fails, and does not hang
    with os.fdopen(reading, "rb") as source, os.fdopen(writing, "wb", buffering=0) as sink:
        sink.write(bytes(640))
        assert len(next(live_blocks(source, 16000))) == 320


def test_gaps_and_inverted_channels(tmp_path, caplog):
    tracks = [{"samples": [SOUND, -SOUND]}]
    path = write_tracks(tmp_path / "a.mkv", tracks, "pcm_s16le", retime=lambda t: t + 2 * (t > 2.99))
    heard = np.concatenate(list(live_blocks(Trickle(path.read_bytes()))))
    np.testing.assert_allclose(heard, np.insert(SOUND, [48000] * 32000, 0), atol=1e-4)
    assert "standard input: no sound from 3.0 s to 5.0 s" in caplog.text


@pytest.mark.parametrize("content", [b"", b"not audio\n" * 500])
def test_what_is_not_audio_is_refused(content):
    with pytest.raises(SailError, match="standard input: cannot decode"):
        list(live_blocks(Trickle(content)))


def test_ctrl_c_while_waiting_is_not_taken_for_the_end(tmp_path):
    class Interrupted(Trickle):
        def read1(self, size):
            if self.tell() > 200000:
                raise KeyboardInterrupt
            return super().read1(size)

    with pytest.raises(KeyboardInterrupt):
        list(live_blocks(Interrupted(write_media(tmp_path / "a.wav", SOUND).read_bytes())))
