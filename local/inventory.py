"""What a copy of a corpus holds and what it lacks."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from sail.dataset import SETS, Dataset, Recording
from sail.errors import SailError

from .files import FileIndex


class Missing(SailError):
    """This copy lacks a file of one recording. The others still run."""


def required(file: Path | None, looked_for: str) -> Path:
    if file is None:
        raise Missing(f"no {looked_for}")
    return file


def take_stock(
    index: FileIndex,
    wanted: Iterable[tuple[str, str]],
    load: Callable[[str, str], Recording],
    looked_for: str,
) -> Dataset:
    """Load each (set, id). One that raises Missing is listed as such; with none left, the folder is wrong."""
    sets: dict[str, list[Recording]] = {part: [] for part in SETS}
    missing, silent = [], []
    for part, name in wanted:
        try:
            recording = load(part, name)
        except Missing as cause:
            missing.append(f"{part} {name}: {cause}")
            continue
        sets[part].append(recording)
        if not recording.reference.turns:
            silent.append(name)
    if not any(sets.values()):
        example = f" (for one, {missing[0]})" if missing else ""
        raise SailError(f"{index.not_found(looked_for)}{example}")
    notes = (f"The references of {listing(silent)} hold no speech.",) if silent else ()
    return Dataset({part: found for part, found in sets.items() if found}, tuple(missing), notes)


def with_notes(dataset: Dataset, *notes: str) -> Dataset:
    return replace(dataset, notes=(*notes, *dataset.notes))


def size_notes(dataset: Dataset, published: dict[str, int]) -> list[str]:
    """For a corpus whose lists of recordings come with its files, so that what is absent has no name."""
    found = {part: len(dataset.sets.get(part, ())) for part in published}
    return [
        f"This copy has {found[part]} of the {size} recordings of the published {part} set."
        for part, size in published.items()
        if found[part] < size
    ]


def listing(names: Iterable[str], most: int = 8) -> str:
    listed = list(names)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")
