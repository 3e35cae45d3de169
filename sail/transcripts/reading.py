"""Reading a transcript: Whisper's JSON, SRT, WebVTT or CTM, told apart by the file's suffix."""

import hashlib
import io
import json
import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from sail.errors import SailError
from sail.io.ids import safe_id
from sail.io.text import read_lines
from sail.settings import shipped
from sail.transcripts.whisper import whisper_words
from sail.transcripts.words import CueLimits, Word, as_cue, untimed_words, usually_spaced

SUFFIXES = (".json", ".ctm", ".vtt", ".srt")  # those with word times first


class Transcript(NamedTuple):
    name: str  # for messages
    words: list[Word]


GivenTranscript = str | os.PathLike[str] | dict[str, Any] | list[Any] | Transcript


def given_transcript(given: GivenTranscript, recording: str) -> Transcript:
    """From a file, or from what Whisper's `transcribe` returned."""
    if isinstance(given, Transcript):
        return given
    if isinstance(given, str | os.PathLike):
        return Transcript(os.fspath(given), read_transcript(Path(given), safe_id(recording)))
    return Transcript("the transcript", json_words(given, "the transcript"))


def read_transcript(path: Path, recording: str) -> list[Word]:
    """The words in the file's order. `recording` is the id to look for in a CTM of several recordings."""
    kind = path.suffix.lower()
    if kind not in SUFFIXES:
        raise SailError(f"{path}: a transcript needs times, and a name that ends in {', '.join(SUFFIXES)}")
    if kind == ".json":
        return json_words(read_json(path), str(path))
    return _ctm_words(path, recording) if kind == ".ctm" else _read_subtitles(path)


def read_json(path: Path) -> Any:
    content = _read_bytes(path)
    try:
        # whisper.cpp writes tokens that are half a character, and control characters.
        return json.loads(content.decode(json.detect_encoding(content), "surrogateescape"), strict=False)
    except (ValueError, RecursionError) as error:
        raise SailError(f"{path}: not JSON: {error}") from error


def json_words(content: Any, name: str) -> list[Word]:
    try:
        words = whisper_words(content)
    except ValueError as error:
        raise SailError(f"{name}: not a transcript in Whisper's JSON: {error}") from error
    for word in words:
        if re.search("[\ud800-\udfff]", word.word):
            raise SailError(f"{name}: the word {word.word!a} is not UTF-8 text; save the file as UTF-8")
    return words


def _read_subtitles(path: Path) -> list[Word]:
    import webvtt

    kind = path.suffix.lower().removeprefix(".")
    content = _read_bytes(path)
    if not content.strip():  # what Whisper writes for silence
        return []
    try:
        subtitles = webvtt.from_buffer(io.BytesIO(content), kind)
    except UnicodeError as error:
        raise SailError(f"{path}: not UTF-8 text (Windows' ANSI?); save it as UTF-8") from error
    except webvtt.WebVTTError as error:
        raise SailError(f"{path}: not an {kind.upper()} file, or its first cue is broken: {error}") from error
    if subtitles.parse_issues:  # to skip a broken cue would lose its words
        raise SailError(f"{path}, {subtitles.parse_issues[0]!s:.200}")
    words = []
    for cue in subtitles.captions:
        start, end = cue.start_in_milliseconds / 1000, cue.end_in_milliseconds / 1000
        words += as_cue(untimed_words(re.sub(r"\n\s*\n", "\n", cue.text), start, max(start, end)))
    return words


def read_ctm(path: Path) -> Mapping[str, Sequence[Word]]:
    """Each recording's words, by its id."""
    return _parsed_ctm(path, hashlib.sha256(_read_bytes(path)).digest())


@lru_cache(1)  # a batch asks once for each recording
def _parsed_ctm(path: Path, _: bytes) -> dict[str, list[Word]]:
    found: dict[str, list[Word]] = defaultdict(list)
    for line in read_lines(path):
        line.require("recording channel start duration word [confidence]", 5, 8)
        start, duration = line.seconds(line.fields[2], "start"), line.seconds(line.fields[3], "duration")
        found[line.fields[0]].append(Word(start, round(start + duration, 6), line.text.split()[4]))
    return {safe_id(name): words for name, words in found.items()}


def _ctm_words(path: Path, recording: str) -> list[Word]:
    """A file about one recording serves it, whatever it calls it."""
    found = read_ctm(path)
    if len(found) > 1 and recording not in found:
        raise SailError(f"{path}: no words for {recording}; it names {len(found)} other recordings")
    return shipped(CueLimits)(usually_spaced(found.get(recording) or next(iter(found.values()), [])))


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise SailError(f"{path}: cannot read: {error.strerror}") from error
