"""`sail sweep`: many settings on one corpus, with the best picked on the set that is tuned on."""

import logging
import math
import shlex
from argparse import Namespace
from dataclasses import replace
from typing import Any

from sail.errors import SailError

from .. import overrides, systems
from ..cache.pictures import Picture
from ..diarization.plan import chosen_systems, is_fusion
from ..diarization.results import KEY
from ..experiment import Request, opened
from ..recipe import load_recipe
from ..sweeps.batch import Batches, Outcome
from ..sweeps.space import Space, check_size
from ..tables import format_aligned, format_csv

log = logging.getLogger(__name__)

_DEFAULT_SEARCH_TRIALS = 40
_SHOWN = 10


def main(options: Namespace) -> int:
    request = Request.of(options)
    space = _with_systems(Space.parse(options.overrides), request)
    if not space.swept:
        raise SailError("nothing to sweep: give a setting several values, as in system.eta=0.05,0.1")
    if "protocol" in {key.partition(".")[0] for key in space.swept}:
        raise SailError("DERs under different protocols cannot be ranked; `sail run` reports all three")
    examples = {key: each[0] if isinstance(each, list) else each.low for key, each in space.swept.items()}
    recipe = load_recipe(request.corpus, overrides.split({**space.fixed, **examples})[0])
    if "protocol" not in recipe:
        raise SailError(f"{request.corpus} is not a diarization recipe, so it cannot be swept")
    searched = options.trials or (_DEFAULT_SEARCH_TRIALS if space.needs_search else 0)
    check_size(searched)
    points = [] if searched else space.grid()

    with opened(request) as workspace:
        log.debug(f"sail {shlex.join(options.arguments)}")
        batches = Batches(workspace, space.fixed)
        if not overrides.split(space.swept)[0]:
            # A wrong corpus is one error, not one a trial.
            batches.experiment(overrides.split(space.fixed)[0])
        if searched:
            from ..sweeps.search import search

            search(batches, space, searched, options.seed)
        else:
            batches.run(points)
        outcomes = batches.outcomes
        ranked = sorted(
            (each for each in outcomes if not math.isnan(each.objective)), key=lambda e: e.objective
        )
        tied = [each for each in ranked if each.objective == ranked[0].objective]
        best = tied[len(tied) // 2] if tied else None  # the middle of a plateau, as in stage 3
        ranked.sort(key=lambda each: each is not best)
        rows = [row for outcome in outcomes for row in _rows(outcome, space, outcome is best)]
        workspace.exp.write("sweep.csv", format_csv(rows, ["trial", "status", *space.swept, *KEY]))
        if succeeded := [outcome for outcome in outcomes if outcome.rows]:
            from ..sweeps.plot import sweep_figure

            Picture.of(sweep_figure(succeeded, list(space.swept), best)).write(workspace.exp, "sweep.png")
        workspace.exp.remove_outdated("sweep.")
        failed = len(outcomes) - len(succeeded)
        log.info(f"{len(outcomes)} trials, {failed} failed; see {request.exp_folder / 'sweep.csv'}")
    print(_summary(ranked or succeeded, best, space), end="")
    return int(bool(failed) or batches.dropped_recordings)


def _with_systems(space: Space, request: Request) -> Space:
    """The system is a setting like any other. By default it is each that has all the settings named."""
    keys = [key for key in overrides.split({**space.fixed, **space.swept})[1] if key != "system"]
    swept = space.swept.get("system")
    given = swept if isinstance(swept, list) else [space.fixed["system"]] if "system" in space.fixed else []
    configs = chosen_systems(request, given, keys)
    if fusions := [each.name for each in configs if is_fusion(each)]:
        raise SailError(
            f"{fusions[0]} fuses other rows, so it cannot be a trial of its own; `sail run` takes it"
        )
    space = space.with_whole_numbers({key: value for each in configs for key, value in each.settings.items()})
    complete = [each for each in configs if each.settings.keys() >= set(keys)]
    names = systems.named(request.systems, given) or [each.name for each in complete or configs]
    if swept:
        return replace(space, swept={**space.swept, "system": names})
    if len(names) == 1:
        return replace(space, fixed={**space.fixed, "system": names[0]})
    return replace(space, swept={"system": names, **space.swept})


def _rows(outcome: Outcome, space: Space, is_best: bool) -> list[dict[str, Any]]:
    head = {"trial": outcome.number, "status": "failed" if outcome.error else "ok"}
    head |= {key: str(outcome.point.get(key, "")) for key in space.swept}
    return [{**head, **row, "best": int(is_best), "error": outcome.error} for row in outcome.rows or [{}]]


def _summary(outcomes: list[Outcome], best: Outcome | None, space: Space) -> str:
    if not outcomes:
        return ""
    rows = [
        {"trial": each.number, **{key: str(value) for key, value in each.point.items()}}
        | {f"{row['set']} DER": row["der"] for row in each.rows}
        for each in outcomes[:_SHOWN]
    ]
    protocol = outcomes[0].rows[0]["protocol"]
    if best is None:
        return (
            f"{format_aligned(rows)}\n{protocol} DER in percent. With no train or dev set, none is picked.\n"
        )
    row, stated = best.rows[0], {**space.fixed, **best.point}
    threshold = {f"system.{row['setting']}": float(row["value"])} if row["setting"] else {}
    settings = space.applicable({"system": stated["system"], **threshold, **best.tuned, **stated})
    command = shlex.join(f"{key}={overrides.written(value)}" for key, value in settings.items())
    return f"{format_aligned(rows)}\n{protocol} DER in percent. Best on {best.tuning_set}: {command}\n"
