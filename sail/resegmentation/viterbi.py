"""Resegmentation: speaker changes are moved from the edges of subsegments to where the voices change."""

from itertools import pairwise

import numpy as np

from sail import intervals
from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints
from sail.clustering.hierarchy import keeping_every_label
from sail.embedding.cells import Cells, CellSupervectors
from sail.embedding.supervectors import BATCH
from sail.errors import SailError
from sail.features.frames import FRAME_RATE
from sail.features.smoothing import best_path
from sail.segmentation.segments import Segments
from sail.settings import Count, NonNegative, Positive, Share, Whole, configured
from sail.turns import Turn


@configured
class Resegmenter:
    """Viterbi decoding over short cells, for segments of one span each, in order of time."""

    change_penalty: NonNegative
    pause_frames: Count
    pause_discount: Share
    margin_frames: Whole
    nearby_segments: Whole
    prior_frames: Positive

    def __call__(self, evidence: Evidence, segments: Segments, labels: Ints) -> list[Turn]:
        if not isinstance(segments, CellSupervectors):
            raise SailError("the refiner Resegmenter needs the embedder CellEmbedder before it")
        cells, labels = segments.cells, labels[segments.cells.owners]
        pauses = np.append(0, cells.spans[1:, 0] - cells.spans[:-1, 1])
        penalties = self.change_penalty * (
            1 - self.pause_discount * np.minimum(pauses / self.pause_frames, 1)
        )
        labels = keeping_every_label(labels, best_path(self._log_likelihoods(cells, labels), penalties))
        speech = (evidence.activity.counts > 0) | intervals.mask(segments.spans, len(evidence.features))
        return self._turns(cells.spans, labels, intervals.runs(speech))

    def _log_likelihoods(self, cells: Cells, labels: Ints) -> Floats:
        """(cells, speakers): (s − n μ / 2)·μ, for a cell's sum s and size n, and a speaker's mean μ."""
        members, sizes = np.eye(labels.max() + 1, dtype=np.float32), cells.sizes[:, None].astype(np.float32)
        edges = np.searchsorted(cells.owners, np.arange(0, cells.owners[-1] + 1 + BATCH, BATCH))
        batches = [slice(first, last) for first, last in pairwise(edges.tolist())]
        sums = np.array([members[labels[batch]].T @ cells.sums[batch] for batch in batches])
        frames = np.array([members[labels[batch]].T @ sizes[batch] for batch in batches])
        overall, reach, scores = sums.sum(axis=0) / frames.sum(axis=0), self.nearby_segments // BATCH, []
        for number, batch in enumerate(batches):
            # Each speaker's mean is mostly that of the nearby batches, since a voice changes over hours.
            near = slice(max(0, number - reach), number + reach + 1)
            means = (sums[near].sum(axis=0) + self.prior_frames * overall) / (
                frames[near].sum(axis=0) + self.prior_frames
            )
            scores.append(cells.sums[batch] @ means.T - sizes[batch] * np.vecdot(means, means) / 2)
        return np.concatenate(scores)

    def _turns(self, cells: Ints, labels: Ints, speech: Ints) -> list[Turn]:
        """A turn for each run of cells with one label in one stretch of speech.

        The first and last turns of a stretch reach its ends. Other turns reach a little into the pause at a
        change.
        """
        stretches = np.searchsorted(speech[:, 0], cells[:, 0], side="right") - 1
        firsts = np.flatnonzero(np.diff(labels, prepend=-1) | np.diff(stretches, prepend=-1))
        starts, ends = cells[firsts, 0], cells[np.append(firsts[1:], len(cells)) - 1, 1]
        stretches = stretches[firsts]
        changes = np.flatnonzero(stretches[1:] == stretches[:-1])
        margins = np.minimum((starts[changes + 1] - ends[changes]) / 2, self.margin_frames)
        times = speech[stretches].astype(np.float64)
        times[changes, 1], times[changes + 1, 0] = ends[changes] + margins, starts[changes + 1] - margins
        spoken = zip((times / FRAME_RATE).tolist(), labels[firsts].tolist(), strict=True)
        return [Turn(start, end, str(speaker)) for (start, end), speaker in spoken]
