"""The classifiers that a run cross-validates, and what it learns of each."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np

from sail.accents.classifier import check_counts
from sail.arrays import Ints
from sail.config import SystemConfig
from sail.scoring.significance import Estimate
from sail.settings import instantiate
from sail.system_files import choices

from .. import systems
from ..cache.features import FrontEnd
from ..experiment import Experiment
from .stored import StoredAnswers

log = logging.getLogger(__name__)

_GROUP = "classifier"
_MAX_REPEATS = 100


@dataclass(eq=False)
class Contender:
    config: SystemConfig
    folds: list[list[StoredAnswers]] = field(default_factory=list)  # for each repeat, from stage 2 on
    answers: Ints = field(default_factory=lambda: np.empty((0, 0), np.int64))  # (repeats, recordings)
    accuracies: list[Estimate] = field(default_factory=list)  # plain and balanced, from stage 5 on
    lead: Estimate | None = None  # its balanced accuracy less the first contender's

    @property
    def name(self) -> str:
        return self.config.name

    @property
    def repeats(self) -> int:
        return int(self.config.system["repeats"])

    @cached_property
    def part(self) -> dict[str, Any]:
        return self.config.parts()["classifier"]

    @cached_property
    def front_end(self) -> FrontEnd:
        return FrontEnd(self.config.features)


def plan(experiment: Experiment, overrides: Mapping[str, Any]) -> list[Contender]:
    """By default, every classifier that is installed. An override applies to those that have its setting."""
    names = systems.named(experiment.request.systems, [overrides["system"]] if "system" in overrides else [])
    if not names:
        names = choices(_GROUP)
        if not find_spec("torch"):
            names.remove("lstm")
            log.info("the system lstm is left out; `pip install 'sail-diarization[lstm]'` adds it")
    configs = [SystemConfig.load(name, _GROUP) for name in names]
    systems.check_settings(configs, overrides)
    contenders = [
        Contender(each.updated({key: value for key, value in overrides.items() if key in each.settings}))
        for each in configs
    ]
    for contender in contenders:  # a bad value is refused now, and once
        check_counts(repeats=(contender.repeats, _MAX_REPEATS))
        instantiate(contender.part)
        if overrides:
            instantiate(contender.config.features)
    return contenders
