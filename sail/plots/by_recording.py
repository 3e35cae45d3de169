"""DER by recording beside published figures: the SAIL paper's Figure 2."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from sail.display import shortened
from sail.plots.figures import label, new_figure
from sail.plots.palette import ERRORS, INK

_MOST_NAMES = 30
_CLEARING = {"facecolor": "white", "linewidth": 0, "pad": 0.6}  # keeps lines out of the figures
_PARTS = {"miss": "miss", "false_alarm": "false alarm", "confusion": "speaker error"}


def by_recording_figure(
    *,
    title: str,
    names: Sequence[str],
    parts: Sequence[Sequence[float] | str],
    published: Sequence[float | None],
    lines: Sequence[tuple[str, float, str]],
) -> Figure:
    """`parts` has a recording's miss, false alarm and confusion, or why there are none.

    Each of `lines` is a label, a height and a line style.
    """
    figure = new_figure(9, 4.8, dpi=150)
    axes = figure.subplots()
    places, is_named = np.arange(1, len(names) + 1), len(names) <= _MOST_NAMES
    heights = np.array([[0.0] * 3 if isinstance(each, str) else each for each in parts]).reshape(-1, 3)
    # One outline for all the bars of a kind, with gaps of no height: thousands of rectangles would be slow.
    edges = (places[:, None] + np.array([-1, 1]) * (0.36 if is_named else 0.5)).ravel()
    levels = np.pad(heights.cumsum(axis=1), ((0, 0), (1, 0)))
    steps = np.stack([levels, 0 * levels], axis=1).reshape(-1, 4)[:-1].T
    for kind, bottom, top in zip(_PARTS, steps, steps[1:], strict=False) if len(names) else ():
        axes.stairs(top, edges, baseline=bottom, fill=True, color=ERRORS[kind], linewidth=0)
    for place, each in zip(places.tolist(), parts, strict=True) if is_named else ():
        text, turned = (each, 90) if isinstance(each, str) else (f"{sum(each):.1f}", 0)
        lift: dict[str, Any] = {"xytext": (0, 3), "textcoords": "offset points", "bbox": _CLEARING}
        axes.annotate(
            text, (place, levels[place - 1, -1]), ha="center", va="bottom", rotation=turned, size=8, **lift
        )
    if any(published):
        points = [math.nan if each is None else each for each in published]
        axes.plot(places, points, "D", color=INK, markerfacecolor="white", label="paper, same meeting")
    for text, height, style in lines:
        axes.axhline(
            height, color=INK, linestyle=style, linewidth=0.9, label=f"{text}: {height:.2f}", zorder=0.9
        )
    if is_named:
        titles = [f"{place}. {label(shortened(name, 24))}" for place, name in enumerate(names, 1)]
        axes.set_xticks(places, titles, rotation=35, ha="right", rotation_mode="anchor", size=8)
    else:
        axes.set_xlabel("recording")
    highest = max([1.0, *levels[:, -1], *filter(None, published), *(height for _, height, _ in lines)])
    axes.set(ylabel="DER (%)", xlim=(0.3, max(len(names), 1) + 0.7), ylim=(0, 1.08 * highest), axisbelow=True)
    axes.set_title(label(title), loc="left", size=11)
    axes.grid(False, axis="x")
    keys = [Patch(color=ERRORS[kind], label=text) for kind, text in _PARTS.items()]
    handles = [*keys, *axes.get_legend_handles_labels()[0]]
    figure.legend(handles=handles, loc="outside lower center", ncols=3, fontsize=9)
    return figure
