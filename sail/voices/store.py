"""The store of voices: a folder with one JSON file for each enrolled recording.

A file is named by its content, appears by a rename and is never changed. So a crash leaves the store whole,
and writers need no lock. A recording that is enrolled again with a new model gets a second file, and still
counts once.
"""

import hashlib
import json
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from sail import gaussian
from sail.activity.clear_speech import MIN_SECONDS
from sail.arrays import Floats
from sail.errors import SailError
from sail.io.atomic import write_text
from sail.io.ids import safe_id
from sail.io.text import read_text
from sail.voices.voice import COARSE, FINE, FRONT_ENDS, Voice

VERSION = 2  # version 1 has only the coarse cepstra
UNKNOWN = "unknown"
MAX_NAME_LENGTH = 200
_FORMAT = "sail-voice"
_SUFFIX = ".voice.json"


@dataclass(frozen=True)
class VoiceStore:
    voices: Mapping[str, Voice]  # for each name in sorted order, the sum of its recordings

    @classmethod
    def open(cls, folder: Path) -> "VoiceStore":
        recordings = _read_folder(folder)
        if not recordings:
            raise SailError(f"{folder}: no voices there; add one with `sail enroll --voices DIR NAME AUDIO`")
        return cls({name: reduce(Voice.__add__, recordings[name]) for name in sorted(recordings)})


def check_writable(folder: Path) -> None:
    """Refuse to add to a store that this release could not read afterwards."""
    if folder.exists():
        _read_folder(folder)


def enroll(folder: Path, name: str, voice: Voice, source: str) -> bool:
    """Add one recording's voice under `name`. False if the store had it. `source` is for messages."""
    name = checked_name(name)
    if voice.seconds < MIN_SECONDS:
        raise SailError(f"{source}: under {MIN_SECONDS:g} s of speech, too little to enrol")
    for stored in _read_folder(folder).get(name, []) if folder.exists() else []:
        if _same_recording(stored, voice) and voice.sums.keys() <= stored.sums.keys():
            return False
    record = {
        "format": _FORMAT,
        "version": VERSION,
        "name": name,
        "statistics": voice.sums[COARSE].tolist(),
        "fine_statistics": voice.sums[FINE].tolist(),
        "embeddings": {kind: sums.tolist() for kind, sums in voice.sums.items() if kind not in FRONT_ENDS},
    }
    text = json.dumps(record, ensure_ascii=False) + "\n"
    write_text(folder / f"{safe_id(name)}-{hashlib.sha256(text.encode()).hexdigest()[:16]}{_SUFFIX}", text)
    return True


def checked_name(name: str) -> str:
    """The name in Unicode's composed form, with single spaces: one spelling, however it was typed."""
    if any(map(is_control, name)):
        raise SailError(f"the name {name!r} has a tab, a line break or something else that is not text")
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 1 <= len(name) <= MAX_NAME_LENGTH:
        raise SailError(f"a name must have 1 to {MAX_NAME_LENGTH} characters, not {len(name)}")
    if name.casefold() == UNKNOWN:
        raise SailError(f"{name!r} cannot be a name: it is what `sail identify` calls a stranger")
    return name


def is_control(character: str) -> bool:
    """Whether it would break a line of tab-separated UTF-8."""
    return unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")


def _same_recording(one: Voice, other: Voice) -> bool:
    """Equal except for rounding, which differs between processors and releases."""
    difference = np.linalg.norm(one.sums[COARSE] - other.sums[COARSE])
    return bool(difference <= 1e-4 * np.linalg.norm(one.sums[COARSE]))


def _read_folder(folder: Path) -> dict[str, list[Voice]]:
    """Each name's distinct recordings."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise SailError(f"{folder}: cannot open the store of voices: {error.strerror}") from error
    recordings: dict[str, list[Voice]] = defaultdict(list)
    sizes: dict[str, int] = {}
    for path in paths:
        if path.name.endswith(_SUFFIX) and not path.name.startswith("."):
            name, voice = _read_voice(path, sizes)
            for index, other in enumerate(recordings[name]):
                if _same_recording(other, voice):
                    recordings[name][index] = Voice({**voice.sums, **other.sums})
                    break
            else:
                recordings[name].append(voice)
    return recordings


def _read_voice(path: Path, sizes: dict[str, int]) -> tuple[str, Voice]:
    """`sizes` gathers the length of each model's vectors, which all files must share."""
    try:
        record = json.loads(read_text(path))
        if record["format"] != _FORMAT:
            raise ValueError("another format")
        if record["version"] not in range(1, VERSION + 1):
            raise SailError(
                f"{path}: a voice of format version {record['version']!r}, and this release reads versions "
                f"1 to {VERSION}; upgrade sail-diarization"
            )
        voice = _voice(record)
        for kind, sums in voice.sums.items():
            if sizes.setdefault(kind, len(sums)) != len(sums):
                raise ValueError(f"a vector of {len(sums)} numbers, where other files have {sizes[kind]}")
        try:
            return checked_name(record["name"]), voice
        except SailError as error:
            raise ValueError(error) from error
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        cause = f"no {error}" if isinstance(error, KeyError) else error
        raise SailError(f"{path}: a damaged voice ({cause}); delete it and enrol its audio again") from error


def _voice(record: dict[str, Any]) -> Voice:
    sums = {}
    if record["version"] > 1:
        sums = {model: _embedding_sum(numbers) for model, numbers in dict(record["embeddings"]).items()}
        sums[FINE] = _statistics(record["fine_statistics"], FINE)
    return Voice({**sums, COARSE: _statistics(record["statistics"], COARSE)})


def _statistics(numbers: Any, kind: str) -> Floats:
    statistics, size = np.array(numbers, np.float64), FRONT_ENDS[kind].num_ceps + 1
    if statistics.shape != (size, size) or not np.isfinite(statistics).all() or statistics[0, 0] < 1:
        raise ValueError("impossible statistics")
    np.linalg.cholesky(gaussian.moments(statistics)[1])
    return statistics


def _embedding_sum(numbers: Any) -> Floats:
    sums = np.array(numbers, np.float64)
    if sums.ndim != 1 or not 0 < np.linalg.norm(sums[1:]) <= 1.001 * sums[0] < np.inf:
        raise ValueError("an impossible sum of embeddings")
    return sums
