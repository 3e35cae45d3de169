"""A run is one row of the results: a system, and what it gathers on its way through the stages."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sail.errors import SailError
from sail.scoring.result import Score
from sail.system import SpeakerBounds

from ..cache.pictures import StoredPicture
from ..cache.store import Stored
from ..corpus.entries import Corpus, Entry
from ..experiment import Experiment
from ..recipe import Recipe
from .systems.base import RecipeSystem, StoredTurns

MAIN_VARIANT, SHIPPED_VARIANT, PAPER_VARIANT = "tuned", "shipped", "paper"
_VARIANT_TITLES = {SHIPPED_VARIANT: "shipped settings", PAPER_VARIANT: "paper's threshold"}


@dataclass(frozen=True)
class Curve:
    """DER against the threshold, on the set that it is tuned on."""

    set: str
    protocol: str
    values: list[float]
    scores: list[Score]
    shipped: float  # the threshold before tuning
    best: float


@dataclass(eq=False)
class Run:
    system: RecipeSystem  # from stage 3 on, with the tuned settings
    variant: str = MAIN_VARIANT
    given: Collection[str] = ()  # the settings that an override or the variant fixes; they are not tuned
    label: str | None = None  # its name in a sweep
    tuning_entries: list[Entry] | None = None  # if only some recordings of the tuning set may be tuned on
    curve: Curve | None = None
    tuned: dict[str, Any] = field(default_factory=dict)  # the settings that stage 3 changed
    tuned_on: str | None = None  # the set, if stage 3 tried other values
    tuned_score: Score | None = None  # on that set, with the values that it ended with
    pictures: list[tuple[str, StoredPicture]] = field(default_factory=list)  # for the report, with titles
    turns: dict[Entry, StoredTurns] = field(default_factory=dict)
    scores: dict[Entry, dict[str, Score]] = field(default_factory=dict)  # by protocol
    checked_by_md_eval: bool = False
    tied: bool = False  # md-eval took another of two equally good speaker maps
    error: str | None = None

    @property
    def name(self) -> str:
        return self.system.name

    @property
    def is_main(self) -> bool:
        return self.variant == MAIN_VARIANT

    @property
    def threshold(self) -> float | None:
        tuning = self.system.tuning
        return float(self.system.settings[tuning.setting]) if tuning else None

    @property
    def origin(self) -> str | None:
        """Of the threshold: `given`, `default`, or the set on which it is the best value."""
        if not (tuning := self.system.tuning):
            return None
        if self.curve and self.curve.best == self.threshold:
            return self.curve.set
        return "given" if tuning.setting in self.given else "default"

    @property
    def also_tuned(self) -> dict[str, Any]:
        """The settings that stage 3 changed, beside the threshold."""
        tuning = self.system.tuning
        return {key: value for key, value in self.tuned.items() if tuning and key != tuning.setting}

    def sets(self, corpus: Corpus) -> dict[str, list[Entry]]:
        """Those that it has figures for. Another tool's output is often of the test set alone."""
        return {name: own for name, own in corpus.sets.items() if not all(map(self.system.lacks, own))}

    def file(self, stem: str, suffix: str) -> str:
        """A name under exp/<corpus>/, such as sail/test/hyp.rttm or sail/test/hyp.paper.rttm."""
        return f"{self.name}/{stem}{'' if self.is_main else '.' + self.variant}{suffix}"

    def __str__(self) -> str:
        variant = _VARIANT_TITLES.get(self.variant, self.variant)
        return self.label or (self.name if self.is_main else f"{self.name} ({variant})")


def live(runs: Iterable[Run]) -> list[Run]:
    """The runs that have not failed."""
    return [run for run in runs if run.error is None]


def fail(experiment: Experiment, run: Run, cause: str) -> None:
    run.error = cause
    experiment.report_error(f"{run} failed: {cause}", run.name)


def obtain(experiment: Experiment, needs: Mapping[Run, Sequence[Stored[Any]]]) -> None:
    """Make what the runs need, once where they share it. A run that lacks anything has failed."""
    experiment.obtain(result for results in needs.values() for result in results)
    for run, results in needs.items():
        if cause := experiment.failure(results):
            fail(experiment, run, cause)


def speaker_bounds(recipe: Recipe, entry: Entry | None = None) -> SpeakerBounds:
    """What the recipe tells systems of a recording's speakers. Without an entry it only checks that."""
    exact = recipe["num_speakers"]
    if exact == "reference":
        exact = max(1, entry.speaker_count) if entry else 1
    elif isinstance(exact, str):
        raise SailError(f"num_speakers must be a number or `reference`, not {exact!r}")
    return SpeakerBounds.of(exact, recipe["min_speakers"], recipe["max_speakers"])
