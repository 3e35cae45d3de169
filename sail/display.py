"""Names and times as tables and pictures show them."""

import re

# Controls, line ends, marks that turn the direction of the text after them, and bytes that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def printable(text: str) -> str:
    """On one line, with an escape such as `\\x1b` for each character that cannot be shown."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def shortened(text: str, length: int) -> str:
    """Both ends are kept, since the names of one corpus often share one of them."""
    return text if len(text) <= length else f"{text[: length // 2]}…{text[length // 2 + 1 - length :]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def clock(seconds: float) -> str:
    """As m:ss, or h:mm:ss from an hour on."""
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes}:{second:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{second:02}"


def spelled_time(seconds: float) -> str:
    """With its units, as in 43 s, 7 min 43 s or 2 h 5 min."""
    minutes, second = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {second} s" if minutes else f"{second} s"


def time_ticks(seconds: float, most: int) -> range:
    """Round times from 0 to `seconds`, with at most `most` steps between them."""
    # Each divides the next, so finer ticks keep coarser ones.
    steps = (1, 5, 10, 30, 60, 300, 600, 1800, 3600)
    hours = 3600 * (int(seconds / most) // 3600 + 1)
    return range(0, int(seconds) + 1, next((step for step in steps if seconds <= most * step), hours))


def spreadsheet_text(text: str) -> str:
    """A cell that a spreadsheet would run as a formula gets a quote in front."""
    is_negative_number = text.startswith("-") and text[1:].replace(".", "", 1).isdecimal()
    return f"'{text}" if text.startswith(_FORMULA_STARTS) and not is_negative_number else text
