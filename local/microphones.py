"""Corpora keep each microphone in a file of its own. These are joined as the channels of one recording."""

from collections.abc import Sequence
from pathlib import Path

from sail.io.audio import Audio, AudioFile
from sail.spatial.alignment import Microphones

from .files import FileIndex
from .inventory import Missing, listing


def in_step(files: Sequence[Path]) -> Audio:
    """Files that one device recorded, so that they need no alignment."""
    sources = [AudioFile(file) for file in files]
    return sources[0] if len(sources) == 1 else Microphones(sources, align=False)


class MicrophoneFinder:
    """Finds a recording's microphones. It runs on those that are there, and a note names the others."""

    def __init__(self, index: FileIndex, suffix: str) -> None:
        self._index, self._suffix = index, suffix  # the corpus's own, for messages
        self._lacking: list[str] = []

    def find(self, stems: Sequence[str]) -> Audio:
        files = {stem: self._index.find_audio(stem) for stem in stems}
        absent = [stem + self._suffix for stem, file in files.items() if file is None]
        if len(absent) == len(files):
            raise Missing(f"no audio ({listing(absent, 2)})")
        self._lacking += absent
        return in_step([file for file in files.values() if file])

    def notes(self) -> list[str]:
        note = f"Recordings run without these microphones, which are missing: {listing(self._lacking)}."
        return [note] * bool(self._lacking)
