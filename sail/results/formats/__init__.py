"""The table of formats. A format's module, and its library, are imported when it is first written."""

from pathlib import Path
from typing import NamedTuple

from sail.errors import SailError


class Format(NamedTuple):
    name: str
    suffix: str
    writer: str  # `module:function` in this package, from a Document to text, or to each speaker's file
    has_words: bool = True
    has_confidences: bool = False
    has_audio: bool = False
    is_text: bool = True


FORMATS = {
    each.name: each
    for each in (
        Format("rttm", ".rttm", "plain:rttm", has_words=False),
        Format("json", ".json", "json:write", has_confidences=True),
        Format("csv", ".csv", "plain:csv", has_confidences=True),
        Format("txt", ".txt", "plain:txt"),
        Format("srt", ".srt", "subtitles:srt"),
        Format("vtt", ".vtt", "subtitles:vtt"),
        Format("textgrid", ".TextGrid", "textgrid:write"),
        Format("eaf", ".eaf", "eaf:write"),
        Format("audacity", ".audacity.txt", "plain:audacity"),
        Format("html", ".html", "html:write", has_confidences=True, has_audio=True),
        Format("wav", ".wav", "wav:write", has_words=False, has_audio=True, is_text=False),
    )
}


def named(name: str) -> Format:
    if str(name).lower() not in FORMATS:
        raise SailError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name.lower()]


def of_suffix(path: Path) -> list[Format]:
    """The formats that a file of this name can hold, the usual one first."""
    suffix = path.suffix.lower()
    fitting = [
        each for each in FORMATS.values() if suffix in (f".{each.name}", Path(f"x{each.suffix}").suffix)
    ]
    return sorted(fitting, key=lambda each: not path.name.lower().endswith(f".{each.name}{suffix}"))


def of_file(path: Path, name: str | None = None) -> Format:
    """The format of that name, which the file's suffix must not contradict, or else that of the suffix."""
    fitting = of_suffix(path)
    if name is None and not fitting:
        suffixes = ", ".join(each.suffix for each in FORMATS.values())
        raise SailError(f"{path}: its suffix names no format; choose from {suffixes}")
    if name is not None and fitting and named(name) not in fitting:
        raise SailError(f"{path}: its suffix says {fitting[0].name}, but the format {name} was asked for")
    return fitting[0] if name is None else named(name)
