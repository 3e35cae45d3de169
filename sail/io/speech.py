"""Given speech regions, from an RTTM, an STM, a UEM, Kaldi's `segments` or a label file."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from sail import intervals, turns
from sail.errors import SailError
from sail.intervals import Intervals
from sail.io.ids import safe_id
from sail.io.labels import is_speech, read_lab
from sail.io.rttm import read_rttm
from sail.io.segments import read_segments
from sail.io.stm import read_stm
from sail.io.text import read_lines
from sail.io.uem import read_uem, regions_of

logger = logging.getLogger(__name__)

_KINDS = ("rttm", "stm", "uem", "lab", "segments")
_NUMBER = re.compile(r"-?[\d.](.*[\d.])?")  # loose, so that the format's own reader says what is wrong
_UEM_CHANNEL = re.compile(r"\d{1,2}|[AB]|<?NA>?", re.IGNORECASE)


def read_speech(path: Path, ids: Sequence[str], channel: int | None = None) -> dict[str, Intervals]:
    """The speech of each of `ids`. A file about one recording serves one id, whatever it calls it.

    With `channel`, the lines of a `segments` file that name another channel are left out.
    """
    found = _read_speech(path, ids, channel)
    if silent := [name for name, regions in found.items() if not len(regions)]:
        logger.warning("%s: it marks no speech in %s", path, ", ".join(silent))
    return found


def _read_speech(path: Path, ids: Sequence[str], channel: int | None) -> dict[str, Intervals]:
    if path.is_fifo():
        raise SailError(f"{path}: speech regions cannot come through a pipe; save them in a file")
    kind = _kind(path)
    if kind == "lab":
        if len(ids) > 1:
            raise SailError(
                f"{path}: a label file serves one recording, not {len(ids)}; use an RTTM or a UEM"
            )
        return dict.fromkeys(ids, read_lab(path))
    named = _by_recording(path, kind, channel)
    if len(ids) == 1 and len(named) <= 1:
        return {ids[0]: next(iter(named.values()), intervals.union([]))}
    found = regions_of(ids, {**{safe_id(name): rows for name, rows in named.items()}, **named})
    if absent := [name for name in ids if name not in found]:
        raise SailError(
            f"{path}: no speech regions for {', '.join(absent)}; it names {len(named)} recordings"
        )
    return found


def _by_recording(path: Path, kind: str, channel: int | None) -> dict[str, Intervals]:
    if kind == "uem":
        return read_uem(path)
    if kind == "segments":
        spans: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for segment in read_segments(path):
            is_heard = channel is None or segment.channel in (None, channel)
            spans[segment.recording] += [(segment.start, segment.end)] * is_heard
        return {name: intervals.union(pairs) for name, pairs in spans.items()}
    annotations = read_stm(path) if kind == "stm" else read_rttm(path)
    return {
        name: turns.speech(turn for turn in annotation.turns if is_speech(turn.speaker))
        for name, annotation in annotations.items()
    }


def _kind(path: Path) -> str:
    """The suffix or Kaldi's name. For another name (Audacity's `.txt`), what the first line looks like."""
    if (ending := path.name.rpartition(".")[2].lower()) in _KINDS:
        return ending
    first = next(read_lines(path), None)
    if first is None or first.fields[0].upper() == "SPEAKER":
        return "rttm"
    first.require("start end [label]`, `recording channel start end` or `SPEAKER ...", 2)
    count, numbers = len(first.fields), [bool(_NUMBER.fullmatch(field)) for field in first.fields]
    if count == 4 and all(numbers[2:]) and _UEM_CHANNEL.fullmatch(first.fields[1]):
        return "uem"
    if count in (4, 5) and all(numbers[2:]):
        return "segments"
    if all(numbers[:2]):
        return "lab"
    if count < 8:
        raise first.error(
            "not a line of an RTTM, of a UEM, or of Kaldi's segments, nor `start end [label]` in seconds"
        )
    return "rttm"
