"""What is remembered about model files between runs. It only saves time: all of it can be made again."""

import hashlib
import logging
import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from sail.errors import OutputError
from sail.io.atomic import write_bytes

log = logging.getLogger(__name__)


def user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))


def folder() -> Path:
    return Path(os.path.expanduser(os.environ.get("SAIL_CACHE") or user_cache() / "sail"))


def key(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]


def recall(name: str) -> bytes | None:
    with suppress(OSError):
        return (folder() / name).read_bytes()
    return None


def keep(name: str, content: bytes) -> None:
    try:
        write_bytes(folder() / name, content)
    except OutputError as error:  # as in a container with a read-only home
        log.debug(error)


def stamp(path: Path) -> tuple[int, ...]:
    """It changes with the file: `cp -p` can put back the modification time, but not the change time."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def sha256(path: Path) -> str:
    """Of a file, which is read again only when its stamp has changed."""
    return _sha256(path.resolve(), stamp(path))


@lru_cache
def _sha256(path: Path, stamp: tuple[int, ...]) -> str:
    name = f"{key(path, stamp)}.sha256"
    if known := recall(name):
        return known.decode(errors="replace")
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    keep(name, digest.encode())
    return digest
