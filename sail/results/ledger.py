"""Writing a result without harm to a file that has its name.

Only the bytes can tell our own output from a reference, or from a result that somebody has corrected. So each
folder that we write into has a ledger: a line with the SHA-256 and the name of every file that we wrote.
"""

import hashlib
import logging
import os
import shutil
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast
from urllib.parse import quote

from sail.errors import OutputError, SailError
from sail.io.atomic import atomic_file, set_aside

log = logging.getLogger(__name__)

LEDGER = ".sail-written"


def write_result(path: Path, content: IO[bytes], overwrite: bool = False) -> None:
    """Our own earlier result is kept as `name.~1~`. Any other file stays where it is, and is an error."""
    new = _digest(content)
    try:
        if os.path.lexists(path) and not path.is_file():
            raise SailError(
                f"cannot write {path}: it is {'a folder' if path.is_dir() else 'not a plain file'}"
            )
        is_taken = not overwrite and path.exists() and path.stat().st_size  # an empty file is only a name
        old = _file_digest(path) if is_taken else None
        known = _digests(path) if old else []
        if old not in (None, new, *known):
            raise SailError(_in_the_way(path, was_ours=bool(known)))
        if not overwrite and new not in known:  # first, so that a crash leaves no unlisted file
            path.parent.mkdir(parents=True, exist_ok=True)
            with (path.parent / LEDGER).open("ab") as ledger:  # appending is safe beside other processes
                ledger.write(f"{new} {_key(path)}\n".encode())
        if old == new:
            return
        with atomic_file(path) as file:
            content.seek(0)
            shutil.copyfileobj(content, file)
            if old:
                log.info(f"the earlier {path} is kept as {set_aside(path).name}")
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error


def is_own_output(path: Path) -> bool:
    """Whether we wrote this file, and nobody has changed it."""
    return bool(known := _digests(path)) and _file_digest(path) in known


def _in_the_way(path: Path, was_ours: bool) -> str:
    cause = "it has been edited since SAIL wrote it" if was_ours else "SAIL has no record of writing it"
    return f"{path} is in the way, and stays as it is: {cause}. Move or delete it, or choose another --out"


def _digests(path: Path) -> list[str]:
    """Of every content that we wrote under this name. A search, so that a long ledger costs little."""
    ledger = path.parent / LEDGER
    parts = ledger.read_bytes().split(f" {_key(path)}\n".encode())[:-1] if ledger.exists() else []
    return [part[-64:].decode(errors="replace") for part in parts]


def _key(path: Path) -> str:
    return quote(os.fsencode(path.name))


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return _digest(file)


def _digest(content: IO[bytes]) -> str:
    content.seek(0)
    return hashlib.file_digest(cast(BufferedIOBase, content), "sha256").hexdigest()
