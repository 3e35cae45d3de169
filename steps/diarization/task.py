"""The stages of a diarization recipe."""

from collections.abc import Collection, Mapping
from typing import Any

from sail.errors import SailError
from sail.scoring.md_eval import find_md_eval

from ..adaptation.stage import Adaptation
from ..corpus import prepare
from ..corpus.data_dirs import write_data_dirs
from ..corpus.entries import Entry
from ..experiment import Experiment, Stage
from ..report.tuning import write_tuning_plots
from . import cluster, diarize, extract, md_eval, results, score, tune, tuned_files, xvectors
from .plan import plan
from .runs import SHIPPED_VARIANT, Run, live, speaker_bounds
from .systems.rttm_files import RttmFiles

_REPORT = ("RESULTS.md", "report.html", "results.tex", "speakers.csv", "paper/")


class Diarization:
    def __init__(self, experiment: Experiment, overrides: Mapping[str, Any]) -> None:
        self.experiment, self.runs = experiment, plan(experiment, overrides)
        self.md_eval = find_md_eval(experiment.request.md_eval)
        self._folders = {f"{run.name}/" for run in self.runs}
        self._seconds: dict[Entry, float] = {}  # of each recording, from stage 1 on
        check_recipe(experiment)
        self.adaptation = Adaptation(experiment, self.runs) if experiment.recipe["adapt"] else None

    def stages(self) -> list[Stage]:
        return [
            Stage("prepare", self.prepare),
            Stage("features", self.features),
            Stage("segment and cluster", self.cluster),
            Stage("tune", self.tune),
            Stage("diarize", self.diarize),
            Stage("score", self.score),
            Stage("report", self.report),
        ]

    def prepare(self) -> None:
        prepare_corpus(self.experiment)
        if self.adaptation:
            self.adaptation.prepare()
        write_data_dirs(self.experiment)
        for run in self.runs:
            if isinstance(run.system, RttmFiles):
                run.system.check_against(self.experiment.corpus.entries)

    def features(self) -> None:
        experiment = self.experiment
        if self.adaptation:
            self.adaptation.train(self.runs)
        self._seconds = extract.extract(experiment, self.runs)
        write_data_dirs(experiment)  # without what could not be decoded
        extract.write_feature_tables(experiment, self.runs)

    def cluster(self) -> None:
        cluster.cluster(self.experiment, self.runs)

    def tune(self) -> None:
        shipped = {run: Run(run.system, SHIPPED_VARIANT, run.given) for run in self.runs if run.is_main}
        tune.tune(self.experiment, self.runs)
        tuned_files.write_tuning(self.experiment, self.runs)
        for run in (run for run in live(shipped) if run.tuned):  # so a reader sees what tuning gained
            self.runs.insert(self.runs.index(run) + 1, shipped[run])
        write_tuning_plots(self.experiment, self.runs)
        results.write_configs(self.experiment, self.runs)

    def diarize(self) -> None:
        diarize.diarize(self.experiment, self.runs)
        diarize.write_hypotheses(self.experiment, self.runs)
        xvectors.write_xvectors(self.experiment, self.runs)
        if any(name.endswith(".rttm") for name in self.experiment.exp.replaced):
            # Earlier figures must not stand beside other hypotheses, even if the run ends here.
            self.experiment.exp.remove_outdated(*self._folders, "results.csv", "recordings.csv", *_REPORT)

    def score(self) -> None:
        score.score(self.experiment, self.runs)
        if self.md_eval:
            md_eval.cross_check(self.experiment, self.runs, self.md_eval)
        results.write_results(self.experiment, self.runs)
        self.experiment.exp.remove_outdated(*self._folders, *_REPORT * self.experiment.exp.changed)
        if not live(self.runs):
            raise SailError("every system failed, so there are no results")
        self.experiment.summary = results.summary(self.experiment, self.runs)

    def report(self) -> None:
        from ..report.stage import write_report

        write_report(self.experiment, live(self.runs), self._seconds)


def check_recipe(experiment: Experiment) -> None:
    """Refuse a bad setting before any work is done."""
    speaker_bounds(experiment.recipe)
    score.own_protocol(experiment.recipe)
    tune.check_settings(experiment.recipe)


def prepare_corpus(experiment: Experiment) -> None:
    def unused(sets: Collection[str]) -> list[str]:
        recipe = experiment.recipe
        return ["train"] if tune.tuning_set(recipe, sets) == "dev" and not recipe["adapt"] else []

    prepare.prepare(experiment, unused)
    prepare.fill_uems(experiment)
