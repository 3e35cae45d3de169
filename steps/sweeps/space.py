"""What a sweep tries: Hydra's multirun syntax as a grid, or as the space of an Optuna search."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any

from hydra.core.override_parser.types import IntervalSweep, Override, QuotedString

from sail.errors import SailError
from sail.system_files import choices

from .. import overrides
from ..diarization.plan import load_system

MAX_TRIALS = 10_000

Point = dict[str, Any]  # a value for each swept setting


@dataclass(frozen=True)
class Interval:
    low: float
    high: float
    log: bool
    whole: bool


@dataclass(frozen=True)
class Space:
    fixed: dict[str, Any]
    swept: dict[str, list[Any] | Interval]

    @classmethod
    def parse(cls, texts: Iterable[str]) -> "Space":
        parsed = overrides.parse(texts)
        swept = {key: _values(each) for key, each in parsed.items() if each.is_sweep_override()}
        return cls({key: each.value() for key, each in parsed.items() if key not in swept}, swept)

    @property
    def needs_search(self) -> bool:
        return any(isinstance(values, Interval) for values in self.swept.values())

    def with_whole_numbers(self, defaults: Mapping[str, Any]) -> "Space":
        """Hydra's intervals are of real numbers. That of a setting such as num_ceps must be of whole ones."""
        swept = dict(self.swept)
        for key, each in swept.items():
            if isinstance(each, Interval) and type(defaults.get(key)) is int:
                swept[key] = replace(each, whole=True)
        return replace(self, swept=swept)

    def grid(self) -> list[Point]:
        axes = [values for values in self.swept.values() if isinstance(values, list)]
        check_size(math.prod(map(len, axes)))
        points = (self.applicable(dict(zip(self.swept, point, strict=True))) for point in product(*axes))
        return list({repr(point): point for point in points}.values())

    def applicable(self, point: Point) -> Point:
        """Without the settings that the point's system does not have."""
        known = load_system(str({**self.fixed, **point}["system"])).settings
        foreign = overrides.split(point)[1].keys() - known.keys() - {"system"}
        return {key: value for key, value in point.items() if key not in foreign}


def check_size(trials: int) -> None:
    if trials > MAX_TRIALS:
        raise SailError(f"the sweep has more than the limit of {MAX_TRIALS:,} trials; --trials N searches it")


def _values(override: Override) -> list[Any] | Interval:
    sweep, line = override.value(), override.input_line
    if isinstance(sweep, IntervalSweep):
        low, high, log = sweep.start or 0, sweep.end or 0, "log" in sweep.tags
        if not 0 < high - low < math.inf or (log and low <= 0):
            raise SailError(f"{line!r}: an interval must rise, and a logarithmic one start above 0")
        return Interval(low, high, log, isinstance(sweep.start, int) and isinstance(sweep.end, int))
    if override.value_type and override.value_type.name == "GLOB_CHOICE_SWEEP":
        if override.key_or_group not in ("system", "features", "protocol"):
            raise SailError(f"{line!r}: glob() chooses among systems, features or protocols only")
        values = list(sweep.filter(choices(override.key_or_group)))  # type: ignore[union-attr]
    else:
        values = list(islice(override.sweep_iterator(_unquoted), MAX_TRIALS + 1))
    check_size(len(values))
    if not values:
        raise SailError(f"{line!r} names no value")
    # Rounded, since a range's steps give values such as 0.08600000000000001.
    return [float(f"{value:.12g}") if isinstance(value, float) else value for value in values]


def _unquoted(value: Any) -> Any:
    """Hydra's parser keeps the quotes of a text that is one of several values."""
    if isinstance(value, list):
        return list(map(_unquoted, value))
    if isinstance(value, dict):
        return {key: _unquoted(each) for key, each in value.items()}
    return value.text if isinstance(value, QuotedString) else value
