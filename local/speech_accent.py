"""The Speech Accent Archive (S. Weinberger, George Mason University; CC BY-NC-SA 2.0), as Kaggle has it.

speakers_all.csv has a row a speaker, and recordings/ an MP3 of each reading one paragraph. `filename` has no
suffix and is not unique, `file_missing?` is not always right, and three columns have no name.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from sail.dataset import Dataset
from sail.errors import SailError
from sail.io.ids import safe_id

from .accents import Clip, LeftOut, Selection, clip_name, definitions, texts
from .files import FileIndex
from .sheets import folded, read_sheet

_TABLE = "speakers_all.csv"
_FLAG = "file_missing?"

Rule = dict[str, list[str]]  # for each of some columns, the values that count


def prepare(
    corpus_dirs: list[Path],
    scratch: Path,
    *,
    classes: object,
    also_plotted: object,
    max_speakers: object,
    accents: object,
) -> Dataset:
    rules = {name: _rule(name, value) for name, value in definitions(accents).items()}
    descriptions = {
        name: "; ".join(f"{column}: {', '.join(values)}" for column, values in rule.items())
        for name, rule in rules.items()
    }
    selection = Selection.of(descriptions, classes, also_plotted, max_speakers, clips=100)
    index = FileIndex(corpus_dirs)
    if not (table := index.find(_TABLE)):
        raise index.not_found(_TABLE)
    left_out = LeftOut()
    return selection.dataset(_clips(table, rules, index, left_out), left_out, index.find_audio)


def _rule(name: str, value: object) -> Rule:
    if not isinstance(value, Mapping) or not value:
        raise SailError(
            f"corpus.accents.{name} must map columns to values, as {{country: usa}}; got {value!r}"
        )
    return {
        folded(str(column)): list(map(folded, texts(f"accents.{name}.{column}", values)))
        for column, values in value.items()
    }


def _clips(table: Path, rules: Mapping[str, Rule], index: FileIndex, left_out: LeftOut) -> Iterator[Clip]:
    columns = dict.fromkeys(
        ["filename", "speakerid", *(column for rule in rules.values() for column in rule)]
    )
    rows = list(read_sheet(table, list(columns), [_FLAG]))
    flagged = [folded(cells.get(_FLAG, "")) in ("true", "yes", "1") for _, cells in rows]
    present = {folded(cells["filename"]) for (_, cells), flag in zip(rows, flagged, strict=True) if not flag}
    for (place, cells), flag in zip(rows, flagged, strict=True):
        name = clip_name(cells["filename"])
        # A row that is marked as having no audio counts only if it has, and the file is nobody else's.
        if flag and (folded(cells["filename"]) in present or not index.find_audio(name)):
            left_out.no_audio += 1
            continue
        # Also the sign of a row whose cells have slipped, as after a comma outside quotes.
        if not re.search(r"\d", cells["speakerid"]):
            raise SailError(
                f"{place}: the speakerid {cells['speakerid']!r:.40} has no digit; have cells moved?"
            )
        met = [
            accent
            for accent, rule in rules.items()
            if all(folded(cells[column]) in values for column, values in rule.items())
        ]
        if not met:
            wanted = ((cells[column], values) for rule in rules.values() for column, values in rule.items())
            left_out.add_unmatched(place, wanted)
            continue
        if not name:
            raise SailError(f"{place}: the filename is empty")
        # A spreadsheet may have written 1009 as 1,009 or 1009.0.
        digits = re.sub(r"[.,]0{1,2}$|(?<=\d)[.,'\s](?=\d{3}\b)", "", cells["speakerid"])
        speaker = re.sub(r"[-+.]", "_", safe_id(digits))
        yield Clip(name, f"s{speaker}", tuple(met))
