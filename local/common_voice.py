"""Mozilla Common Voice, English (CC0): <release>/en/ with validated.tsv and clips/*.mp3.

The accent is the speaker's own word for it, and is often empty. Older releases have a code under `accent`,
and `path` without its suffix. Newer ones have under `accents` a list of labels, which may hold commas.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from sail.dataset import Dataset
from sail.errors import SailError

from .accents import Clip, LeftOut, Selection, clip_name, definitions, texts
from .files import FileIndex
from .sheets import folded, read_sheet

_SEPARATOR = re.compile(r"\||,(?![^()]*\))")  # a bar, or a comma outside parentheses


def prepare(
    corpus_dirs: list[Path],
    scratch: Path,
    *,
    classes: object,
    also_plotted: object,
    table: object,
    max_speakers: object,
    max_clips: object,
    accents: object,
) -> Dataset:
    labels = {name: texts(f"accents.{name}", value) for name, value in definitions(accents).items()}
    descriptions = {name: "; ".join(own) for name, own in labels.items()}
    selection = Selection.of(descriptions, classes, also_plotted, max_speakers, max_clips)
    index = FileIndex(corpus_dirs)
    if not (path := index.find(f"en/{table}", str(table))):
        raise index.not_found(str(table))
    left_out = LeftOut()
    return selection.dataset(_clips(path, labels, left_out), left_out, index.find_audio)


def _clips(table: Path, labels: Mapping[str, list[str]], left_out: LeftOut) -> Iterator[Clip]:
    @cache
    def accents_of(cell: str) -> tuple[str, ...]:
        given = set(map(folded, _SEPARATOR.split(cell)))
        return tuple(accent for accent, own in labels.items() if given & set(map(folded, own)))

    known = tuple(label for own in labels.values() for label in own)
    for place, cells in read_sheet(table, ["client_id", "path", "accents"], aliases={"accent": "accents"}):
        if not (accents := accents_of(cells["accents"])):
            left_out.add_unmatched(place, ((label, known) for label in _SEPARATOR.split(cells["accents"])))
            continue
        if not (cells["client_id"] and cells["path"]):
            raise SailError(f"{place}: the client_id or the path is empty")
        # A client_id has 128 digits, too many for a file's name.
        speaker = hashlib.sha256(folded(cells["client_id"]).encode()).hexdigest()
        yield Clip(clip_name(cells["path"]), speaker[:12], accents)
