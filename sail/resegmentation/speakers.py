"""An embedding for each speaker of a finished result."""

from collections.abc import Sequence

import numpy as np

from sail.arrays import Floats, Ints
from sail.embedding.embeddings import Embeddings, unit
from sail.features.frames import FRAME_RATE, Features
from sail.intervals import indices
from sail.segmentation.segments import Segments
from sail.turns import Turn, by_speaker


def frame_spans(times: Floats | Sequence[tuple[float, float]], frames: int) -> Ints:
    """The [first, past-the-last) frames of (start, end) rows in seconds."""
    return np.asarray(np.rint(np.reshape(times, (-1, 2)) * FRAME_RATE).clip(0, frames), np.int64)


def speaker_embeddings(features: Features, segments: Segments, turns: Sequence[Turn]) -> dict[str, Floats]:
    """A unit vector for each speaker: the mean of the embeddings in their turns.

    A system without embeddings gives the mean of the features. A frame outside every embedded segment counts
    for the segment before it, with a tiny weight, so that every speaker gets a vector.
    """
    vectors = {}
    for who, times in by_speaker(turns).items():
        frames = indices(frame_spans(times, len(features)))
        if isinstance(segments, Embeddings):
            span = (np.searchsorted(segments.spans[:, 0], frames, side="right") - 1).clip(0)
            inside = (frames >= segments.spans[span, 0]) & (frames < segments.spans[span, 1])
            weights = np.bincount(segments.owners[span], np.where(inside, 1, 1e-6), len(segments))
            vectors[who] = unit(weights.astype(np.float32) @ segments.vectors)
        else:
            vectors[who] = unit(features.frames[frames].sum(axis=0))
    return vectors
