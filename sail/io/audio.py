"""Recordings, wherever they come from. Everything past this module sees 16 kHz float32, in blocks."""

import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Protocol

import av
import numpy as np

from sail.arrays import Array, Floats
from sail.errors import SailError
from sail.io.atomic import atomic_file
from sail.io.faults import FaultLog
from sail.io.memo import Memo
from sail.io.mixing import Channel, all_channels, mono_blocks
from sail.io.samples import (
    BLOCK,
    RawBlock,
    as_pcm16,
    check_finite,
    check_length,
    checked_rate,
    full_scale,
    sliding,
)
from sail.io.samples import MAX_HOURS as MAX_HOURS
from sail.io.samples import SAMPLE_RATE as SAMPLE_RATE
from sail.io.tracks import TrackReader


class Audio(Protocol):
    """A recording that can be read any number of times. `str()` of it names it in messages."""

    def blocks(self) -> Iterator[Floats]:
        """16 kHz mono float32 samples, full scale at 1, in order, in blocks of a few seconds."""
        ...


class Multichannel(ABC):
    """Audio that can also give its channels apart. Read them with the two functions below."""

    @abstractmethod
    def blocks(self) -> Iterator[Floats]: ...

    @abstractmethod
    def channel_count(self) -> int: ...

    @abstractmethod
    def channel_blocks(self) -> Iterator[Floats]:
        """Called only if there are several channels."""


def channel_count(audio: Audio) -> int:
    return audio.channel_count() if isinstance(audio, Multichannel) else 1


def channel_blocks(audio: Audio) -> Iterator[Floats]:
    """(channels, samples) blocks at 16 kHz, each with `channel_count(audio)` rows."""
    if isinstance(audio, Multichannel) and audio.channel_count() > 1:
        return audio.channel_blocks()
    return (block[None] for block in audio.blocks())


class Source(Multichannel):
    """Audio at its own sample rate, of which `channel` picks one channel (from 0), the mix, or (None) all."""

    channel: Channel

    @abstractmethod
    def raw_blocks(self) -> Iterator[RawBlock]: ...

    @abstractmethod
    def raw_channel_count(self) -> int: ...

    def blocks(self) -> Iterator[Floats]:
        return mono_blocks(self.raw_blocks(), self.channel, str(self))

    def channel_count(self) -> int:
        return self.raw_channel_count() if self.channel is None else 1

    def channel_blocks(self) -> Iterator[Floats]:
        return all_channels(self.raw_blocks(), self.raw_channel_count())


@dataclass(frozen=True)
class AudioFile(Source):
    """Any file that FFmpeg decodes. Times are those that a player shows."""

    path: Path
    channel: Channel = None
    copy: Path | None = None  # what is read in place of `path`, if that is a pipe
    track: int | None = None  # counted from 0 among the audio tracks
    plain_clock: bool = False  # ignore timestamps, as FFmpeg's plain extraction does

    def __str__(self) -> str:
        return str(self.path)

    def raw_blocks(self) -> Iterator[RawBlock]:
        return self._reader.blocks()

    def raw_channel_count(self) -> int:
        return self._reader.channel_count

    @cached_property
    def _reader(self) -> TrackReader:
        return TrackReader(self.copy or self.path, FaultLog(str(self)), self.track, self.plain_clock)


@dataclass(frozen=True)
class AudioPipe(Source):
    """The output of a shell command that the user wrote in their own wav.scp. Never built from a name."""

    command: str
    channel: Channel = None

    def __str__(self) -> str:
        return f"{self.command} |"

    def raw_blocks(self) -> Iterator[RawBlock]:
        with self._output() as reader:
            yield from reader.blocks()

    def raw_channel_count(self) -> int:
        return self._channel_count

    @cached_property
    def _channel_count(self) -> int:
        with self._output() as reader:
            return reader.channel_count

    @cached_property
    def _faults(self) -> FaultLog:
        return FaultLog(str(self))

    @contextmanager
    def _output(self) -> Iterator[TrackReader]:
        # Spooled, so that the command's failure is known before any of its output is used.
        with tempfile.TemporaryDirectory(prefix="sail-") as folder:
            with (copy := Path(folder, "output")).open("wb") as output:
                ended = subprocess.run(
                    self.command, shell=True, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE
                )
            if ended.returncode:
                said = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
                raise SailError(f"{self}: the command ended with status {ended.returncode}. {said}".strip())
            yield TrackReader(copy, self._faults)


