"""`sail run`: a recipe's stages, in order."""

import logging
import pkgutil
import shlex
import time
from argparse import Namespace

from sail.errors import SailError

from .. import overrides
from ..experiment import Experiment, Request, Task, opened
from ..recipe import load_recipe

log = logging.getLogger(__name__)


def main(options: Namespace) -> int:
    request = Request.of(options)
    recipe_overrides, system_overrides = overrides.split(overrides.values(options.overrides))
    recipe = load_recipe(request.corpus, recipe_overrides)
    with opened(request) as workspace:
        log.debug(f"sail {shlex.join(options.arguments)}")
        experiment = Experiment(workspace, recipe)
        task: Task = pkgutil.resolve_name(recipe["task"])(experiment, system_overrides)
        stages = task.stages()
        first, last = options.stage, len(stages) - 1 if options.stop_stage is None else options.stop_stage
        if not 0 <= first <= last < len(stages):
            listed = ", ".join(f"{number} {stage.name}" for number, stage in enumerate(stages))
            raise SailError(f"there are no stages {first} to {last}; choose from {listed}")
        # Stages before --stage run too. They cost nothing if they are up to date, and must if they are not.
        for number, stage in enumerate(stages[: last + 1]):
            log.info(f"stage {number}: {stage.name}" + " (checking that it is up to date)" * (number < first))
            began = time.monotonic()
            stage.run()
            log.debug(f"stage {number} took {time.monotonic() - began:.2f} s")
        if last > 0 or workspace.data.changed:
            workspace.data.remove_outdated("")
        log.info(f"{workspace.computed or 'nothing'} computed anew; everything is in {request.exp_folder}")
    print(experiment.summary, end="")
    return experiment.exit_status()
