"""`sail.Diarization`: the turns of one recording, and what else is known about them."""

import copy
import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

from sail import intervals
from sail.arrays import Floats
from sail.errors import SailError
from sail.results import formats, saving
from sail.results.document import Document, speakers_of
from sail.settings import shipped
from sail.transcripts.attribution import Attribution
from sail.transcripts.fit import FitCheck
from sail.transcripts.reading import GivenTranscript, given_transcript
from sail.transcripts.words import Word
from sail.turns import Turn, by_speaker

if TYPE_CHECKING:
    from sail.inputs import AudioInput

File = str | os.PathLike[str]


class Analysed(Protocol):
    """What is kept of the work that made a result."""

    def recut(self, counts: tuple[int | None, ...], audio: "AudioInput | None") -> list[Turn]: ...

    def confidences(self, turns: Sequence[Turn]) -> list[float]: ...

    def embeddings(self, turns: Sequence[Turn]) -> dict[str, Floats]: ...


class Diarization(list[Turn]):
    """A list of `sail.Turn` in order of time. Its methods return a new result, and leave this one."""

    def __init__(
        self,
        turns: Iterable[Turn] = (),
        id: str = "recording",
        duration: float | None = None,
        system: str | None = None,
        *,
        audio: "AudioInput | None" = None,
        analysed: Analysed | None = None,
    ) -> None:
        super().__init__(turns)
        self.id, self.duration, self.system = id, duration, system
        self.words: Sequence[Word] | None = None  # of the transcript, each with its speaker
        self._transcript: Sequence[Word] | None = None  # as it was read
        self._audio, self._analysed = audio, analysed
        # Both are worked out when they are first asked for.
        self._confidences: Mapping[Turn, float | None] | None = None
        self._embeddings: Mapping[str, Floats] | None = None

    @classmethod
    def of(cls, document: Document) -> Self:
        result = cls(
            sorted(document.turns, key=lambda turn: turn[:2]), document.id, document.duration, document.system
        )
        result._confidences = dict(zip(document.turns, document.confidences, strict=True))
        result.words = document.words
        return result

    @property
    def speakers(self) -> list[str]:
        """In the order in which they first talk."""
        return speakers_of(self)

    @property
    def talk_time(self) -> dict[str, float]:
        """Each speaker's seconds."""
        return {speaker: round(intervals.total(times), 6) for speaker, times in by_speaker(self).items()}

    @property
    def confidences(self) -> list[float | None]:
        """For each turn, from 0 to 1, how sure its speaker is; None where that is not known."""
        if self._confidences is None and self._analysed:
            self._confidences = dict(zip(self, self._analysed.confidences(self), strict=True))
        return list(map((self._confidences or {}).get, self))

    @property
    def embeddings(self) -> dict[str, Floats]:
        """A vector for each speaker, if the system gives them."""
        if self._embeddings is None and self._analysed:
            self._embeddings = self._analysed.embeddings(self)
        return dict(self._embeddings or {})

    def recut(
        self,
        num_speakers: int | None = None,
        *,
        min_speakers: int | None = None,
        max_speakers: int | None = None,
    ) -> Self:
        """The result for another number of speakers, without analysing the audio again."""
        if self._analysed is None:
            raise SailError(
                f"{self.id}: only a cascade's result can be recut, and not after pickling; diarize again"
            )
        turns = self._analysed.recut((num_speakers, min_speakers, max_speakers), self._audio)
        words = self._transcript and shipped(Attribution)(self._transcript, turns)
        return self._changed(turns, words=words, _confidences=None, _embeddings=None)

    def with_transcript(self, transcript: GivenTranscript) -> Self:
        """With `words`. The transcript is a file, or what Whisper's `transcribe` returned."""
        name, words = given_transcript(transcript, self.id)
        shipped(FitCheck)(words, self, self.duration, name)
        return self._changed(self, words=shipped(Attribution)(words, self), _transcript=words)

    def with_audio(self, audio: Any, sample_rate: int | None = None) -> Self:
        """With its audio again. A result remembers a path or bytes, but not an array or an open file."""
        from sail.inputs import AudioInput

        return self._changed(
            self, _audio=replace(self._audio or AudioInput(None), given=audio, sample_rate=sample_rate)
        )

    def renamed(self, names: Mapping[str, str]) -> Self:
        """With new names for some speakers. Those who end up with one name are merged."""
        new = {speaker: speaker for speaker in self.speakers}
        for old, name in names.items():
            if old not in new:
                raise SailError(
                    f"{self.id} has no speaker {old!r}; it has {', '.join(self.speakers) or 'none'}"
                )
            new[old] = _checked_name(name)
        turns = [Turn(start, end, new[speaker]) for start, end, speaker in self]
        confidences = _joined(turns, self.confidences)
        is_merge = len(set(new.values())) < len(new)
        embeddings = (
            None if is_merge and self._analysed else {new[who]: v for who, v in self.embeddings.items()}
        )
        words = self.words and [replace(word, speaker=new[word.speaker]) for word in self.words]
        return self._changed(confidences, words=words, _confidences=confidences, _embeddings=embeddings)

    def as_text(self, format: str) -> str:
        """What `save` would write, for any format but `wav`."""
        chosen = formats.named(format)
        if not chosen.is_text:
            raise SailError(f"{chosen.name} is not text; use save()")
        with self._document(chosen) as document:
            return str(saving.rendered(document, chosen))

    def save(self, path: File, format: str | None = None, *, overwrite: bool = False) -> list[Path]:
        """Write the format that the suffix names, and return the paths: `wav` has one for each speaker.

        An earlier result is kept as `name.~1~`, and any other file is an error, unless `overwrite` is set.
        """
        chosen = formats.of_file(Path(path), format)
        with self._document(chosen) as document:
            return saving.save(document, chosen, Path(path), overwrite)

    def __copy__(self) -> Self:
        return self._changed(self)

    def __deepcopy__(self, _: Any) -> Self:
        """The analysis never changes, so a copy shares it."""
        return self._changed(self, words=copy.copy(self.words), _embeddings=copy.deepcopy(self._embeddings))

    def __getstate__(self) -> dict[str, Any]:
        """A pickle is small: it holds the figures, and not the analysis or any audio."""
        figures = {
            "_confidences": dict(zip(self, self.confidences, strict=True)),
            "_embeddings": self.embeddings,
        }
        return {
            **vars(self),
            **figures,
            "_analysed": None,
            "_audio": self._audio and self._audio.lasting(with_bytes=False),
        }

    def _changed(self, turns: Iterable[Turn], **changes: Any) -> Self:
        result = type(self)(turns)
        vars(result).update(vars(self), **changes)
        return result

    @contextmanager
    def _document(self, format: formats.Format) -> Iterator[Document]:
        if {word.speaker for word in self.words or ()} - {turn.speaker for turn in self}:
            raise SailError(f"{self.id}: the turns have been changed; call with_transcript() again")
        with (
            audio_of(self._audio, f"the format {format.name}").opened()
            if format.has_audio
            else nullcontext() as audio
        ):
            confidences = self.confidences if format.has_confidences else [None] * len(self)
            media = self._audio.path if self._audio else None
            yield Document(
                self.id, self.duration, self.system, list(self), confidences, self.words, media, audio
            )


