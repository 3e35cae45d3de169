"""The user's own recordings.

The folder holds `train/`, `dev/` and `test/`, or is itself a test set. A set is a Kaldi data directory,
lhotse's manifests, or audio files at any depth with references: an RTTM or STM of the same name, or one that
holds many recordings.
"""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from sail import turns
from sail.dataset import Dataset, Recording
from sail.errors import SailError
from sail.intervals import Intervals
from sail.io.audio import Audio, AudioFile
from sail.io.data_dir import read_data_dir
from sail.io.ids import distinct_ids, distinct_names, safe_id
from sail.io.labels import read_lab
from sail.io.rttm import read_rttm
from sail.io.stm import read_stm
from sail.io.suffixes import is_audio
from sail.io.uem import read_uem
from sail.spatial.alignment import Microphones
from sail.turns import Annotation

from . import lhotse
from .files import FileIndex, one_format_each
from .grouping import microphone_groups
from .inventory import listing
from .pairing import Entry, Labels
from .settings import flag

_REFERENCES = {"rttm": read_rttm, "stm": read_stm}
_FOLDER_NAMES = {
    "train": ("train", "training"),
    "dev": ("dev", "development", "val", "valid", "validation"),
    "test": ("test", "testing", "eval", "evaluation"),
}


def prepare(
    corpus_dirs: list[Path], scratch: Path, *, given_speech: bool = False, align: bool = True
) -> Dataset:
    """The settings are those of recipes/custom/recipe.yaml."""
    flag("align", align)
    flag("given_speech", given_speech)
    index = FileIndex(corpus_dirs)
    manifests = {file: kind for file in index.files if (kind := lhotse.manifest_kind(file))}
    inside, outside = _split(index, manifests)
    sets: dict[str, list[Recording]] = {}
    missing: list[str] = []
    notes = ["Systems were given the speech regions."] if given_speech else []
    for name, files in inside.items():
        found = _Set(files, outside, manifests, align)
        recordings = list(found.recordings(given_speech))
        if recordings:
            sets[name] = recordings
        else:
            found.notes.append("it has no recording with both audio and a reference, and is left out.")
        if silent := [recording.id for recording in recordings if not recording.reference.turns]:
            found.notes.append(f"the reference of {', '.join(silent)} is empty, so it counts as silence.")
        missing += [f"{name} {gap}" for gap in found.gaps]
        notes += [f"{name}: {note}" for note in found.notes]
    if not sets:
        wanted = (
            "audio files with .rttm files of the same name, a wav.scp with an rttm, or lhotse's manifests,"
        )
        raise SailError(f"{index.not_found(wanted)}" + (f" ({missing[0]})" if missing else ""))
    if strays := [file for file in outside if is_audio(file)]:
        used = {name for recordings in sets.values() for each in recordings for name in _sources(each)}
        if strays := [file for file in strays if os.path.realpath(file) not in used]:
            notes.append(f"{len(strays)} audio file(s) lie in no set and are left out, such as {strays[0]}.")
    return Dataset(sets, tuple(missing), (*notes, *_leaks(sets)))


def _split(index: FileIndex, manifests: Collection[Path]) -> tuple[dict[str, list[Path]], list[Path]]:
    """Each set's files, and those that lie in none: labels among these serve every set."""
    set_of = {alias: name for name, aliases in _FOLDER_NAMES.items() for alias in aliases}
    inside: dict[str, list[Path]] = {name: [] for name in _FOLDER_NAMES}
    aliases: dict[str, str] = {}
    outside = []
    for file in index.files:
        below = min((file.relative_to(top) for top in index.folders if file.is_relative_to(top)), key=_depth)
        folder = below.parts[0].casefold()
        if folder in set_of and len(below.parts) > 1:
            if (first := aliases.setdefault(set_of[folder], folder)) != folder:
                raise SailError(f"{file}: {first}/ and {folder}/ could both be the {set_of[folder]} set")
            inside[set_of[folder]].append(file)
        elif file in manifests and (
            words := [word for word in re.split("[^a-z]+", file.name.casefold()) if word in set_of]
        ):
            inside[set_of[words[-1]]].append(file)  # lhotse's recipes write ami_recordings_dev.jsonl.gz
        else:
            outside.append(file)
    sets = {name: files for name, files in inside.items() if files}
    return (sets, outside) if sets else ({"test": outside}, [])


