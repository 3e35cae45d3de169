"""Lhotse's manifests of recordings and of supervisions: JSON or JSON lines, perhaps packed with gzip.

A recording has sources, each a file or a command that gives some of its channels. A supervision is a turn.
"""

import gzip
import json
import os
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sail import turns
from sail.errors import SailError
from sail.io.audio import Audio, AudioFile, AudioPipe
from sail.io.data_dir import located
from sail.io.ids import distinct_names, safe_id
from sail.io.rttm import as_field
from sail.io.text import MAX_SECONDS
from sail.spatial.alignment import Microphones
from sail.turns import Annotation, Mark, Turn

from .inventory import Missing
from .pairing import Entry

_SUFFIXES = (".jsonl", ".jsonl.gz", ".json", ".json.gz")
_HARMLESS_TRANSFORMS = ("Resample", "Volume")  # these move no time, and systems hear the same without them


class Record(NamedTuple):
    file: Path
    place: str  # the file, and the line or the item
    fields: dict[str, Any]

    def get(self, name: str, kind: Any) -> Any:
        if not isinstance(value := self.fields.get(name), kind):
            cause = "is absent" if value is None else f"cannot be {value!r:.60}"
            raise SailError(f"{self.place}: its {name} {cause}")
        return value

    def seconds(self, name: str, least: float) -> float:
        if not least <= (value := self.get(name, int | float)) <= MAX_SECONDS:
            raise SailError(f"{self.place}: its {name} {value!r:.40} is not a time in seconds")
        return float(value)


def manifest_kind(path: Path) -> str | None:
    """`recordings`, `supervisions` or None, by the first record. Cuts, features and other JSON are None."""
    if not path.name.casefold().endswith(_SUFFIXES):
        return None
    try:
        fields = next((record.fields for record in _records(path)), {})
    except SailError:
        if ".jsonl" in path.name and ("recordings" in path.name or "supervisions" in path.name):
            raise
        return None
    if {"sources", "sampling_rate"} <= fields.keys():
        return "recordings"
    is_supervision = {"id", "recording_id", "duration"} <= fields.keys() and "type" not in fields
    return "supervisions" if is_supervision else None


def read_manifests(recordings: Sequence[Path], supervisions: Sequence[Path]) -> tuple[list[Entry], list[str]]:
    """The recordings, and a line for each that cannot be read. No command is run and no audio is opened."""
    listed = _by_id(recordings)
    spoken = defaultdict(list)
    for record in _by_id(supervisions, "recording_id").values():
        spoken[record.get("recording_id", str)].append(record)
    entries, gaps = [], []
    for name, record in zip(distinct_names([key for (key,) in listed]), listed.values(), strict=True):
        key = record.fields["id"]
        own = _turns(spoken.pop(key, []))
        speech = turns.speech(own) if own else None
        try:
            entries.append(Entry(name, key, _audio(record), record.file.parent, _reference(own), speech))
        except Missing as cause:
            gaps.append(f"{name}: {cause}")
    gaps += [
        f"{safe_id(key)}: no recording for its supervisions in {own[0].file}" for key, own in spoken.items()
    ]
    return entries, gaps


def _by_id(files: Iterable[Path], *further_keys: str) -> dict[tuple[str, ...], Record]:
    found: dict[tuple[str, ...], Record] = {}
    for file in files:
        for record in _records(file):
            first = found.setdefault(tuple(record.get(key, str) for key in ("id", *further_keys)), record)
            if first.fields != record.fields:
                raise SailError(
                    f"{first.place} and {record.place} have the same id, but differ: keep only one of them"
                )
    return found


def _records(path: Path) -> Iterator[Record]:
    name, place = path.name.casefold(), str(path)
    try:
        with (gzip.open if name.endswith(".gz") else open)(path, "rt", encoding="utf-8-sig") as file:
            if name.removesuffix(".gz").endswith(".jsonl"):
                for number, line in enumerate(file, 1):
                    place = f"{path}, line {number}"
                    if line := line.lstrip("\ufeff").strip():
                        yield _record(path, place, json.loads(line))
            elif isinstance(items := json.load(file), list):
                for number, item in enumerate(items, 1):
                    yield _record(path, f"{path}, item {number}", item)
    except (OSError, EOFError, zlib.error, ValueError, RecursionError) as error:
        raise SailError(f"{place}: cannot be read as JSON in UTF-8: {error}") from error


def _record(file: Path, place: str, fields: object) -> Record:
    if not isinstance(fields, dict):
        raise SailError(f"{place}: expected a JSON object, found {fields!r:.40}")
    return Record(file, place, fields)


def _audio(record: Record) -> Audio:
    """The channels of `channel_ids`, or else all. Lhotse takes a recording's sources to be in step."""
    for transform in record.get("transforms", list | None) or ():
        name = _record(record.file, record.place, transform).get("name", str)
        if name not in _HARMLESS_TRANSFORMS:
            raise Missing(
                f"lhotse's transform {name} is not applied; save the audio with it ({record.place})"
            )
    wanted = record.get("channel_ids", list | None)
    parts: list[Audio] = []
    for fields in record.get("sources", list):
        source = _record(record.file, record.place, fields)
        channels = source.get("channels", list)
        picked = [index for index, channel in enumerate(channels) if wanted is None or channel in wanted]
        if picked and len(picked) == len(channels):
            parts.append(_source(source, None))
        else:
            parts += [_source(source, index) for index in picked]
    if not parts:
        raise SailError(f"{record.place}: none of its sources has one of its channels")
    return parts[0] if len(parts) == 1 else Microphones(parts, align=False)


def _source(source: Record, channel: int | None) -> Audio:
    kind = source.get("type", str)
    if kind == "command":
        return AudioPipe(source.get("source", str), channel)
    if kind != "file":
        raise Missing(f"only sources of type file or command are read, not {kind!r:.40} ({source.place})")
    path = located(source.get("source", str), source.file)
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        raise Missing(f"no audio at {path}")
    return AudioFile(path, channel, plain_clock=True)  # lhotse counts samples, and so do its supervisions


def _turns(supervisions: Sequence[Record]) -> list[Turn]:
    """The speaker is empty where lhotse has none. Channels are not told apart."""
    speakers = [record.get("speaker", str | int | None) for record in supervisions]
    names = ["" if speaker is None else str(speaker) for speaker in speakers]
    distinct = sorted(set(names) - {""})
    fields = {name: as_field(name) for name in distinct}
    if len(set(fields.values())) < len(fields):
        fields = dict(zip(distinct, distinct_names(distinct), strict=True))
    spoken = []
    for record, name in zip(supervisions, names, strict=True):
        start = record.seconds("start", -MAX_SECONDS)  # lhotse lets a turn begin before its recording
        end = round(start + record.seconds("duration", 0), 9)
        spoken.append(Turn(max(0.0, start), max(0.0, end), fields.get(name, "")))
    return spoken


def _reference(spoken: Sequence[Turn]) -> Annotation | None:
    """Speech that has no speaker cannot be scored."""
    named = tuple(turn for turn in spoken if turn.speaker)
    marks = tuple(Mark(start, end, "NOSCORE") for start, end, speaker in spoken if not speaker)
    return Annotation(named, marks) if named else None
