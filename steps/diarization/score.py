"""Stage 5: every hypothesis under every protocol, by the in-process scorer."""

from dataclasses import astuple
from functools import partial
from pathlib import Path

from sail.scoring.protocol import PROTOCOLS, Protocol, protocol_of
from sail.scoring.result import Score
from sail.scoring.scorer import Scorer

from ..cache.fingerprints import code_digest
from ..cache.store import Cache, Stored, read_json
from ..corpus.entries import Entry
from ..experiment import Experiment
from ..recipe import Recipe
from .runs import Run, live, obtain
from .systems.base import StoredTurns


class StoredScores(Stored[dict[str, Score]]):
    """By protocol."""

    kind = "scores"

    def __init__(self, entry: Entry, turns: StoredTurns, protocols: list[Protocol]) -> None:
        self.entry, self.turns, self.protocols = entry, turns, protocols
        rules = [(each.name, each.collar, each.skip_overlap) for each in protocols]
        super().__init__(
            turns.group, turns.key, entry.reference_key, rules, code_digest("sail.scoring.scorer")
        )

    def compute(self, cache: Cache) -> dict[str, Score]:
        recording, turns, scores = self.entry.recording, cache.get(self.turns), {}
        for protocol in self.protocols:
            make_scorer = partial(Scorer, recording.reference, recording.uem, protocol)
            scorer = cache.shared((self.entry.reference_key, protocol), make_scorer)
            scores[protocol.name] = scorer.score(turns)
        return scores

    def save(self, path: Path, value: dict[str, Score]) -> None:
        super().save(path, {name: astuple(score) for name, score in value.items()})  # type: ignore[misc]

    def load(self, path: Path) -> dict[str, Score]:
        return {name: Score(*fields) for name, fields in read_json(path).items()}


def own_protocol(recipe: Recipe) -> Protocol:
    """The one that tuning minimises. Overridden settings make it `custom`, so that no name misleads."""
    settings = recipe["protocol"]
    return protocol_of(settings["collar"], settings["skip_overlap"])


def protocols(recipe: Recipe) -> list[Protocol]:
    """Those that are reported."""
    return list(dict.fromkeys([*PROTOCOLS.values(), own_protocol(recipe)]))


def score(experiment: Experiment, runs: list[Run]) -> None:
    reported = protocols(experiment.recipe)
    needs = {
        run: [StoredScores(entry, turns, reported) for entry, turns in run.turns.items()]
        for run in live(runs)
    }
    obtain(experiment, needs)
    distinct = {result.key: result for run in live(runs) for result in needs[run]}
    loaded = {key: experiment.store.load(result) for key, result in distinct.items()}
    for run in live(runs):
        run.scores = {result.entry: loaded[result.key] for result in needs[run]}
