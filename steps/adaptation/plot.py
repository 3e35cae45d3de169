"""The curves of a training run."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sail.plots.figures import new_figure
from sail.plots.palette import ERRORS, FAINT, INK

_POINTS = 50  # of the training loss: a single step's says little


def curves_figure(*, losses: Sequence[float], checks: Sequence[Sequence[float]], kept_step: int) -> Figure:
    """Each check has the fields of `sail.training.plan.Check`."""
    steps, held_out_losses, ders, _ = np.transpose(checks)
    figure = new_figure(5, 4.1, dpi=150)
    above, below = figure.subplots(2, sharex=True)
    groups = np.array_split(np.column_stack([np.arange(len(losses)) + 1, losses]), min(_POINTS, len(losses)))
    means = np.array([group.mean(axis=0) for group in groups])
    above.plot(*means.T, color=FAINT, label="training (augmented)")
    above.plot(steps, held_out_losses, color=INK, marker=".", label="held out")
    below.plot(steps, ders, color=INK, marker=".", label="held out")
    kept_der = ders[steps == kept_step][0]
    kept = f"kept: step {kept_step}" if kept_step else "kept: the stock weights"
    below.plot([kept_step], [kept_der], "o", color=ERRORS["miss"], label=f"{kept} ({kept_der:.2f}%)")
    above.set_title("Adapting the segmentation network", loc="left", size=11)
    above.set(ylabel="powerset loss")
    below.set(xlabel="step", ylabel="DER in windows (%)")
    below.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    for axes in (above, below):
        axes.legend(fontsize=8)
    return figure
