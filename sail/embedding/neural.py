"""Neural speaker embeddings of a recording's subsegments. To save time, only a sample is embedded."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import numpy as np

from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints
from sail.embedding.duplicates import DuplicateDetector
from sail.embedding.embeddings import Embeddings
from sail.embedding.extractor import Embedder, Framing
from sail.embedding.lstm_states import mean_states
from sail.embedding.selection import StratifiedSample
from sail.features.frames import FRAME_RATE, HOP
from sail.io.audio import Audio
from sail.networks.runtime import Runtime
from sail.sections import Sections
from sail.segmentation.segments import Segments
from sail.settings import Within, configured

_BATCH = 512  # subsegments whose samples are in memory at once


@configured
class NeuralEmbedder:
    """Gives the embedded subsegments only. The refiner labels the others."""

    model: Path
    embedded_share: Annotated[float, Within(0.01, 1)]  # of the recording's length
    min_embedded_seconds: Annotated[float, Within(20)]  # so a short recording is embedded in full
    selection: StratifiedSample
    duplicates: DuplicateDetector
    sections: Sections
    framing: Framing
    runtime: Runtime

    def __call__(self, evidence: Evidence, segments: Segments) -> Embeddings:
        embedder = Embedder(Path(self.model), self.runtime, self.framing)
        chosen = self.choose(evidence, segments)
        members = np.split(chosen.frames()[0], np.cumsum(chosen.sizes)[:-1])
        sounds = excerpts(evidence.audio, members, embedder.filterbank.frame_length)
        speech = ((sound, frames - frames[0]) for sound, frames in zip(sounds, members, strict=True))
        vectors = [embedder(batch) for batch in iter(lambda: list(islice(speech, _BATCH)), [])]
        return Embeddings(chosen.spans, chosen.owners, np.concatenate(vectors), chosen.sizes / FRAME_RATE)

    def choose(self, evidence: Evidence, segments: Segments) -> Segments:
        """The subsegments to embed. Each section has its own budget, and duplicates are left out."""
        features, states, chosen = evidence.features, mean_states(evidence.posteriors, segments), []
        spans = self.sections.spans(features.duration, len(features))
        budget = max(self.embedded_share * len(features) / len(spans), self.min_embedded_seconds * FRAME_RATE)
        for first, last in np.searchsorted(segments.starts, spans).tolist():
            if first < last:
                section = segments.select(np.arange(first, last))
                start, end = section.spans.min(), section.spans.max()
                shifted = Segments(section.spans - start, section.owners)
                distinct = np.unique(self.duplicates(features.frames[start:end], shifted))
                sample = self.selection(states[first + distinct], section.sizes[distinct], budget)
                chosen.append(first + distinct[sample])
        return segments.select(np.concatenate(chosen))


def excerpts(audio: Audio, members: Iterable[Ints], frame_length: int) -> Iterator[Floats]:
    """The samples under each array of frames, in one pass over the audio; zeros stand in past its end."""
    blocks, held, origin = audio.blocks(), np.empty(0, np.float32), 0
    for frames in members:
        first, last = int(frames[0]) * HOP, int(frames[-1]) * HOP + frame_length
        while origin + len(held) < last:
            passed = min(len(held), first - origin)
            held = np.concatenate([held[passed:], next(blocks, np.zeros(frame_length, np.float32))])
            origin += passed
        yield held[first - origin : last - origin].copy()
