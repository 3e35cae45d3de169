"""`sail.Diarizer`, which loads a system once for any number of recordings, and `sail.diarize`."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from sail import threads
from sail.arrays import Floats
from sail.config import SystemConfig, warn_of_unused, with_tuned
from sail.errors import SailError
from sail.inputs import AudioInput, as_path, check_whole, checked_overrides, model_paths
from sail.intervals import Intervals
from sail.io.audio import Audio, KeptAudio
from sail.io.mixing import Channel
from sail.io.speech import read_speech
from sail.pipeline import STEPS, Analysis, Cascade
from sail.progress import Callback, Progress
from sail.results.diarization import Diarization, File, audio_of
from sail.system import SpeakerBounds, SystemInput, run_system
from sail.system_files import read_tuned
from sail.transcripts.reading import GivenTranscript, given_transcript
from sail.turns import Turn, given_regions

if TYPE_CHECKING:
    from sail.voices.naming import KnownSpeakers

Recording = File | bytes | IO[bytes] | Sequence[File | bytes | IO[bytes]] | ArrayLike
Speech = File | Iterable[tuple[float, float]]


class Diarizer:
    """A system with its models loaded. Any number of threads may call it at once.

    The keywords are the options of `sail diarize`; `overrides` are such as {"system.eta": 0.1}.
    Bad input raises `sail.SailError`, here and in a call.
    """

    def __init__(
        self,
        system: File | None = None,
        *,
        settings: File | None = None,
        overrides: Mapping[str, Any] | None = None,
        voices: File | None = None,
        segmentation_model: File | None = None,
        embedding_model: File | None = None,
        nj: int | None = None,
    ) -> None:
        check_whole("nj", nj, 1)
        overrides = checked_overrides(overrides)
        given = model_paths(segmentation_model, embedding_model)
        self._voices = None if voices is None else as_path(voices, "voices").absolute()
        self._config = chosen_config(system, settings, given).updated(overrides)
        warn_of_unused({**given, "embedding": None} if voices else given, [self._config])
        self._models, self._nj = given | self._config.locate_models(given), nj
        self._load()

    @property
    def system(self) -> str:
        return self._config.name

    def __call__(
        self,
        audio: Recording,
        sample_rate: int | None = None,
        *,
        num_speakers: int | None = None,
        min_speakers: int | None = None,
        max_speakers: int | None = None,
        speech: Speech | None = None,
        channel: Channel = None,
        track: int | None = None,
        transcript: GivenTranscript | None = None,
        progress: Callback | None = None,
        id: str | None = None,
        nj: int | None = None,
    ) -> Diarization:
        """The turns of a file (a path, bytes, or open), of a list of microphones' files, or of an array.

        `speech` is a file, or (start, end) pairs in seconds. `progress` is called with the fraction that is
        done; if it returns False, the call ends with `sail.Cancelled`.
        """
        bounds = SpeakerBounds.of(num_speakers, min_speakers, max_speakers)
        check_whole("nj", nj, 1)
        if not (progress is None or callable(progress)):
            raise SailError(
                f"progress must be a function of the fraction that is done, not {progress!r:.100}"
            )
        given = AudioInput(audio, sample_rate, channel, track)
        name, nj = str(id or given.id), nj or self._nj
        words = None if transcript is None else given_transcript(transcript, name)  # a bad one fails early
        with given.opened() as source, threads.using(nj):
            recording = SystemInput(name, source, _regions(speech, name, given), bounds)
            if isinstance(self._system, Cascade):
                steps = (
                    step.name for step in STEPS.values() if step.part and getattr(self._system, step.part)
                )
                report = Progress(progress, steps)
                analysis = self._system.analyse(recording, report.begin, report.watched)
                report.begin("turns")
                turns, duration = analysis.cut(bounds), analysis.duration
                analysed = _Analysed(analysis.without_audio(), self._known, nj)
            else:
                report = Progress(progress, ["system"])
                report.begin("system")
                with self._one_at_a_time:  # a user's class need not be safe in threads
                    turns = run_system(self._system, recording)
                duration, analysed = recording.duration, None
            turns = _named(turns, source, self._known)
        result = Diarization(turns, name, duration, self.system, audio=given.lasting(), analysed=analysed)
        result = result if words is None else result.with_transcript(words)
        report.finish()
        return result

    def __getstate__(self) -> tuple[Any, ...]:
        """Another process loads the same system and models for itself."""
        return self._config, self._models, self._voices, self._nj

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._config, self._models, self._voices, self._nj = state
        self._load()

    def _load(self) -> None:
        self._known: KnownSpeakers | None = None
        if self._voices:
            from sail.voices import naming

            self._known = naming.KnownSpeakers.open(self._voices, self._models["embedding"])
        self._system = self._config.build(self._models)
        self._one_at_a_time = threading.Lock()
        for role, file in self._config.locate_models(self._models).items():
            from sail.networks.session import open_session

            open_session(file, role, self._config.runtime)


def diarize(
    audio: Recording,
    sample_rate: int | None = None,
    *,
    system: File | None = None,
    settings: File | None = None,
    overrides: Mapping[str, Any] | None = None,
    voices: File | None = None,
    segmentation_model: File | None = None,
    embedding_model: File | None = None,
    **options: Any,
) -> Diarization:
    """One recording's turns. The keywords are those of `Diarizer`, and `options` those of a call to it."""
    diarizer = Diarizer(
        system,
        settings=settings,
        overrides=overrides,
        voices=voices,
        segmentation_model=segmentation_model,
        embedding_model=embedding_model,
    )
    return diarizer(audio, sample_rate, **options)


@dataclass(frozen=True)
class _Analysed:
    analysis: Analysis
    known: "KnownSpeakers | None"
    nj: int | None

    def recut(self, counts: tuple[int | None, ...], audio: AudioInput | None) -> list[Turn]:
        with threads.using(self.nj):
            turns = self.analysis.cut(SpeakerBounds.of(*counts))
            if self.known is None:
                return turns
            with audio_of(audio, "naming known speakers").opened() as source:
                return _named(turns, source, self.known)

    def confidences(self, turns: Sequence[Turn]) -> list[float]:
        with threads.using(self.nj):
            return self.analysis.confidences(turns)

    def embeddings(self, turns: Sequence[Turn]) -> dict[str, Floats]:
        with threads.using(self.nj):
            return self.analysis.speaker_embeddings(turns)


def chosen_config(
    system: File | None, settings: File | None, models: Mapping[str, Path | None]
) -> SystemConfig:
    """The system that is named, or else that of the tuned `settings`, or else the default one."""
    name = str(as_path(system, "system")) if system else None
    if settings is not None:
        tuned = as_path(settings, "settings")
        return with_tuned(SystemConfig.load(name or read_tuned(tuned)[0]), tuned)
    if name is None:
        from sail.networks.models import default_system

        name = default_system(models)
    return SystemConfig.load(name)


def _named(turns: list[Turn], audio: Audio, known: "KnownSpeakers | None") -> list[Turn]:
    if known is None:
        return turns
    labels = known.labels(turns, KeptAudio(audio))
    return [turn._replace(speaker=labels[turn.speaker]) for turn in turns]


def _regions(speech: Speech | None, name: str, audio: AudioInput) -> Intervals | None:
    if isinstance(speech, str | os.PathLike):
        channel = None if isinstance(audio.channel, str) else audio.channel
        return read_speech(as_path(speech, "speech"), [name], channel)[name]
    return None if speech is None else given_regions(speech, "speech")
