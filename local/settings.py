"""Checks of the settings under a recipe's `corpus:`, which users can override with anything."""

from collections.abc import Iterable, Mapping, Sequence

from sail.dataset import SETS
from sail.errors import SailError
from sail.io.ids import safe_id
from sail.io.text import MAX_SECONDS


def choice(name: str, value: object, choices: Iterable[str]) -> str:
    """The choice as the corpus spells it, whatever the letter case of `value`."""
    spelled = {option.casefold(): option for option in choices}
    if str(value).casefold() not in spelled:
        raise SailError(f"unknown corpus.{name} {value!r}; choose from {', '.join(spelled.values())}")
    return spelled[str(value).casefold()]


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise SailError(f"corpus.{name} must be true or false; got {value!r}")
    return value


def whole(name: str, value: object, least: int, most: int) -> int:
    if type(value) is not int or not least <= value <= most:
        raise SailError(f"corpus.{name} must be a whole number from {least} to {most}; got {value!r}")
    return value


def seconds(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= MAX_SECONDS:
        raise SailError(f"corpus.{name} must be a number of seconds, 0 or more; got {value!r}")
    return float(value)


def pattern(name: str, value: object) -> str | None:
    """A glob for the end of a path, or None for `auto`."""
    if not isinstance(value, str) or not value or value.startswith("/"):
        raise SailError(f"corpus.{name} must be auto or a pattern for the end of a path; got {value!r}")
    return None if value == "auto" else value


def names(name: str, value: object) -> list[str]:
    """A list of ids. One id stands for a list of one, and null for an empty one."""
    listed = [] if value is None else value if isinstance(value, list | tuple) else [value]
    for item in listed:
        if type(item) not in (str, int) or safe_id(str(item)) != str(item):
            raise SailError(f"corpus.{name} must be a list of ids, such as [a,b]; got {item!r} in it")
    return [str(item) for item in listed]


def split(sets: object) -> list[tuple[str, str]]:
    """Each (set, recording) of the setting `sets`."""
    if not isinstance(sets, Mapping):
        raise SailError(f"corpus.sets must map {', '.join(SETS)} to lists of ids; got {sets!r}")
    pairs = [
        (choice("sets", part, SETS), item) for part in sets for item in names(f"sets.{part}", sets[part])
    ]
    if not pairs:
        raise SailError("corpus.sets lists no recording")
    check_disjoint("corpus.sets", pairs)
    return pairs


def check_disjoint(source: str, pairs: Sequence[tuple[str, str]]) -> None:
    """Refuse a recording that would count twice, or be both tuned and tested on."""
    seen: dict[str, str] = {}
    for part, recording in pairs:
        if (key := recording.casefold()) in seen:
            raise SailError(f"{source}: {recording} is listed in {seen[key]} and again in {part}")
        seen[key] = part
