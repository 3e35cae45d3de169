"""The user's audio, in the forms that the benchmarks need."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from sail import config
from sail.arrays import Floats
from sail.errors import SailError
from sail.io.audio import (
    SAMPLE_RATE,
    Audio,
    AudioArray,
    AudioFile,
    Excerpt,
    decoded_seconds,
    read_samples,
    write_audio,
)
from sail.io.rttm import format_rttm, read_rttm
from sail.system_files import choices
from sail.turns import Turn, shifted


@dataclass(frozen=True)
class Joined:
    pieces: Sequence[Audio]

    def blocks(self) -> Iterator[Floats]:
        for piece in self.pieces:
            yield from piece.blocks()


@dataclass(frozen=True)
class AtSpeed:
    path: Path
    speed: float

    def blocks(self) -> Iterator[Floats]:
        return AudioArray(read_samples(AudioFile(self.path)), round(SAMPLE_RATE * self.speed)).blocks()


def _speeds(rounds: float) -> list[float]:
    """1, and then in turn slower and faster, down to 0.75 and up to 1.25."""
    steps = math.ceil(rounds / 2)
    return [1.0, *(1 + sign * step / steps / 4 for step in range(1, steps + 1) for sign in (-1, 1))]


class Material:
    def __init__(self, sources: list[Path], folder: Path, systems: list[str], embedding: Path | None) -> None:
        self.folder, self.sources, self.embedding = folder, sources, embedding
        offline = [name for name in choices("system") if config.SystemConfig.load(name).is_cascade]
        self.systems = systems or [name for name in offline if embedding or name != "neural"]
        self.wavs = [folder / f"audio{number}.wav" for number in range(len(sources))]
        for source, wav in zip(sources, self.wavs, strict=True):
            write_audio(wav, AudioFile(source))
        self.lengths = [decoded_seconds(AudioFile(wav)) for wav in self.wavs]
        self.clip = folder / "clip.wav"
        write_audio(self.clip, Excerpt(AudioFile(self.wavs[0]), 0, 30))

    def embedding_of(self, system: str) -> Path | None:
        return self.embedding if "embedding" in config.SystemConfig.load(system).models else None

    def options(self, system: str) -> list[object]:
        model = self.embedding_of(system)
        return ["--system", system, *(["--embedding-model", model] if model else [])]

    def reference(self, number: int) -> list[Turn]:
        path = self.sources[number].with_suffix(".rttm")
        if not path.is_file():
            raise SailError(f"{path}: this benchmark needs a reference beside each recording")
        return [turn for annotation in read_rttm(path).values() for turn in annotation.turns]

    def joined(self, hours: float) -> tuple[Path, list[Turn]]:
        """The recordings one after another, and their reference.

        So that nothing repeats, each further round is played at another speed, and counts as other people.
        """
        pieces, turns, at = [], [], 0.0
        for speed, number in product(_speeds(hours * 3600 / sum(self.lengths)), range(len(self.wavs))):
            if (left := hours * 3600 - at) < 1:
                break
            length = min(self.lengths[number] / speed, left)
            pieces.append(Excerpt(AtSpeed(self.wavs[number], speed), 0, length))
            heard = (Turn(a / speed, b / speed, f"{who}@{speed}") for a, b, who in self.reference(number))
            turns += shifted([Turn(a, min(b, length), who) for a, b, who in heard if a < length], at)
            at += length
        path = self.folder / f"{hours:g}_hours.wav"
        write_audio(path, Joined(pieces))
        return path, turns

    def corpus(self, name: str, recordings: int, seconds: float | None) -> Path:
        """For the custom recipe, with a third to train on. Each starts elsewhere, so no two share results."""
        for index in range(recordings):
            number = index % len(self.wavs)
            length = seconds or self.lengths[number] - 10
            start = round((self.lengths[number] - length) * index / recordings, 2)
            path = self.folder / name / ("test" if index % 3 else "train") / f"r{index}.wav"
            write_audio(path, Excerpt(AudioFile(self.wavs[number]), start, start + length))
            moved = shifted(self.reference(number), -start)
            inside = [Turn(max(a, 0), min(b, length), who) for a, b, who in moved if b > 0 and a < length]
            path.with_suffix(".rttm").write_text(format_rttm({path.stem: inside}), encoding="utf-8")
        return self.folder / name
