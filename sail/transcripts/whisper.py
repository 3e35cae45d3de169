"""The JSON of Whisper and its relatives. A `?` marks what may be missing.

- Whisper, faster-whisper, whisperX: `segments`, or that list alone, of {start, end, text, words?};
  a word is {word, start?, end?}.
- whisper.cpp: `transcription`, of {offsets: {from, to}, text, tokens?}, in milliseconds.
- Hugging Face's pipeline: `chunks`, of {timestamp: [start, end], text}.
- OpenAI's API, and our own JSON: `words` at the top, beside the `text`.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import Any

from sail.io.text import MAX_SECONDS
from sail.settings import shipped
from sail.transcripts.words import (
    NEW_CUE,
    CueLimits,
    Word,
    as_cue,
    is_unspaced,
    spaced_as_in,
    text_of,
    untimed_words,
    usually_spaced,
)

_LISTS = ("segments", "transcription", "chunks", "words")
# whisper.cpp's own marks, such as [_BEG_], and tokens that are only some bytes of a character.
_NOT_TEXT = re.compile(r"\[_\w+\]|<\|\w+\|>|.*[\udc80-\udcff\ufffd].*")
_SECONDS_A_CHARACTER = 0.07  # for a last segment that has no end


def whisper_words(content: Any) -> list[Word]:
    """Raises ValueError, which says what is wrong."""
    content = {"segments": content} if isinstance(content, list) else content
    if not isinstance(content, dict) or not any(isinstance(content.get(key), list) for key in _LISTS):
        raise ValueError(f"it has no list called {', '.join(_LISTS)}, so no times")
    segments = _entries(next((content[key] for key in _LISTS[:3] if content.get(key)), []))
    if content.get("words"):
        text = NEW_CUE.join(map(_text, segments)) or str(content.get("text", ""))
        return _stream(text, _given(content["words"]))
    if "transcription" in content and _has_one_word_each(segments):
        return _stream("", _joined(segments))
    if _has_one_word_each(segments):
        return _stream("".join(map(_text, segments)) if "chunks" in content else "", _given(segments))
    return [word for segment in segments for word in _cue(segment)]


def _has_one_word_each(segments: list[dict[str, Any]]) -> bool:
    """Some programs give word times as segments. In a script without spaces, a word is a few characters."""
    texts = [_text(segment).strip() for segment in segments]
    is_short = (len(untimed_words(text, 0, 0)) <= (4 if is_unspaced(text[:1]) else 1) for text in texts)
    return len(texts) > 1 and all(is_short) and not any(segment.get("words") for segment in segments)


def _stream(text: str, words: list[Word]) -> list[Word]:
    if words and all(word.estimated for word in words):
        raise ValueError("no word has a time")
    words = _bounded(spaced_as_in(text, words), 0, max((word.end for word in words), default=0))
    return as_cue(words) if NEW_CUE in text else shipped(CueLimits)(words)


def _cue(segment: dict[str, Any]) -> list[Word]:
    text, (start, end) = re.sub(r"\n\s*\n", "\n", _text(segment)), _times(segment)
    tokens = segment.get("tokens") if "offsets" in segment else None
    words = _joined(tokens) if tokens else _given(segment.get("words") or [])
    if tokens and text_of(spaced_as_in(text, words)).split() != text.split():
        words = []
    timed = [word for word in words if not word.estimated]
    if start is None and not timed:
        raise ValueError(f"the segment {text[:40]!r} has no start")
    start = timed[0].start if start is None else start
    end = start + _SECONDS_A_CHARACTER * len(text) if end is None else end
    return as_cue(_bounded(spaced_as_in(text, words), start, end))


def _given(entries: Any) -> list[Word]:
    """One word for each entry."""
    words: list[Word] = []
    for entry in _entries(entries):
        if text := " ".join(_text(entry).split()):
            start, end = _times(entry)
            words.append(Word(start or 0, end or start or 0, text, estimated=start is None))
    return usually_spaced(words)


def _joined(tokens: Any) -> list[Word]:
    """whisper.cpp's tokens as words: one that has no space before it is the rest of the last."""
    words: list[Word] = []
    for token in _entries(tokens):
        text = _text(token)
        for word in [] if _NOT_TEXT.fullmatch(text) else _given([token]):
            if words and not (text[0].isspace() or (text[0].isalnum() and is_unspaced(text[0]))):
                words[-1] = replace(words[-1], end=max(word.end, words[-1].end), word=words[-1].word + text)
            else:
                words.append(replace(word, before=" " * text[0].isspace()))
    return words


def _bounded(words: list[Word], start: float, end: float) -> list[Word]:
    """A word without times lies between its timed neighbours, or the edges of its segment."""
    runs = [list(run) for _, run in groupby(words, lambda word: word.estimated)]
    for number, run in enumerate(runs):
        if run[0].estimated:
            last = runs[number + 1][0].start if number + 1 < len(runs) else end
            first = runs[number - 1][-1].end if number else min(start, last)
            runs[number] = [replace(word, start=first, end=max(first, last)) for word in run]
    return [word for run in runs for word in run]


def _entries(entries: Iterable[Any]) -> list[dict[str, Any]]:
    # faster-whisper's words were named tuples before version 1.1, and JSON makes lists of those.
    named: list[Any] = [
        dict(zip(("start", "end", "word"), entry, strict=False)) if isinstance(entry, list) else entry
        for entry in (entries if isinstance(entries, list) else [None])
    ]
    if not all(isinstance(entry, dict) for entry in named):
        raise ValueError(f"expected a list of segments or of words, not {entries!r:.80}")
    return named


def _text(entry: dict[str, Any]) -> str:
    text = entry.get("word", entry.get("text", "" if "words" in entry else None))
    if not isinstance(text, str):
        raise ValueError(f"no `text` or `word` in {entry!r:.80}")
    return text


def _times(entry: dict[str, Any]) -> tuple[float | None, float | None]:
    match entry:
        case {"offsets": {"from": start, "to": end}}:
            unit = 1000
        case {"timestamp": [start, end]}:
            unit = 1
        case _:
            start, end, unit = entry.get("start"), entry.get("end"), 1
    start, end = _seconds(start, unit), _seconds(end, unit)
    return start, end if start is None or end is None else max(start, end)


def _seconds(value: Any, unit: int) -> float | None:
    if value is None or (isinstance(value, float) and math.isnan(value)):  # whisperX writes NaN
        return None
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or not -unit <= value <= MAX_SECONDS * unit
    ):
        raise ValueError(f"the time {value!r:.40} is not a number of seconds")
    return max(float(value) / unit, 0.0)
