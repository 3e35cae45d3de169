"""What an embedder gives."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from sail.arrays import Floats
from sail.errors import SailError
from sail.segmentation.segments import Segments


@dataclass(frozen=True)
class Embeddings(Segments):
    """Segments with a vector each."""

    vectors: Floats  # (segments, dimension)
    seconds: Floats  # of speech behind each vector


Kind = TypeVar("Kind", bound=Embeddings)


def embedded(segments: Segments, kind: type[Kind]) -> Kind:
    """For a part that works on the output of one kind of embedder only."""
    if not isinstance(segments, kind):
        raise SailError(
            f"this part needs an embedder that gives {kind.__name__}, not {type(segments).__name__}"
        )
    return segments


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
    return scaled
