"""A picture as a stored result, so that a finished run has no need of matplotlib."""

import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sail.io.atomic import write_bytes

from ..experiment import Experiment
from ..outputs import Outputs
from .fingerprints import code_digest
from .store import Cache, Stored

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Picture(NamedTuple):
    png: bytes
    pdf: bytes

    @classmethod
    def of(cls, figure: "Figure") -> "Picture":
        from sail.plots.figures import pdf, png

        return cls(png(figure), pdf(figure))

    def write(self, outputs: Outputs, name: str) -> None:
        """`name` is that of the PNG. The PDF goes beside it."""
        outputs.write(name, self.png)
        outputs.write(f"{name.removesuffix('.png')}.pdf", self.pdf)


class StoredPicture(Stored[Picture]):
    """The figure that a function, named in full, draws from arguments that JSON can hold."""

    kind, suffix = "pictures", ".png"

    def __init__(self, function: str, **arguments: Any) -> None:
        self.function, self.arguments = function, arguments
        # One group: importing matplotlib takes longer than drawing.
        super().__init__("pictures", function, arguments, code_digest(function.rpartition(".")[0]))

    def draw(self, cache: Cache) -> "Figure":
        figure: Figure = pkgutil.resolve_name(self.function)(**self.arguments)
        return figure

    def compute(self, cache: Cache) -> Picture:
        return Picture.of(self.draw(cache))

    def files(self, path: Path) -> list[Path]:
        return [path, path.with_suffix(".pdf")]

    def save(self, path: Path, value: Picture) -> None:
        for file, content in zip(self.files(path), value, strict=True):
            write_bytes(file, content)

    def load(self, path: Path) -> Picture:
        return Picture(*(file.read_bytes() for file in self.files(path)))


def write_pictures(experiment: Experiment, pictures: Mapping[str, StoredPicture]) -> None:
    """By their names under exp/<corpus>/. One that cannot be drawn is an error that the run goes past."""
    experiment.obtain(pictures.values())
    for name, picture in pictures.items():
        if cause := experiment.failure([picture]):
            experiment.report_error(f"{name} could not be drawn: {cause}")
        else:
            experiment.store.load(picture).write(experiment.exp, name)
