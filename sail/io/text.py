"""The one reader of line-based text files, and the one spelling of a time in them."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sail.errors import SailError

# 116 days. Beyond it a number is not seconds into a recording, and doubles lose md-eval's tolerance.
MAX_SECONDS = 1e7
_SPREADSHEET_ERRORS = ("#VALUE!", "#NAME?", "#N/A", "#REF!", "#NUM!", "#DIV/0!")


class Line(NamedTuple):
    path: Path
    number: int
    text: str  # as written, without the white space around it
    fields: list[str]  # in Unicode's composed form, so that an é typed on any system is the same é

    def error(self, cause: str) -> SailError:
        shown = self.text if len(self.text) <= 120 else self.text[:120] + "..."
        return SailError(f"{self.path}, line {self.number}: {cause}: {shown!r}")

    def require(self, layout: str, least: int, most: int | None = None) -> None:
        """Refuse a line with too few or too many fields for `layout`."""
        count = len(self.fields)
        if count < least or count > (most or count):
            hint = " (white space separates fields, not commas or semicolons)"
            hint = hint if count < least and {",", ";"} & set(self.text) else ""
            raise self.error(f"expected `{layout}`, found {count} field{'s' * (count != 1)}{hint}")

    def seconds(self, field: str, name: str) -> float:
        try:
            value = float(field)
        except ValueError:
            hint = "; write it with a decimal point and no comma" if "," in field else " of seconds"
            raise self.error(f"the {name} {field[:40]!r} is not a number{hint}") from None
        if 0 <= value <= MAX_SECONDS and "_" not in field:
            return value + 0.0  # -0.0 becomes 0.0
        cause = "is negative" if value < 0 else f"is not a number of seconds from 0 to {MAX_SECONDS:,.0f}"
        raise self.error(f"the {name} {field[:40]!r} {cause}")

    def span(self, position: int) -> tuple[float, float]:
        """The start in field `position` and the end in the next."""
        start = self.seconds(self.fields[position], "start")
        end = self.seconds(self.fields[position + 1], "end")
        if end < start:
            raise self.error("the end lies before the start (is it a duration?)")
        return start, end


def read_text(path: Path) -> str:
    """UTF-8 text, with or without a byte-order mark, with every kind of line end as a newline."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SailError(f"{path}: cannot read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise _not_text(path, error.object.count(b"\n", 0, error.start) + 1) from error
    if "\0" in text:
        raise _not_text(path, text.count("\n", 0, text.index("\0")) + 1)
    return text


def read_lines(path: Path, comments: tuple[str, ...] = ("#", ";")) -> Iterator[Line]:
    """The lines that are neither blank nor start with one of `comments`."""
    for number, text in enumerate(read_text(path).split("\n"), 1):
        text = text.lstrip("\ufeff").strip()  # files joined with `cat` keep a mark each
        if text and not text.startswith(comments):
            yield Line(path, number, text, unicodedata.normalize("NFC", text).split())
        elif text.startswith(_SPREADSHEET_ERRORS):
            raise Line(path, number, text, []).error(
                "a spreadsheet's error stands in place of the first field"
            )


def read_table(path: Path, layout: str, least: int, most: int | None = None) -> dict[str, Line]:
    """The lines of a Kaldi table, by their first field. Only a line that is repeated may repeat a key."""
    rows: dict[str, Line] = {}
    for line in read_lines(path):
        line.require(layout, least, most)
        first = rows.setdefault(line.fields[0], line)
        if first.fields != line.fields:
            raise line.error(f"line {first.number} has the same key")
    return rows


def format_seconds(seconds: float) -> str:
    """Three decimals, or up to six where the time needs them."""
    text = f"{seconds + 0.0:.6f}"
    return text[:-3] + text[-3:].rstrip("0")


def _not_text(path: Path, number: int) -> SailError:
    return SailError(f"{path}, line {number}: not UTF-8 text (UTF-16, Latin-1, binary?); save it as UTF-8")
