"""SRT and WebVTT. Without a transcript, each turn is a cue that shows its speaker's name."""

import re
from collections.abc import Callable

import webvtt

from sail.results.document import Document, labelled
from sail.transcripts.words import Cue

# SRT has no escapes. An invisible word joiner after the bracket keeps players from obeying these.
_SRT_MARKUP = re.compile(r"<(?=/?\s*([bius]|br|font)\b)|\{(?=\\)", re.IGNORECASE)


def srt(document: Document) -> str:
    def text(cue: Cue) -> str:
        return webvtt.escape(_SRT_MARKUP.sub("\\g<0>\u2060", labelled(cue)))

    return _subtitles(document, text).to_string("srt")


def vtt(document: Document) -> str:
    def text(cue: Cue) -> str:
        return f"<v {webvtt.escape(cue.speaker)}>{webvtt.escape(cue.text or cue.speaker)}"

    return _subtitles(document, text).to_string("vtt")


def _subtitles(document: Document, text: Callable[[Cue], str]) -> webvtt.WebVTT:
    cues = document.cues()  # one that lasts no time would not be valid
    return webvtt.WebVTT(
        captions=[webvtt.Caption(cue.start, max(cue.end, cue.start + 0.001), text(cue)) for cue in cues]
    )
