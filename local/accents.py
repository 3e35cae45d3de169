"""What the accent corpora share: from a table's clips to the recordings that are classified or plotted."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sail.dataset import CLASSIFIED_SET, PLOTTED_SET, Dataset, Recording
from sail.errors import SailError
from sail.io.audio import AudioFile
from sail.io.ids import distinct_names
from sail.io.suffixes import is_audio

from . import settings
from .inventory import listing
from .sheets import folded


class Clip(NamedTuple):
    name: str  # of its audio file, without the suffix
    speaker: str  # letters, digits and _
    accents: tuple[str, ...]  # every one whose definition it meets


@dataclass
class LeftOut:
    """The rows of a table that give no clip. They are reported, so that a typing error is noticed."""

    no_accent: int = 0
    no_audio: int = 0
    near_misses: list[str] = field(default_factory=list)  # those of `no_accent` that look like a slip

    def add_unmatched(self, place: str, cell_and_values: Iterable[tuple[str, Sequence[str]]]) -> None:
        """Count a row with no accent. Each pair is a cell, and the values that would have given it one."""
        self.no_accent += 1
        if slip := next((cell for cell, values in cell_and_values if _is_slip(cell, tuple(values))), None):
            self.near_misses.append(f"{slip!r:.60} ({place.rpartition(', ')[2]})")

    def notes(self) -> list[str]:
        counts = {"with none of the accents": self.no_accent, "marked as having no audio": self.no_audio}
        causes = [f"{count} {cause}" for cause, count in counts.items() if count]
        notes = [f"Rows of the table that are left out: {', '.join(causes)}."] * bool(causes)
        if self.near_misses:
            notes.append(f"Left out, but perhaps only misspelt: {listing(self.near_misses)}.")
        return notes


@cache
def _is_slip(cell: str, values: tuple[str, ...]) -> bool:
    """Whether the cell is none of the values, but differs from one only in signs or in about one letter."""
    letters = [re.sub(r"[\W_]", "", folded(text)) for text in (cell, *values)]
    return folded(cell) not in map(folded, values) and bool(
        get_close_matches(letters[0], letters[1:], 1, 0.85)
    )


def clip_name(cell: str) -> str:
    name = cell.replace("\\", "/").rpartition("/")[2]
    return name.rpartition(".")[0] if is_audio(Path(name)) else name


def texts(name: str, value: object) -> list[str]:
    """A setting that is one text or a list of them."""
    listed = value if isinstance(value, list) else [value]
    if not listed or not all(type(item) in (str, int) and str(item).strip() for item in listed):
        raise SailError(f"corpus.{name} must be a text or a list of texts; got {value!r}")
    return [str(item) for item in listed]


@dataclass(frozen=True)
class Selection:
    descriptions: Mapping[str, str]  # of every accent that the recipe defines
    classes: list[str]
    plotted: list[str]
    max_speakers: int
    max_clips: int

    @classmethod
    def of(
        cls,
        descriptions: Mapping[str, str],
        classes: object,
        plotted: object,
        speakers: object,
        clips: object,
    ) -> "Selection":
        def chosen(name: str, value: object) -> list[str]:
            picks = (settings.choice(name, each, descriptions) for each in settings.names(name, value))
            return list(dict.fromkeys(picks))

        def count(name: str, value: object) -> int:
            if type(value) is not int or value < 1:
                raise SailError(f"corpus.{name} must be a whole number of at least 1; got {value!r}")
            return value

        classified = chosen("classes", classes)
        if len(classified) < 2:
            raise SailError(f"corpus.classes must name two or more of {', '.join(descriptions)}")
        others = [name for name in chosen("also_plotted", plotted) if name not in classified]
        return cls(
            descriptions, classified, others, count("max_speakers", speakers), count("max_clips", clips)
        )

    def dataset(
        self, clips: Iterable[Clip], left_out: LeftOut, find_audio: Callable[[str], Path | None]
    ) -> Dataset:
        """`left_out` is read last, so `clips` may fill it as it goes."""
        spoken: dict[str, dict[str, set[str]]] = {accent: defaultdict(set) for accent in self.descriptions}
        for clip in clips:
            for accent in clip.accents:
                spoken[accent][clip.speaker].add(clip.name)
        members, mixed = self._members(spoken)
        sets: dict[str, list[Recording]] = defaultdict(list)
        missing: list[str] = []
        taken: dict[Path, str] = {}
        for accent, speakers in members.items():
            part, wanted = CLASSIFIED_SET if accent in self.classes else PLOTTED_SET, self.max_speakers
            for speaker in _shuffled(speakers):
                if not wanted:
                    break
                files, absent = self._files(spoken[accent][speaker], find_audio)
                missing += [f"{part} {name}: no audio file of this name" for name in absent]
                wanted -= bool(files)
                for id_, file in zip(
                    distinct_names([f"{speaker}-{f.stem}" for f in files]), files, strict=True
                ):
                    if taken.setdefault(file, speaker) != speaker:
                        raise SailError(f"{file}: the table gives it to two speakers; remove one of the rows")
                    sets[part].append(Recording(id_, AudioFile(file), speaker=speaker, label=accent))
        census: list[dict[str, str | int]] = [
            {
                "accent": accent,
                "definition": self.descriptions[accent],
                "speakers": len(speakers),
                "recordings": sum(map(len, speakers.values())),
            }
            for accent, speakers in spoken.items()
        ]
        for accent in self.classes:
            if not any(each.label == accent for each in sets[CLASSIFIED_SET]):
                why = (
                    "none of its audio files is there" if members[accent] else "the table has no such speaker"
                )
                raise SailError(f"no recording of the class {accent} ({self.descriptions[accent]}): {why}")
        notes = [f"Left out for having more than one of the accents: {listing(mixed)}."] * bool(mixed)
        return Dataset(dict(sets), tuple(missing), (*notes, *left_out.notes()), tuple(census))

    def _members(self, spoken: Mapping[str, Mapping[str, object]]) -> tuple[dict[str, list[str]], list[str]]:
        """Each accent's speakers, and those who have two. A class goes before a plotted accent."""
        members: dict[str, list[str]] = {accent: [] for accent in (*self.classes, *self.plotted)}
        mixed: list[str] = []
        for speaker in sorted({speaker for accent in members for speaker in spoken[accent]}):
            own = [accent for accent in members if speaker in spoken[accent]]
            own = [accent for accent in own if accent in self.classes] or own
            (members[own[0]] if len(own) == 1 else mixed).append(speaker)
        return members, mixed

    def _files(
        self, names: set[str], find_audio: Callable[[str], Path | None]
    ) -> tuple[list[Path], list[str]]:
        """As many of a speaker's clips as are wanted, and the absent ones that leave that number short."""
        files: dict[Path, None] = {}
        absent = []
        for name in _shuffled(names):
            if len(files) == self.max_clips:
                break
            if file := find_audio(name):
                files[file] = None
            else:
                absent.append(name)
        return list(files), absent[: self.max_clips - len(files)]


def definitions(accents: object) -> dict[str, object]:
    """The setting `accents`, whose keys become labels in Kaldi tables."""
    if not isinstance(accents, Mapping):
        raise SailError(f"corpus.accents must map names to definitions; got {accents!r}")
    return dict(zip(settings.names("accents", list(accents)), accents.values(), strict=True))


def _shuffled(names: Iterable[str]) -> list[str]:
    """An order that looks random, and depends neither on the order of rows nor on which others there are."""
    return sorted(names, key=lambda name: (hashlib.sha256(folded(name).encode()).digest(), name))
