"""Bad packets are skipped, and the user hears of it if sound was lost."""

import numpy as np
import pytest
from media import babble, second_of, write_media

from sail.errors import SailError
from sail.io.audio import AudioFile, AudioPipe, decoded_seconds, read_samples

SOUND = babble(12)


def with_hole(path, size=None):
    content = bytearray(path.read_bytes())
    size = size or len(content) // 8
    content[len(content) // 3 : len(content) // 3 + size] = bytes(size)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.ogg", "libopus"), ("a.flac", "flac"), ("a.m4a", "aac"), ("a.wma", "wmav2"), ("a.ts", "mp2")],
)
def test_a_damaged_stretch_moves_nothing_after_it(tmp_path, caplog, name, codec):
    path, piece = write_media(tmp_path / name, SOUND, codec), SOUND[160000:]
    expected = second_of(piece, read_samples(AudioFile(path)))
    assert second_of(piece, read_samples(AudioFile(with_hole(path)))) == pytest.approx(expected, abs=0.003)
    (warning,) = caplog.messages
    assert f"{name}: no sound from" in warning


def test_damage_in_a_format_without_timestamps_is_told(tmp_path, caplog):
    path = with_hole(write_media(tmp_path / "a.mp3", SOUND, "libmp3lame"))
    pipe = AudioPipe(f"cat '{path}'")
    assert decoded_seconds(pipe) == decoded_seconds(pipe) == pytest.approx(10.5, abs=0.2)
    (warning,) = caplog.messages
    assert "damaged or cut short at " in warning
    assert "later times may be early" in warning


@pytest.mark.parametrize(("padding", "copies"), [(0, 2), (2048, 1), (2048, 2)])
def test_joined_and_padded_mp3_lose_nothing(tmp_path, caplog, padding, copies):
    path = write_media(tmp_path / "a.mp3", SOUND, "libmp3lame", 44100)
    path.write_bytes((path.read_bytes() + bytes(padding)) * copies)
    assert decoded_seconds(AudioFile(path)) == pytest.approx(12 * copies, abs=0.1)
    assert not caplog.text


def test_adts_without_its_last_bytes(tmp_path):
    path = write_media(tmp_path / "a.aac", SOUND + 0.01 * np.roll(SOUND, 9999), "aac")
    whole = read_samples(AudioFile(path))
    path.write_bytes(path.read_bytes()[:-5])
    np.testing.assert_array_equal(read_samples(AudioFile(path)), whole[:-1024])


def test_a_file_whose_every_packet_is_bad_is_an_error(tmp_path):
    path = write_media(tmp_path / "a.m4a", SOUND, "aac")
    content = bytearray(path.read_bytes())
    first, last = content.index(b"mdat") + 4, content.rindex(b"moov") - 4
    content[first:last] = bytes(last - first)
    path.write_bytes(content)
    with pytest.raises(SailError, match=r"a\.m4a: cannot decode audio"):
        read_samples(AudioFile(path))


def test_a_folder_is_named_as_one(tmp_path):
    with pytest.raises(SailError, match="this is a folder"):
        read_samples(AudioFile(tmp_path))
