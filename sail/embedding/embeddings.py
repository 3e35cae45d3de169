"""What an embedder gives."""

from dataclasses import dataclass

import numpy as np

from sail.arrays import Floats, Ints
from sail.segmentation.segments import Segments


@dataclass(frozen=True)
class Embeddings(Segments):
    """Segments with a vector each."""

    vectors: Floats  # (segments, dimension)
    seconds: Floats  # of speech behind each vector

    def streams(self) -> dict[str, Floats]:
        """Named parts of the vectors, such as pitch. The pair model weighs a distance in each separately."""
        return {"vectors": self.vectors}

    def without_duplicates(self) -> tuple["Embeddings", Ints]:
        """The segments that repeat no earlier sound, and each segment's index among those."""
        return self, np.arange(len(self))


def unit(vectors: Floats) -> Floats:
    """The vectors, scaled to length 1. A zero vector stays zero."""
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
    return scaled
