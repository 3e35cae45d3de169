"""A model's form in 16-bit integers: made on first use, checked against the model itself, and cached."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.linalg import norm

from sail.arrays import Array, Floats
from sail.networks import cache, kernels
from sail.networks.campplus import campplus
from sail.networks.engine import Engine, ModelError
from sail.networks.layers import Filter, Layers, Norm, aligned
from sail.networks.probes import probes
from sail.networks.pyannet import pyannet

log = logging.getLogger(__name__)

_NETWORKS: dict[str, Callable[[Layers, Floats], list[Floats]]] = {
    "segmentation": pyannet,
    "embedding": campplus,
}


@dataclass(frozen=True)
class IntegerForm:
    """It is called like the `Engine` of its model."""

    role: str
    layers: Layers
    input_shape: list[int | None]
    metadata: dict[str, str]

    def __call__(self, batch: Floats) -> list[Floats]:
        return _NETWORKS[self.role](self.layers, np.ascontiguousarray(batch, np.float32))


def integer_form(path: Path, role: str, tolerance: float, load: Callable[[], Engine]) -> IntegerForm | None:
    """None if the model or the processor has no such form that agrees with the model, which `load` gives."""
    if not kernels.SUPPORTED:
        return None

    def make() -> bytes:
        form = _made(path, role, tolerance, load())
        return _encoded(form) if form else b""  # also kept, so that a model is tried only once

    content = cache.remembered(make, "integer form", cache.sha256(path), role, tolerance, kernels.PROCESSOR)
    return _decoded(content) if content else None


def _made(path: Path, role: str, tolerance: float, engine: Engine) -> IntegerForm | None:
    from sail.networks.graph import read_layers

    try:
        with np.errstate(all="ignore"):  # the weights may be anything
            form = IntegerForm(role, read_layers(path), engine.input_shape, engine.metadata)
            errors = [_error(form(batch), engine(batch)) for batch in probes(role, engine)]
    except (ModelError, ValueError) as error:  # the second is numpy's, for shapes that do not fit
        log.debug(f"{path} runs in floats, since it is not the network that has an integer form: {error}")
        return None
    log.debug(f"{path}: the integer form differs by {np.max(errors):.4f}, and {tolerance} is allowed")
    return form if np.max(errors) <= tolerance else None


def _error(found: list[Floats], expected: list[Floats]) -> float:
    """‖found - expected‖ / ‖expected‖, of the worst output."""
    if [each.shape for each in found] != [each.shape for each in expected]:
        return np.inf
    return float(np.max([norm(a - b) / norm(b) for a, b in zip(found, expected, strict=True)]))


def _encoded(form: IntegerForm) -> bytes:
    """A line of JSON, and the bytes of the arrays that it points to."""
    arrays = bytearray()

    def place(array: Array) -> dict[str, Any]:
        offset = len(arrays)
        arrays.extend(array.tobytes())
        return {"offset": offset, "shape": array.shape, "dtype": array.dtype.str}

    return json.dumps(asdict(form), default=place).encode() + b"\n" + arrays


def _decoded(content: bytes) -> IntegerForm:
    end = content.index(b"\n")
    arrays = memoryview(content)[end + 1 :]

    def with_arrays(node: dict[str, Any]) -> Any:
        is_place = node.keys() == {"offset", "shape", "dtype"}
        return aligned(np.ndarray(buffer=arrays, **node)) if is_place else node

    fields = json.loads(content[:end], object_hook=with_arrays)
    lists = fields.pop("layers")
    filters, lstms = ([Filter(**each) for each in lists[kind]] for kind in ("filters", "lstms"))
    return IntegerForm(layers=Layers(filters, [Norm(**each) for each in lists["norms"]], lstms), **fields)
