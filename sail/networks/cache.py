"""What is remembered about model files between runs. It only saves time: all of it can be made again."""

import hashlib
import logging
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from sail.errors import OutputError
from sail.io.atomic import write_bytes

log = logging.getLogger(__name__)


def user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))


def folder() -> Path:
    return Path(os.path.expanduser(os.environ.get("SAIL_CACHE") or user_cache() / "sail"))


def remembered(make: Callable[[], bytes], *inputs: object) -> bytes:
    """What `make` gives, which depends only on the `inputs` and on this package's code.

    It is stored after its checksum, so a damaged file is made again.
    """
    path = folder() / hashlib.sha256(repr((inputs, _code())).encode()).hexdigest()[:32]
    with suppress(OSError), path.open("rb") as file:
        checksum, content = file.read(4), file.read()
        if checksum == zlib.crc32(content).to_bytes(4):
            return content
    content = make()
    try:
        write_bytes(path, zlib.crc32(content).to_bytes(4) + content)
    except OutputError as error:  # as in a container with a read-only home
        log.debug(error)
    return content


def stamp(path: Path) -> tuple[int, ...]:
    """It changes with the file: `cp -p` can put back the modification time, but not the change time."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def sha256(path: Path) -> str:
    """Of a file, which is read again only when its stamp has changed."""
    return _sha256(path.resolve(), stamp(path))


@lru_cache
def _sha256(path: Path, stamp: tuple[int, ...]) -> str:
    def read() -> bytes:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()

    return remembered(read, "sha256", path, stamp).hex()


@cache
def _code() -> list[int]:
    return [zlib.crc32(file.read_bytes()) for file in sorted(Path(__file__).parent.glob("*.py"))]
