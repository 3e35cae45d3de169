"""Decoding one audio track of a file, through PyAV. What cannot be decoded is skipped and reported."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.container import InputContainer

from sail.errors import SailError
from sail.io.faults import Fault
from sail.io.samples import BLOCK, SAMPLE_RATE, RawBlock, check_finite, check_length, checked_rate, full_scale
from sail.io.timeline import Clock, Damage, Gap, Restart, Timeline
from sail.io.wav_header import TAG_MARKS, understates_length
from sail.settings import shipped

_MAX_FAILED_READS = 1000  # in a row; with each, FFmpeg searches some more bytes for a packet


@contextmanager
def open_media(path: Path, name: str) -> Iterator[InputContainer]:
    if path.is_dir():
        raise SailError(f"{name}: this is a folder; name an audio or video file in it")
    with _explained(name), path.open("rb") as file:
        ignore_length = file.seekable() and understates_length(file)
        if file.seekable():
            file.seek(0)
        options = {
            "max_size": str(1 << 18),  # WAV's default packets cost more to handle than to decode
            "ignore_length": str(int(ignore_length)),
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


@dataclass(frozen=True)
class Decoder:
    name: str  # of the file, for messages
    report: Callable[[Fault], None]
    timeline: Timeline | None = field(default_factory=lambda: shipped(Timeline))  # None ignores timestamps
    block: int = BLOCK  # samples that are gathered before they are given
    endless: bool = False  # a live stream: its length has no limit, and its clock may restart

    def blocks(self, container: InputContainer, track: int) -> Iterator[RawBlock]:
        stream = container.streams.audio[track]
        if stream.codec_context is None:
            raise SailError(f"{self.name}: cannot decode audio: FFmpeg lacks the codec of track {track}")
        for other in container.streams:
            if other.index != stream.index:
                other.discard = av.stream.Discard.all  # so that the pictures of a video are not even read
        frames = self._frames(container, stream)
        clock = _clock(container, stream, self.endless)
        return self._gathered(self.timeline.placed(frames, clock) if self.timeline else frames)

    def _check_length(self, seconds: float) -> None:
        if not self.endless:
            check_length(seconds, self.name)

    def _frames(self, container: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame | Damage]:
        decoded, cause = False, None
        for packet in _packets(container, stream):
            if isinstance(packet, Damage):
                cause = packet.cause
                yield packet
                continue
            try:
                frames = stream.decode(packet)
            except av.FFmpegError as error:
                cause = str(error.strerror)
                if decoded and not _is_filler(bytes(packet)):  # a captured stream starts within a packet
                    yield Damage(cause)
            else:
                decoded = decoded or bool(frames)
                yield from frames
        if cause and not decoded:
            raise SailError(f"{self.name}: cannot decode audio: {cause}")

    def _gathered(self, placed: Iterable[av.AudioFrame | Damage | Gap | Restart]) -> Iterator[RawBlock]:
        """Join the decoder's small frames, and the silence of gaps, into blocks."""
        queue, form = av.AudioFifo(), None
        given = 0.0  # seconds
        gap = 0.0  # seconds of silence before the next frame, which will show their rate and channels
        rate = SAMPLE_RATE

        def drained() -> Iterator[RawBlock]:
            nonlocal given
            if frame := queue.read():
                given += frame.samples / frame.sample_rate
                self._check_length(given)
                samples = frame.to_ndarray()
                samples = samples if frame.format.is_planar else samples.reshape(frame.samples, -1).T
                block = RawBlock(full_scale(samples), frame.sample_rate)
                if samples.dtype.kind == "f":
                    check_finite(block.samples, self.name)
                yield block

        for item in placed:
            if not isinstance(item, av.AudioFrame):
                now = given + queue.samples / rate
                if now or not isinstance(item, Gap):  # sound that starts after the picture is no fault
                    self.report(Fault(now, item))
                gap = item.seconds if isinstance(item, Gap) else gap
                continue
            # Files joined end to end can change their form midway.
            if form != (form := (item.format.name, item.layout.nb_channels, item.sample_rate)) or gap:
                yield from drained()
                queue, rate = av.AudioFifo(), checked_rate(item.sample_rate, self.name)
                given += gap
                self._check_length(given)
                yield from _silence(item.layout.nb_channels, round(gap * rate), rate)
                gap = 0.0
            item.pts = None
            queue.write(item)
            if queue.samples >= self.block:
                yield from drained()
        yield from drained()


def _packets(container: InputContainer, stream: av.AudioStream) -> Iterator[av.Packet | Damage]:
    failures = 0
    while failures < _MAX_FAILED_READS:
        try:
            for packet in container.demux(stream):
                failures = 0
                yield packet
            return
        except av.FFmpegError as error:
            failures += 1
            if failures == 1:
                yield Damage(str(error.strerror))


def _is_filler(packet: bytes) -> bool:
    """Whether it is a tag or padding, as where MP3 files are joined. No sound is lost with it."""
    return not (content := packet.lstrip(b"\0")) or content.startswith(TAG_MARKS)


def _clock(container: InputContainer, stream: av.AudioStream, endless: bool) -> Clock:
    file_start = None if container.start_time is None else container.start_time / av.time_base
    known = stream.start_time is not None and stream.time_base
    track_start = float((stream.start_time or 0) * (stream.time_base or 0)) if known else None
    may_restart = endless or bool(container.format.flags & av.format.Flags.ts_discont.value)
    return Clock(file_start, track_start, may_restart)


def _silence(channels: int, length: int, rate: int) -> Iterator[RawBlock]:
    for start in range(0, length, BLOCK):
        yield RawBlock(np.zeros((channels, min(BLOCK, length - start)), np.float32), rate)
