"""DER against a system's threshold."""

import math
from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from sail.plots.figures import label, new_figure
from sail.plots.palette import ERRORS, FAINT, INK

_PICK, _PAPER, _SHIPPED = "#0b7a63", "#7a5aa6", "#5b6672"


def tuning_figure(
    *,
    title: str,
    symbol: str,
    log: bool,
    values: Sequence[float],
    ders: Sequence[float],
    confusions: Sequence[float],
    speakers: Sequence[float],
    true_speakers: float,
    chosen: float,
    chosen_as: str,
    paper: float | None,
    shipped: float | None = None,
) -> Figure:
    """`speakers` and `true_speakers` are means over recordings."""
    figure = new_figure(5, 4.1, dpi=150)
    above, below = figure.subplots(2, sharex=True, height_ratios=[3, 1.15])
    marker = "." if len(values) < 20 else None
    above.plot(values, ders, color=INK, linewidth=1.8, marker=marker, label="DER")
    above.plot(values, confusions, color=ERRORS["confusion"], linewidth=1, marker=marker, label="confusion")
    below.plot(values, speakers, color=INK, linewidth=1.4, marker=marker)
    below.axhline(true_speakers, color=FAINT, linewidth=2, zorder=1, label=f"reference: {true_speakers:.1f}")

    der = ders[values.index(chosen)] if chosen in values else math.nan
    marks = [(chosen, _PICK, "-", f"{chosen_as}: {chosen:g}" + f" ({der:.2f}%)" * math.isfinite(der))]
    if shipped is not None:
        marks.append((shipped, _SHIPPED, ":", f"shipped: {shipped:g}"))
    if paper is not None:
        marks.append((paper, _PAPER, "--", f"the paper's: {paper:g}"))
    for value, colour, style, text in marks:
        above.axvline(value, color=colour, linestyle=style, linewidth=1.2, label=text)
        below.axvline(value, color=colour, linestyle=style, linewidth=1.2)
    above.plot([chosen], [der], "o", color=_PICK)
    if not any(map(math.isfinite, ders)):
        above.text(0.5, 0.5, "nothing is scored", transform=above.transAxes, ha="center")

    if log:
        below.set_xscale("log")
        is_narrow = values[-1] < 10 * values[0]
        below.xaxis.set_major_locator(LogLocator(subs=range(1, 10) if is_narrow else (1, 2, 5)))
        below.xaxis.set_major_formatter(FormatStrFormatter("%g"))
        below.xaxis.set_minor_formatter(NullFormatter())
    above.set_title(label(title), loc="left", size=11)
    above.set_ylabel("error (%)")
    above.set_ylim(bottom=0)
    # Low thresholds give hundreds of speakers, which would flatten the part that matters.
    below.set(xlabel=label(symbol), ylabel="speakers", ylim=(0, 3 * max(true_speakers, 1)))
    below.legend(fontsize=8, loc="best")
    figure.legend(
        *above.get_legend_handles_labels(),
        loc="outside lower center",
        ncols=3,
        fontsize=8,
        columnspacing=1,
        handlelength=1.4,
    )
    return figure
