"""Any common file decodes to the same 16 kHz samples, and a bad one is named with its cause."""

import socket
import struct
from pathlib import Path

import numpy as np
import pytest
from media import write_media

from sail.errors import SailError
from sail.io import audio
from sail.io.audio import (
    AudioArray,
    AudioFile,
    AudioPipe,
    Excerpt,
    KeptAudio,
    channel_count,
    read_channels,
    read_samples,
    windows,
    write_audio,
)

TIME = np.arange(10 * 16000) / 16000
SWEEP = (0.3 * np.sin(2 * np.pi * (150 * TIME + 100 * TIME**2))).astype(np.float32)  # no two parts alike


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.wav", "pcm_s16le", 8000),
        ("a.wav", "pcm_s24le", 44100),
        ("a.wav", "pcm_f32le", 48000),
        ("a.wav", "pcm_u8", 16000),
        ("a.wav", "pcm_mulaw", 8000),
        ("a.flac", "flac", 22050),
        ("a.aiff", "pcm_s16be", 16000),
        ("a.mp3", "libmp3lame", 44100),
        ("a.opus", "libopus", 48000),
        ("video.mp4", "aac", 48000),
    ],
)
def test_formats_and_rates_give_the_same_samples(tmp_path, name, codec, rate):
    path = write_media(tmp_path / name, SWEEP, codec, rate, video="video" in name)
    decoded = read_samples(AudioFile(path))
    assert decoded.dtype == np.float32
    assert abs(len(decoded) - len(SWEEP)) < 800
    assert np.corrcoef(decoded[:150000], SWEEP[:150000])[0, 1] > 0.98


def test_the_decoded_length_of_a_variable_rate_mp3_counts(tmp_path):
    samples = np.concatenate([np.zeros(80000), SWEEP])
    options = {"flags": "+qscale", "global_quality": "300"}
    path = write_media(tmp_path / "a.mp3", samples, "libmp3lame", options=options)
    path.write_bytes(path.read_bytes().replace(b"Xing", b"none"))  # the header that states the length
    assert len(read_samples(AudioFile(path))) == pytest.approx(len(samples), abs=3000)


