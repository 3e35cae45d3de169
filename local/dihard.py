"""DIHARD I, II and III (Ryant et al., 2018 to 2020), as the LDC's packages unpack.

A package has `flac/`, `rttm/`, `sad/` and `uem/` in `data/` (in II, `data/single_channel/`), and a table of
domains in `docs/`. In I and II the child speech is a second package for each set, and dev and eval use the
same ids, so only a package's path tells its set. `uem/` has a file for each recording in III, but one for
each domain in II. III has the regions of its core and full sets in `uem_scoring/`.

II's `data/multichannel/` has labels only. Each of its recordings, such as S02_U01, is one array of CHiME-5.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sail import intervals
from sail.dataset import Dataset, Recording
from sail.errors import SailError
from sail.intervals import Intervals
from sail.io.audio import Audio, AudioFile
from sail.io.ids import safe_id
from sail.io.labels import read_lab
from sail.io.suffixes import is_audio
from sail.io.text import read_lines
from sail.io.uem import read_uem

from . import settings
from .chime5 import array_stems
from .chime_transcripts import edition_of
from .files import FileIndex, only, only_audio
from .inventory import Missing, listing, size_notes, take_stock, with_notes
from .microphones import MicrophoneFinder
from .references import own_reference

_LOOKED_FOR = "DIHARD recordings (flac/DH_*.flac with rttm/DH_*.rttm)"
_ID = re.compile(r"DH_(?:(DEV|EVAL)_)?\d+", re.IGNORECASE)
_LOOKED_FOR_ARRAYS = "DIHARD II's multichannel/rttm/S02_U01.rttm with CHiME-5's S02_U01.CH1.wav"
_ARRAY_ID = re.compile(r"S\d\d_U\d\d", re.IGNORECASE)
_SESSION_ID = re.compile(r"S\d\d")
_REVISED = {"rttm_revised", "sad_revised"}  # labels of II's child speech that came after the challenge
_PACKAGE_FOLDERS = ("data", "docs", "single_channel", "multichannel", "flac", "rttm", "sad", "uem")
_EDITIONS = {"1": "I", "2": "II", "3": "III"}
_CATALOGUE = {
    ("1", "dev"): ("ldc2018e31", "ldc2019s09", "ldc2019s10"),
    ("1", "test"): ("ldc2018e32", "ldc2019s12", "ldc2019s13"),
    ("2", "dev"): ("ldc2019e31", "ldc2021s10", "ldc2021s11"),
    ("2", "test"): ("ldc2019e32", "ldc2022s06", "ldc2022s07"),
}
_SIZES = {
    ("1", "full"): {"dev": 164, "test": 172},
    ("2", "full"): {"dev": 192, "test": 194},
    ("2", "multichannel"): {"dev": 105, "test": 12},
    ("3", "full"): {"dev": 254, "test": 259},
    ("3", "core"): {"dev": 181, "test": 184},
}
_DOMAINS = (
    *("audiobooks", "broadcast_interview", "child", "clinical", "court", "cts", "maptask", "meeting"),
    *("restaurant", "socio_field", "socio_lab", "webvideo"),
)


@dataclass
class Entry:
    """What the packages of one set say about one recording."""

    files: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))  # audio, .rttm, .lab
    regions: list[Intervals] = field(default_factory=list)  # from uem/
    scoring_regions: list[Intervals] = field(default_factory=list)  # from uem_scoring/
    domain: str | None = None
    core: bool = False


def prepare(
    corpus_dirs: list[Path],
    scratch: Path,
    *,
    edition: str | int,
    partition: str,
    given_speech: bool,
    multichannel: bool,
) -> Dataset:
    edition = settings.choice("edition", edition, ("auto", *_EDITIONS))
    partition = settings.choice("partition", partition, ("full", "core"))
    settings.flag("given_speech", given_speech)
    index = FileIndex(corpus_dirs)
    if settings.flag("multichannel", multichannel):
        if edition not in ("auto", "2") or partition != "full":
            raise SailError("corpus.multichannel=true is for DIHARD II, which has no core set")
        return _multichannel(index, given_speech)
    editions = _survey(index, multichannel=False)
    if edition == "auto" and len(editions) > 1:
        found = " and ".join(_EDITIONS[number] for number in sorted(editions))
        raise SailError(f"the folders hold DIHARD {found}; pick one, as with corpus.edition={max(editions)}")
    edition = next(iter(editions), "3") if edition == "auto" else edition
    if edition not in editions:
        raise index.not_found(f"{_LOOKED_FOR} of edition {edition}" if editions else _LOOKED_FOR)
    entries = editions[edition]
    if partition == "core":
        if not any(entry.core for entry in entries.values()):
            raise index.not_found("DIHARD III's core set (docs/recordings.tbl or uem_scoring/core/all.uem)")
        entries = {key: entry for key, entry in entries.items() if entry.core}

    def load(part: str, name: str) -> Recording:
        if not (files := entries[part, name].files["audio"]):
            raise Missing(f"no audio ({name}.flac)")
        return _load(name, AudioFile(only_audio(files)), entries[part, name], given_speech, partition)

    dataset = take_stock(index, sorted(entries), load, _LOOKED_FOR + " and sad/DH_*.lab" * given_speech)
    notes = [f"DIHARD {_EDITIONS[edition]}, {partition} set, {_track(1, given_speech)}."]
    notes += size_notes(dataset, _SIZES.get((edition, partition), {}))
    found_here = [(part, recording) for part, recordings in dataset.sets.items() for recording in recordings]
    notes += _uem_notes(dataset)
    if unplaced := [f"{part} {rec.id}" for part, rec in found_here if not entries[part, rec.id].domain]:
        notes.append(f"No table gives the domain of {listing(unplaced)}.")
    return with_notes(dataset, *notes)


def _multichannel(index: FileIndex, given_speech: bool) -> Dataset:
    entries = _survey(index, multichannel=True)["2"]
    microphones = MicrophoneFinder(index, ".wav")

    def load(part: str, name: str) -> Recording:
        session, array = name.split("_")
        if edition_of(index, session) == 6:
            raise SailError(
                f"the copy of {session} is CHiME-6, but DIHARD's labels are on the clocks of CHiME-5"
            )
        audio = microphones.find(array_stems(session, array))
        return _load(name, audio, entries[part, name], given_speech, "full")

    dataset = take_stock(index, sorted(entries), load, _LOOKED_FOR_ARRAYS)
    track = f"DIHARD II, multichannel, {_track(3, given_speech)}."
    sizes = size_notes(dataset, _SIZES["2", "multichannel"])
    return with_notes(dataset, track, *sizes, *_uem_notes(dataset), *microphones.notes())


def _track(first: int, given_speech: bool) -> str:
    if given_speech:
        return f"track {first}: systems are given the reference speech marks"
    return f"track {first + 1}: from the audio alone"


def _uem_notes(dataset: Dataset) -> list[str]:
    whole = [
        f"{part} {each.id}" for part, found in dataset.sets.items() for each in found if each.uem is None
    ]
    return [f"No UEM names {listing(whole)}, so all of their audio is scored."] * bool(whole)


def _load(name: str, audio: Audio, entry: Entry, given_speech: bool, partition: str) -> Recording:
    needed = {".rttm": f"reference ({name}.rttm)"}
    for kind, what in (needed | ({".lab": f"speech marks ({name}.lab)"} if given_speech else {})).items():
        if not entry.files[kind]:
            raise Missing(f"no {what}")
    regions = entry.scoring_regions or entry.regions
    subsets = ["core" if entry.core and partition == "full" else None, entry.domain]
    return Recording(
        name,
        audio,
        own_reference(only(entry.files[".rttm"])),
        uem=intervals.union(np.concatenate(regions)) if regions else None,
        speech=read_lab(only(entry.files[".lab"])) if given_speech else None,
        subsets=tuple(filter(None, subsets)),
    )


def _survey(index: FileIndex, multichannel: bool) -> dict[str, dict[tuple[str, str], Entry]]:
    """By edition, each (set, id) that any file names."""
    editions: dict[str, dict[tuple[str, str], Entry]] = defaultdict(lambda: defaultdict(Entry))

    def entry(file: Path, name: str) -> Entry:
        edition, part = _place(file, name, index)
        return editions[edition][part, name.upper()]

    ids = _ARRAY_ID if multichannel else _ID
    above = {file: set(_folders(file, index.folders)) for file in index.files}
    files = [
        file
        for file, names in above.items()
        if ("multichannel" in names) == multichannel and not names & _REVISED
    ]
    for file in files:
        kind = "audio" if is_audio(file) else file.suffix.casefold()
        if kind in ("audio", ".rttm", ".lab") and ids.fullmatch(file.stem):
            entry(file, file.stem).files[kind].append(file)
    for file in files:
        if file.suffix.casefold() == ".uem":
            folder = file.parent.name.casefold()
            for name, region in read_uem(file).items():
                if ids.fullmatch(name := Path(name).stem):
                    found = entry(file, name)
                    (found.scoring_regions if folder in ("core", "full") else found.regions).append(region)
                    found.core = found.core or folder == "core"
                    found.domain = file.stem.casefold() if file.stem.casefold() in _DOMAINS else found.domain
    for file in files:
        if file.name.casefold() in ("recordings.tbl", "sources.tbl"):
            for name, domain, core in read_table(file):
                found = entry(file, name)
                found.domain, found.core = domain or found.domain, found.core if core is None else core
    return editions


def read_table(path: Path) -> list[tuple[str, str | None, bool | None]]:
    """Each recording's id, domain and place in the core set.

    Only the header `domain` is known for certain, so the other cells are told by what they hold.
    """
    rows: list[tuple[str, str | None, bool | None]] = []
    header: list[str] = []
    for line in read_lines(path):
        cells = [cell.strip(' "') for cell in line.text.split("\t")] if "\t" in line.text else line.fields
        lowered = [cell.casefold() for cell in cells]
        if len(cells) < 2:
            raise line.error("expected columns with tabs between them")
        name = next((Path(cell).stem for cell in cells if _ID.fullmatch(Path(cell).stem)), None)
        if name is None:
            if "domain" in lowered:
                header = lowered
            elif (rows or header) and not any(map(_SESSION_ID.match, cells)):
                raise line.error("expected a recording's id, such as DH_0001")
            continue
        if header and not header.index("domain") < len(cells) <= len(header):
            raise line.error(f"expected the {len(header)} columns of the header, found {len(cells)}")
        domain = (
            lowered[header.index("domain")] if header else next((c for c in lowered if c in _DOMAINS), "")
        )
        core = next((cell == "true" for cell in lowered if cell in ("true", "false")), None)
        if core is None and any("core" in title for title in header):
            raise line.error("expected True or False in the column of the core set")
        rows.append((name, safe_id(domain) if domain else None, core))
    return rows


def _place(file: Path, name: str, index: FileIndex) -> tuple[str, str]:
    """The edition and the set of a recording that `file` names."""
    if (match := _ID.fullmatch(name)) and match[1]:
        return "3", "dev" if match[1].upper() == "DEV" else "test"
    folders = _folders(file, index.folders)
    for folder in reversed(folders):
        places = [place for place, numbers in _CATALOGUE.items() if any(n in folder for n in numbers)]
        if len(places) == 1:
            return places[0]
    for folder in reversed(folders):
        words = set(re.findall("[a-z]+", folder))
        is_dev, is_test = bool(words & {"dev", "development"}), bool(words & {"eval", "evaluation", "test"})
        if is_dev != is_test:
            return "2" if _is_second(file, folders) else "1", "dev" if is_dev else "test"
    raise SailError(
        f"{file}: cannot tell whether {name} is of the dev or the eval set, which use the same ids; keep "
        "the LDC's folder names, or put dev or eval in the name of the package's folder"
    )


def _is_second(file: Path, folders: Sequence[str]) -> bool:
    """II has `single_channel`, which for a table lies beside its `docs`."""
    return (
        bool({"single_channel", "multichannel"} & set(folders))
        or (file.parent.parent / "data" / "single_channel").is_dir()
    )


def _folders(file: Path, tops: Sequence[Path]) -> list[str]:
    """The names above a file, up to its --corpus-dir or, if that lies inside a package, the package's."""
    top = min((top for top in tops if file.is_relative_to(top)), key=lambda top: len(top.parts))
    while top.name.casefold() in _PACKAGE_FOLDERS:
        top = top.parent
    return [part.casefold() for part in file.parent.parts[len(top.parts) - 1 :]]
