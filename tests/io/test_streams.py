"""Bytes and open files can be read again and again, like a file on disk."""

import io

import numpy as np
import pytest
from media import babble, write_media

from sail.errors import SailError
from sail.io.audio import AudioFile, read_samples
from sail.io.streams import opened


def test_bytes_and_open_files(tmp_path):
    path = write_media(tmp_path / "a.m4a", babble(1), "alac")
    with path.open("rb") as file:
        for source in (path.read_bytes(), io.BytesIO(path.read_bytes()), file):
            with opened(source) as audio:
                for _ in range(2):
                    np.testing.assert_array_equal(read_samples(audio), read_samples(AudioFile(path)))
            assert not audio.copy.exists()
        assert audio.path == path
        assert not file.closed


def test_a_file_that_is_open_as_text_is_refused(tmp_path):
    path = write_media(tmp_path / "a.wav", babble(1))
    with path.open() as file, pytest.raises(SailError, match=r"a\.wav: .* binary"), opened(file):
        pass
