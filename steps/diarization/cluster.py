"""Stage 2: all that comes before a threshold. For a cascade, its steps up to the hierarchy."""

from ..experiment import Experiment
from .runs import Run, live, obtain


def cluster(experiment: Experiment, runs: list[Run]) -> None:
    entries = experiment.corpus.entries
    analysed = {run: [each for entry in entries for each in run.system.analysed(entry)] for run in live(runs)}
    obtain(experiment, analysed)
