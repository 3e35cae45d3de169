"""The store of voices: a folder with one JSON file for each enrolled recording.

A file is named by its content, appears by a rename and is never changed. So a crash leaves the store whole,
writers need no lock, and enrolling a recording twice counts it once.
"""

import hashlib
import json
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sail import gaussian
from sail.activity.clear_speech import MIN_SECONDS
from sail.arrays import Floats
from sail.errors import SailError
from sail.io.atomic import write_text
from sail.io.audio import Audio
from sail.io.ids import safe_id
from sail.io.text import read_text
from sail.voices.model import FRONT_END, seconds_of, voice_of

VERSION = 1
UNKNOWN = "unknown"
MAX_NAME_LENGTH = 200
_FORMAT = "sail-voice"
_SUFFIX = ".voice.json"


@dataclass(frozen=True)
class VoiceStore:
    names: tuple[str, ...]  # sorted
    voices: Floats  # for each name, the statistics of all its recordings

    @classmethod
    def open(cls, folder: Path) -> "VoiceStore":
        pooled = _read_folder(folder)
        if not pooled:
            raise SailError(f"{folder}: no voices there; add one with `sail enroll --voices DIR NAME AUDIO`")
        names = tuple(sorted(pooled))
        return cls(names, np.stack([pooled[name] for name in names]))


def check_writable(folder: Path) -> None:
    """Refuse to add to a store that this release could not read afterwards."""
    if folder.exists():
        _read_folder(folder)


def enroll(folder: Path, name: str, audio: Audio) -> bool:
    """Add a recording of one speaker under `name`. False if the store had it already."""
    name = checked_name(name)
    voice = voice_of(FRONT_END.extract(audio))
    if seconds_of(voice) < MIN_SECONDS:
        raise SailError(f"{audio}: under {MIN_SECONDS:g} s of speech, too little to enrol")
    record = {"format": _FORMAT, "version": VERSION, "name": name, "statistics": voice.tolist()}
    text = json.dumps(record, ensure_ascii=False) + "\n"
    path = folder / f"{safe_id(name)}-{hashlib.sha256(text.encode()).hexdigest()[:16]}{_SUFFIX}"
    if path.exists():
        return False
    write_text(path, text)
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


def _read_folder(folder: Path) -> dict[str, Floats]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise SailError(f"{folder}: cannot open the store of voices: {error.strerror}") from error
    pooled: dict[str, Floats] = {}
    for path in paths:
        if path.name.endswith(_SUFFIX) and not path.name.startswith("."):
            name, voice = _read_voice(path)
            pooled[name] = pooled.get(name, 0) + voice
    return pooled


def _read_voice(path: Path) -> tuple[str, Floats]:
    try:
        record = json.loads(read_text(path))
        if record["format"] != _FORMAT:
            raise ValueError("another format")
        if record["version"] != VERSION:
            raise SailError(
                f"{path}: a voice of format version {record['version']!r}, and this release reads version "
                f"{VERSION}; upgrade sail-diarization"
            )
        voice = np.array(record["statistics"], np.float64)
        if voice.shape != (FRONT_END.num_ceps + 1,) * 2 or not np.isfinite(voice).all() or voice[0, 0] < 1:
            raise ValueError("impossible statistics")
        np.linalg.cholesky(gaussian.moments(voice)[1])
        try:
            return checked_name(record["name"]), voice
        except SailError as error:
            raise ValueError(error) from error
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        cause = f"no {error}" if isinstance(error, KeyError) else error
        raise SailError(f"{path}: a damaged voice ({cause}); delete it and enrol its audio again") from error
