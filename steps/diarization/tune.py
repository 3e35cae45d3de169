"""Stage 3: tune each system's threshold, and then each setting that follows a corpus's labelling habits.

A setting keeps its shipped value unless the best candidate is better beyond chance on the tuning set.
"""

import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import count, groupby
from typing import Any

from sail.errors import OutputError, SailError
from sail.scoring.result import Score
from sail.settings import Within

from ..cache.store import Stored
from ..corpus.entries import Entry
from ..experiment import Experiment
from ..recipe import Recipe
from .chance import StoredChance
from .runs import Curve, Run, fail, live, obtain, speaker_bounds
from .score import StoredScores, own_protocol, protocols
from .systems.base import RecipeSystem

log = logging.getLogger(__name__)

MAX_POINTS = 10_000


@dataclass(eq=False)
class Search:
    """The candidates for one setting of one run."""

    setting: str
    candidates: dict[Any, RecipeSystem]  # by value, in order; the present value is among them
    entries: list[Entry]
    results: dict[Any, list[StoredScores]] = field(default_factory=dict)  # by value; one a recording


def check_settings(recipe: Recipe) -> None:
    tuning_set(recipe, ())
    if type(points := recipe["tune"]["points"]) is not int or not 0 <= points <= MAX_POINTS:
        raise SailError(f"tune.points must be a whole number from 0 to {MAX_POINTS}, not {points!r}")
    if recipe["tune"]["level"] is not None:
        Within(0, 1).check("tune.level", recipe["tune"]["level"])


def tuning_set(recipe: Recipe, sets: Collection[str]) -> str | None:
    allowed = recipe["tune_on"] if isinstance(recipe["tune_on"], list) else [recipe["tune_on"]]
    if not all(name in ("train", "dev") for name in allowed):
        raise SailError(f"tune_on is {recipe['tune_on']!r}; choose from train, dev. No recipe tunes on test")
    return next((name for name in allowed if name in sets), None)


def tune(experiment: Experiment, runs: list[Run]) -> None:
    """One setting after another, each for all runs at once, so that they share their jobs."""
    name = tuning_set(experiment.recipe, experiment.corpus.sets)
    if name is None:
        log.info("  the corpus has no set that tune_on names, so systems keep their shipped thresholds")
        return
    waiting = {run: list(_candidate_values(run, experiment.recipe).items()) for run in live(runs)}
    for turn in count():
        wanted = {run: waiting[run][turn] for run in live(waiting) if turn < len(waiting[run])}
        if not wanted:
            return
        searches = _searched(experiment, wanted, experiment.corpus.sets[name])
        for run in live(searches):
            _decide(experiment, run, searches[run], name)


def best_value(values: list[Any], ders: list[float]) -> Any:
    """The middle of the widest stretch with the lowest DER."""
    errors = [round(der, 6) for der in ders]
    stretches = [(error, list(own)) for error, own in groupby(range(len(errors)), errors.__getitem__)]
    _, widest = min(stretches, key=lambda stretch: (stretch[0], -len(stretch[1])))
    return values[widest[len(widest) // 2]]


def _candidate_values(run: Run, recipe: Recipe) -> dict[str, list[Any]]:
    """By setting. One that was given is not tuned."""
    tuning, points = run.system.tuning, recipe["tune"]["points"]
    if tuning is None or not points:
        return {}
    listed = {tuning.setting: tuning.grid(points), **(tuning.also if recipe["tune"]["also"] else {})}
    return {setting: values for setting, values in listed.items() if setting not in run.given}


def _searched(
    experiment: Experiment, wanted: Mapping[Run, tuple[str, list[Any]]], entries: list[Entry]
) -> dict[Run, Search]:
    """Diarize and score the tuning set with each candidate. Those that lead to the same result share it."""
    searches = {}
    for run, (setting, values) in wanted.items():
        try:
            values = list(dict.fromkeys([*values, run.system.settings[setting]]))
            values = sorted(values) if all(isinstance(each, int | float) for each in values) else values
            candidates = {value: run.system.with_settings({setting: value}) for value in values}
            searches[run] = Search(setting, candidates, run.tuning_entries or entries)
        except (SailError, TypeError) as error:
            fail(experiment, run, f"cannot tune {setting}: {error}")
    obtain(experiment, {run: _analyses(experiment, search) for run, search in searches.items()})
    for run in live(searches):
        try:
            _name_results(experiment, searches[run])
        except OutputError:
            raise
        except SailError as error:
            fail(experiment, run, str(error))
    needs: dict[Run, list[Stored[Any]]] = {
        run: [need for own in searches[run].results.values() for each in own for need in (each.turns, each)]
        for run in live(searches)
    }
    obtain(experiment, needs)
    return searches


def _analyses(experiment: Experiment, search: Search) -> list[Stored[Any]]:
    """What stage 2 has not made for the candidates. There is none for a setting that comes after the cut."""
    systems = search.candidates.values()
    needed = {
        each.key: each for system in systems for entry in search.entries for each in system.analysed(entry)
    }
    return [each for each in needed.values() if not experiment.store.has(each)]


def _name_results(experiment: Experiment, search: Search) -> None:
    reported = protocols(experiment.recipe)
    search.results = {value: [] for value in search.candidates}
    for entry in search.entries:
        bounds, known = speaker_bounds(experiment.recipe, entry), {}
        for value, system in search.candidates.items():
            turns = system.turns(entry, bounds, experiment.cache)
            if turns.key not in known:
                known[turns.key] = StoredScores(entry, turns, reported)
            search.results[value].append(known[turns.key])


def _decide(experiment: Experiment, run: Run, search: Search, set_name: str) -> None:
    protocol, tuning = own_protocol(experiment.recipe).name, run.system.tuning
    assert tuning is not None
    scores = {
        value: [experiment.cache.get(each)[protocol] for each in own] for value, own in search.results.items()
    }
    totals = {value: sum(own, Score()) for value, own in scores.items()}
    values, present = list(totals), run.system.settings[search.setting]
    best = best_value(values, [total.der for total in totals.values()])
    level = experiment.recipe["tune"]["level"]
    level = tuning.level if level is None else level
    chosen = best if experiment.cache.get(StoredChance(scores[present], scores[best])) < level else present
    if search.setting == tuning.setting:
        run.curve = Curve(set_name, protocol, values, list(totals.values()), present, best)
    run.tuned_on, run.tuned_score = set_name, totals[chosen]
    if chosen != present:
        run.system, run.tuned[search.setting] = search.candidates[chosen], chosen
        if search.setting == tuning.setting and chosen in (values[0], values[-1]):
            log.warning(f"{run}: the best {search.setting} is at the edge of the range tried")
