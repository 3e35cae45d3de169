"""A sweep as a picture: a curve for one setting, a heat map for a grid of two, else a panel a setting."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sail.plots.figures import label, new_figure

from .batch import Outcome

_MOST_TICKS = 12


def sweep_figure(outcomes: Sequence[Outcome], keys: list[str], best: Outcome | None) -> Figure:
    keys = [key for key in keys if any(key in outcome.point for outcome in outcomes)]
    sets = list(dict.fromkeys(row["set"] for outcome in outcomes for row in outcome.rows))
    unit = f"{outcomes[0].rows[0]['protocol']} DER (%)"
    axes_values = [_values(outcomes, key) for key in keys]
    is_grid = len(keys) == 2 and all(len(outcome.point) == 2 for outcome in outcomes)
    if is_grid and len(axes_values[0]) * len(axes_values[1]) <= 2 * len(outcomes):
        figure = _heat_maps(outcomes, keys, sets, unit, best)
    else:
        figure = new_figure(max(6.5, 4 * len(keys)), 4)
        for axes, key in zip(figure.subplots(1, len(keys), sharey=True, squeeze=False)[0], keys, strict=True):
            _curves(axes, outcomes, key, sets, best, joined=len(keys) == 1)
        figure.axes[0].set_ylabel(unit)
        figure.axes[0].legend()
    return figure


def _curves(
    axes: Axes, outcomes: Sequence[Outcome], key: str, sets: list[str], best: Outcome | None, joined: bool
) -> None:
    values = _values(outcomes, key)
    is_numeric = all(map(_is_number, values))
    own = sorted((each for each in outcomes if key in each.point), key=lambda each: _place(each, key, values))
    places = [each.point[key] if is_numeric else _place(each, key, values) for each in own]
    style = ("-" if len(own) > 40 else "o-") if joined and is_numeric else "o"
    for name in sets:
        axes.plot(places, [_der(each, name) for each in own], style, markersize=4, label=name)
    if best in own and best is not None:
        _star(axes, places[own.index(best)], best.objective, f"best on {best.tuning_set}")
    if not is_numeric:
        axes.set_xticks(range(len(values)), [label(str(value)) for value in values])
        axes.margins(x=0.2)
    elif values[0] > 0 and values[-1] / values[0] > 30:
        axes.set_xscale("log")
    axes.set_xlabel(key)


def _heat_maps(
    outcomes: Sequence[Outcome], keys: list[str], sets: list[str], unit: str, best: Outcome | None
) -> Figure:
    across, up = sorted(keys, key=lambda key: -len(_values(outcomes, key)))
    columns, rows = _values(outcomes, across), _values(outcomes, up)
    tables = np.full((len(sets), len(rows), len(columns)), np.nan)
    for each in outcomes:
        tables[:, _place(each, up, rows), _place(each, across, columns)] = [_der(each, name) for name in sets]
    figure = new_figure(1 + 5 * len(sets), 4)
    panels = figure.subplots(1, len(sets), sharey=True, squeeze=False)[0]
    shown = np.ma.masked_invalid(tables)
    for axes, name, table in zip(panels, sets, shown, strict=True):
        image = axes.imshow(
            table, "viridis_r", vmin=shown.min(), vmax=shown.max(), aspect="auto", origin="lower"
        )
        for axis, values in ((axes.xaxis, columns), (axes.yaxis, rows)):
            ticks = range(0, len(values), -(-len(values) // _MOST_TICKS))
            axis.set_ticks(ticks, [label(str(values[tick])) for tick in ticks])
        if len(columns) <= _MOST_TICKS:
            for (row, column), der in np.ndenumerate(table.filled(np.nan)):
                shade = "white" if image.norm(der) > 0.5 else "black"
                axes.text(
                    column,
                    row,
                    "" if np.isnan(der) else f"{der:.1f}",
                    ha="center",
                    va="center",
                    color=shade,
                    size=8,
                )
        if best is not None and name == best.tuning_set:
            _star(axes, _place(best, across, columns), _place(best, up, rows) + 0.25, None)
        axes.set(title=name, xlabel=across)
        axes.grid(False)
    panels[0].set_ylabel(up)
    figure.colorbar(image, ax=panels, label=unit)
    return figure


def _star(axes: Axes, x: float, y: float, legend: str | None) -> None:
    axes.plot([x], [y], "*", color="crimson", markersize=13, label=legend)


def _values(outcomes: Sequence[Outcome], key: str) -> list[Any]:
    values = list({repr(each.point[key]): each.point[key] for each in outcomes if key in each.point}.values())
    return sorted(values) if all(map(_is_number, values)) else values


def _place(outcome: Outcome, key: str, values: list[Any]) -> int:
    return values.index(outcome.point[key])


def _der(outcome: Outcome, set_name: str) -> float:
    return next((row["der"] for row in outcome.rows if row["set"] == set_name), np.nan)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)