@dataclass(frozen=True)
class AudioArray(Source):
    """Samples in memory: one axis, or two with the channels on the shorter. Integers are full scale."""

    samples: Array
    sample_rate: int = SAMPLE_RATE
    channel: Channel = None

    def __post_init__(self) -> None:
        if self.samples.ndim not in (1, 2) or self.samples.dtype.kind not in "fiu":
            shown = f"{self.samples.dtype} of shape {self.samples.shape}"
            raise SailError(f"{self} must hold real numbers on one axis, or two with channels; got {shown}")
        check_length(max(self.samples.shape) / checked_rate(self.sample_rate, str(self)), str(self))

    def __str__(self) -> str:
        return "the audio array"

    def raw_blocks(self) -> Iterator[RawBlock]:
        samples = np.atleast_2d(self.samples)
        samples = samples.T if samples.shape[0] > samples.shape[1] else samples
        for start in range(0, samples.shape[1] if samples.size else 0, BLOCK):
            block = full_scale(samples[:, start : start + BLOCK])
            check_finite(block, str(self))
            yield RawBlock(block, int(self.sample_rate))

    def raw_channel_count(self) -> int:
        return max(1, min(np.atleast_2d(self.samples).shape))


@dataclass(frozen=True)
class Excerpt(Multichannel):
    """Seconds `start` to `end` of a recording. It is decoded from the beginning: shorten cannot seek."""

    source: Audio
    start: float
    end: float

    def __str__(self) -> str:
        return f"{self.source} [{self.start:g} s to {self.end:g} s]"

    def blocks(self) -> Iterator[Floats]:
        return self._cut(self.source.blocks())

    def channel_count(self) -> int:
        return channel_count(self.source)

    def channel_blocks(self) -> Iterator[Floats]:
        return self._cut(channel_blocks(self.source))

    def _cut(self, blocks: Iterable[Floats]) -> Iterator[Floats]:
        first, last = round(self.start * SAMPLE_RATE), round(self.end * SAMPLE_RATE)
        for block in blocks:
            if first < (length := block.shape[-1]):
                yield block[..., max(first, 0) : last]
            first, last = first - length, last - length
            if last <= 0:
                return


class KeptAudio(Multichannel):
    """Audio that several parts will read: decoded once if it is short enough to keep in memory.

    The mix may take `max_bytes` (by default an hour), and so may all channels together.
    """

    def __init__(self, source: Audio, max_bytes: int = 240_000_000) -> None:
        self.source = source
        self._mix, self._channels = Memo[Floats](max_bytes), Memo[Floats](max_bytes)
        self._raw = Memo[RawBlock](max_bytes)

    def __str__(self) -> str:
        return str(self.source)

    def blocks(self) -> Iterator[Floats]:
        if isinstance(source := self.source, Source) and source.channel is None:
            return self._mix.read(lambda: mono_blocks(self._raw_blocks(source), None, str(self)))
        return self._mix.read(source.blocks)

    def channel_count(self) -> int:
        return channel_count(self.source)

    def channel_blocks(self) -> Iterator[Floats]:
        if isinstance(source := self.source, Source) and not self._raw.has_given_up:
            return all_channels(self._raw_blocks(source), self.channel_count())
        return self._channels.read(lambda: channel_blocks(source))

    def _raw_blocks(self, source: Source) -> Iterator[RawBlock]:
        """Both the mix and the channels are made from these, so one decoding serves both."""
        return self._raw.read(source.raw_blocks, lambda block: len(block.samples) > 1)


def read_samples(audio: Audio) -> Floats:
    """The whole recording in one array. For short audio only: an hour takes 230 MB."""
    return np.concatenate([np.empty(0, np.float32), *audio.blocks()])


def read_channels(audio: Audio) -> Floats:
    """The whole recording as (channels, samples). For short audio only."""
    return np.concatenate([np.empty((channel_count(audio), 0), np.float32), *channel_blocks(audio)], axis=1)


def decoded_seconds(audio: Audio) -> float:
    return sum(map(len, audio.blocks())) / SAMPLE_RATE


def windows(audio: Audio, length: int, hop: int) -> Iterator[Floats]:
    """Windows of `length` samples every `hop`; the last is shorter, and holds all that is left."""
    return sliding(chain([np.empty(0, np.float32)], audio.blocks()), length, hop)


def write_audio(path: Path, audio: Audio, keep_channels: bool = False) -> None:
    """Write 16-bit, 16 kHz samples as FLAC (at most 8 channels) or WAV, according to the suffix."""
    kind = path.suffix.removeprefix(".")
    count = channel_count(audio) if keep_channels else 1
    layout = f"{count}c" if count <= 8 else f"{count} channels"
    with atomic_file(path) as file, av.open(file, "w", kind, options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream({"flac": "flac", "wav": "pcm_s16le"}[kind], SAMPLE_RATE, layout=layout)
        assert isinstance(stream, av.AudioStream)
        container.start_encoding()
        for block in channel_blocks(audio) if keep_channels else audio.blocks():
            pcm = as_pcm16(block.T)
            frame = av.AudioFrame.from_ndarray(pcm.reshape(1, -1), format="s16", layout=layout)
            frame.sample_rate = SAMPLE_RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
