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
        """Parts of what the vectors hold, each of which tells voices apart in its own way."""
        return {"vectors": self.vectors}

    def without_duplicates(self) -> tuple["Embeddings", Ints]:
        """Those that repeat no earlier sound, and each segment's place among them."""
        return self, np.arange(len(self))


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
    return scaled
