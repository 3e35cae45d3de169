"""Stage 4: pick a partition from each stored ladder, and refine it into turns."""

from pathlib import Path

from sail.arrays import Floats
from sail.io.rttm import format_rttm
from sail.pipeline import warn_if_too_few
from sail.turns import Turn

from ..cache.store import Cache, Stored, read_json
from ..corpus.entries import Entry
from ..experiment import Experiment
from .cluster import StoredLadder
from .extract import system_on
from .trials import Trial, live, obtain, speaker_bounds


class StoredTurns(Stored[list[Turn]]):
    """Named by the number of speakers, not by the threshold that picked it."""

    kind = "cuts"

    def __init__(self, ladder: StoredLadder, count: int) -> None:
        self.ladder, self.count = ladder, count
        super().__init__(ladder.group, ladder.key, count, ladder.setup.keys["refiner"])

    def compute(self, cache: Cache) -> list[Turn]:
        segments = self.ladder.segments
        evidence, system = segments.evidence.on(cache), system_on(cache, self.ladder.setup)
        return system.refine(evidence, cache.get(segments), cache.get(self.ladder), self.count)

    def load(self, path: Path) -> list[Turn]:
        return list(map(Turn._make, read_json(path)))


def diarize(experiment: Experiment, trials: list[Trial]) -> None:
    scores: dict[str, Floats] = {}  # trials that differ in the threshold share their ladders
    for trial in live(trials):
        stop = trial.setup.stop()
        for entry in experiment.corpus.entries:
            ladder = StoredLadder(entry, trial.setup)
            if ladder.key not in scores:
                scores[ladder.key] = ladder.scores(experiment.store)
            count = speaker_bounds(experiment.recipe, entry).pick(stop, scores[ladder.key])
            trial.turns[entry] = StoredTurns(ladder, count)
    obtain(experiment, {trial: list(trial.turns.values()) for trial in live(trials)})


def hypotheses(experiment: Experiment, trial: Trial, entries: list[Entry]) -> dict[str, list[Turn]]:
    return {entry.id: experiment.store.load(trial.turns[entry]) for entry in entries}


def write_hypotheses(experiment: Experiment, trials: list[Trial]) -> None:
    for trial in live(trials):
        for name, entries in experiment.corpus.sets.items():
            turns = hypotheses(experiment, trial, entries)
            experiment.exp.write(trial.file(f"{name}/hyp", ".rttm"), format_rttm(turns))
            for entry in entries:
                warn_if_too_few(
                    turns[entry.id], speaker_bounds(experiment.recipe, entry), f"{trial}, {entry.id}"
                )
