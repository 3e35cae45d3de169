"""Tables as both RESULTS.md and report.html take them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sail.scoring.significance import Estimate

from ..tables import Numeric, Row, cell


class Table(NamedTuple):
    title: str
    rows: Sequence[Row]
    note: str = ""


class Figure(Numeric):
    """`main (aside)` in plain text. The page sets the two apart, and can stress or shade the cell."""

    main: str
    aside: str
    strong: bool
    shade: float  # from 0 to 1

    def __new__(cls, main: str, aside: str = "", strong: bool = False, shade: float = 0.0) -> "Figure":
        figure = super().__new__(cls, f"{main} ({aside})" if main and aside else main)
        figure.main, figure.aside, figure.strong, figure.shade = main, aside if main else "", strong, shade
        return figure


def with_interval(estimate: Estimate, strong: bool = False) -> Figure:
    interval = "" if math.isnan(estimate.low) else f"{estimate.low:z.1f} to {estimate.high:z.1f}"
    return Figure(cell(estimate.value), interval, strong)


def shaded(der: float, aside: str = "", strong: bool = False) -> Figure:
    """One scale for every table, so that a shade always means the same DER."""
    return Figure(cell(der), aside, strong, 0.0 if math.isnan(der) else min(der / 60, 1.0))


def is_lowest(value: float, values: Sequence[float]) -> bool:
    """Whether the value is the lowest as it is shown, and not all values are equal."""
    shown = [round(each, 2) for each in values]
    return round(value, 2) == min(shown) < max(shown)
