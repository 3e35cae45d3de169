"""`sail.diarize`: who spoke when in one recording."""

import os
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sail import threads
from sail.config import SystemConfig, warn_of_unused
from sail.errors import SailError
from sail.intervals import Intervals
from sail.io import streams
from sail.io.audio import Audio, AudioArray, AudioFile, KeptAudio
from sail.io.ids import safe_id
from sail.io.speech import read_speech
from sail.networks.models import default_system
from sail.system import SpeakerBounds, SystemInput, run_system
from sail.turns import Turn, given_regions

File = str | os.PathLike[str]


def diarize(
    audio: File | AudioFile | ArrayLike,
    sample_rate: int | None = None,
    *,
    system: str | None = None,
    num_speakers: int | None = None,
    min_speakers: int | None = None,
    max_speakers: int | None = None,
    speech: File | Iterable[tuple[float, float]] | None = None,
    channel: int | None = None,
    voices: File | None = None,
    segmentation_model: File | None = None,
    embedding_model: File | None = None,
    overrides: Mapping[str, Any] | None = None,
    nj: int | None = None,
) -> list[Turn]:
    """The turns of a file, or of an array of samples at `sample_rate`, in order of time.

    The keywords are the options of `sail diarize`. `speech` is a file, or (start, end) pairs in seconds;
    `overrides` are such as {"system.eta": 0.1}. Bad input raises `sail.SailError`.
    """
    bounds = SpeakerBounds.of(num_speakers, min_speakers, max_speakers)
    for name, number, least in (("channel", channel, 0), ("nj", nj, 1)):
        if number is not None and not (isinstance(number, Integral) and number >= least):
            raise SailError(f"{name} must be a whole number of at least {least}, not {number!r}")
    if not isinstance(overrides or {}, Mapping):
        raise SailError(f'overrides must be a mapping such as {{"system.eta": 0.1}}, not {overrides!r}')
    files = {"segmentation": segmentation_model, "embedding": embedding_model}
    models = {name: None if file is None else _path(file, f"{name}_model") for name, file in files.items()}
    with _source(audio, sample_rate, channel) as source, threads.using(nj):
        regions = _regions(speech, source)
        config = SystemConfig.load(str(system or default_system(models))).updated(overrides or {})
        warn_of_unused(models, [config])
        if voices is None:
            return run_system(config.build(models), SystemInput("recording", source, regions, bounds))
        from sail.voices.naming import named
        from sail.voices.store import VoiceStore

        store, kept = VoiceStore.open(_path(voices, "voices")), KeptAudio(source)
        return named(
            run_system(config.build(models), SystemInput("recording", kept, regions, bounds)), kept, store
        )


def _path(file: Any, name: str) -> Path:
    if not isinstance(file, str | os.PathLike) or "\0" in os.fsdecode(file):
        raise SailError(f"{name} must be a path, not {file!r:.100}")
    return Path(os.fsdecode(file))


def _source(audio: Any, sample_rate: int | None, channel: int | None) -> AbstractContextManager[Audio]:
    if isinstance(audio, AudioFile):  # from the command, which has opened it
        return nullcontext(audio)
    if isinstance(audio, str | os.PathLike):
        if sample_rate is not None:
            raise SailError(f"{audio}: a file has its own sample rate; sample_rate is for arrays")
        return streams.opened(_path(audio, "audio"), channel)
    try:
        samples = np.asarray(audio)
    except (TypeError, ValueError, RuntimeError):  # ragged, or a tensor that numpy cannot reach
        samples = np.array(None)
    if not samples.ndim or samples.dtype.kind in "OSU":
        raise SailError(f"audio must be one file's path, or an array of samples, not {audio!r:.100}")
    if sample_rate is None:
        raise SailError("an array needs its sample rate: sail.diarize(samples, 16000)")
    return nullcontext(AudioArray(samples, sample_rate, channel))


def _regions(speech: Any, source: Audio) -> Intervals | None:
    if speech is None:
        return None
    if isinstance(speech, str | os.PathLike):
        name = safe_id(source.path.stem if isinstance(source, AudioFile) else "")
        return read_speech(_path(speech, "speech"), [name])[name]
    return given_regions(speech, "speech")
