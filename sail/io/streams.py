"""Audio that can be read only once is copied: parts read a recording several times, and formats seek."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO

from sail.errors import SailError
from sail.io.audio import AudioFile
from sail.io.mixing import Channel

MAX_GIGABYTES = 10


def is_stream(path: Path) -> bool:
    """Whether it can be read only once, or only by this process."""
    try:
        return str(path).startswith(("/dev/stdin", "/dev/fd/")) or path.is_fifo()
    except OSError:  # its reader will say why
        return False


@contextmanager
def opened(
    source: Path | bytes | IO[bytes], channel: Channel = None, track: int | None = None
) -> Iterator[AudioFile]:
    """A file as it is. A pipe, bytes or an open file (from where it stands) go through a temporary copy."""
    if isinstance(source, Path) and not is_stream(source):
        yield AudioFile(source, channel, track=track)
        return
    path = _path_for_messages(source)
    with tempfile.TemporaryDirectory(prefix="sail-") as folder:
        copy = Path(folder, "audio")
        try:
            with _reader(source) as stream, copy.open("wb") as file:
                while chunk := stream.read(1 << 20):
                    file.write(chunk)
                    if file.tell() > MAX_GIGABYTES * 1e9:
                        raise SailError(f"{path}: longer than the limit of {MAX_GIGABYTES} GB for a pipe")
        except OSError as error:
            raise SailError(f"{path}: cannot copy it to {copy}: {error.strerror or error}") from error
        except (TypeError, ValueError) as error:
            raise SailError(f"{path}: the file must be open for reading in binary mode ('rb')") from error
        yield AudioFile(path, channel, copy, track)


def _path_for_messages(source: Path | bytes | IO[bytes]) -> Path:
    name = source if isinstance(source, Path) else getattr(source, "name", None)
    return Path(name if isinstance(name, str | Path) else "audio")


def _reader(source: Path | bytes | IO[bytes]) -> AbstractContextManager[IO[bytes]]:
    if isinstance(source, Path):
        return source.open("rb")
    return io.BytesIO(source) if isinstance(source, bytes | bytearray | memoryview) else nullcontext(source)
