"""Large matrices pass through an ark without a second copy."""

import io
import tracemalloc

import kaldiio
import numpy as np
import pytest

from sail.io.ark import read_matrix, write_matrix


@pytest.mark.parametrize("rows", [0, 50_000])
def test_a_matrix_has_kaldiios_bytes_and_is_held_once(tmp_path, rows):
    matrix, expected = np.random.default_rng(0).random((rows, 20), np.float32), io.BytesIO()
    kaldiio.save_ark(expected, {"é": matrix})
    tracemalloc.start()
    write_matrix(tmp_path / "a.ark", "é", matrix)
    read = read_matrix(tmp_path / "a.ark")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (tmp_path / "a.ark").read_bytes() == expected.getvalue()
    assert np.array_equal(read, matrix) and read.flags.writeable
    assert peak < matrix.nbytes + 500_000
