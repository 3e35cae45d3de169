"""Telling when a WAV file's header claims less audio than the file holds."""

import os
import struct
from typing import IO

TAG_MARKS = (b"ID3", b"TAG", b"APETAGEX")  # how the tags start that programs add to any audio file


def understates_length(file: IO[bytes]) -> bool:
    """Whether samples, and not another chunk, follow the place where the `data` chunk claims to end.

    A recorder that is cut off leaves such a header, and FFmpeg would believe it.
    """
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if (head := file.read(12))[:4] != b"RIFF" or head[8:] != b"WAVE":
        return False
    name = b""
    while name != b"data":
        if len(header := file.read(8)) < 8:
            return False
        name, length = struct.unpack("<4sI", header)
        file.seek(length + length % 2, os.SEEK_CUR)
    if len(header := file.read(8)) < 8 or header.startswith(TAG_MARKS):
        return False
    name, length = struct.unpack("<4sI", header)
    return not (all(32 <= letter < 127 for letter in name) and file.tell() + length <= size + 1)
