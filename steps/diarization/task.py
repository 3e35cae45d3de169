"""The stages of a diarization recipe."""

from collections.abc import Collection, Mapping
from typing import Any

from sail.errors import SailError
from sail.scoring.md_eval import find_md_eval

from ..cache import features
from ..corpus import prepare
from ..corpus.data_dirs import write_data_dirs
from ..experiment import Experiment, Stage
from ..report.tuning import write_tuning_plots
from . import cluster, diarize, md_eval, results, score, tune
from . import extract as observe
from .trials import live, plan, speaker_bounds

_REPORT = ("RESULTS.md", "report.html", "speakers.csv", "paper/")


class Diarization:
    def __init__(self, experiment: Experiment, overrides: Mapping[str, Any]) -> None:
        self.experiment, self.trials = experiment, plan(experiment, overrides)
        self.md_eval = find_md_eval(experiment.request.md_eval)
        self._folders = {f"{trial.system}/" for trial in self.trials}
        check_recipe(experiment)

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
        write_data_dirs(self.experiment)

    def features(self) -> None:
        experiment = self.experiment
        observe.observe(experiment, self.trials)
        write_data_dirs(experiment)  # without what could not be decoded
        features.write_feature_tables(experiment, self.trials[0].setup.front_end)
        for trial in (trial for trial in self.trials if trial.is_main):
            for name, entries in experiment.corpus.sets.items():
                scp = features.feats_scp(experiment.store, entries, trial.setup.front_end)
                experiment.exp.write(trial.file(f"{name}/feats", ".scp"), scp)

    def cluster(self) -> None:
        cluster.cluster(self.experiment, self.trials)

    def tune(self) -> None:
        tune.tune(self.experiment, self.trials)
        tune.write_tuning(self.experiment, self.trials)
        write_tuning_plots(self.experiment, self.trials)
        results.write_configs(self.experiment, self.trials)

    def diarize(self) -> None:
        diarize.diarize(self.experiment, self.trials)
        diarize.write_hypotheses(self.experiment, self.trials)
        if any(name.endswith(".rttm") for name in self.experiment.exp.replaced):
            # Earlier figures must not stand beside other hypotheses, even if the run ends here.
            self.experiment.exp.remove_outdated(*self._folders, "results.csv", "recordings.csv", *_REPORT)

    def score(self) -> None:
        score.score(self.experiment, self.trials)
        if self.md_eval:
            md_eval.cross_check(self.experiment, self.trials, self.md_eval)
        results.write_results(self.experiment, self.trials)
        self.experiment.exp.remove_outdated(*self._folders, *_REPORT * self.experiment.exp.changed)
        if not live(self.trials):
            raise SailError("every system failed, so there are no results")
        self.experiment.summary = results.summary(self.experiment, self.trials)

    def report(self) -> None:
        from ..report.stage import write_report

        write_report(self.experiment, live(self.trials))


def check_recipe(experiment: Experiment) -> None:
    """Refuse a bad setting before any work is done."""
    speaker_bounds(experiment.recipe)
    score.own_protocol(experiment.recipe)
    tune.tuning_set(experiment.recipe, ())
    tune.point_count(experiment.recipe)


def prepare_corpus(experiment: Experiment) -> None:
    def unused(sets: Collection[str]) -> list[str]:
        return ["train"] if tune.tuning_set(experiment.recipe, sets) == "dev" else []

    prepare.prepare(experiment, unused)
    prepare.fill_uems(experiment)
