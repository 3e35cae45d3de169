"""Speaker features from the segmentation network's LSTM states, which cost nothing once it has run."""

import numpy as np

from sail.activity.posteriors import BLOCK, Posteriors
from sail.arrays import Floats
from sail.segmentation.segments import Segments


def mean_states(posteriors: Posteriors, segments: Segments) -> Floats:
    """(segments, dimension): the mean over each segment. The dimension is 0 without a network, or an LSTM."""
    if not (posteriors.states.shape[-1] and len(segments)):
        return np.zeros((len(segments), 0), np.float32)
    frames, owners = segments.frames()
    # Each run of a segment's frames within one block counts once, with its length.
    firsts = np.flatnonzero(np.diff(frames // BLOCK, prepend=-1) | np.diff(owners, prepend=-1))
    weights = np.diff(firsts, append=len(frames)) / segments.sizes[owners[firsts]]
    states = posteriors.block_states()[frames[firsts] // BLOCK] * weights[:, None].astype(np.float32)
    return np.asarray(np.add.reduceat(states, np.searchsorted(owners[firsts], np.arange(len(segments)))))
