"""Decoding one track of a file, through PyAV."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer

from sail.errors import SailError
from sail.io.samples import BLOCK, RawBlock, check_finite, check_length, checked_rate, full_scale
from sail.io.wav_header import understates_length


@contextmanager
def open_media(path: Path, name: str) -> Iterator[InputContainer]:
    try:
        with path.open("rb") as file:
            ignore_length = file.seekable() and understates_length(file)
            if file.seekable():
                file.seek(0)
            options = {
                "protocol_whitelist": "none",  # a playlist posing as audio opens no URL and no other file
                "max_size": str(1 << 18),  # WAV's default packets cost more to handle than to decode
                "max_probe_packets": "1",  # or FFmpeg searches minutes of plain samples for a hidden codec
                "ignore_length": str(int(ignore_length)),
            }
            with av.open(file, "r", options=options, buffer_size=1 << 18) as container:
                if not container.streams.audio:
                    raise SailError(f"{name}: the file has no audio track")
                check_length((container.duration or 0) / av.time_base, name)
                yield container
    except av.FFmpegError as error:
        raise SailError(f"{name}: cannot decode audio: {error.strerror}") from error
    except OSError as error:
        raise SailError(f"{name}: cannot read audio: {error.strerror}") from error


def track_blocks(path: Path, name: str, track: int) -> Iterator[RawBlock]:
    with open_media(path, name) as container:
        seconds = 0.0
        for block in _gathered(container.decode(audio=track)):
            seconds += block.samples.shape[1] / checked_rate(block.rate, name)
            check_length(seconds, name)
            check_finite(block.samples, name)
            yield block


def _gathered(frames: Iterable[av.AudioFrame]) -> Iterator[RawBlock]:
    queue = av.AudioFifo()
    form = None

    def drained() -> Iterator[RawBlock]:
        if frame := queue.read():
            samples = frame.to_ndarray()
            planes = samples if frame.format.is_planar else samples.reshape(frame.samples, -1).T
            yield RawBlock(full_scale(planes), frame.sample_rate)

    for frame in frames:
        if form != (form := (frame.format.name, frame.layout.nb_channels, frame.sample_rate)):
            yield from drained()
            queue = av.AudioFifo()
        frame.pts = None
        queue.write(frame)
        if queue.samples >= BLOCK:
            yield from drained()
    yield from drained()
