"""What is kept of somebody's speech, and how it is taken from audio."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

from sail import gaussian, intervals
from sail.activity.clear_speech import MIN_SECONDS, clear_speech
from sail.arrays import Bools, Floats, Ints
from sail.features.frames import FRAME_RATE, HOP, Features
from sail.features.mfcc import Mfcc
from sail.io.audio import Audio, windows
from sail.networks.cache import sha256
from sail.settings import Count, NonNegative, Within, configured, shipped
from sail.turns import Turn, by_speaker

# The front ends are part of the store's format, hence not in conf/. Both leave out the energy, which a volume
# knob changes, and the band above 7 kHz, which resamplers and codecs change.
COARSE, FINE = "coarse", "fine"
FRONT_ENDS = {
    COARSE: Mfcc(26, 25.0, "hamming", high_freq=7000.0, num_ceps=25),  # the GMM-KL paper's 26 filters
    FINE: Mfcc(64, 32.0, "hamming", low_freq=60.0, high_freq=7000.0, num_ceps=40),  # resolves harmonics
}

_BLOCK_FRAMES = 60 * FRAME_RATE


@dataclass(frozen=True)
class Voice:
    """Sums, which add across recordings, for each kind of description. The first number of each is a count.

    COARSE and FINE have the `sail.gaussian.statistics` of their cepstra. The SHA-256 of a model's file has
    the `embedding_sum` of that model's vectors.
    """

    sums: Mapping[str, Floats]
    partial: frozenset[str] = frozenset()  # the kinds that only some of the recordings have

    @property
    def seconds(self) -> float:
        return float(gaussian.counts(self.sums[COARSE])) / FRAME_RATE

    def __add__(self, other: "Voice") -> "Voice":
        both = {kind: self.sums[kind] + other.sums[kind] for kind in self.sums.keys() & other.sums.keys()}
        partial = self.partial | other.partial | (self.sums.keys() ^ other.sums.keys())
        return Voice({**self.sums, **other.sums, **both}, frozenset(partial))


def embedding_sum(vectors: Floats) -> Floats:
    """Σ [1, x / ‖x‖] over the rows x."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.append(len(vectors), units.sum(axis=0, dtype=np.float64))


@configured
class Subsegments:
    """Which of a speaker's speech gives the fine cepstra and the embeddings."""

    seconds: Annotated[float, Within(1, 30)]
    most: Count
    longest_pause: NonNegative

    def __call__(self, clear: Bools, own: Bools) -> list[Ints]:
        """Each one's frames: `clear` speech, and the short pauses in it that are the speaker's `own`."""
        spans = intervals.union(intervals.runs(clear), self.longest_pause * FRAME_RATE).astype(np.int64)
        frames = intervals.indices(spans)
        frames = frames[own[frames]]
        parts = np.array_split(frames, max(1, round(len(frames) / FRAME_RATE / self.seconds)))
        chosen = np.linspace(0, len(parts) - 1, min(self.most, len(parts))).round().astype(int)
        return [parts[index] for index in chosen]


class VoiceExtractor:
    """Voices from audio, which is read twice. They have embeddings if there is a model."""

    def __init__(self, model: Path | None = None) -> None:
        self._embedders = {}
        if model:
            from sail.embedding.extractor import Embedder

            self._embedders[sha256(model)] = Embedder(model)

    def __call__(self, audio: Audio) -> Voice:
        """The voice in a recording of one speaker."""
        features = FRONT_ENDS[COARSE].extract(audio)
        return self._voices(audio, features, {"": np.ones(len(features), bool)})[""]

    def speakers(self, audio: Audio, turns: Sequence[Turn], only: str | None = None) -> dict[str, Voice]:
        """Each speaker's voice, or `only` one's, from the time in which nobody else talks."""
        features, times = FRONT_ENDS[COARSE].extract(audio), by_speaker(turns)
        talking = np.zeros(len(features), np.int32)
        for spoken in times.values():
            talking += features.within(spoken)
        alone = {who: features.within(times[who]) & (talking == 1) for who in times if only in (None, who)}
        return self._voices(audio, features, alone)

    def _voices(self, audio: Audio, features: Features, speakers: Mapping[str, Bools]) -> dict[str, Voice]:
        clear, sums, subsegments = np.zeros(len(features), bool), {}, {}
        for who, own in speakers.items():
            clear[own] = clear_speech(features.log_energy[own])
            sums[who] = {COARSE: _statistics(features.frames, clear & own)}
            if Voice(sums[who]).seconds >= MIN_SECONDS:
                subsegments[who] = shipped(Subsegments)(clear & own, own)
        if subsegments:
            wanted = np.sort(np.concatenate([part for parts in subsegments.values() for part in parts]))
            hops = _samples_of_frames(audio, wanted)
            for who, parts in subsegments.items():
                speech = [hops[np.searchsorted(wanted, part)].ravel() for part in parts]
                sums[who] |= self._describe(speech, clear[np.concatenate(parts)])
        return {who: Voice(own_sums) for who, own_sums in sums.items()}

    def _describe(self, speech: list[Floats], clear: Bools) -> dict[str, Floats]:
        cepstra = FRONT_ENDS[FINE].analyse(np.concatenate(speech)).frames
        sums = {FINE: _statistics(cepstra, clear[: len(cepstra)])}
        for kind, embed in self._embedders.items():
            sums[kind] = embedding_sum(embed([(part, np.arange(len(part) // HOP)) for part in speech]))
        return sums


def _statistics(frames: Floats, chosen: Bools) -> Floats:
    # One stretch at a time, so that hours of frames are never copied.
    spans = np.vstack([[0, 0], intervals.runs(chosen)])
    return np.asarray(gaussian.statistics(frames, spans, np.zeros(len(spans), np.int64))[0])


def _samples_of_frames(audio: Audio, frames: Ints) -> Floats:
    """(frames, HOP): the 10 ms of each of the sorted frames, without holding the whole recording."""
    found = []
    for number, block in enumerate(windows(audio, _BLOCK_FRAMES * HOP, _BLOCK_FRAMES * HOP)):
        inside = frames[frames // _BLOCK_FRAMES == number] % _BLOCK_FRAMES
        found.append(block[: len(block) // HOP * HOP].reshape(-1, HOP)[inside])
    return np.concatenate(found)
