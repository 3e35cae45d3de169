"""Taking a batch of a sweep's points through the stages, each stage for all of them at once."""

import json
import logging
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sail.errors import OutputError, SailError

from .. import overrides
from ..diarization import cluster, diarize, extract, results, score, tune
from ..diarization.plan import load_system, new_run
from ..diarization.runs import Run
from ..diarization.task import check_recipe, prepare_corpus
from ..experiment import Experiment, Workspace
from ..recipe import load_recipe
from .space import Point

log = logging.getLogger(__name__)


@dataclass
class Outcome:
    number: int
    point: Point
    error: str | None = None
    rows: list[dict[str, Any]] = field(default_factory=list)  # of results.csv: one a set
    tuning_set: str | None = None
    tuned: dict[str, Any] = field(default_factory=dict)  # what stage 3 changed, as overrides

    @property
    def objective(self) -> float:
        """The DER on the set that is tuned on. The test set never picks a trial."""
        return next((row["der"] for row in self.rows if row["set"] == self.tuning_set), math.nan)

    def __str__(self) -> str:
        return f"trial {self.number} ({' '.join(f'{key}={value}' for key, value in self.point.items())})"


class Batches:
    def __init__(self, workspace: Workspace, fixed: Mapping[str, Any]) -> None:
        self.workspace, self.fixed = workspace, fixed
        self.outcomes: list[Outcome] = []
        self._experiments: dict[str, Experiment] = {}

    @property
    def dropped_recordings(self) -> bool:
        return any(experiment.errors for experiment in self._experiments.values())

    def run(self, points: Sequence[Point]) -> list[Outcome]:
        outcomes = [Outcome(number, point) for number, point in enumerate(points, len(self.outcomes))]
        self.outcomes += outcomes
        groups: dict[Experiment, dict[Run, Outcome]] = defaultdict(dict)
        for outcome in outcomes:
            recipe_settings, settings = overrides.split({**self.fixed, **outcome.point})
            try:
                experiment = self.experiment(recipe_settings)
                run = new_run(experiment, load_system(str(settings.pop("system"))), settings)
                run.system.check()
                run.label = str(outcome)
                groups[experiment][run] = outcome
            except OutputError:
                raise
            except SailError as error:
                outcome.error = str(error)
                log.error(f"{outcome} failed: {error}")
        for experiment, members in groups.items():
            _evaluate(experiment, members)
        return outcomes

    def experiment(self, settings: Mapping[str, Any]) -> Experiment:
        name = json.dumps(settings, sort_keys=True)
        if name not in self._experiments:
            experiment = Experiment(self.workspace, load_recipe(self.workspace.request.corpus, settings))
            if experiment.recipe["adapt"]:
                raise SailError("a sweep cannot adapt; adapt with `sail run`, then pass --segmentation-model")
            check_recipe(experiment)
            prepare_corpus(experiment)
            self._experiments[name] = experiment
        return self._experiments[name]


def _evaluate(experiment: Experiment, members: Mapping[Run, Outcome]) -> None:
    runs = list(members)
    for stage in (extract.extract, cluster.cluster, tune.tune, diarize.diarize, score.score):
        stage(experiment, runs)
    for run, outcome in members.items():
        outcome.error, outcome.tuned = run.error, {f"system.{key}": value for key, value in run.tuned.items()}
        outcome.tuning_set = tune.tuning_set(experiment.recipe, experiment.corpus.sets)
        if run.error is None:
            wanted = results.WHOLE_SET, score.own_protocol(experiment.recipe).name
            rows = results.result_rows(experiment, run)
            outcome.rows = [row for row in rows if (row["subset"], row["protocol"]) == wanted]
