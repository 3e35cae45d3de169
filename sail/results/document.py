"""All that a format can write about one recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sail.transcripts.attribution import turn_numbers
from sail.transcripts.words import Cue, Word, cues_of, one_line, text_of
from sail.turns import Turn, merged

if TYPE_CHECKING:
    from sail.io.audio import Audio


@dataclass(frozen=True)
class Document:
    id: str
    duration: float | None  # not known of an RTTM without its audio
    system: str | None
    turns: Sequence[Turn]
    confidences: Sequence[float | None]  # one for each turn
    words: Sequence[Word] | None = None
    media: Path | None = None  # the recording's file, for formats that link to it
    audio: "Audio | None" = None  # for formats that hold it

    @property
    def speakers(self) -> list[str]:
        return speakers_of(self.turns)

    @property
    def end(self) -> float:
        return max([self.duration or 0, *(turn.end for turn in self.turns)])

    def cues(self) -> list[Cue]:
        """In order of time: the transcript's cues or, without one, a cue with no text for each turn."""
        cues = [Cue(*turn, "") for turn in self.turns] if self.words is None else cues_of(self.words)
        return sorted(cues, key=lambda cue: cue.start)

    def tiers(self) -> dict[str, list[tuple[float, float, str]]]:
        """Each speaker's turns, none overlapping another, labelled with their words or else with the name."""
        turns = merged(self.turns)
        said: list[list[Word]] = [[] for _ in turns]
        for word, number in zip(self.words or (), turn_numbers(self.words or (), turns), strict=True):
            said[number].append(word)
        tiers: dict[str, list[tuple[float, float, str]]] = {speaker: [] for speaker in self.speakers}
        for (start, end, speaker), words in zip(turns, said, strict=True):
            tiers[speaker].append((start, end, one_line(text_of(words)) or speaker))
        return tiers


def speakers_of(turns: Sequence[Turn]) -> list[str]:
    """In the order in which they first talk."""
    return list(dict.fromkeys(turn.speaker for turn in sorted(turns)))


def labelled(cue: Cue) -> str:
    return f"{cue.speaker}: {cue.text}" if cue.text else cue.speaker
