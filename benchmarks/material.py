"""The user's audio, in the forms that the benchmarks need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from sail import config
from sail.arrays import Floats
from sail.errors import SailError
from sail.io.audio import Audio, AudioFile, Excerpt, decoded_seconds, write_audio
from sail.io.rttm import format_rttm, read_rttm
from sail.system_files import choices
from sail.turns import Turn, shifted


@dataclass(frozen=True)
class Joined:
    pieces: Sequence[Audio]

    def blocks(self) -> Iterator[Floats]:
        for piece in self.pieces:
            yield from piece.blocks()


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

    def looped(self, hours: float) -> tuple[Path, list[Turn]]:
        """The recordings one after another, again and again, and their reference."""
        pieces, turns, at = [], [], 0.0
        for number in cycle(range(len(self.wavs))):
            if (left := hours * 3600 - at) < 1:
                break
            length = min(self.lengths[number], left)
            pieces.append(Excerpt(AudioFile(self.wavs[number]), 0, length))
            inside = [turn._replace(end=min(turn.end, length)) for turn in self.reference(number)]
            turns += shifted([turn for turn in inside if turn.start < length], at)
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
