"""Cutting the newest speech into subsegments with the cascade's segmenter, and describing each."""

from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import numpy as np

from sail import gaussian
from sail.arrays import Floats, Ints
from sail.embedding.embeddings import Embeddings
from sail.embedding.gaussians import SpeakerGaussians
from sail.embedding.lstm_states import mean_states
from sail.features.frames import FRAME_RATE
from sail.pipeline import Cascade
from sail.segmentation.segments import Segments
from sail.settings import Count, Whole, Within, configured
from sail.streaming.windows import Window


@dataclass(frozen=True, eq=False)
class Subsegment:
    frames: Ints  # of the stream
    vector: Floats  # its embedding; empty unless `Cutter.embed_once`
    states: Floats  # the mean LSTM state
    statistics: Floats  # of a Gaussian of its cepstra

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def seconds(self) -> float:
        return len(self.frames) / FRAME_RATE


class Cut(NamedTuple):
    finished: list[Subsegment]
    growing: list[Subsegment]  # the latest ones; the next step cuts their speech again


@configured
class Cutter:
    min_frames: Count
    enough_frames: Count
    pause_frames: Whole
    recut_frames: Annotated[int, Within(0, 600)]  # more, and speech would leave the window unfinished
    embed_once: bool

    def __call__(self, cascade: Cascade, gaussians: SpeakerGaussians, window: Window, after: int) -> Cut:
        """The subsegments of a window that come after the frame `after` of the stream."""
        found = self._described(cascade, gaussians, window, self._segments(cascade, window, after))
        ages = [window.end - each.frames[-1] for each in found]
        finished = sum(age > self.recut_frames for age in ages)
        if found and len(found[-1]) < self.enough_frames and ages[-1] <= self.pause_frames:
            finished = min(finished, len(found) - 1)
        return Cut(found[:finished], found[finished:])

    def _segments(self, cascade: Cascade, window: Window, after: int) -> Segments:
        evidence = window.evidence
        # The segmenter leaves out a region's first frame. With `after` as that one, subsegments touch.
        counts = evidence.activity.counts * (np.arange(window.start, window.end) >= after)
        segments = cascade.segmenter(replace(evidence, activity=replace(evidence.activity, counts=counts)))
        frames, owners = segments.frames()
        alone = np.bincount(owners, counts[frames] == 1)
        return segments.select(np.flatnonzero(alone >= self.min_frames))

    def _described(
        self, cascade: Cascade, gaussians: SpeakerGaussians, window: Window, segments: Segments
    ) -> list[Subsegment]:
        if not len(segments):
            return []
        evidence = window.evidence
        if self.embed_once:
            segments = cascade.compute("embeddings", evidence, segments)
        states = mean_states(evidence.posteriors, segments)
        vectors = segments.vectors if isinstance(segments, Embeddings) else states[:, :0]
        members = np.split(segments.frames()[0] + window.start, np.cumsum(segments.sizes)[:-1])
        cepstra = gaussians.cepstra(evidence.features)
        statistics = gaussian.statistics(cepstra, segments.spans, segments.owners)
        return [Subsegment(*each) for each in zip(members, vectors, states, statistics, strict=True)]
