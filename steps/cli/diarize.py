"""`sail diarize`: the turns of any number of recordings. One that fails does not stop the others."""

import io
import logging
import os
import pickle
import sys
import uuid
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, nullcontext
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from sail.api import Diarizer
from sail.display import counted, printable
from sail.errors import OutputError, SailError
from sail.inputs import AudioInput
from sail.io.folders import files_below
from sail.io.ids import distinct_ids, safe_id
from sail.io.speech import read_speech
from sail.io.suffixes import is_audio
from sail.results.diarization import Diarization
from sail.results.ledger import is_own_output, write_result
from sail.system import SpeakerBounds

from .. import console, overrides, systems
from ..launchers.local import Local
from .output import Output
from .transcripts import Transcripts

log = logging.getLogger(__name__)


class _Plan(NamedTuple):
    """What is the same for every recording."""

    diarizer: "_LoadedOnce"
    counts: dict[str, Any]
    transcripts: Transcripts | None
    output: Output
    plot: bool


class _Job(NamedTuple):
    number: int
    id: str
    audio: Any
    speech: Any


class _Outcome(NamedTuple):
    number: int
    error: str | None = None
    text: str = ""  # for standard output, or for the one RTTM file
    summary: str = ""


class _LoadedOnce:
    """A Diarizer that a worker process unpickles for its first recording only."""

    def __init__(self, diarizer: Diarizer) -> None:
        self.diarizer, self._token = diarizer, uuid.uuid4()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (pickle.dumps(self.diarizer), self._token)


@lru_cache(1)
def _unpickled(pickled: bytes, _: uuid.UUID) -> _LoadedOnce:
    return _LoadedOnce(pickle.loads(pickled))


def main(options: Namespace) -> int:
    texts = [word for word in options.audio if overrides.is_override(word)]
    recordings = _recordings([Path(word) for word in options.audio if word not in texts], options.together)
    counts = {key: getattr(options, key) for key in ("num_speakers", "min_speakers", "max_speakers")}
    SpeakerBounds.of(*counts.values())
    channel = None if options.channel == "mix" else options.channel
    speech = read_speech(options.speech, list(recordings), channel) if options.speech else {}
    output = Output.of(options, len(recordings), bool(options.transcript))
    transcripts = Transcripts(options.transcript, len(recordings)) if options.transcript else None
    plan = _Plan(
        _LoadedOnce(_diarizer(options, overrides.values(texts))), counts, transcripts, output, options.plot
    )

    finished = []
    with ExitStack() as copies:
        inputs = (AudioInput(files, None, options.channel, options.track) for files in recordings.values())
        jobs = [
            _Job(number, name, copies.enter_context(given.opened()), speech.get(name))
            for number, (name, given) in enumerate(zip(recordings, inputs, strict=True))
        ]
        outcomes = Local(options.nj).map(partial(_diarize, plan), jobs)
        for outcome in _in_order(iter(console.progress(outcomes, len(jobs), "recordings"))):
            if outcome.error:
                log.error(outcome.error)
            else:
                output.show(outcome.text)
                finished.append(outcome)
    output.finish([outcome.text for outcome in finished])
    if sys.stderr.isatty():
        sys.stderr.writelines(outcome.summary for outcome in finished)
    return int(len(finished) < len(jobs))


def _recordings(paths: Sequence[Path], together: bool) -> dict[str, list[Path]]:
    """The files of each recording, by its id."""
    if not paths:
        raise SailError("no audio file given")
    files = []
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112  # Path's form raises on an odd name
            files.append(path)
        # The speakers' own audio that an earlier run wrote there is no new recording.
        elif found := [file for file in files_below(path) if is_audio(file) and not is_own_output(file)]:
            files += [path / file.relative_to(path.absolute()) for file in found]
        else:
            raise SailError(f"{path}: no audio or video file is in this folder, or below it")
    if together:
        return {safe_id(paths[0].resolve().name if paths[0] != files[0] else files[0].stem): files}
    return {name: [file] for name, file in zip(distinct_ids(files), files, strict=True)}


def _diarizer(options: Namespace, settings: dict[str, Any]) -> Diarizer:
    system = systems.take_one(options.system, settings)
    passed = {
        key: getattr(options, key) for key in ("settings", "voices", "segmentation_model", "embedding_model")
    }
    return Diarizer(system, overrides=settings, **passed)


def _diarize(plan: _Plan, job: _Job, thread_count: int) -> _Outcome:
    is_worker = not logging.getLogger("sail").handlers
    try:
        with console.logging_to_terminal() if is_worker else nullcontext():
            transcript = plan.transcripts.of(job.id) if plan.transcripts else None
            result = plan.diarizer.diarizer(
                job.audio, speech=job.speech, transcript=transcript, id=job.id, nj=thread_count, **plan.counts
            )
            if not result:
                log.info(f"{job.audio}: no speech found")
            text = plan.output.write(result, job.id)
            if plan.plot:
                from sail.plots.recording import recording_png

                picture = io.BytesIO(recording_png(result, job.audio, job.id))
                write_result(plan.output.folder / f"{job.id}.png", picture)
            return _Outcome(job.number, None, text, _summary(result))
    except OutputError:
        raise
    except SailError as error:
        return _Outcome(job.number, str(error))
    except Exception as error:
        return _Outcome(job.number, f"{job.audio}: failed with {type(error).__name__}: {error}")


def _summary(result: Diarization) -> str:
    talk, turns = result.talk_time, Counter(turn.speaker for turn in result)
    width = max(map(len, talk), default=0)
    lines = [f"{result.id}: {counted(len(talk), 'speaker')} in {_spelled(result.duration or 0)}"]
    for speaker in result.speakers:
        time, share = _spelled(talk[speaker]), talk[speaker] / sum(talk.values())
        lines.append(f"  {speaker:{width}}  {time:>12}  {share:4.0%}  {counted(turns[speaker], 'turn')}")
    return "".join(printable(line) + "\n" for line in lines)


def _spelled(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes} min {second:02} s" if minutes else f"{seconds:.1f} s"


def _in_order(outcomes: Iterator[_Outcome]) -> Iterator[_Outcome]:
    due, early = 0, {}
    for outcome in outcomes:
        early[outcome.number] = outcome
        while due in early:
            yield early.pop(due)
            due += 1
