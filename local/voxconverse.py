"""VoxConverse (Chung et al., 2020), version 0.3: debates and news from YouTube.

The references are `dev/<id>.rttm` and `test/<id>.rttm`, with no UEM. The audio comes apart from them, in one
archive for each set. The labels count its samples, so a copy in another format is read without timestamps.
"""

import re
from pathlib import Path

from sail.dataset import Dataset, Recording
from sail.io.audio import AudioFile

from . import settings
from .files import FileIndex
from .inventory import listing, required, size_notes, take_stock, with_notes
from .references import own_reference

_SIZES = {"dev": 216, "test": 232}
_ID = re.compile("[a-z]{5}")


def prepare(corpus_dirs: list[Path], scratch: Path) -> Dataset:
    index = FileIndex(corpus_dirs)
    wanted = [
        (part, name)
        for part in _SIZES
        for name in sorted({file.stem.casefold() for file in index.matching(f"{part}/*.rttm")})
        if _ID.fullmatch(name)
    ]
    settings.check_disjoint(" and ".join(map(str, index.folders)), wanted)

    def load(part: str, name: str) -> Recording:
        audio = required(index.find_audio(name), f"audio ({name}.wav)")
        reference = required(index.find(f"{part}/{name}.rttm"), f"reference ({name}.rttm)")
        return Recording(name, AudioFile(audio, plain_clock=True), own_reference(reference))

    looked_for = "VoxConverse references (dev/<id>.rttm, test/<id>.rttm) with audio (<id>.wav)"
    dataset = take_stock(index, wanted, load, looked_for)
    notes = size_notes(dataset, _SIZES)
    heard = {file.stem.casefold() for file in index.audio_files()} - {name for _, name in wanted}
    if unlabelled := sorted(filter(_ID.fullmatch, heard)):
        notes.append(f"The audio of {listing(unlabelled)} has no reference, and is left out.")
    return with_notes(dataset, *notes)
