"""Rows of results as CSV, Markdown and LaTeX, and as a table for a terminal. A name is only ever text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sail.display import printable, spreadsheet_text

Row = Mapping[str, Any]

_MARKDOWN_SIGNS = re.compile(
    r"[\\`*\[\]|~$#]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # inside a word, an underscore is text already
    r"|:(?=//)|(?<=www)\."  # what would become a link
    r"|^[-+](?=[ -]|$)"  # or a list or a rule
)
_LATEX_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # after a row's \\, they would be its arguments
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": "{`}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"λ": r"$\lambda$", "η": r"$\eta$", "Δ": r"$\Delta$", "θ": r"$\theta$", "±": r"$\pm$", "−": "$-$"}
)
_ROWS_ON_A_PAGE = 40
_EMPTY = "-"


class Numeric(str):
    """A figure that is written out already, such as 12:30. It is aligned as figures are."""


def cell(value: Any) -> str:
    """Two decimals, as md-eval prints. A figure that is undefined is left empty."""
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:z.2f}"
    return "" if value is None else str(value)


def format_csv(rows: Iterable[Row], columns: Sequence[str] = ()) -> str:
    """`columns` come first. Text that a spreadsheet would run as a formula gets a quote in front."""
    rows = list(rows)
    names = list(dict.fromkeys([*columns, *(name for row in rows for name in row)]))
    text = io.StringIO()
    lines = [names, *([cell(row.get(name)) for name in names] for row in rows)]
    csv.writer(text, lineterminator="\n").writerows(map(spreadsheet_text, line) for line in lines)
    return text.getvalue()


def format_aligned(rows: Sequence[Row]) -> str:
    """Text to the left and figures to the right, in columns."""
    return "".join("  ".join(line).rstrip() + "\n" for line in _padded(*laid_out(rows)))


def format_markdown(rows: Sequence[Row]) -> str:
    """A GitHub table, padded so that it reads as plain text too."""
    if not rows:
        return ""
    lines, is_text = laid_out(rows)
    escaped = [[text if text == _EMPTY else markdown_text(text) for text in line] for line in lines]
    head, *body = _padded(escaped, is_text)
    dashes = ["-" * (len(name) + 1) for name in head]
    rule = "|".join(f":{each}" if left else f"{each}:" for each, left in zip(dashes, is_text, strict=True))
    first, *rest = (f"| {' | '.join(line)} |\n" for line in (head, *body))
    return "".join([first, f"|{rule}|\n", *rest])


def format_latex(rows: Sequence[Row], caption: str) -> str:
    """A table to `\\input`. It needs no package, unless it is longer than a page: then `longtable`."""
    lines, is_text = laid_out(rows or [{"": None}])
    names = list(map(_latex_heading, lines[0], is_text))
    padded = [names, *_padded([list(map(latex_text, line)) for line in lines[1:]], is_text)]
    head, *body = (" & ".join(line) + r" \\" for line in padded)
    columns = "{" + "".join("l" if left else "r" for left in is_text) + "}"
    title, top = rf"\caption{{{latex_text(caption)}}}", [r"\hline", head, r"\hline"]
    if len(body) > _ROWS_ON_A_PAGE:
        opening = [r"\begin{longtable}" + columns, title + r" \\", *top, r"\endfirsthead", *top, r"\endhead"]
        closing = [r"\end{longtable}"]
    else:
        opening = [r"\begin{table}", r"\centering\small", title, r"\begin{tabular}" + columns, *top]
        closing = [r"\end{tabular}", r"\end{table}"]
    return "\n".join([*opening, *body, r"\hline", *closing, ""])


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is: in a paragraph, a heading, an item of a list or a cell."""
    escaped = _MARKDOWN_SIGNS.sub(r"\\\g<0>", printable(text).strip())
    escaped = re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", escaped)  # or it would start a numbered list
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def latex_text(text: str) -> str:
    """Letters of scripts other than Latin stay as they are, for XeLaTeX or LuaLaTeX to set."""
    return re.sub("-(?=-)", "-{}", printable(text).translate(_LATEX_SIGNS))


def laid_out(rows: Sequence[Row]) -> tuple[list[list[str]], list[bool]]:
    """The heading and each row as cells, and which columns hold text rather than figures."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, *([cell(row.get(name)) or _EMPTY for name in names] for row in rows)]
    return lines, [all(type(row.get(name)) in (str, type(None)) for row in rows) for name in names]


def _latex_heading(name: str, is_text: bool) -> str:
    """A long one breaks at its commas and brackets, or the table would be wider than the page."""
    lines = list(map(latex_text, re.split(r"(?<=,) | (?=\()", name)))
    stacked = r"\\".join(lines)
    return (
        rf"\begin{{tabular}}[b]{{@{{}}{'l' if is_text else 'r'}@{{}}}}{stacked}\end{{tabular}}"
        if lines[1:]
        else stacked
    )


def _padded(lines: list[list[str]], is_text: list[bool]) -> list[list[str]]:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligners = [str.ljust if left else str.rjust for left in is_text]
    return [
        [align(text, width) for align, text, width in zip(aligners, line, widths, strict=True)]
        for line in lines
    ]
