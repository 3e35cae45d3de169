"""What an embedder gives."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from sail.arrays import Floats, Ints
from sail.segmentation.segments import Segments


@dataclass(frozen=True)
class Embeddings(Segments):
    """Segments with a vector each."""

    vectors: Floats  # (segments, dimension)
    seconds: Floats  # of speech behind each vector

    follow_the_room: ClassVar[tuple[str, ...]] = ("vectors",)  # the fields that a change of room moves

    def streams(self) -> dict[str, Floats]:
        """Named parts of the vectors, such as pitch. The pair model weighs a distance in each separately."""
        return {"vectors": self.vectors}

    def without_duplicates(self) -> tuple["Embeddings", Ints]:
        """The segments that repeat no earlier sound, and each segment's index among those."""
        return self, np.arange(len(self))

    def without(self, nuisance: Floats) -> Self:
        """Less what a number for each segment predicts of the vectors, by least squares."""
        scaled = nuisance / (nuisance @ nuisance)
        fields = {name: getattr(self, name) for name in self.follow_the_room}
        return replace(self, **{name: x - np.outer(nuisance, scaled @ x) for name, x in fields.items()})


def unit(vectors: Floats) -> Floats:
    """The vectors, scaled to length 1. A zero vector stays zero."""
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
    return scaled
