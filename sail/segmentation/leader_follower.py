"""Speech and speaker-change detection in one pass of leader-follower clustering (SAIL, section III)."""

from itertools import pairwise
from typing import Annotated

import numpy as np

from sail import gaussian
from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints
from sail.errors import SailError
from sail.features.frames import FRAME_RATE, Features, is_audible
from sail.features.mfcc import MfccFeatures
from sail.sections import Sections
from sail.segmentation.segments import Segments
from sail.settings import Count, Positive, Share, Within, configured

SILENCE, BACKGROUND = 0, 1  # the two clusters that exist from the start


@configured
class LeaderFollower:
    block_seconds: Annotated[float, Within(0.25)]
    silence_seconds: Positive
    update_silence: bool
    min_block_frames: Count
    max_gap_frames: Count
    max_silence_share: Share
    sections: Sections

    def __call__(self, evidence: Evidence) -> Segments:
        features = evidence.features
        times = np.flatnonzero(evidence.activity.counts * features.audible)
        blocks = self._blocks(times)
        if not len(blocks):
            return Segments.of_spans(blocks)
        stats = gaussian.statistics(features.frames[times], blocks)
        silence = self._silence(features) if evidence.speech is None else None
        background = stats.sum(axis=0)
        # In a long recording speaker clusters start afresh in each section, or time would grow as its square.
        labels = [
            follow(stats[first:last], silence, background, self.update_silence)
            for first, last in self.sections.spans(features.duration, len(stats))
        ]
        return self._segments(times, blocks, np.concatenate(labels))

    def _silence(self, features: Features) -> Floats | None:
        """The statistics of the frames in the quietest 25 ms chunks."""
        if not isinstance(features, MfccFeatures):
            raise SailError(
                "this system finds silence by chunk energies, which only the mfcc front ends give"
            )
        energy, chunk = features.chunk_log_energy, features.chunk_seconds
        audible = np.flatnonzero(is_audible(energy))
        wanted = min(round(self.silence_seconds / chunk), int(self.max_silence_share * len(audible)))
        quietest = np.sort(audible[np.argsort(energy[audible], kind="stable")[:wanted]])
        # A frame goes by the middle of its window, which is a hop after its start.
        times = (quietest[:, None] + np.array([0, 1])) * chunk - 0.5 / FRAME_RATE - 1e-6
        frames = features.frames[features.within(times) & features.audible]
        if len(frames) < self.min_block_frames:
            return None
        return np.asarray(gaussian.statistics(frames, np.array([[0, len(frames)]]))[0])

    def _blocks(self, times: Ints) -> Ints:
        """Spans of positions in `times`. None crosses a gap, and a short remainder joins the last."""
        length = round(self.block_seconds * FRAME_RATE)
        edges = [0, *(np.flatnonzero(np.diff(times) > self.max_gap_frames) + 1).tolist(), len(times)]
        blocks: list[tuple[int, int]] = []
        for first, last in pairwise(edges):
            blocks += pairwise([*range(first, last - self.min_block_frames + 1, length), last])
        return np.array(blocks, np.int64).reshape(-1, 2)

    def _segments(self, times: Ints, blocks: Ints, labels: Ints) -> Segments:
        """Each run of adjoining blocks with one speaker label is a segment (section III-B)."""
        spans: list[list[int]] = []
        previous = SILENCE
        for (first, last), label in zip(blocks.tolist(), labels.tolist(), strict=True):
            if label != SILENCE:
                start, end = int(times[first]), int(times[last - 1]) + 1
                if label == previous and start - spans[-1][1] < self.max_gap_frames:
                    spans[-1][1] = end
                else:
                    spans.append([start, end])
            previous = label
        return Segments.of_spans(np.array(spans, np.int64).reshape(-1, 2))


def follow(blocks: Floats, silence: Floats | None, background: Floats, update_silence: bool) -> Ints:
    """The cluster of each block, from their statistics: SILENCE, or a speaker cluster (algorithm 1)."""
    clusters = np.zeros((len(blocks) + 2, *background.shape))
    clusters[:2] = background if silence is None else silence, background
    spreads = np.append(gaussian.spreads(clusters[:2]), np.zeros(len(blocks)))
    first, count = BACKGROUND if silence is None else SILENCE, 2
    labels = np.empty(len(blocks), np.int64)
    for index, (block, spread) in enumerate(zip(blocks, gaussian.spreads(blocks).tolist(), strict=True)):
        distances = gaussian.log_glr(block, spread, clusters, spreads, np.arange(first, count))
        nearest = first + int(distances.argmin())
        if nearest == BACKGROUND:  # it stands in for the threshold θ: the block leads a new cluster
            nearest, count = count, count + 1
        if nearest != SILENCE or update_silence:
            clusters[nearest] += block
            spreads[nearest] = gaussian.spreads(clusters[nearest : nearest + 1])[0]
        labels[index] = nearest
    return labels
