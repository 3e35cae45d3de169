"""Listing the files below a folder, in the same order each time."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from sail.errors import SailError

log = logging.getLogger(__name__)

# A file of this name marks a folder that a run writes, so that no recipe takes it for part of a corpus.
OUTPUT_MARKER = ".sail-output"


def files_below(folder: Path) -> list[Path]:
    """Sorted by name. Hidden files are left out, such as macOS's `._x.wav`."""
    if not folder.is_dir():
        raise SailError(f"{folder}: {'not a folder' if folder.exists() else 'no such folder'}")
    return list(_walk(folder.absolute(), ()))


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Links are followed, unless they lead back to a folder on the way here or to one that holds it."""
    real = folder.resolve()
    if any(visited.is_relative_to(real) for visited in above):
        return
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
    except OSError as error:
        if not above:
            raise SailError(f"{folder}: cannot list the folder: {error.strerror}") from error
        log.warning("%s: left out, since it cannot be listed: %s", folder, error.strerror)
        return
    if above and any(entry.name == OUTPUT_MARKER for entry in entries):
        return  # a run's RTTMs and excerpts must not pass for the corpus's own
    for entry in entries:
        if entry.name.startswith(".") or entry.name in ("__MACOSX", "__pycache__"):
            continue
        path = folder / entry.name
        if entry.is_symlink() and not os.access(path, os.F_OK):
            log.debug("%s: left out, since the link leads nowhere", path)
        elif entry.is_dir():
            yield from _walk(path, (*above, real))
        elif entry.is_file():
            yield path
