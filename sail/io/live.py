"""Audio that is decoded as it arrives, for live diarization."""

import io
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO, cast

import numpy as np

from sail.arrays import Floats
from sail.errors import SailError
from sail.io.containers import open_stream
from sail.io.decoding import Decoder
from sail.io.faults import FaultLog
from sail.io.mixing import Channel, Downmix, one_channel
from sail.io.resampling import resampled
from sail.io.samples import RawBlock, checked_rate, full_scale
from sail.io.timeline import Timeline
from sail.io.tracks import Track, check_track, main_track
from sail.settings import NonNegative, configured, shipped

log = logging.getLogger(__name__)

_LEAST_BLOCK = 160  # samples
_RAW_CHUNK = 1 << 15  # bytes, at most


@configured
class Live:
    lookahead: NonNegative  # in place of the `Timeline`'s


def live_blocks(
    file: IO[bytes],
    rate: int | None = None,
    channel: Channel = None,
    track: int | None = None,
    name: str = "standard input",
) -> Iterator[Floats]:
    """16 kHz mono blocks, each as soon as its bytes have come. The length has no limit.

    `file` holds any stream that FFmpeg decodes. With `rate`, it holds raw mono 16-bit little-endian PCM.
    """
    pipe = _Pipe(file)
    blocks = _decoded(pipe, track, name) if rate is None else _raw(pipe, checked_rate(rate, name))
    if channel is None or channel == "mix":
        blocks = _mixed(blocks)
    else:
        blocks = (one_channel(block, channel, name) for block in blocks)
    try:
        yield from (block[0] for block in resampled(blocks))
    except SailError:
        if not pipe.interruption:
            raise
    if pipe.interruption:
        raise pipe.interruption


class _Pipe:
    """A file that cannot seek, and whose `read` gives what has come without waiting for the rest."""

    def __init__(self, file: IO[bytes]) -> None:
        self._read = file.read1 if isinstance(file, io.BufferedIOBase) else file.read
        self.interruption: BaseException | None = None

    def read(self, size: int) -> bytes:
        """An exception, such as Ctrl-C's, cannot pass through FFmpeg. It ends the input, and is kept."""
        try:
            return b"" if self.interruption else self._read(size)
        except BaseException as error:
            self.interruption = error
            return b""


def _raw(pipe: _Pipe, rate: int) -> Iterator[RawBlock]:
    rest = b""
    while chunk := pipe.read(_RAW_CHUNK):
        chunk = rest + chunk
        samples = np.frombuffer(chunk, "<i2", len(chunk) // 2)
        rest = chunk[samples.nbytes :]
        if len(samples):
            yield RawBlock(full_scale(samples)[None], rate)


def _decoded(pipe: _Pipe, track: int | None, name: str) -> Iterator[RawBlock]:
    live, faults = shipped(Live), FaultLog(name)
    timeline = replace(shipped(Timeline), lookahead=live.lookahead)
    options = {
        "fpsprobesize": "0",  # pictures to read for their rate
        "scan_all_pmts": "0",  # a transport stream starts with its first programme
        "max_size": "1024",  # bytes in a packet of WAV
        "ignore_length": "1",  # a recorder that writes WAV to a pipe can only guess its length
    }
    with open_stream(cast(IO[bytes], pipe), name, options) as container:
        tracks = [Track.of(number, stream) for number, stream in enumerate(container.streams.audio)]
        if track is None:
            track = main_track(tracks).number
            if len(tracks) > 1:
                log.warning(f"{name} has {len(tracks)} audio tracks; only track {tracks[track]} is heard")
        check_track(track, container, name)
        decoder = Decoder(name, faults.add, timeline, _LEAST_BLOCK, endless=True)
        try:
            for block in decoder.blocks(container, track):
                faults.warn()
                yield block
        except SailError as error:
            raise SailError(f"{error}. Some files, such as most MP4s, cannot be read from a pipe") from error
        faults.warn()


def _mixed(blocks: Iterable[RawBlock]) -> Iterator[RawBlock]:
    """The mean of the channels. A block is too short to show an inverted one, so all audio so far counts."""
    downmix, products = shipped(Downmix), np.zeros((1, 1))
    for samples, rate in blocks:
        if (count := len(samples)) > 1:
            products = samples @ samples.T + (products if len(products) == count else np.zeros(1))
            weights = downmix.signs(products, np.ones(count, bool)) / count
            samples = (weights.astype(np.float32) @ samples)[None]
        yield RawBlock(samples, rate)
