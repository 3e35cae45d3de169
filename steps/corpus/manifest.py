"""A corpus module's output as JSON, so that it runs once for the same files, settings and code."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from sail.dataset import Dataset, Recording
from sail.intervals import Intervals
from sail.io.atomic import write_text
from sail.turns import Annotation, Mark, Turn

from ..cache.store import read_json
from .descriptions import described, rebuilt
from .entries import listed


def write_manifest(path: Path, dataset: Dataset) -> None:
    """Audio in the manifest's own folder is named relative to it, so that the folder can be moved."""
    sets = {name: [_encoded(each, path.parent) for each in members] for name, members in dataset.sets.items()}
    write_text(path, json.dumps({**vars(dataset), "sets": sets}))


def read_manifest(path: Path) -> Dataset:
    stored = read_json(path)
    sets = {name: [_decoded(each, path.parent) for each in rows] for name, rows in stored["sets"].items()}
    return Dataset(sets, tuple(stored["missing"]), tuple(stored["notes"]), tuple(stored["census"]))


def _encoded(recording: Recording, folder: Path) -> dict[str, Any]:
    def name_of(file: Path) -> str:
        path = file.absolute()
        return str(path.relative_to(folder) if path.is_relative_to(folder) else path)

    return {
        **vars(recording),
        "audio": described(recording.audio, name_of),
        "other_arrays": described(recording.other_arrays, name_of),
        "reference": [recording.reference.turns, recording.reference.marks],
        "uem": listed(recording.uem),
        "speech": listed(recording.speech),
    }


def _decoded(fields: dict[str, Any], folder: Path) -> Recording:
    turns, marks = fields["reference"]
    converted: dict[str, Any] = {
        "audio": rebuilt(fields["audio"], folder),
        "other_arrays": rebuilt(fields["other_arrays"], folder),
        "reference": Annotation(tuple(map(Turn._make, turns)), tuple(map(Mark._make, marks))),
        "uem": _intervals(fields["uem"]),
        "speech": _intervals(fields["speech"]),
        "subsets": tuple(fields["subsets"]),
    }
    return Recording(**{**fields, **converted})


def _intervals(rows: list[list[float]] | None) -> Intervals | None:
    return None if rows is None else np.array(rows, np.float64).reshape(-1, 2)
