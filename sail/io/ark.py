"""Kaldi arks of float matrices and vectors. This is the one module that uses kaldiio.

kaldiio unpickles records tagged PKL, runs a name with a pipe sign through a shell and splits names at
commas. So it gets open files only, and only its reader of binary matrices is called.
"""

import struct
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sail.arrays import Floats
from sail.errors import SailError
from sail.io.atomic import atomic_file

_MATRIX_TAGS = (b"\0BFM", b"\0BDM", b"\0BCM")


def write_matrix(path: Path, key: str, matrix: Floats) -> None:
    """An ark of one record."""
    import kaldiio

    with atomic_file(path) as file:
        kaldiio.save_ark(file, {key: np.asarray(matrix, np.float32)})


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
        with path.open("rb") as file:
            key, _, record = file.read(1024).partition(b" ")
            if not record.startswith(_MATRIX_TAGS):
                raise SailError(
                    f"{path}: refused, since its record is not a binary matrix but {record[:4]!r}"
                )
            file.seek(len(key) + 1)
            return np.array(read_matrix_or_vector(file))  # kaldiio's own is read-only
    except (OSError, ValueError, AssertionError, MemoryError, OverflowError, struct.error) as error:
        raise SailError(f"{path}: not a readable ark ({error})") from error


def scp_line(key: str, path: Path, offset: int | None = None) -> str:
    """Where Kaldi finds a record: by default the first, as `write_matrix` wrote it."""
    return f"{key} {path}:{len(key.encode()) + 1 if offset is None else offset}\n"
