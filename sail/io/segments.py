"""Kaldi's `segments`: `utterance recording start end [channel]`, read as `extract-segments` does."""

import re
from pathlib import Path
from typing import NamedTuple

from sail.io.audio import MAX_HOURS
from sail.io.text import Line, read_table

# An end of -1 is the end of the audio. No audio lasts beyond this, so cutting to the audio gives that end.
OPEN_END = MAX_HOURS * 3600.0
_MINUS_ONE = re.compile(r"-1(\.0*)?(e[-+]?0+)?", re.IGNORECASE)


class Segment(NamedTuple):
    utterance: str
    recording: str
    start: float
    end: float
    channel: int | None  # counted from 0


def read_segments(path: Path) -> list[Segment]:
    return [
        _segment(line) for line in read_table(path, "utterance recording start end [channel]", 4, 5).values()
    ]


def _segment(line: Line) -> Segment:
    utterance, recording, start, end, *channel = line.fields
    span = (line.seconds(start, "start"), OPEN_END) if _MINUS_ONE.fullmatch(end) else line.span(2)
    if channel and not re.fullmatch("[0-9]{1,4}", channel[0]):
        raise line.error(f"the channel {channel[0][:40]!r} is not a whole number, counted from 0")
    return Segment(utterance, recording, *span, int(channel[0]) if channel else None)
