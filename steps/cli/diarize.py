"""`sail diarize`: RTTM for any number of recordings. One that fails does not stop the others."""

import logging
import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sail import api
from sail.config import SystemConfig, warn_of_unused
from sail.errors import OutputError, SailError
from sail.intervals import Intervals
from sail.io import streams
from sail.io.atomic import encoded, set_aside, write_bytes
from sail.io.audio import AudioFile
from sail.io.ids import distinct_ids
from sail.io.rttm import format_rttm, read_rttm
from sail.io.speech import read_speech
from sail.networks.models import default_system
from sail.system import SpeakerBounds

from .. import console, overrides, systems
from ..launchers.local import Local

log = logging.getLogger(__name__)

_OVERRIDE = re.compile(r"[+~]*[\w.]+=")


class _Job(NamedTuple):
    number: int
    audio: AudioFile
    id: str
    speech: Intervals | None


class _Outcome(NamedTuple):
    job: _Job
    error: str | None = None
    rttm: str = ""
    picture: bytes | None = None


def main(options: Namespace) -> int:
    texts = [word for word in options.audio if _OVERRIDE.match(word) and not os.path.lexists(word)]
    paths = [Path(word) for word in options.audio if word not in texts]
    if not paths:
        raise SailError("no audio file given")
    ids = distinct_ids(paths)
    speech = read_speech(options.speech, ids) if options.speech else {}
    keywords = _keywords(options, overrides.values(texts))

    if options.out and not next(filter(os.path.lexists, [options.out, *options.out.parents])).is_dir():
        raise OutputError(f"cannot write into {options.out}: --out takes a folder, and a file is in the way")

    with ExitStack() as copies:
        jobs = []
        for number, (path, name) in enumerate(zip(paths, ids, strict=True)):
            if options.out and _is_foreign(rttm := options.out / f"{name}.rttm", path, options):
                log.error(f"{rttm} is in the way, and is not output of ours; choose another --out")
            else:
                audio = copies.enter_context(streams.opened(path, options.channel))
                jobs.append(_Job(number, audio, name, speech.get(name)))
        return int(_run(jobs, keywords, options) < len(paths))


def _run(jobs: list[_Job], keywords: dict[str, Any], options: Namespace) -> int:
    """The number of recordings that were diarized."""
    done, outcomes = 0, Local(options.nj).map(partial(_diarize, keywords, options.plot), jobs)
    for outcome in _in_order(iter(console.progress(outcomes, len(jobs), "recordings")), jobs):
        if outcome.error:
            log.error(outcome.error)
        else:
            _deliver(outcome, options.out)
            done += 1
    return done


def _keywords(options: Namespace, settings: dict[str, Any]) -> dict[str, Any]:
    """Those of `sail.diarize`, checked and with models downloaded, so that a mistake is reported once."""
    SpeakerBounds.of(options.num_speakers, options.min_speakers, options.max_speakers)
    given = {"segmentation": options.segmentation_model, "embedding": options.embedding_model}
    picked = [settings.pop("system")] if "system" in settings else []
    (name,) = systems.named([options.system] if options.system else [], picked) or [default_system(given)]
    config = SystemConfig.load(name).updated(settings)
    warn_of_unused(given, [config])
    if options.voices:
        from sail.voices.store import VoiceStore

        VoiceStore.open(options.voices)
    models = config.locate_models(given)
    config.build(models)
    passed = ("num_speakers", "min_speakers", "max_speakers", "voices")
    keywords = {key: getattr(options, key) for key in passed}
    return {
        **keywords,
        **{f"{role}_model": file for role, file in models.items()},
        "system": name,
        "overrides": settings,
    }


def _diarize(keywords: dict[str, Any], plot: bool, job: _Job, thread_count: int) -> _Outcome:
    try:
        turns = api.diarize(job.audio, speech=job.speech, nj=thread_count, **keywords)
        picture = None
        if plot:
            from sail.plots.recording import recording_png

            picture = recording_png(turns, job.audio, job.id)
        return _Outcome(job, None, format_rttm({job.id: turns}), picture)
    except SailError as error:
        return _Outcome(job, str(error))
    except Exception as error:
        return _Outcome(job, f"{job.audio}: failed with {type(error).__name__}: {error}")


def _in_order(outcomes: Iterator[_Outcome], jobs: list[_Job]) -> Iterator[_Outcome]:
    due, early = [job.number for job in reversed(jobs)], {}
    for outcome in outcomes:
        early[outcome.job.number] = outcome
        while due and due[-1] in early:
            yield early.pop(due.pop())


def _deliver(outcome: _Outcome, folder: Path | None) -> None:
    if not outcome.rttm:
        log.info(f"{outcome.job.audio}: no speech found")
    if folder:
        _write(folder / f"{outcome.job.id}.rttm", encoded(outcome.rttm))
    else:
        sys.stdout.write(outcome.rttm)
        sys.stdout.flush()
    if outcome.picture:
        _write((folder or Path()) / f"{outcome.job.id}.png", outcome.picture)


def _write(path: Path, content: bytes) -> None:
    """An earlier result may have been corrected by hand, so one that differs is kept."""
    if path.is_dir():
        raise OutputError(f"cannot write {path}: it is a folder")
    if path.is_file() and path.read_bytes() == content:
        return
    if os.path.lexists(path):
        log.info(f"the earlier {path} is kept as {set_aside(path).name}")
    write_bytes(path, content)


def _is_foreign(path: Path, audio: Path, options: Namespace) -> bool:
    """Whether a file is there that we would not have written, such as a reference beside its audio."""
    if not path.is_file():
        return False
    try:
        recordings = read_rttm(path)
    except SailError:
        return True
    speakers = {turn.speaker for annotation in recordings.values() for turn in annotation.turns}
    may_be_named = options.voices and path.parent.resolve() != audio.parent.resolve()
    has_our_names = may_be_named or all(re.fullmatch(r"speaker\d+", speaker) for speaker in speakers)
    return not (has_our_names and encoded(format_rttm(recordings)) == path.read_bytes())
