"""Trials: the setups that a run or a sweep takes through the stages, and what they gather on the way."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sail import config
from sail.config import SystemConfig
from sail.errors import SailError
from sail.pipeline import SpeakerBounds
from sail.scoring.result import Score

from .. import systems
from ..cache.store import Stored
from ..corpus.entries import Entry
from ..experiment import Experiment, Request, Workspace
from ..recipe import Recipe
from .setup import HashedFile, Setup

if TYPE_CHECKING:
    from .diarize import StoredTurns

MAIN_VARIANT = "tuned"


@dataclass(frozen=True)
class Curve:
    """DER against the threshold, on the set that it is tuned on."""

    set: str
    protocol: str
    values: list[float]
    scores: list[Score]


@dataclass(eq=False)
class Trial:
    setup: Setup  # from stage 3 on, with the tuned threshold
    variant: str = MAIN_VARIANT
    origin: str = "default"  # of the threshold: `default`, `given`, or the set that it was tuned on
    label: str | None = None  # its name in a sweep
    curve: Curve | None = None
    turns: dict[Entry, "StoredTurns"] = field(default_factory=dict)
    scores: dict[Entry, dict[str, Score]] = field(default_factory=dict)  # by protocol
    checked_by_md_eval: bool = False
    tied: bool = False  # md-eval took another of two equally good speaker maps
    error: str | None = None

    @property
    def system(self) -> str:
        return self.setup.config.name

    @property
    def is_main(self) -> bool:
        return self.variant == MAIN_VARIANT

    def file(self, stem: str, suffix: str) -> str:
        """A name under exp/<corpus>/, such as sail/test/hyp.rttm or sail/test/hyp.paper.rttm."""
        return f"{self.system}/{stem}{'' if self.is_main else '.' + self.variant}{suffix}"

    def __str__(self) -> str:
        return self.label or (self.system if self.is_main else f"{self.system} ({self.variant})")


def plan(experiment: Experiment, overrides: Mapping[str, Any]) -> list[Trial]:
    """Each chosen system and its variants. An override applies to those that have its setting."""
    picked = [overrides["system"]] if "system" in overrides else []
    configs = chosen_systems(experiment.request, picked, overrides)
    recipe, trials = experiment.recipe, []
    for each in configs:
        main = new_trial(experiment.workspace, each, overrides)
        further = recipe["paper_table_variants"].get(each.name, {}) if recipe["paper_tables"] else {}
        trials.append(main)
        for variant, settings in {**each.system.get("variants", {}), **further}.items():
            changes = {
                key if key.startswith("features") else f"system.{key}": settings[key] for key in settings
            }
            trials.append(new_trial(experiment.workspace, each, {**overrides, **changes}, variant))
    if overrides.keys() - {"system"} or any(trial.setup.models for trial in trials):
        for trial in trials:
            trial.setup.build()  # a bad value is refused now, and once
    return trials


def chosen_systems(request: Request, picked: Iterable[object], keys: Iterable[str]) -> list[SystemConfig]:
    """By default, every system that needs no download. `picked` are the values of `system=`."""
    names = systems.named(request.systems, picked)
    configs = [SystemConfig.load(name) for name in names or config.choices("system")]
    configs = [each for each in configs if names or not each.models]
    systems.check_settings(configs, keys)
    config.warn_of_unused(request.models, configs)
    return configs


def new_trial(
    workspace: Workspace, base: SystemConfig, overrides: Mapping[str, Any], variant: str = MAIN_VARIANT
) -> Trial:
    own = {key: value for key, value in overrides.items() if key in base.settings}
    files = base.locate_models(workspace.request.models)
    models = {
        name: HashedFile(path.absolute(), workspace.files.of_file(path)) for name, path in files.items()
    }
    setup = Setup(base.updated(own), models)
    return Trial(setup, variant, "given" if setup.threshold_key in own else "default")


def live(trials: Iterable[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.error is None]


def fail(experiment: Experiment, trial: Trial, cause: str) -> None:
    trial.error = cause
    experiment.report_error(f"{trial} failed: {cause}", trial.system)


def obtain(experiment: Experiment, needs: Mapping[Trial, Sequence[Stored[Any]]]) -> None:
    """Make what the trials need, once where they share it. A trial that lacks anything has failed."""
    experiment.obtain(result for results in needs.values() for result in results)
    for trial, results in needs.items():
        if cause := experiment.failure(results):
            fail(experiment, trial, cause)


def speaker_bounds(recipe: Recipe, entry: Entry | None = None) -> SpeakerBounds:
    """What the recipe tells systems of a recording's speakers. Without an entry it only checks that."""
    exact = recipe["num_speakers"]
    if exact == "reference":
        exact = max(1, entry.speaker_count) if entry else 1
    elif isinstance(exact, str):
        raise SailError(f"num_speakers must be a number or `reference`, not {exact!r}")
    return SpeakerBounds.of(exact, recipe["min_speakers"], recipe["max_speakers"])
