"""The `tune` entry of a system's file: which settings stage 3 tunes, and the values that it tries."""

from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from sail.config import SystemConfig
from sail.errors import SailError
from sail.scoring.significance import LEVEL
from sail.settings import Within


@dataclass(frozen=True)
class Tuning:
    setting: str  # the threshold, tried from `low` to `high`
    low: float
    high: float
    symbol: str  # of the threshold, in tables and plots
    score: str = "score"  # the name of what the threshold is compared with
    log: bool = False
    points: int | None = None  # at most this many values, for a system that runs again for each
    level: float = LEVEL  # of the test that another value must pass to replace the shipped one
    also: dict[str, list[Any]] = field(default_factory=dict)  # further settings, with their candidate values

    @classmethod
    def of(cls, config: SystemConfig) -> "Tuning | None":
        if config.tuning is None:
            return None
        try:
            tuning = cls(**{"symbol": config.tuning["setting"], **config.tuning})
            tuning._check(config)
        except (TypeError, KeyError, AttributeError) as error:
            raise SailError(
                f"{config.file or config.name}: `tune` needs setting, low and high, and may have "
                f"symbol, score, log, points, level and also; it is {config.tuning!r}"
            ) from error
        except SailError as error:
            raise SailError(f"{config.file or config.name}: in `tune`, {error}") from error
        return tuning

    def grid(self, points: int) -> list[float]:
        """Rounded, so that the value which the results print is the value which gave them."""
        spaced = np.geomspace if self.log else np.linspace
        values = spaced(self.low, self.high, min(points, self.points or points))
        return sorted({float(f"{value:.3g}") for value in values})

    def _check(self, config: SystemConfig) -> None:
        if not isinstance(config.settings.get(f"system.{self.setting}"), Real):
            raise SailError(f"{self.setting} is not a number among the file's settings")
        Within(1e-12 if self.log else -1e12).check("low", self.low)
        Within(self.low, 1e12).check("high", self.high)
        Within(0, 1).check("level", self.level)
        Within(1).check("points", self.points or 1)
        for setting, values in self.also.items():
            if f"system.{setting}" not in config.settings or not isinstance(values, list):
                raise SailError(f"also.{setting} must be a setting of the file, with a list of values")
