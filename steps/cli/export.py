"""`sail export`: turns that exist already in another format, with other names, or with a transcript."""

import unicodedata
from argparse import Namespace
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from pathlib import Path

from sail.display import clock
from sail.errors import SailError
from sail.io.ids import distinct_names, safe_id
from sail.io.rttm import read_rttm
from sail.results.diarization import Diarization
from sail.results.formats import json

from .options.parser import UsageError
from .output import Output
from .transcripts import Transcripts

_SLACK_SECONDS = 2  # by which another tool's decoder, or its last turn, may pass the end


def main(options: Namespace) -> int:
    results = _read(options.turns)
    if options.audio and len(results) > 1:
        results = [_of_audio(results, options)]
    names = _new_names(options.rename, {speaker for result in results for speaker in result.speakers})
    has_words = bool(options.transcript) or results[0].words is not None
    output = Output.of(options, len(results), has_words)
    if (needing := [each.name for each in output.formats if each.has_audio]) and not options.audio:
        raise UsageError(f"{needing[0]} needs the recording: give --audio FILE")
    ids = distinct_names([result.id for result in results])
    transcripts = Transcripts(options.transcript, len(ids)) if options.transcript else None

    texts = []
    with ExitStack() as copies:
        for result, name in zip(results, ids, strict=True):
            if options.audio:
                result = _with_audio(result, options, copies)
            if own := {old: new for old, new in names.items() if old in result.speakers}:
                result = result.renamed(own)
            if transcripts:
                result = result.with_transcript(transcripts.of(name))
            texts.append(output.write(result, name))
            output.show(texts[-1])
    output.finish(texts)
    return 0


def _read(path: Path) -> list[Diarization]:
    if path.suffix.lower() == ".json":
        return [Diarization.of(json.read(path))]
    recordings = read_rttm(path).items()
    results = [
        Diarization(sorted((turn for turn in found.turns if turn.duration), key=lambda turn: turn[:2]), name)
        for name, found in recordings
    ]
    return results or [Diarization([], safe_id(path.stem))]


def _of_audio(results: Sequence[Diarization], options: Namespace) -> Diarization:
    name = safe_id(options.audio.stem)
    for result in results:
        if safe_id(result.id) == name:
            return result
    raise SailError(f"{options.turns} holds {len(results)} recordings, and none is called {name}")


def _with_audio(result: Diarization, options: Namespace, copies: ExitStack) -> Diarization:
    from sail.io import streams
    from sail.io.audio import decoded_seconds

    audio = copies.enter_context(streams.opened(options.audio, options.channel, options.track))
    result = result.with_audio(audio)
    result.duration = decoded_seconds(audio)
    if (last := max((turn.end for turn in result), default=0)) > result.duration + _SLACK_SECONDS:
        raise SailError(
            f"{options.audio} cannot be the recording of {options.turns}: "
            f"it ends at {clock(result.duration)}, and the last turn at {clock(last)}"
        )
    return result


def _new_names(pairs: Sequence[str], speakers: Collection[str]) -> dict[str, str]:
    """Either name may have a `=` in it, so the old one is looked for among the speakers."""
    names: dict[str, str] = {}
    for pair in (unicodedata.normalize("NFC", pair) for pair in pairs):
        old = max((speaker for speaker in speakers if pair.startswith(f"{speaker}=")), key=len, default=None)
        if old is None:
            listed = ", ".join(sorted(speakers)) or "none"
            raise UsageError(
                f"--rename {pair}: expected OLD=NEW, with one of these speakers as OLD: {listed:.500}"
            )
        if names.setdefault(old, new := pair[len(old) + 1 :]) != new:
            raise UsageError(f"--rename gives {old} two names: {names[old]} and {new}")
    return names
