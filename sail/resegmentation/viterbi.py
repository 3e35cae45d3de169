"""Resegmentation: speaker changes are moved from the edges of subsegments to where the voices change."""

import numpy as np

from sail import intervals, threads
from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints
from sail.clustering.hierarchy import keeping_every_label
from sail.embedding.supervectors import BATCH, SegmentStatistics, SupervectorEmbedder
from sail.features.frames import FRAME_RATE
from sail.features.smoothing import best_path
from sail.segmentation.segments import Segments
from sail.settings import Count, NonNegative, Positive, Share, Whole, configured
from sail.turns import Turn


@configured
class Resegmenter:
    """Viterbi decoding over short cells, for segments of one span each, in order of time."""

    change_penalty: NonNegative
    cell_frames: Count
    pause_frames: Count
    pause_discount: Share
    margin_frames: Whole
    nearby_segments: Whole
    prior_frames: Positive
    embedder: SupervectorEmbedder

    def __call__(self, evidence: Evidence, segments: Segments, labels: Ints) -> list[Turn]:
        cells = segments.spans
        if labels.any():
            cells, labels = self._decode(
                SegmentStatistics(self.embedder, evidence, segments), segments, labels
            )
        speech = (evidence.activity.counts > 0) | intervals.mask(segments.spans, len(evidence.features))
        return self._turns(cells, labels, intervals.runs(speech))

    def _decode(self, model: SegmentStatistics, segments: Segments, labels: Ints) -> tuple[Ints, Ints]:
        sizes, scores = self._log_likelihoods(model, labels)
        ends = np.cumsum(sizes)
        cells = np.column_stack([model.times[ends - sizes], model.times[ends - 1] + 1])
        pauses = np.append(0, cells[1:, 0] - cells[:-1, 1])
        penalties = self.change_penalty * (
            1 - self.pause_discount * np.minimum(pauses / self.pause_frames, 1)
        )
        before = labels[np.searchsorted(segments.spans[:, 0], cells[:, 0], side="right") - 1]
        return cells, keeping_every_label(before, best_path(scores, penalties))

    def _log_likelihoods(self, model: SegmentStatistics, labels: Ints) -> tuple[Ints, Floats]:
        """Each cell's size n, and for each speaker's mean μ, (s − n μ / 2)ᵀ W⁻¹ μ, where s is the cell's sum."""
        weights = np.eye(labels.max() + 1, dtype=np.float32)[labels].T * model.sizes
        overall = weights @ model.means / weights.sum(axis=1, keepdims=True)
        precision = np.linalg.inv(model.within()).astype(np.float32)

        def score(first: int) -> tuple[Ints, Floats]:
            # Voices as they sound nearby, since over hours they and their rooms change.
            near = slice(max(0, first - self.nearby_segments), first + BATCH + self.nearby_segments)
            local = weights[:, near] @ model.means[near] + self.prior_frames * overall
            speakers = local / (weights[:, near].sum(axis=1, keepdims=True) + self.prior_frames)
            centre = speakers.mean(axis=0)
            directions = precision @ (speakers - centre).T
            offsets = np.vecdot((speakers + centre) / 2, directions.T)
            sizes, sums = model.cells(first, self.cell_frames)[1:]
            return sizes, sums @ directions - sizes[:, None].astype(np.float32) * offsets

        sizes, scores = zip(*threads.ordered_map(score, range(0, len(labels), BATCH)), strict=True)
        return np.concatenate(sizes), np.concatenate(scores)

    def _turns(self, cells: Ints, labels: Ints, speech: Ints) -> list[Turn]:
        """Each run of cells with one label and in one stretch of speech, out to the ends of that stretch."""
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
