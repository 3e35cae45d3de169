"""Opening a media file or stream with FFmpeg, and reading the packets of one track."""

import mmap
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

import av
from av.container import InputContainer

from sail.errors import SailError
from sail.io.samples import check_length
from sail.io.timeline import Damage
from sail.io.wav_header import understates_length

if TYPE_CHECKING:
    Packet = av.Packet[av.AudioStream]
else:
    Packet = av.Packet  # generic only in PyAV's type stubs

_MAX_FAILED_READS = 1000  # in a row; with each, FFmpeg searches some more bytes for a packet
_FIRST_OGG_PAGE = b"OggS\0\2"


@contextmanager
def open_media(path: Path, name: str, first_byte: int = 0) -> Iterator[InputContainer]:
    if path.is_dir():
        raise SailError(f"{name}: this is a folder; name an audio or video file in it")
    with _explained(name), path.open("rb") as file:
        ignore_length = file.seekable() and understates_length(file)
        if file.seekable():
            file.seek(0)
        options = {
            "max_size": str(1 << 18),  # WAV's default packets cost more to handle than to decode
            "ignore_length": str(int(ignore_length)),
            "skip_initial_bytes": str(first_byte),
        }
        with open_stream(file, name, options) as container:
            # An MPEG stream's length is its last timestamp less its first, which a restart makes meaningless.
            if not container.format.name.startswith("mpeg"):
                # Matroska counts its length from timestamp 0, not from its start.
                check_length(((container.duration or 0) - (container.start_time or 0)) / av.time_base, name)
            yield container


@contextmanager
def open_stream(file: IO[bytes], name: str, options: dict[str, str]) -> Iterator[InputContainer]:
    options = {
        "protocol_whitelist": "none",  # a playlist posing as audio opens no URL and no other file
        "max_probe_packets": "1",  # or FFmpeg searches minutes of plain samples for a hidden codec
        **options,
    }
    with _explained(name), av.open(file, "r", options=options, buffer_size=1 << 18) as container:
        if not container.streams.audio:
            raise SailError(f"{name}: the file has no audio track")
        yield container


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise SailError(f"{name}: cannot decode audio: {error.strerror}") from error
    except OSError as error:
        raise SailError(f"{name}: cannot read audio: {error.strerror}") from error


def packets(container: InputContainer, track: int, path: Path | None) -> Iterator[Packet | Damage]:
    """The packets of an audio track. `path` is that of the container, if it can be opened again.

    FFmpeg stops in a chained Ogg file where the codec, rate or channels change. That link is opened anew.
    """
    failure, place = yield from _readable_packets(container, track)
    while failure and path and container.format.name == "ogg" and (link := _next_link(path, place)) > 0:
        with open_media(path, str(path), link) as rest:
            failure, place = yield from _readable_packets(rest, 0)
        place = max(place, link)
    if failure:
        yield failure


def _readable_packets(
    container: InputContainer, track: int
) -> Generator[Packet | Damage, None, tuple[Damage | None, int]]:
    """Returns the failure that it ended with, if any, and the place in bytes of the last packet."""
    stream = container.streams.audio[track]
    for other in container.streams:
        if other.index != stream.index:
            other.discard = av.stream.Discard.all  # so that the pictures of a video are not even read
    failure, failures, last = None, 0, None
    while failures < _MAX_FAILED_READS:
        try:
            for packet in container.demux(stream):
                if failure and packet.size:
                    yield failure
                    failure, failures = None, 0
                last = packet.pos or last
                yield packet
            break
        except av.FFmpegError as error:
            failure, failures = failure or Damage(str(error.strerror)), failures + 1
    return failure, last or 0


def _next_link(path: Path, after: int) -> int:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(_FIRST_OGG_PAGE, after + 1)