@pytest.mark.parametrize("claimed", [0, 1000, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_wav_header_with_the_wrong_size(tmp_path, claimed):
    path = write_media(tmp_path / "a.wav", SWEEP)
    content = bytearray(path.read_bytes())
    struct.pack_into("<I", content, content.index(b"data") + 4, claimed)
    path.write_bytes(content)
    np.testing.assert_allclose(read_samples(AudioFile(path)), SWEEP, atol=1e-4)


def test_a_chunk_after_the_samples_is_not_audio(tmp_path):
    path = write_media(tmp_path / "a.wav", SWEEP)
    path.write_bytes(path.read_bytes() + b"note" + struct.pack("<I", 400) + bytes(400))
    assert len(read_samples(AudioFile(path))) == len(SWEEP)


def test_tags_that_are_not_utf8_do_no_harm(tmp_path):
    path = write_media(tmp_path / "a.wav", SWEEP)
    whole, title = path.read_bytes(), "réunion\0".encode("latin-1")
    tags = b"LIST" + struct.pack("<I", 20) + b"INFOINAM" + struct.pack("<I", 8) + title
    path.write_bytes(b"RIFF" + struct.pack("<I", len(whole) + 20) + whole[8:36] + tags + whole[36:])
    assert len(read_samples(AudioFile(path))) == len(SWEEP)


def test_channels_that_cancel_are_not_silence(tmp_path):
    path = write_media(tmp_path / "a.wav", [SWEEP, -SWEEP])
    np.testing.assert_allclose(read_samples(AudioFile(path)), SWEEP, atol=1e-4)
    np.testing.assert_allclose(read_samples(AudioFile(path, channel=1)), -SWEEP, atol=1e-4)
    with pytest.raises(SailError, match="no channel 2; it has 2"):
        read_samples(AudioFile(path, channel=2))


@pytest.mark.parametrize("name", ["clip_pcm_le.sph", "clip_pcm_be.sph", "clip_shorten.sph"])
def test_sphere(shared, name):
    folder = shared / "data/formats/sphere"
    expected = read_samples(AudioFile(folder / "clip.wav"))
    np.testing.assert_array_equal(read_samples(AudioFile(folder / name)), expected)


@pytest.mark.parametrize("content", [b"", b"not audio at all\n" * 50, b"RIFF\0\0\0\0WAVEfmt "])
def test_a_file_that_is_not_audio_is_named(tmp_path, content):
    (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(SailError, match=r"bad\.wav: cannot"):
        read_samples(AudioFile(tmp_path / "bad.wav"))


def test_a_file_that_is_cut_short_is_not_taken_for_whole(tmp_path, caplog):
    path = write_media(tmp_path / "a.flac", np.tile(SWEEP, 2), "flac")
    path.write_bytes(path.read_bytes()[:-1000])
    seconds = len(read_samples(AudioFile(path))) / 16000
    assert 19.5 < seconds < 20
    assert f"a.flac: damaged or cut short at {seconds:.1f} s" in caplog.text


def test_a_path_is_never_a_url_and_a_playlist_opens_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.wav"
        write_media(tmp_path / "other.wav", SWEEP)
        Path("list.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{url}\n#EXT-X-ENDLIST\n")
        Path("list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
        for name in (url, "concat:other.wav|other.wav", "list.m3u8", "list.wav"):
            with pytest.raises(SailError):
                read_samples(AudioFile(Path(name)))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_pipe_that_fails_is_not_taken_for_audio(tmp_path):
    path = write_media(tmp_path / "a.wav", SWEEP)
    assert len(read_samples(AudioPipe(f"cat '{path}'"))) == len(SWEEP)
    with pytest.raises(SailError, match=r"status 3\. it broke"):
        read_samples(AudioPipe(f"cat '{path}'; echo it broke >&2; exit 3"))


def test_audio_past_the_limit_is_refused_before_it_is_decoded(tmp_path):
    path = write_media(tmp_path / "long.wav", np.zeros(0), "pcm_u8", 8000)
    with path.open("r+b") as file:
        file.seek(path.read_bytes().index(b"data") + 4)
        file.write(struct.pack("<I", size := 25 * 3600 * 8000))
        file.truncate(file.tell() + size)  # sparse
    with pytest.raises(SailError, match=f"limit of {audio.MAX_HOURS} hours"):
        next(AudioFile(path).blocks())


def test_arrays_of_any_type_and_shape():
    pcm = np.rint(SWEEP * 32768).astype(np.int16)
    for samples in (pcm, pcm.astype(np.int64), pcm.astype(np.int32) << 16, np.column_stack([SWEEP, SWEEP])):
        np.testing.assert_allclose(read_samples(AudioArray(samples)), SWEEP, atol=1e-4)
    with pytest.raises(SailError, match="not finite"):
        read_samples(AudioArray(np.array([0, np.nan])))


def test_excerpts_and_windows_cross_blocks(tmp_path):
    file = AudioFile(write_media(tmp_path / "a.wav", SWEEP, "pcm_f32le"))
    np.testing.assert_array_equal(read_samples(Excerpt(file, 1, 9)), SWEEP[16000:144000])
    cut = list(windows(file, 50000, 40000))
    assert len(cut) == 4
    for number, window in enumerate(cut):
        np.testing.assert_array_equal(window, SWEEP[number * 40000 :][:50000])


@pytest.mark.parametrize(("name", "count"), [("a.flac", 3), ("a.wav", 16)])
def test_channels_are_written_read_and_cut(tmp_path, name, count):
    channels = np.array([np.roll(SWEEP, 7 * number) for number in range(count)])
    write_audio(tmp_path / name, AudioArray(channels), keep_channels=True)
    file = AudioFile(tmp_path / name)
    np.testing.assert_allclose(read_channels(Excerpt(file, 1, 9)), channels[:, 16000:144000], atol=1e-4)
    assert [channel_count(AudioFile(file.path, channel)) for channel in (None, 1, "mix")] == [count, 1, 1]
    np.testing.assert_array_equal(read_channels(AudioFile(file.path, "mix")), [read_samples(file)])


def test_a_file_that_changes_its_form_keeps_its_channel_count(tmp_path):
    forms = [([SWEEP, SWEEP], 44100), (SWEEP, 32000)]
    parts = [write_media(tmp_path / "a.mp2", samples, "mp2", rate).read_bytes() for samples, rate in forms]
    (tmp_path / "a.mp2").write_bytes(b"".join(parts))
    assert read_channels(AudioFile(tmp_path / "a.mp2")).shape == pytest.approx((2, 320000), rel=0.01)


@pytest.mark.parametrize(("max_bytes", "decodings"), [(2_000_000, 1), (700_000, 3), (1000, 4)])
def test_kept_audio_decodes_once_what_fits(tmp_path, max_bytes, decodings):
    path = write_media(tmp_path / "a.wav", [SWEEP, SWEEP[::-1]], rate=22050)
    file, count = AudioFile(path), tmp_path / "count"
    kept = KeptAudio(AudioPipe(f"echo >> '{count}'; cat '{path}'"), max_bytes)
    assert channel_count(kept) == 2
    count.unlink()
    for _ in range(2):
        np.testing.assert_array_equal(read_samples(kept), read_samples(file))
        np.testing.assert_array_equal(read_channels(kept), read_channels(file))
    assert len(count.read_text()) == decodings
