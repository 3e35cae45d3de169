"""Neural speaker embeddings of a recording's subsegments, within a budget."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np

from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints
from sail.embedding.duplicates import DuplicateDetector
from sail.embedding.embeddings import Embeddings
from sail.embedding.extractor import Embedder, Framing, Speech
from sail.embedding.selection import ActiveSelection
from sail.features.frames import FRAME_RATE, HOP, Features
from sail.io.audio import Audio
from sail.networks.runtime import Runtime
from sail.sections import Sections
from sail.segmentation.segments import Segments
from sail.settings import Within, configured


@configured
class NeuralEmbedder:
    """Gives the embedded subsegments only. The refiner labels the others."""

    model: Path
    embedded_share: Annotated[float, Within(0.01, 1)]  # of the recording's length
    min_embedded_seconds: Annotated[float, Within(20)]  # so a short recording is embedded in full
    nonspeech_probabilities: list[float]
    nonspeech_weights: list[float]
    selection: ActiveSelection
    duplicates: DuplicateDetector
    sections: Sections
    framing: Framing
    runtime: Runtime

    def __call__(self, evidence: Evidence, segments: Segments) -> Embeddings:
        embedder, features = Embedder(Path(self.model), self.runtime, self.framing), evidence.features
        members = np.split(segments.frames()[0], np.cumsum(segments.sizes)[:-1])
        spans = self.sections.spans(features.duration, len(features))
        edges = np.searchsorted(segments.starts, spans).tolist()
        groups = [self._distinct(features, members[first:last]) for first, last in edges if first < last]
        sounds = excerpts(
            evidence.audio, (each for group in groups for each in group), embedder.filterbank.frame_length
        )
        budget = max(self.embedded_share * len(features) / len(spans), self.min_embedded_seconds * FRAME_RATE)
        kept, vectors = [], []
        for group in groups:
            embed = partial(_embed, embedder, [(next(sounds), frames - frames[0]) for frames in group])
            rows, embedded = self.selection(features, Segments.of_frames(group), budget, embed)
            kept += [group[row] for row in rows]
            vectors.append(embedded)
        chosen = Segments.of_frames(kept)
        return Embeddings(chosen.spans, chosen.owners, np.concatenate(vectors), self._seconds(evidence, kept))

    def _distinct(self, features: Features, members: list[Ints]) -> list[Ints]:
        """Hearing the same sound again says nothing new, yet would make an odd subsegment look like a voice."""
        first, last = members[0][0], members[-1][-1] + 1
        originals = self.duplicates(
            features.frames[first:last], Segments.of_frames([each - first for each in members])
        )
        return [members[row] for row in np.unique(originals)]

    def _seconds(self, evidence: Evidence, members: list[Ints]) -> Floats:
        """Each one's seconds, less if the network doubts that it is speech: it may be a laugh or a cough."""
        seconds: Floats = np.array(list(map(len, members))) / FRAME_RATE
        if not len(evidence.posteriors):
            return seconds
        nobody = evidence.posteriors.count_probabilities(len(evidence.features))[:, 0]
        doubts = [nobody[frames].mean() for frames in members]
        return np.asarray(seconds * np.interp(doubts, self.nonspeech_probabilities, self.nonspeech_weights))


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


def _embed(embedder: Embedder, speech: list[Speech], rows: Ints) -> Floats:
    return embedder([speech[row] for row in rows])
