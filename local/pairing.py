"""Which of a user's label files is about which of their recordings."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from sail.errors import SailError
from sail.intervals import Intervals
from sail.io.audio import Audio
from sail.io.ids import safe_id
from sail.io.suffixes import is_audio
from sail.turns import Annotation

Label = TypeVar("Label", Annotation, Intervals)


class Entry(NamedTuple):
    id: str
    name: str  # what the user calls it: the file's stem, or the key in wav.scp or a manifest
    audio: Audio
    place: Path  # the folder in which its labels are looked for first
    reference: Annotation | None = None  # from segments and utt2spk, or from lhotse's supervisions
    speech: Intervals | None = None  # from the same


class Labels(Generic[Label]):
    """Files of one kind of label. One named after a recording is about it; any other is looked into."""

    def __init__(
        self,
        readers: Mapping[str, Callable[[Path], Mapping[str, Label]]],
        files: list[Path],
        entries: list[Entry],
    ) -> None:
        self._readers: Mapping[str, Callable[[Path], Mapping[str, Label]]] = readers
        self._contents: dict[Path, Mapping[str, Label]] = {}
        self._names = Counter(entry.name for entry in entries)
        self._namesakes = Counter(_key(entry.name) for entry in entries)  # without regard to case
        self._claimed: set[str] = set()
        self._by_stem = defaultdict(list)
        for file in files:
            if _kind(file) in readers:
                self._by_stem[_key(_bare(file.stem))].append(file)

    def find(self, entry: Entry, empty: Label | None) -> Label | None:
        """`empty` is what a file of the recording's name means if it has no record."""
        key: str = _key(entry.name)
        own = self._by_stem.get(key, [])
        names = [entry.id, entry.name] if self._names[entry.name] == 1 else [entry.id]
        if self._namesakes[key] == 1:
            names += [*self._spellings.get(key, ()), safe_id(entry.name)]
        else:
            own = [f for f in own if f.parent.name == entry.place.name and _bare(f.stem) == entry.name]
        offers = {file: self._about(file, entry, empty) for file in own}
        if name := next((name for name in names if name in self._joint), None):
            offers = {**self._joint[name], **offers}
            self._claimed.add(name)
        return self._best(offers, own, entry) if offers else None

    def unclaimed(self, files: set[Path]) -> dict[str, Path]:
        """The recordings that `files` name and nobody asked for."""
        return {
            name: file
            for name, offers in self._joint.items()
            for file in offers
            if file in files and name not in self._claimed
        }

    def is_about(self, name: str) -> bool:
        """Whether a file is about this name, which no entry has: by its lines, or by its own name."""
        own = self._by_stem.get(_key(name), [])
        named = {_key(_bare(recording)) for file in own for recording in self._read(file)}
        is_own = len(named) == 1 and not named & self._namesakes.keys()
        return _key(name) not in self._namesakes and (_key(name) in self._spellings or is_own)

    @cached_property
    def _joint(self) -> dict[str, dict[Path, Label | None]]:
        """By recording, what the files say that are not one recording's own."""
        offers: dict[str, dict[Path, Label | None]] = defaultdict(dict)
        for stem, files in self._by_stem.items():
            for file in files:
                if stem not in self._namesakes or len(self._read(file)) > 1:
                    for name, label in self._read(file).items():
                        offers[_bare(name)][file] = label
        return dict(offers)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for name in self._joint:
            spellings[_key(name)].append(name)
        return spellings

    def _read(self, file: Path) -> Mapping[str, Label]:
        if file not in self._contents:
            self._contents[file] = self._readers[_kind(file)](file)
        return self._contents[file]

    def _about(self, file: Path, entry: Entry, empty: Label | None) -> Label | None:
        content = self._read(file)
        matches = [label for name, label in content.items() if _key(_bare(name)) == _key(entry.name)]
        others = [name for name in content if _key(_bare(name)) in self._namesakes]
        if not matches and (len(content) > 1 or others):
            raise SailError(f"{file}: it is named after {entry.name}, but is about {', '.join(content)}")
        return next(iter(matches or content.values()), empty)

    def _best(self, offers: dict[Path, Label | None], own: list[Path], entry: Entry) -> Label | None:
        """The label from the file whose name and folder fit best. Two equal fits that differ are an error."""

        def rank(file: Path) -> tuple[int, bool, int]:
            named = file in own or file.name in ("rttm", "ref.rttm")
            near = file.parent.name == entry.place.name
            mirrored = named and near and file.parent != entry.place  # labels/a/x.rttm for audio/a/x.wav
            return -named - near, mirrored, [*self._readers].index(_kind(file))

        file, *others = sorted(offers, key=rank)
        for other in others:
            if rank(other) == rank(file) and not _same(offers[file], offers[other]):
                raise SailError(f"{file} and {other} differ about {entry.name}: keep only one of them there")
        return offers[file]


def _same(first: Annotation | Intervals | None, second: Annotation | Intervals | None) -> bool:
    if isinstance(first, Annotation) and isinstance(second, Annotation):
        return (sorted(first.turns), sorted(first.marks)) == (sorted(second.turns), sorted(second.marks))
    return np.array_equal(np.asarray(first), np.asarray(second))


def _kind(file: Path) -> str:
    """The suffix, or the whole name for Kaldi's `rttm`."""
    return file.name.rpartition(".")[2].casefold()


def _bare(name: str) -> str:
    """`rec` for `rec.wav` or `audio/rec.wav`."""
    return Path(name).stem if is_audio(Path(name)) else name


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