class _Set:
    """Pairs one set's audio with its labels, and says what has no partner."""

    def __init__(
        self, files: list[Path], shared: list[Path], manifests: Mapping[Path, str], align: bool
    ) -> None:
        self.gaps: list[str] = []
        self.notes: list[str] = []
        self._files = set(files)
        tables = [file for file in files if file.name == "wav.scp"]
        if tables:
            self._entries = self._listed(tables)
        elif recordings := [file for file in files if manifests.get(file) == "recordings"]:
            supervisions = [file for file in files if manifests.get(file) == "supervisions"]
            self._entries, self.gaps = lhotse.read_manifests(recordings, supervisions)
            if supervisions:
                self.notes.append("where no RTTM names a recording, its supervisions are its reference.")
        else:
            self._entries = self._loose(files, files + shared, align)
        self._references = Labels(_REFERENCES, files + shared, self._entries)
        self._regions = Labels({"uem": read_uem}, files + shared, self._entries)
        self._speech = Labels({"lab": lambda path: {path.stem: read_lab(path)}}, files, self._entries)

    def recordings(self, given_speech: bool) -> Iterator[Recording]:
        whole = []
        for entry in self._entries:
            reference = self._references.find(entry, Annotation()) or entry.reference
            if isinstance(entry.audio, AudioFile) and not os.path.exists(entry.audio.path):  # noqa: PTH110
                self.gaps.append(f"{entry.id}: no audio at {entry.audio}")
            elif reference is None:
                self.gaps.append(f"{entry.id}: no reference for {entry.audio}")
            else:
                uem = self._regions.find(entry, None)
                whole += [entry.id] * (uem is None)
                speech = self._given_speech(entry, reference) if given_speech else None
                yield Recording(entry.id, entry.audio, reference, uem, speech)
        for name, file in self._references.unclaimed(self._files).items():
            self.gaps.append(f"{safe_id(name)}: no audio for its reference in {file}")
        if whole:
            which = "" if len(whole) == len(self._entries) else f" for {', '.join(whole)}"
            self.notes.append(f"there is no UEM{which}, so the whole audio is scored.")

    def _given_speech(self, entry: Entry, reference: Annotation) -> Intervals:
        marked = self._speech.find(entry, None) if entry.speech is None else entry.speech
        return turns.speech(reference.turns) if marked is None else marked

    def _loose(self, files: list[Path], labels: list[Path], align: bool) -> list[Entry]:
        paths = one_format_each([file for file in files if is_audio(file)])
        audio: dict[Path, Audio] = {path: AudioFile(path) for path in paths}
        references = Labels(_REFERENCES, labels, entries := _entries(audio))
        unlabelled = [
            path
            for path, entry in zip(paths, entries, strict=True)
            if references.find(entry, Annotation()) is None
        ]
        for whole, members in microphone_groups(unlabelled, references.is_about).items():
            audio[whole] = Microphones([audio.pop(member) for member in members], align)
            self.notes.append(
                f"{listing(file.name for file in members)} are the microphones of {whole.stem}."
            )
        return _entries(audio)

    def _listed(self, tables: list[Path]) -> list[Entry]:
        # Kaldi keeps copies of parts of a directory below it, in split<N>/.
        table, *others = sorted(tables, key=_depth)
        if other := next((other for other in others if not other.is_relative_to(table.parent)), None):
            raise SailError(
                f"{table} and {other}: a set is one data directory; name them train, dev and test"
            )
        directory = read_data_dir(table.parent)
        for name in sorted(directory.segments.keys() - directory.audio.keys()):
            self.gaps.append(f"{safe_id(name)}: it has segments, but no line in {table}")
        entries = []
        for name, (key, audio) in zip(
            distinct_names([*directory.audio]), directory.audio.items(), strict=True
        ):
            segments = directory.segments.get(key, [])
            reference = Annotation(tuple(segments)) if directory.has_speakers and segments else None
            speech = turns.speech(segments) if directory.segments else None
            entries.append(Entry(name, key, audio, table.parent, reference, speech))
        if directory.has_speakers:
            self.notes.append("where no RTTM names a recording, segments and utt2spk are its reference.")
        return entries


def _entries(audio: Mapping[Path, Audio]) -> list[Entry]:
    named = zip(distinct_ids(audio), audio, strict=True)
    return [Entry(name, path.stem, audio[path], path.parent) for name, path in named]


def _sources(recording: Recording) -> set[str]:
    """The real names of its files, or its commands."""
    sources = recording.audio.sources if isinstance(recording.audio, Microphones) else [recording.audio]
    return {os.path.realpath(str(source)) for source in sources}


def _leaks(sets: dict[str, list[Recording]]) -> list[str]:
    tested = {name for recording in sets.get("test", ()) for name in _sources(recording)}
    return [
        f"{name} {recording.id} is in the test set too, which flatters a system that is tuned on it."
        for name in ("train", "dev")
        for recording in sets.get(name, ())
        if _sources(recording) & tested
    ]


def _depth(path: Path) -> int:
    return len(path.parts)
