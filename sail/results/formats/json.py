"""Our JSON, which holds everything but the audio. It is the one format besides RTTM that is read back."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from sail.errors import SailError
from sail.io.text import MAX_SECONDS
from sail.results.document import Document
from sail.settings import shipped
from sail.transcripts.reading import read_json
from sail.transcripts.words import CueLimits, Word, as_cue, spaced_as_in, text_of, usually_spaced
from sail.turns import Turn


def write(document: Document) -> str:
    """One line for each turn and word, so that people can read and edit it."""
    entries = []
    for key, value in content(document).items():
        rows = ",\n".join(f"    {_dumps(row)}" for row in value) if key in ("turns", "words") else ""
        entries.append(f'  "{key}": ' + (f"[\n{rows}\n  ]" if rows else _dumps(value)))
    return "{\n" + ",\n".join(entries) + "\n}\n"


def content(document: Document) -> dict[str, Any]:
    turns = [
        {**turn._asdict(), "confidence": None if confidence is None else round(confidence, 3)}
        for turn, confidence in zip(document.turns, document.confidences, strict=True)
    ]
    duration = None if document.duration is None else round(document.duration, 6)
    head = {"id": document.id, "duration": duration, "system": document.system}
    if document.words is None:
        return {**head, "speakers": document.speakers, "turns": turns}
    words = [
        {key: getattr(word, key) for key in ("start", "end", "word", "speaker")} for word in document.words
    ]
    # The text keeps what the words do not: the spaces, the line breaks, and a blank line between cues.
    return {
        **head,
        "speakers": document.speakers,
        "turns": turns,
        "words": words,
        "text": text_of(document.words),
    }


def read(path: Path) -> Document:
    found = read_json(path)
    if not isinstance(found, dict) or not isinstance(found.get("turns"), list):
        raise SailError(f"{path}: it has no list of `turns`; if it is a transcript, give it as --transcript")
    try:
        turns = [Turn(*_span(row), _text(row, "speaker")) for row in found["turns"]]
        confidences = [
            _number(row, "confidence", 1) if _has(row, "confidence") else None for row in found["turns"]
        ]
        words = None
        if _has(found, "words"):
            words = [Word(*_span(row), _text(row, "word"), _text(row, "speaker")) for row in found["words"]]
            words = _spaced(words, str(found.get("text", "")))
        duration = _number(found, "duration") if _has(found, "duration") else None
        name, system = (_text(found, key) if _has(found, key) else None for key in ("id", "system"))
    except (TypeError, ValueError) as error:
        raise SailError(f"{path}: not JSON as `sail diarize` writes it: {error}") from error
    if silent := {word.speaker for word in words or ()} - {turn.speaker for turn in turns if turn.duration}:
        raise SailError(f"{path}: {min(silent)!r} has words but no turn; `--rename OLD=NEW` changes both")
    return Document(name or path.stem, duration, system, turns, confidences, words)


def _spaced(words: list[Word], text: str) -> list[Word]:
    """The words may have been edited since the text was written. Then they count, and it does not."""
    spaced = spaced_as_in(text, words)
    if [replace(word, before=" ") for word in spaced] == words and text_of(spaced) == text:
        return as_cue(spaced)
    return shipped(CueLimits)(usually_spaced(words))


def _dumps(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=float)


def _has(row: Any, key: str) -> bool:
    return isinstance(row, dict) and row.get(key) is not None


def _span(row: Any) -> tuple[float, float]:
    start, end = _number(row, "start"), _number(row, "end")
    if end < start:
        raise ValueError(f"the end lies before the start in {row!r:.100}")
    return start, end


def _number(row: Any, key: str, most: float = MAX_SECONDS) -> float:
    if not (_has(row, key) and type(row[key]) in (int, float) and 0 <= row[key] <= most):
        raise ValueError(f"`{key}` must be a number from 0 to {most:,.0f} in {row!r:.100}")
    return float(row[key])


def _text(row: Any, key: str) -> str:
    if not (_has(row, key) and isinstance(row[key], str) and row[key].strip()):
        raise ValueError(f"`{key}` must be text in {row!r:.100}")
    return " ".join(row[key].encode().decode().split())  # encoding refuses what is not UTF-8