def audio_of(audio: "AudioInput | None", purpose: str) -> "AudioInput":
    if audio is None or audio.given is None:
        raise SailError(
            f"{purpose} needs the audio, which this result has not kept; use result.with_audio(audio)"
        )
    return audio


def _checked_name(name: Any) -> str:
    tidy = unicodedata.normalize("NFC", " ".join(name.split())) if isinstance(name, str) else ""
    if not tidy or any(unicodedata.category(character) in ("Cc", "Cs") for character in tidy):
        raise SailError(f"a speaker's name must be text that can be shown, not {name!r:.100}")
    return tidy


def _joined(turns: Sequence[Turn], confidences: Sequence[float | None]) -> dict[Turn, float | None]:
    """Turns of one speaker that touch or overlap become one, which is as sure as the least sure of them."""
    joined: list[tuple[Turn, float | None]] = []
    latest: dict[str, int] = {}
    for turn, confidence in sorted(zip(turns, confidences, strict=True), key=lambda pair: pair[0][:2]):
        if turn.speaker in latest and turn.start <= joined[latest[turn.speaker]][0].end:
            last, other = joined[latest[turn.speaker]]
            least = min((value for value in (confidence, other) if value is not None), default=None)
            joined[latest[turn.speaker]] = last._replace(end=max(last.end, turn.end)), least
        else:
            latest[turn.speaker] = len(joined)
            joined.append((turn, confidence))
    return dict(joined)
