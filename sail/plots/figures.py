"""One look for every figure, without pyplot's global state, and the same bytes for the same drawing."""

import io
import warnings

import matplotlib
from matplotlib.figure import Figure

from sail.display import printable

matplotlib.rcParams.update(
    {
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "grid.alpha": 0.25,
        "legend.frameon": False,
        "pdf.fonttype": 42,  # TrueType: publishers refuse the default, Type 3
        "text.usetex": False,  # whatever the user's matplotlibrc says: a name must not reach TeX
    }
)


def new_figure(width: float, height: float, dpi: int = 110) -> Figure:
    """The size is in inches."""
    return Figure((width, height), dpi=dpi, layout="constrained")


def label(name: str) -> str:
    """A name as text: matplotlib reads what stands between two dollar signs as a formula."""
    return printable(name).replace("$", r"\$")


def png(figure: Figure) -> bytes:
    return _rendered(figure, "png", {"Software": None})


def pdf(figure: Figure) -> bytes:
    return _rendered(figure, "pdf", {"Creator": None, "Producer": None, "CreationDate": None})


def _rendered(figure: Figure, kind: str, metadata: dict[str, None]) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # The one font that is the same on every machine lacks some scripts, and draws boxes for them.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure.savefig(buffer, format=kind, metadata=metadata)
    return buffer.getvalue()
