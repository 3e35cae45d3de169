"""Kaldi arks of float matrices and vectors. This is the one module that uses kaldiio.

kaldiio unpickles records tagged PKL, runs a name with a pipe sign through a shell and splits names at
commas. So it gets open files only, and only its reader of binary matrices is called.
"""

import io
import os
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from sail.arrays import Floats
from sail.errors import SailError
from sail.io.atomic import atomic_file

_MATRIX_TAGS = (b"\0BFM", b"\0BDM", b"\0BCM")


class _ArkReader(io.BufferedReader):
    """Reads into a bytearray, so that kaldiio's matrix is writable without a copy (0.6 GB for ten hours)."""

    def read(self, size: int | None = -1) -> Any:
        left = os.fstat(self.fileno()).st_size - self.tell()
        buffer = bytearray(left if size is None or size < 0 else min(size, left))
        self.readinto(buffer)
        return buffer


def write_matrix(path: Path, key: str, matrix: Floats) -> None:
    """An ark of one record. kaldiio writes the same bytes, but copies the whole matrix first."""
    rows = np.ascontiguousarray(matrix, "<f4")
    with atomic_file(path) as file:
        file.write(key.encode() + b" \0BFM " + struct.pack("<bibi", 4, rows.shape[0], 4, rows.shape[1]))
        file.write(rows.ravel().data)


def write_vectors(path: Path, vectors: Iterable[tuple[str, Floats]]) -> list[int]:
    """An ark with a record for each key and vector. Gives each one's offset, for `scp_line`."""
    import kaldiio

    offsets = []
    with atomic_file(path) as file:
        for key, vector in vectors:
            offsets.append(file.tell() + len(key.encode()) + 1)
            kaldiio.save_ark(file, {key: np.asarray(vector, np.float32)})
    return offsets


def read_matrix(path: Path) -> Floats:
    """The first record of an ark."""
    from kaldiio.matio import read_matrix_or_vector

    try:
        with _ArkReader(io.FileIO(path)) as file:
            key, _, record = bytes(file.read(1024)).partition(b" ")
            if not record.startswith(_MATRIX_TAGS):
                raise SailError(
                    f"{path}: refused, since its record is not a binary matrix but {record[:4]!r}"
                )
            file.seek(len(key) + 1)
            return np.asarray(read_matrix_or_vector(file))
    except (OSError, ValueError, AssertionError, MemoryError, OverflowError, struct.error) as error:
        raise SailError(f"{path}: not a readable ark ({error})") from error


def scp_line(key: str, path: Path, offset: int | None = None) -> str:
    """Where Kaldi finds a record: by default the first, as `write_matrix` wrote it."""
    return f"{key} {path}:{len(key.encode()) + 1 if offset is None else offset}\n"
