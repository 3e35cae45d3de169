"""Kaldi data directories: text tables of one record a line, key first."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sail import intervals
from sail.dataset import Recording
from sail.errors import SailError
from sail.io.audio import AudioFile, AudioPipe
from sail.io.rttm import format_rttm
from sail.io.segments import read_segments
from sail.io.text import Line, read_table
from sail.io.uem import format_uem
from sail.turns import Turn

# Kaldi reads these endings as a command, a byte offset and a range of rows.
_SPECIAL_ENDING = re.compile(r"(\||:\d+|\]|\s)\Z")
_PARENTS_TRIED = 3  # from <recipe>/data/<set>/wav.scp up to <recipe>, where Kaldi's scripts are run


class DataDir(NamedTuple):
    audio: dict[str, AudioFile | AudioPipe]  # by the keys of wav.scp; a file may not exist
    segments: dict[str, list[Turn]]  # by recording; the speaker is that of utt2spk, or else the utterance
    has_speakers: bool  # whether utt2spk names people; in diarization directories it names the recordings


def read_data_dir(folder: Path) -> DataDir:
    """wav.scp and, where they exist, segments and utt2spk. No command is run and no audio is opened.

    A recording whose segments all name one channel is that channel. Any other keeps all its channels.
    """
    audio = read_wav_scp(folder / "wav.scp")
    if not (folder / "segments").exists():
        return DataDir(audio, {}, False)
    table = folder / "utt2spk"
    speakers = read_table(table, "utterance speaker", 2, 2) if table.exists() else None
    segments, channels = defaultdict(list), defaultdict(set)
    has_speakers = False
    for utterance, recording, start, end, channel in read_segments(folder / "segments"):
        if speakers is not None and utterance not in speakers:
            raise SailError(f"{table}: no line for this utterance of segments: {utterance[:120]!r}")
        speaker = utterance if speakers is None else speakers[utterance].fields[1]
        segments[recording].append(Turn(start, end, speaker))
        channels[recording].add(channel)
        has_speakers |= speaker not in (utterance, recording)
    for recording, named in channels.items():
        if recording in audio and len(named) == 1 and None not in named:
            audio[recording] = replace(audio[recording], channel=named.pop())
    return DataDir(audio, dict(segments), has_speakers)


def read_wav_scp(path: Path) -> dict[str, AudioFile | AudioPipe]:
    """Only a line that the user ended with a pipe sign becomes a command."""
    return {key: _source(line) for key, line in read_table(path, "recording path, or command |", 2).items()}


def located(name: str, table: Path) -> Path:
    """A file that a table names. A relative name counts from the current folder, or from near the table."""
    roots = [Path.cwd(), *list(table.absolute().parents)[:_PARENTS_TRIED]]
    places = [root / os.path.expanduser(name) for root in roots]
    return next(filter(os.path.exists, places), places[0])


def is_plain_scp_path(path: Path) -> bool:
    """Whether Kaldi, its shell scripts and lhotse all take this wav.scp value for just that file."""
    return _is_writable(path) and not re.search(r"[\s|]", str(path))


def format_data_dir(
    recordings: Sequence[Recording], sources: Mapping[str, Path | AudioPipe], seconds: Mapping[str, float]
) -> dict[str, str]:
    """The text of each file, by name. Each recording is one utterance, and is its own speaker.

    `sources` are the values of wav.scp, with absolute paths. `seconds` is read for recordings with no UEM.
    """
    ordered = {recording.id: recording for recording in sorted(recordings, key=lambda each: each.id)}
    if len(ordered) < len(recordings):
        raise SailError("two recordings of one set have the same id")
    values = {key: sources[key] for key in ordered}
    for value in values.values():
        if isinstance(value, Path) and not _is_writable(value):
            raise SailError(f"{str(value)!r} cannot stand in wav.scp: Kaldi would not take it for a file")
    identity = format_table({key: key for key in ordered})
    references = {key: recording.reference for key, recording in ordered.items()}
    regions = {
        key: intervals.union([0, seconds[key]]) if recording.uem is None else recording.uem
        for key, recording in ordered.items()
    }
    counts = {key: len({turn.speaker for turn in each.turns}) for key, each in references.items()}
    return {
        "wav.scp": format_table(values),
        "utt2spk": identity,
        "spk2utt": identity,
        "ref.rttm": format_rttm(references),
        "all.uem": format_uem(regions),
        "reco2num_spk": format_table(counts),
    }


def format_table(rows: Mapping[str, object]) -> str:
    """`key value` lines in Kaldi's order, that of the C locale, which for UTF-8 is that of code points."""
    return "".join(f"{key} {rows[key]}\n" for key in sorted(rows))


def _is_writable(path: Path) -> bool:
    """Spaces inside are allowed here, since the work folder may have one and Kaldi's programs read them."""
    return path.is_absolute() and str(path).isprintable() and not _SPECIAL_ENDING.search(str(path))


def _source(line: Line) -> AudioFile | AudioPipe:
    value = line.text.split(maxsplit=1)[-1]  # not from the fields: a path keeps its spaces and its bytes
    if value.endswith("|"):
        if not value[:-1].strip():
            raise line.error("there is no command before the pipe sign")
        return AudioPipe(value[:-1].rstrip())
    if len(value) > 2 and value[0] == value[-1] == '"':  # as spreadsheets and "Copy as path" write it
        value = value[1:-1]
    path = located(value, line.path)
    if not os.path.exists(path) and (value == "-" or _SPECIAL_ENDING.search(value)):  # noqa: PTH110
        raise line.error("standard input and offsets into archives are not read; write a command ending in |")
    return AudioFile(path)
