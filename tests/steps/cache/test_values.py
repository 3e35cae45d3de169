"""Any step's value comes back from its file as it went in."""

import json

import numpy as np
import pytest

from sail.embedding.embeddings import Embeddings
from sail.errors import SailError
from sail.io.npz import write_npz
from sail.steps.cache.values import read_fields, read_value, write_value
from sail.turns import Turn

EMBEDDINGS = Embeddings(np.array([[0, 5]]), np.array([0]), np.ones((1, 3), np.float16), np.array([0.05]))


def test_types_and_values_are_kept(tmp_path):
    value = {"a": (EMBEDDINGS, None), 2: [Turn(0.0, 1.5, "é"), np.float32(0.1), True, float("inf")]}
    write_value(tmp_path / "value.npz", value)
    assert repr(read_value(tmp_path / "value.npz")) == repr(value)


def test_single_fields_can_be_read(tmp_path):
    write_value(tmp_path / "value.npz", EMBEDDINGS)
    assert read_fields(tmp_path / "value.npz", "seconds") == [0.05]


@pytest.mark.parametrize("value", [object(), np.array([None])])
def test_what_would_need_a_pickle_is_refused(tmp_path, value):
    with pytest.raises(SailError, match="cannot be stored"):
        write_value(tmp_path / "value.npz", [value])


def test_a_file_builds_nothing_but_dataclasses(tmp_path):
    layout = json.dumps({"class": "builtins:dict", "fields": {}}).encode()
    write_npz(tmp_path / "value.npz", {"layout": np.frombuffer(layout, np.uint8)})
    with pytest.raises(TypeError, match="not a dataclass"):
        read_value(tmp_path / "value.npz")
