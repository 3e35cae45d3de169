"""What a caller may give as a recording: a path, bytes, an open file, a list of those, or an array."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from sail.arrays import Array
from sail.errors import SailError
from sail.io import streams
from sail.io.audio import Audio, AudioArray, AudioFile
from sail.io.ids import safe_id
from sail.io.mixing import Channel
from sail.spatial.alignment import Microphones


@dataclass(frozen=True, eq=False)
class AudioInput:
    given: Any
    sample_rate: int | None = None
    channel: Channel = None
    track: int | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.channel, str) and self.channel == "mix"):
            check_whole("channel", self.channel, 0, ', or "mix"')
        check_whole("track", self.track, 0)

    @property
    def id(self) -> str:
        first = next(iter(self._files), None)
        name = getattr(first, "name", None) if hasattr(first, "read") else first
        return safe_id(Path(name).stem if isinstance(name, str | Path) else "")

    @property
    def path(self) -> Path | None:
        """The file on whose clock the times are."""
        first = next(iter(self._files), None)
        return first.absolute() if _is_plain_file(first) else None

    def lasting(self, with_bytes: bool = True) -> "AudioInput":
        """The input as a result can keep it: paths and bytes, but not a pipe, an open file or an array."""
        files = [file.absolute() if _is_plain_file(file) else file for file in self._files]
        if with_bytes and isinstance(self.given, AudioFile | Microphones):
            return self
        lasts = all(_is_plain_file(file) or (with_bytes and isinstance(file, bytes)) for file in files)
        return replace(self, given=files if files and lasts else None)

    @contextmanager
    def opened(self) -> Iterator[Audio]:
        if isinstance(self.given, AudioFile | Microphones):  # from a command, which has opened it
            yield self.given
        elif not (files := self._files):
            yield self._array()
        elif self.sample_rate is not None:
            raise SailError("a file has its own sample rate; sample_rate is for arrays")
        else:
            channel = self.channel if len(files) == 1 else None
            with ExitStack() as copies:
                sources = [copies.enter_context(streams.opened(file, channel, self.track)) for file in files]
                yield sources[0] if len(sources) == 1 else Microphones(sources, channel=self.channel)

    @property
    def _files(self) -> list[Any]:
        """Each a Path, bytes or an open file. An array has none."""
        given = self.given.sources if isinstance(self.given, Microphones) else self.given
        items = given if isinstance(given, list | tuple) else [given]
        kinds = (str, os.PathLike, AudioFile, bytes, bytearray)
        if not all(isinstance(item, kinds) or hasattr(item, "read") or _is_byte_view(item) for item in items):
            return []
        items = [item.path if isinstance(item, AudioFile) else item for item in items]
        return [as_path(item, "audio") if isinstance(item, str | os.PathLike) else item for item in items]

    def _array(self) -> AudioArray:
        samples = as_array(self.given)
        if not samples.ndim or samples.dtype.kind in "OSU":
            kinds = "a file's path, its bytes, an open file, a list of those, or an array of samples"
            raise SailError(f"audio must be {kinds}, not {self.given!r:.100}")
        if self.sample_rate is None:
            raise SailError("an array needs its sample rate: sail.diarize(samples, 16000)")
        if self.track:
            raise SailError(f"an array has no track {self.track}; `channel` picks one of its channels")
        return AudioArray(samples, self.sample_rate, self.channel)


def as_array(given: Any) -> Array:
    """What numpy cannot convert, such as ragged lists or a tensor on a GPU, gives an array with no axis."""
    try:
        return np.asarray(given)
    except (TypeError, ValueError, RuntimeError):
        return np.array(None)


def model_paths(segmentation: Any, embedding: Any) -> dict[str, Path | None]:
    """The keywords `segmentation_model` and `embedding_model`, by the name of the model."""
    files = {"segmentation": segmentation, "embedding": embedding}
    return {name: None if file is None else as_path(file, f"{name}_model") for name, file in files.items()}


def checked_overrides(overrides: Any) -> Mapping[str, Any]:
    if not isinstance(overrides or {}, Mapping):
        raise SailError(f'overrides must be a mapping such as {{"system.eta": 0.1}}, not {overrides!r}')
    return overrides or {}


def as_path(file: Any, name: str) -> Path:
    if not isinstance(file, str | os.PathLike) or "\0" in os.fsdecode(file):
        raise SailError(f"{name} must be a path, not {file!r:.100}")
    return Path(os.fsdecode(file))


def check_whole(name: str, number: Any, least: int, other: str = "") -> None:
    if number is not None and not (isinstance(number, Integral) and int(number) >= least):
        raise SailError(f"{name} must be a whole number of at least {least}{other}, not {number!r}")


def _is_byte_view(item: Any) -> bool:
    return isinstance(item, memoryview) and item.format == "B"


def _is_plain_file(item: Any) -> TypeGuard[Path]:
    return isinstance(item, Path) and not streams.is_stream(item)
