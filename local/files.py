"""One index of the files under a corpus's folders. Copies differ in depth and case, so neither counts."""

import filecmp
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from sail.errors import SailError
from sail.io.folders import files_below
from sail.io.suffixes import AUDIO_SUFFIXES, is_audio

_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".7z")


class FileIndex:
    """Every file below the folders, by name."""

    def __init__(self, folders: Sequence[Path]) -> None:
        if not folders:
            raise SailError("this recipe needs the corpus: give its folder with --corpus-dir")
        self.folders = tuple(folder.absolute() for folder in folders)
        self.files = list(dict.fromkeys(file for folder in folders for file in files_below(folder)))
        self._by_name = defaultdict(list)
        for file in self.files:
            self._by_name[file.name.casefold()].append(file)

    def matching(self, pattern: str) -> list[Path]:
        """The files whose path ends in a glob such as `rttm/*.rttm`. It reads the whole index."""
        wanted = pattern.casefold().split("/")
        named = (files for name, files in self._by_name.items() if fnmatchcase(name, wanted[-1]))
        return sorted(
            file
            for files in named
            for file in files
            if len(file.parts) > len(wanted) and all(map(fnmatchcase, _tail(file, len(wanted)), wanted))
        )

    def named(self, name: str) -> list[Path]:
        """The files whose path ends in exactly `name`, such as `Bdb001/chan6.sph`. It is one look-up."""
        wanted = name.casefold().split("/")
        return [file for file in self._by_name.get(wanted[-1], ()) if _tail(file, len(wanted)) == wanted]

    def find(self, *names: str) -> Path | None:
        """The file with the first of these names that is there."""
        return next((only(files) for files in map(self.named, names) if files), None)

    def find_audio(self, *stems: str) -> Path | None:
        """As `find`, for names that lack their audio suffix."""
        return self.find(*(stem + suffix for stem in stems for suffix in AUDIO_SUFFIXES))

    def audio_files(self) -> list[Path]:
        return [file for file in self.files if is_audio(file)]

    def not_found(self, what: str) -> SailError:
        """The error for a wrong folder: `raise index.not_found("transcripts (*.mrt)")`."""
        message = f"looked for {what} under {' and '.join(map(str, self.folders))}, and found none"
        packed = [file.name for file in self.files if file.suffix.casefold() in _ARCHIVE_SUFFIXES]
        return SailError(f"{message}; archives such as {packed[0]} are not read" if packed else message)


def one_format_each(files: Sequence[Path]) -> list[Path]:
    """Of audio files that differ only in their suffix, the one of the best format."""
    ranked = sorted(files, key=lambda file: AUDIO_SUFFIXES.index(file.suffix.casefold()), reverse=True)
    return sorted({file.with_suffix(""): file for file in ranked}.values())


def only(files: Iterable[Path]) -> Path:
    """The one file that several candidates stand for. Copies are fine; a guess between others is not."""
    first, *others = files
    for other in others:
        try:
            same = first.samefile(other) or filecmp.cmp(first, other, shallow=False)
        except OSError as error:
            raise SailError(f"{error.filename}: cannot read it: {error.strerror}") from error
        if not same:
            raise SailError(
                f"{first} and {other} differ, and either could be the one meant: "
                "give --corpus-dir a folder that holds only one of them"
            )
    return first


def only_audio(files: Sequence[Path]) -> Path:
    """As `only`, among the files in the best of their formats."""
    suffix = min((file.suffix.casefold() for file in files), key=AUDIO_SUFFIXES.index)
    return only(file for file in files if file.suffix.casefold() == suffix)


def _tail(file: Path, count: int) -> list[str]:
    return [part.casefold() for part in file.parts[-count:]]
