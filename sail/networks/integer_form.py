"""A model's form in 16-bit integers: made on first use, checked against the model itself, and cached."""

import json
import logging
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sail.arrays import Array, Floats
from sail.networks import cache, kernels
from sail.networks.campplus import campplus
from sail.networks.engine import Engine, ModelError
from sail.networks.layers import Filter, Layers, Norm, aligned
from sail.networks.probes import probes
from sail.networks.pyannet import pyannet

log = logging.getLogger(__name__)

_NETWORKS: dict[str, Callable[[Layers, Floats], Floats]] = {"segmentation": pyannet, "embedding": campplus}
_NO_FORM = b"float"  # cached for a model that has none, so that it is tried only once


@dataclass(frozen=True)
class IntegerForm:
    """It is called like the `Engine` of its model."""

    role: str
    layers: Layers
    input_shape: list[int | None]
    metadata: dict[str, str]

    def __call__(self, batch: Floats) -> list[Floats]:
        return [_NETWORKS[self.role](self.layers, np.ascontiguousarray(batch, np.float32))]


def integer_form(path: Path, role: str, tolerance: float, load: Callable[[], Engine]) -> IntegerForm | None:
    """None if the model or the processor has no such form that agrees with the model, which `load` gives."""
    if role not in _NETWORKS or not kernels.SUPPORTED:
        return None
    code = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    name = f"{cache.key(cache.sha256(path), role, tolerance, kernels.PROCESSOR, code)}.form"
    stored = cache.recall(name) or b""
    if stored == _NO_FORM:
        return None
    if not (form := _decoded(stored)):
        form = _made(path, role, tolerance, load())
        cache.keep(name, _encoded(form) if form else _NO_FORM)
    return form


def _made(path: Path, role: str, tolerance: float, engine: Engine) -> IntegerForm | None:
    from sail.networks.graph import read_layers

    try:
        with np.errstate(all="ignore"):  # the weights may be anything
            form = IntegerForm(role, read_layers(path), engine.input_shape, engine.metadata)
            errors = [_error(form(batch), engine(batch)) for batch in probes(role, engine)]
    except ModelError as error:
        log.debug(f"{path} runs in floats, since it is not the network that has an integer form: {error}")
        return None
    log.debug(f"{path}: the integer form differs by {np.max(errors):.4f}, and {tolerance} is allowed")
    return form if np.max(errors) <= tolerance else None


def _error(found: list[Floats], expected: list[Floats]) -> float:
    """‖found - expected‖ / ‖expected‖."""
    if [each.shape for each in found] != [each.shape for each in expected]:
        return np.inf
    return float(np.linalg.norm(found[0] - expected[0]) / np.linalg.norm(expected[0]))


def _encoded(form: IntegerForm) -> bytes:
    """A checksum, a line of JSON, and the bytes of the arrays that it points to."""
    arrays = bytearray()

    def place(array: Array) -> dict[str, Any]:
        offset = len(arrays)
        arrays.extend(array.tobytes())
        return {"offset": offset, "shape": array.shape, "dtype": array.dtype.str}

    body = json.dumps(asdict(form), default=place).encode() + b"\n" + arrays
    return zlib.crc32(body).to_bytes(4) + body


def _decoded(content: bytes) -> IntegerForm | None:
    """None for a file that is missing or damaged."""
    if len(content) <= 4 or zlib.crc32(memoryview(content)[4:]).to_bytes(4) != content[:4]:
        return None
    end = content.index(b"\n", 4)
    arrays = memoryview(content)[end + 1 :]

    def with_arrays(node: dict[str, Any]) -> Any:
        is_place = node.keys() == {"offset", "shape", "dtype"}
        return aligned(np.ndarray(buffer=arrays, **node)) if is_place else node

    fields = json.loads(content[4:end], object_hook=with_arrays)
    lists = fields.pop("layers")
    filters, lstms = ([Filter(**each) for each in lists[kind]] for kind in ("filters", "lstms"))
    return IntegerForm(layers=Layers(filters, [Norm(**each) for each in lists["norms"]], lstms), **fields)
