"""Stage 4: each run's turns, with the settings that stage 3 left it."""

from sail.errors import OutputError, SailError
from sail.io.rttm import format_rttm
from sail.pipeline import warn_if_too_few

from ..experiment import Experiment
from .cluster import cluster
from .runs import Run, fail, live, obtain, speaker_bounds


def diarize(experiment: Experiment, runs: list[Run]) -> None:
    cluster(experiment, [run for run in runs if run.also_tuned])  # such a setting may come before the cut
    for run in live(runs):
        entries = [entry for own in run.sets(experiment.corpus).values() for entry in own]
        try:
            run.turns = {
                entry: run.system.turns(entry, speaker_bounds(experiment.recipe, entry), experiment.cache)
                for entry in entries
            }
        except OutputError:
            raise
        except SailError as error:
            fail(experiment, run, str(error))
    obtain(experiment, {run: list(run.turns.values()) for run in live(runs)})


def write_hypotheses(experiment: Experiment, runs: list[Run]) -> None:
    for run in live(runs):
        for name, entries in run.sets(experiment.corpus).items():
            turns = {entry.id: experiment.store.load(run.turns[entry]) for entry in entries}
            experiment.exp.write(run.file(f"{name}/hyp", ".rttm"), format_rttm(turns))
            for entry in entries:
                warn_if_too_few(
                    turns[entry.id], speaker_bounds(experiment.recipe, entry), f"{run}, {entry.id}"
                )
