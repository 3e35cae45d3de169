"""Supervectors, and also a vector for each cell: a part of a subsegment, about 80 ms long.

Resegmentation moves speaker changes by whole cells, and so need not read the frames again.
"""

from dataclasses import dataclass

import numpy as np

from sail import threads
from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints
from sail.embedding.supervectors import BATCH, HeardFrames, SupervectorEmbedder, Supervectors
from sail.pca import principal_axes
from sail.segmentation.segments import Segments
from sail.settings import Count, configured


@dataclass(frozen=True)
class Cells:
    """The cells in order of time. Their vectors are projected on the principal axes of the supervectors."""

    spans: Ints  # (cells, 2): [first, past-the-last) frames
    owners: Ints  # the segment of each
    sizes: Ints  # the frames in which a voice is heard
    sums: Floats  # (cells, axes): the sum of those frames' vectors


@dataclass(frozen=True)
class CellSupervectors(Supervectors):
    cells: Cells


@configured
class CellEmbedder:
    supervectors: SupervectorEmbedder
    cell_frames: Count
    dimensions: Count

    def __call__(self, evidence: Evidence, segments: Segments) -> CellSupervectors:
        embeddings, model = self.supervectors.embed(evidence, segments)
        whitener, heard = model.whitener(), HeardFrames(evidence, segments)
        directions = whitener.T @ principal_axes(embeddings.vectors[:, : len(whitener)], self.dimensions)

        def cells_of(first: int) -> tuple[Ints, Ints, Floats]:
            owners, sizes, sums = heard.cells(model.ubm, first, self.cell_frames)
            return first + owners, sizes, sums @ directions

        batches = threads.ordered_map(cells_of, range(0, len(segments), BATCH))
        owners, sizes, sums = map(np.concatenate, zip(*batches, strict=True))
        ends = np.cumsum(sizes)
        spans = np.column_stack([heard.times[ends - sizes], heard.times[ends - 1] + 1])
        return CellSupervectors(**vars(embeddings), cells=Cells(spans, owners, sizes, sums))
