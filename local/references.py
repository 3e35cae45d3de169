"""References and scored regions that come as RTTM, STM or UEM files, and excerpts of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from sail import intervals
from sail.dataset import Recording
from sail.errors import SailError
from sail.intervals import Intervals
from sail.io.audio import Excerpt
from sail.io.rttm import read_rttm
from sail.io.stm import read_stm
from sail.io.uem import read_uem
from sail.turns import Annotation, Mark, Turn

from .inventory import listing

T = TypeVar("T")
# The corpus's id for a name that a file uses (`S02` for `S02_U06.ENH`), or None for a stranger.
Identify = Callable[[str], str | None]


def read_reference(path: Path) -> dict[str, Annotation]:
    return read_stm(path) if path.suffix.casefold() == ".stm" else read_rttm(path)


def own_reference(path: Path) -> Annotation:
    """What a file named after a recording says about it."""
    named = read_reference(path)
    for name, annotation in named.items():
        if path.stem.casefold() in (name.casefold(), Path(name).stem.casefold()):
            return annotation
    if named:
        raise SailError(f"{path}: its lines are about {listing(named)}, not about {path.stem}")
    return Annotation()


class Catalogue(Generic[T]):
    """What some files say about each recording, whether there is a file for each or one for all."""

    def __init__(self, files: Iterable[Path], read: Callable[[Path], Mapping[str, T]], identify: Identify):
        self.entries: dict[str, dict[Path, dict[str, T]]] = defaultdict(dict)
        for file in files:
            named = read(file)
            for name, content in named.items():
                if recording := identify(name) or (identify(file.stem) if len(named) == 1 else None):
                    self.entries[recording].setdefault(file, {})[name] = content

    def agreed(self, recording: str, join: Callable[[list[T]], T], same: Callable[[T, T], bool]) -> T | None:
        """One file's entries (a line of them for each microphone) are joined; several files must agree."""
        said = [(file, join([*named.values()])) for file, named in self.entries.get(recording, {}).items()]
        for file, content in said[1:]:
            if not same(content, said[0][1]):
                raise SailError(
                    f"{said[0][0]} and {file} differ about {recording}, and either could be the one meant: "
                    "give --corpus-dir a folder that holds only one of them, or pick one with a setting "
                    "of the recipe"
                )
        return said[0][1] if said else None


class References(Catalogue[Annotation]):
    def of(self, recording: str) -> Annotation | None:
        return self.agreed(recording, _joined, lambda one, other: _joined([one]) == _joined([other]))


class Regions(Catalogue[Intervals]):
    def __init__(self, files: Iterable[Path], identify: Identify):
        super().__init__(files, read_uem, identify)

    def of(self, recording: str) -> Intervals | None:
        return self.agreed(recording, lambda parts: intervals.union(np.concatenate(parts)), np.array_equal)


def excerpt(recording: Recording, start: float, end: float) -> Recording:
    """Seconds `start` to `end` as a recording of its own. Turns are cut but not joined, so collars stay."""

    def cut(records: Iterable[tuple[float, float, str]]) -> list[tuple[float, float, str]]:
        return [
            (round(max(first, start) - start, 6), round(min(last, end) - start, 6), label)
            for first, last, label in records
            if (first < end and last > start) or start <= first == last <= end
        ]

    def inside(times: Intervals | None) -> Intervals | None:
        if times is None:
            return None
        return np.round(intervals.intersect(times, intervals.union([start, end])) - start, 6)

    turns, marks = cut(recording.reference.turns), cut(recording.reference.marks)
    return replace(
        recording,
        audio=Excerpt(recording.audio, start, end),
        reference=Annotation(tuple(map(Turn._make, turns)), tuple(map(Mark._make, marks))),
        other_arrays=tuple(Excerpt(array, start, end) for array in recording.other_arrays),
        uem=inside(recording.uem),
        speech=inside(recording.speech),
    )


def _joined(parts: list[Annotation]) -> Annotation:
    turns = {turn for part in parts for turn in part.turns}
    return Annotation(tuple(sorted(turns)), tuple(sorted({mark for part in parts for mark in part.marks})))
