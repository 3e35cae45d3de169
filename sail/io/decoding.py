"""Decoding one audio track of a file, through PyAV. What cannot be decoded is skipped and reported."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from sail.errors import SailError
from sail.io.containers import Packet, packets
from sail.io.faults import Fault
from sail.io.samples import BLOCK, SAMPLE_RATE, RawBlock, check_finite, check_length, checked_rate, full_scale
from sail.io.timeline import Clock, Damage, Gap, Restart, Timeline
from sail.io.wav_header import TAG_MARKS
from sail.settings import shipped


@dataclass(frozen=True)
class Decoder:
    name: str  # of the file, for messages
    report: Callable[[Fault], None]
    timeline: Timeline | None = field(default_factory=lambda: shipped(Timeline))  # None ignores timestamps
    block: int = BLOCK  # samples that are gathered before they are given
    endless: bool = False  # a live stream: its length has no limit, and its clock may restart

    def blocks(self, container: InputContainer, track: int, path: Path | None = None) -> Iterator[RawBlock]:
        stream = container.streams.audio[track]
        if stream.codec_context is None:
            raise SailError(f"{self.name}: cannot decode audio: FFmpeg lacks the codec of track {track}")
        frames = self._frames(packets(container, track, path))
        clock = _clock(container, stream, self.endless)
        return self._gathered(self.timeline.placed(frames, clock) if self.timeline else frames)

    def _check_length(self, seconds: float) -> None:
        if not self.endless:
            check_length(seconds, self.name)

    def _frames(self, read: Iterable[Packet | Damage]) -> Iterator[av.AudioFrame | Damage]:
        decoded, cause = False, None
        for packet in read:
            if isinstance(packet, Damage):
                cause = packet.cause
                yield packet
                continue
            try:
                frames = packet.decode()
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
