"""A picture as a stored result, so that a finished run has no need of matplotlib."""

import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sail.io.atomic import write_bytes

from ..experiment import Experiment
from .fingerprints import code_digest
from .store import Cache, Stored


class StoredPicture(Stored[bytes]):
    """What a function, named in full, draws from arguments that JSON can hold."""

    kind, suffix = "pictures", ".png"

    def __init__(self, function: str, **arguments: Any) -> None:
        self.function, self.arguments = function, arguments
        # One group: importing matplotlib takes longer than drawing.
        super().__init__("pictures", function, arguments, code_digest(function.rpartition(".")[0]))

    def compute(self, cache: Cache) -> bytes:
        return bytes(pkgutil.resolve_name(self.function)(**self.arguments))

    def save(self, path: Path, value: bytes) -> None:
        write_bytes(path, value)

    def load(self, path: Path) -> bytes:
        return path.read_bytes()


def write_pictures(experiment: Experiment, pictures: Mapping[str, StoredPicture]) -> None:
    """By their names under exp/<corpus>/. One that cannot be drawn is an error that the run goes past."""
    experiment.obtain(pictures.values())
    for name, picture in pictures.items():
        if cause := experiment.failure([picture]):
            experiment.report_error(f"{name} could not be drawn: {cause}")
        else:
            experiment.exp.write(name, experiment.store.load(picture))
