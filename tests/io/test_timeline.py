"""Times are those that a player shows, and ordinary files do not move."""

import shutil
import subprocess
import tracemalloc

import numpy as np
import pytest
from media import babble, second_of, write_media, write_tracks

from sail.errors import SailError
from sail.io.audio import AudioFile, decoded_seconds, read_samples

SOUND = babble(8)
VIDEOS = [
    ("a.mp4", "aac", 16000),
    ("a.mov", "alac", 16000),
    ("a.mkv", "flac", 16000),
    ("a.webm", "libopus", 16000),
    ("a.ts", "mp2", 32000),
    ("a.flv", "libmp3lame", 22050),
]


def written(path, codec="pcm_s16le", rate=16000, **keywords):
    return write_tracks(path, [{"samples": SOUND}], codec, rate, **keywords)


def moved_by(path, second, **keywords):
    """How much later the file has the sound that began at `second`."""
    piece = SOUND[second * 16000 :][:24000]
    return second_of(piece, read_samples(AudioFile(path, **keywords))) - second


@pytest.mark.parametrize(("name", "codec", "rate"), VIDEOS)
def test_sound_that_starts_after_the_picture(tmp_path, caplog, name, codec, rate):
    path = written(tmp_path / name, codec, rate, picture_at=0, retime=lambda second: second + 2.5)
    assert moved_by(path, 1) == pytest.approx(2.5, abs=0.01)
    assert moved_by(path, 1, plain_clock=True) == pytest.approx(0, abs=0.07)
    assert not caplog.text


@pytest.mark.parametrize(("name", "codec", "rate"), [*VIDEOS, ("a.ogg", "libopus", 16000)])
def test_a_dropout_is_silence_and_is_told_once(tmp_path, caplog, name, codec, rate):
    path = written(tmp_path / name, codec, rate, retime=lambda second: None if 3 < second < 5 else second)
    assert moved_by(path, 6) == pytest.approx(moved_by(path, 0), abs=0.003)
    caplog.clear()
    file = AudioFile(path)
    assert not any(read_samples(file)[66000:78000].any() for _ in range(3))
    (warning,) = caplog.messages
    assert f"{name}: no sound from" in warning
    assert " s to 5." in warning


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg program")
def test_ffmpegs_resampler_agrees(tmp_path):
    path = written(tmp_path / "a.mkv", picture_at=0, retime=lambda t: t + 1.5 + 2 * (t > 3) + 0.4 * (t > 5))
    command = ["ffmpeg", "-i", path, "-af", "aresample=async=1:first_pts=0", "-f", "f32le", "-"]
    expected = np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout, "<f4")
    np.testing.assert_allclose(read_samples(AudioFile(path)), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "picture_at"),
    [
        *((*video, picture_at) for video in VIDEOS for picture_at in (0, 2)),
        ("a.mkv", "aac", 8000, 0),
        ("a.avi", "libmp3lame", 16000, 0),
        ("a.wma", "wmav2", 32000, None),
        ("a.aac", "aac", 8000, None),
        ("a.mp3", "libmp3lame", 8000, None),
    ],
)
def test_priming_and_a_late_picture_add_no_silence(tmp_path, caplog, name, codec, rate, picture_at):
    path = written(tmp_path / name, codec, rate, picture_at=picture_at)
    plain = read_samples(AudioFile(path, plain_clock=True))
    np.testing.assert_array_equal(read_samples(AudioFile(path)), plain)
    assert not caplog.text


@pytest.mark.parametrize(("name", "start"), [("a.ts", 50000), ("a.ts", 2**33 / 90000 - 5), ("a.mkv", 500000)])
def test_a_clock_that_starts_high_or_wraps(tmp_path, name, start):
    path = written(tmp_path / name, "mp2", 32000, picture_at=start, retime=lambda second: second + start + 2)
    assert [moved_by(path, 0), moved_by(path, 6)] == pytest.approx([2, 2], abs=0.03)


def test_jitter_changes_nothing(tmp_path, caplog):
    def in_bursts(second):  # as packets come from a network: 20 ms each, stamped when 0.2 s have come
        return second - second % 0.2 * 0.9

    path = written(tmp_path / "a.mkv", retime=lambda second: in_bursts(second + 1e-6))
    np.testing.assert_allclose(read_samples(AudioFile(path)), SOUND, atol=1e-4)
    assert not caplog.text


@pytest.mark.parametrize("pace", [0.95, 1.05])
def test_a_sound_card_whose_clock_is_wrong_stays_with_the_timestamps(tmp_path, pace):
    path = written(tmp_path / "a.mkv", retime=lambda second: second * pace)
    assert decoded_seconds(AudioFile(path)) == pytest.approx(8 * pace, abs=0.13)  # 0.1 s and a packet


@pytest.mark.parametrize("tags", [slice(100, 101), slice(100, 150), slice(-1, None)])
def test_wrong_timestamps_that_do_not_last_are_ignored(tmp_path, caplog, tags):
    path = written(tmp_path / "a.flv", rate=22050)
    expected, content = read_samples(AudioFile(path)), bytearray(path.read_bytes())
    places, place = [], 13
    while place < len(content):  # each tag of FLV has a type, a size and then its time in milliseconds
        places += [place] * (content[place] == 8)
        place += 15 + int.from_bytes(content[place + 1 : place + 4])
    for place in places[tags]:
        content[place + 4] = 0x7F
    path.write_bytes(content)
    np.testing.assert_array_equal(read_samples(AudioFile(path)), expected)
    assert not caplog.text


def test_a_long_gap_takes_no_memory(tmp_path):
    path = written(tmp_path / "a.mkv", retime=lambda second: second + 7200 * (second > 4))
    tracemalloc.start()
    seconds, (_, peak) = decoded_seconds(AudioFile(path)), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert seconds == pytest.approx(7208)
    assert peak < 10e6


@pytest.mark.parametrize("options", [None, {"live": "1"}])  # with and without a length in the header
def test_a_gap_past_the_limit_is_refused(tmp_path, options):
    path = written(tmp_path / "a.mkv", retime=lambda second: second + 1e6 * (second > 4), options=options)
    with pytest.raises(SailError, match="limit of 24 hours"):
        decoded_seconds(AudioFile(path))


@pytest.mark.parametrize(("starts", "warnings"), [((0, 0), 0), ((9000, 10), 1), ((10, 9000), 1)])
def test_joined_transport_streams_follow_each_other(tmp_path, caplog, starts, warnings):
    parts = [
        written(tmp_path / "a.ts", "mp2", 32000, retime=lambda t, at=at: t + at).read_bytes() for at in starts
    ]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    assert decoded_seconds(AudioFile(tmp_path / "a.ts")) == pytest.approx(16, abs=0.1)
    assert len(caplog.messages) == warnings


@pytest.mark.parametrize("second", [("libopus", SOUND), ("libopus", [SOUND, SOUND]), ("flac", SOUND)])
def test_chained_ogg(tmp_path, caplog, second):
    links = [
        write_media(tmp_path / "a.ogg", x, codec).read_bytes() for codec, x in (("libopus", -SOUND), second)
    ]
    (tmp_path / "a.ogg").write_bytes(b"".join(links))
    assert moved_by(tmp_path / "a.ogg", 1) == pytest.approx(8, abs=0.02)
    assert not caplog.text
