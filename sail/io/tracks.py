"""Which of a file's audio tracks make the recording, and reading them together."""

import logging
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from sail.arrays import Floats
from sail.errors import SailError
from sail.io.containers import open_media
from sail.io.decoding import Decoder
from sail.io.faults import FaultLog
from sail.io.mixing import mono_blocks
from sail.io.samples import SAMPLE_RATE, RawBlock, side_by_side
from sail.io.timeline import Timeline
from sail.settings import Share, configured, shipped

log = logging.getLogger(__name__)

_EXTRAS = Disposition.dub | Disposition.comment | Disposition.hearing_impaired | Disposition.visual_impaired


class Track(NamedTuple):
    number: int  # among the audio tracks, from 0
    channels: int
    language: str | None
    is_default: bool
    is_extra: bool  # marked as a dub, a commentary or a description

    @classmethod
    def of(cls, number: int, stream: av.AudioStream) -> "Track":
        channels = stream.codec_context.channels if stream.codec_context else 0
        language = None if stream.language in (None, "", "und", "unk") else str(stream.language).lower()
        marks = stream.disposition
        return cls(number, channels, language, bool(marks & Disposition.default), bool(marks & _EXTRAS))

    def __str__(self) -> str:
        return f"{self.number} ({self.language})" if self.language else str(self.number)


def main_track(tracks: Sequence[Track]) -> Track:
    """The one that a player starts with."""
    return min(tracks, key=lambda track: (not track.channels, not track.is_default, track.is_extra))


def one_programme(tracks: Sequence[Track]) -> list[Track]:
    """The main track, and those that are not another version of it: they may hold other people."""
    main = main_track(tracks)
    has_other_languages = any(track.language not in (None, main.language) for track in tracks)

    def is_other_version(track: Track) -> bool:
        other_language = has_other_languages and track.language != main.language
        other_mix = track.channels != main.channels and max(track.channels, main.channels) > 2  # surround
        return track.is_extra or other_language or other_mix

    return [track for track in tracks if track == main or not is_other_version(track)]


def check_track(number: int, container: InputContainer, name: str) -> None:
    if not 0 <= number < (count := len(container.streams.audio)):
        raise SailError(f"{name}: no audio track {number}; it has {count}, counted from 0")


@configured
class TrackChoice:
    silent_peak: Share

    def taken(self, path: Path, name: str) -> list[Track]:
        """The tracks to read, of a file that has several. A note tells the user."""
        with open_media(path, name) as container:
            tracks = [Track.of(number, stream) for number, stream in enumerate(container.streams.audio)]
        audible = [track for track in tracks if self._is_audible(path, name, track)] or [main_track(tracks)]
        taken = one_programme(audible)
        groups = {
            "taken as one channel each" if len(taken) > 1 else "taken": taken,
            "left out as another language or version": [track for track in audible if track not in taken],
            "empty or unreadable": [track for track in tracks if track not in audible],
        }
        said = "; ".join(f"{what}: {', '.join(map(str, group))}" for what, group in groups.items() if group)
        level = logging.WARNING if len(taken) < len(audible) else logging.INFO
        log.log(level, f"{name} has {len(tracks)} audio tracks; {said}. --track N picks one")
        return taken

    def _is_audible(self, path: Path, name: str, track: Track) -> bool:
        decoder = Decoder(name, lambda _: None, None, SAMPLE_RATE)
        try:
            with open_media(path, name) as container:
                blocks = decoder.blocks(container, track.number)
                return any(np.abs(block.samples).max() > self.silent_peak for block in blocks)
        except SailError:
            return False


class TrackReader:
    """Reads one file any number of times, and gives each note and warning about it once."""

    def __init__(
        self, path: Path, faults: FaultLog, track: int | None = None, plain_clock: bool = False
    ) -> None:
        self._path, self._name, self._track, self._faults = path, faults.name, track, faults
        self._decoder = Decoder(faults.name, faults.add, None if plain_clock else shipped(Timeline))

    @cached_property
    def channel_count(self) -> int:
        with open_media(self._path, self._name) as container:
            first, *others = self._numbers(container)
            return (
                1 + len(others)
                if others
                else max(1, Track.of(first, container.streams.audio[first]).channels)
            )

    def blocks(self) -> Iterator[RawBlock]:
        """The channels of the one track that is taken, or one channel for each of several."""
        try:
            with open_media(self._path, self._name) as container:
                if len(numbers := self._numbers(container)) == 1:
                    yield from self._decoder.blocks(container, numbers[0], self._path)
                    return
            for block in side_by_side([self._as_channel(number) for number in numbers], [1] * len(numbers)):
                yield RawBlock(block, SAMPLE_RATE)
        except SailError:
            self._faults.forget()  # the error says more
            raise
        finally:
            self._faults.warn()

    def _as_channel(self, number: int) -> Iterator[Floats]:
        # Each track has a reader of its own: in one reader, tracks can be any distance apart.
        with open_media(self._path, self._name) as container:
            for block in mono_blocks(self._decoder.blocks(container, number), None, self._name):
                yield block[None]

    def _numbers(self, container: InputContainer) -> list[int]:
        if self._track is not None:
            check_track(self._track, container, self._name)
            return [self._track]
        return [0] if len(container.streams.audio) == 1 else [track.number for track in self._taken]

    @cached_property
    def _taken(self) -> list[Track]:
        return shipped(TrackChoice).taken(self._path, self._name)
