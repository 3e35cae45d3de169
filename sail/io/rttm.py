"""RTTM: `SPEAKER recording channel onset duration <NA> <NA> speaker <NA> <NA>`, and NIST's other records."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from sail.errors import SailError
from sail.io.text import Line, format_seconds, read_lines
from sail.turns import Annotation, Mark, Turn

logger = logging.getLogger(__name__)

_LAYOUT = "type recording channel onset duration <NA> <NA> speaker [<NA> <NA>]"
_SHIFTED = f"expected `{_LAYOUT}` (has a name a space in it? Write _ for it)"
# The kinds of mark, each with a subtype that md-eval accepts for it.
_SUBTYPES = {"NOSCORE": "<NA>", "NON-LEX": "other", "LEXEME": "lex", "SEGMENT": "<NA>"}
# Like SEGMENT, these only widen the region that is scored when there is no UEM.
_METADATA = ("SU", "EDIT", "FILLER", "IP", "CB", "A/P")
_IGNORED = ("SPKR-INFO", "NON-SPEECH", "NO_RT_METADATA")
# As programs write an empty field. `Na` and `Nan` are names.
_ABSENT = re.compile(r"(?i:<n/?a>|n/a|none|null)|NA|na|NAN|NaN|nan|-")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?\*?", re.IGNORECASE)


def read_rttm(path: Path) -> dict[str, Annotation]:
    """Each recording's records, in the order written. Channels are not told apart."""
    turns: dict[str, list[Turn]] = defaultdict(list)
    marks: dict[str, list[Mark]] = defaultdict(list)
    channels: dict[str, set[str]] = defaultdict(set)
    turn_lines = []
    for line in read_lines(path):
        line.require(_LAYOUT, 8, 16)  # more are two records, from files joined without a last newline
        kind, recording, channel = line.fields[0].upper(), line.fields[1], line.fields[2]
        if kind == "SPEAKER":
            start, end = _times(line)
            turns[recording].append(Turn(start, end, _speaker(line)))
            channels[recording].add(channel.lower())
            turn_lines.append(line)
        elif kind in _SUBTYPES or kind in _METADATA:
            marks[recording].append(Mark(*_times(line), kind if kind in _SUBTYPES else "SEGMENT"))
        elif kind not in _IGNORED:
            raise line.error(f"unknown record type {line.fields[0][:40]!r}; a turn starts with SPEAKER")
    _check_numbered_names(turn_lines)
    if pooled := [recording for recording, used in channels.items() if len(used) > 1]:
        logger.warning("%s: the channels of %s are taken as one recording", path, ", ".join(pooled))
    return {name: Annotation(tuple(turns[name]), tuple(marks[name])) for name in [*{**turns, **marks}]}


def as_field(name: str) -> str:
    """A name with `_` for each run of white space, since white space separates RTTM's fields."""
    return "_".join(name.split())


def format_rttm(recordings: Mapping[str, Annotation | Sequence[Turn]]) -> str:
    """Ten fields a line, on channel 1, with recordings and turns in the order given."""
    lines = []
    for recording, content in recordings.items():
        annotation = content if isinstance(content, Annotation) else Annotation(tuple(content))
        for name in {recording, *(turn.speaker for turn in annotation.turns)}:
            if name.split() != [name]:
                raise SailError(f"the name {name!r} cannot be an RTTM field: it is empty or has white space")
        records = [("SPEAKER", start, end, "<NA>", speaker) for start, end, speaker in annotation.turns]
        records += [(kind, start, end, _SUBTYPES[kind], "<NA>") for start, end, kind in annotation.marks]
        for kind, start, end, subtype, speaker in records:
            # Edges are rounded, not durations, so that turns which touch still do.
            times = f"{format_seconds(start)} {format_seconds(round(end, 6) - round(start, 6))}"
            lines.append(f"{kind} {recording} 1 {times} <NA> {subtype} {speaker} <NA> <NA>\n")
    return "".join(lines)


def _times(line: Line) -> tuple[float, float]:
    onset, duration = line.fields[3:5]
    if duration.upper() == "<NA>" and line.fields[0].upper() != "SPEAKER":
        duration = "0"
    # NIST puts a star after a time that was estimated.
    start = line.seconds(onset.removesuffix("*"), "onset")
    return start, round(start + line.seconds(duration.removesuffix("*"), "duration"), 9)


def _speaker(line: Line) -> str:
    """Field 8, unless the fields around it show that a name with a space in it has shifted them."""
    subtype, speaker, confidence = line.fields[6], line.fields[7], _confidence(line)
    is_confidence = _ABSENT.fullmatch(confidence) or (
        _NUMBER.fullmatch(confidence)
        and len(line.fields) < 11
        and speaker != "<NA>"
        and (confidence in ("0", "1") or not confidence.isdecimal())  # a probability, and not `Speaker 2`
    )
    if not (_ABSENT.fullmatch(subtype) and is_confidence):
        raise line.error(_SHIFTED)
    return speaker


def _check_numbered_names(lines: Sequence[Line]) -> None:
    """`Speaker 0` and `Speaker 1` look like one speaker with two confidences. Real ones have fractions."""
    confidences = {_confidence(line) for line in lines}
    if any(_NUMBER.fullmatch(confidence) for confidence in confidences - {"0", "1"}):
        return
    numbers: dict[tuple[str, str], str] = {}
    for line in lines:
        number = _confidence(line) if _confidence(line).isdecimal() else ""
        if numbers.setdefault((line.fields[1], line.fields[7]), number) != number:
            raise line.error(_SHIFTED)


def _confidence(line: Line) -> str:
    return line.fields[8] if len(line.fields) > 8 else "<NA>"
