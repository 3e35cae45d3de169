"""Scores are times and counts, which add; rates are taken from the sums."""

import math
from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Score:
    scored_seconds: float = 0.0  # speaker time: a second in which two talk counts twice
    miss_seconds: float = 0.0
    false_alarm_seconds: float = 0.0
    confusion_seconds: float = 0.0
    jaccard_error: float = 0.0  # summed over the reference speakers, each from 0 to 1
    reference_speakers: int = 0
    hypothesis_speakers: int = 0
    recordings: int = 0
    right_counts: int = 0  # recordings with as many hypothesis speakers as reference speakers

    def __add__(self, other: "Score") -> "Score":
        return Score(*(getattr(self, name) + getattr(other, name) for name in FIELDS))

    @property
    def error_seconds(self) -> float:
        return self.miss_seconds + self.false_alarm_seconds + self.confusion_seconds

    @property
    def der(self) -> float:
        """100 · (miss + false alarm + confusion) / scored speaker time; NaN if no time is scored."""
        return self._percent(self.error_seconds)

    @property
    def miss(self) -> float:
        return self._percent(self.miss_seconds)

    @property
    def false_alarm(self) -> float:
        return self._percent(self.false_alarm_seconds)

    @property
    def confusion(self) -> float:
        return self._percent(self.confusion_seconds)

    @property
    def jer(self) -> float:
        """100 · the mean over reference speakers of 1 − |r ∩ h| / |r ∪ h|, for their time r and its match h.

        With no reference speaker it is 100 if the hypothesis has speech and 0 if not, as in dscore.
        """
        if self.reference_speakers:
            return 100 * self.jaccard_error / self.reference_speakers
        return 100.0 * bool(self.hypothesis_speakers) if self.recordings else math.nan

    @property
    def figures(self) -> dict[str, float]:
        """The rates, and the amounts behind them, by name."""
        return {name: getattr(self, name) for name in _FIGURES}

    def _percent(self, seconds: float) -> float:
        return 100 * seconds / self.scored_seconds if self.scored_seconds else math.nan


FIELDS = tuple(field.name for field in fields(Score))
_FIGURES = (
    *("der", "miss", "false_alarm", "confusion", "jer"),
    *("scored_seconds", "miss_seconds", "false_alarm_seconds", "confusion_seconds"),
    *("reference_speakers", "hypothesis_speakers"),
)
