"""A name is only ever text, as a CommonMark parser and LaTeX itself read the tables."""

import csv
import io
import random
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from sail.display import clock, printable, shortened, time_ticks
from sail.steps.tables import Numeric, format_csv, format_latex, format_markdown, latex_text, markdown_text

NAMES = [
    *(
        "a|b",
        "a\\|b",
        "*x*",
        "_x_",
        "a_b_c",
        "__x__",
        "`x`",
        "~~x~~",
        "$x$",
        "[x](y)",
        "![x](y)",
        "<b>",
        "&amp;",
    ),
    *(
        "# x",
        "- x",
        "+ x",
        "> x",
        "1. x",
        "2) x",
        "---",
        "x\\",
        "a\nb",
        "\\input{x}",
        "50%",
        "a&b",
        "^^M",
        "é λ ±",
    ),
]
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def texts(markdown):
    """The text of each paragraph or cell, none of which may hold any markup."""
    blocks = [token.children for token in PARSER.parse(markdown) if token.type == "inline"]
    assert {child.type for children in blocks for child in children} <= {"text"}
    return ["".join(child.content for child in children) for children in blocks]


def test_markdown_shows_any_name_as_it_is():
    draw = random.Random(0)
    noise = ("".join(draw.choices("\\`*_[]()<>|&~$#!-+=.:1a é", k=draw.randint(1, 6))) for _ in range(1500))
    for name in filter(None, map(str.strip, [*NAMES, *noise])):
        shown = printable(name)
        assert texts(f"- {markdown_text(name)}\n") == texts(f"## {markdown_text(name)}\n") == [shown], name
        assert texts(format_markdown([{name: name, "figure": 1.5}])) == [shown, "figure", shown, "1.50"], name


def test_markdown_stays_readable_and_aligns_figures():
    rows = [
        {"name": "ES2004_a", "DER": -1.234, "length": Numeric("1:05")},
        {"name": "b", "DER": float("nan")},
    ]
    assert format_markdown(rows).splitlines() == [
        "| name     |   DER | length |",
        "|:---------|------:|-------:|",
        "| ES2004_a | -1.23 |   1:05 |",
        "| b        |     - |      - |",
    ]


def test_latex_escapes():
    assert latex_text("a_b & 5% --x $η$") == r"a\_b \& 5\% -{}-x \$$\eta$\$"
    assert latex_text("\\input{x}\n") == r"\textbackslash{}input\{x\}\textbackslash{}n"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_sets_any_name(tmp_path):
    rows = [{"name, or (else)": name, "DER_1, [%]": 1.0} for name in [*NAMES, "[1]", "*"]]
    tables = format_latex(rows, " ".join(NAMES)), format_latex(rows * 4, "long"), format_latex([], "empty")
    body = "".join(tables)
    (tmp_path / "t.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{longtable}}\begin{{document}}{body}\end{{document}}", "utf-8"
    )
    # DVI output needs no font to be generated but for its metrics.
    command = ["pdflatex", "-output-format=dvi", "-halt-on-error", "-no-shell-escape", "t.tex"]
    ended = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True)
    assert ended.returncode == 0, ended.stdout[-600:]
    assert "longtable" in tables[1] and "longtable" not in tables[0]


def test_csv_keeps_formulas_from_running():
    rows = [{"name": name, "gap": -1.5} for name in ("=1+1", "@x", "-x", 'a,"b')]
    read = list(csv.reader(io.StringIO(format_csv(rows))))[1:]
    assert read == [[name, "-1.50"] for name in ("'=1+1", "'@x", "'-x", 'a,"b')]


def test_names_and_times_for_display():
    assert printable("a\x1b\udcff\u202eb\u200c会") == "a\\x1b\\udcff\\u202eb\u200c会"
    assert (shortened("abcdefghij", 6), shortened("abcdef", 6)) == ("abc…ij", "abcdef")
    assert [clock(seconds) for seconds in (0, 59.6, 1201, 36000)] == ["0:00", "1:00", "20:01", "10:00:00"]
    assert all(2 <= len(time_ticks(seconds, 10)) <= 11 for seconds in (1, 11, 601, 3601, 86400))
