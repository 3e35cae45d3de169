"""From the command line to runs: the chosen systems, their variants, other tools' output, and fusions."""

from collections.abc import Iterable, Mapping
from typing import Any

from sail import config
from sail.config import SystemConfig
from sail.errors import SailError
from sail.io.ids import safe_id
from sail.overrides import leaves
from sail.system_files import choices

from .. import systems
from ..experiment import Experiment, Request
from .runs import MAIN_VARIANT, SHIPPED_VARIANT, Run
from .systems.cascade import CascadeSystem
from .systems.fusion import Fusion
from .systems.python_class import PythonClass
from .systems.rttm_files import RttmFiles
from .systems.setup import Setup

_FUSION = "fusion"
_RESERVED_VARIANTS = (MAIN_VARIANT, SHIPPED_VARIANT, "adapted")
_RESERVED_NAMES = ("store", "log", "paper", "adapted", "reference")  # folders of exp/<corpus>/, and a side


def plan(experiment: Experiment, overrides: Mapping[str, Any]) -> list[Run]:
    """An override applies to the systems that have its setting."""
    request, recipe = experiment.request, experiment.recipe
    configs = chosen_systems(request, [overrides["system"]] if "system" in overrides else [], overrides)
    runs = []
    for each in (each for each in configs if not is_fusion(each)):
        further = recipe["paper_table_variants"].get(each.name, {}) if recipe["paper_tables"] else {}
        for variant, settings in {MAIN_VARIANT: {}, **_variants(each), **further}.items():
            changes = {
                key if key.startswith("features") else f"system.{key}": settings[key] for key in settings
            }
            each.updated(changes)  # a variant's misspelt setting is an error
            runs.append(new_run(experiment, each, {**overrides, **changes}, variant))
    # Shipped settings are known to be good, and building a system imports libraries that load slowly.
    if overrides.keys() - {"system"} or any(each.models or each.file for each in configs):
        for run in runs:
            run.system.check()
    runs += [Run(RttmFiles.read(name, path)) for name, path in request.compare]
    voters = [run for run in runs if run.is_main]
    fusions = [each.updated(_known_to(each, overrides)) for each in configs if is_fusion(each)]
    return runs + [Run(Fusion.of(each, voters)) for each in fusions]


def chosen_systems(request: Request, picked: Iterable[object], keys: Iterable[str]) -> list[SystemConfig]:
    """By default, every system that needs no download. `picked` are the values of `system=`."""
    names = systems.named(request.systems, picked)
    configs = [load_system(name) for name in names or choices("system")]
    configs = [each for each in configs if names or not each.models]
    _check_names([*(each.name for each in configs), *(name for name, _ in request.compare)])
    systems.check_settings(configs, keys)
    config.warn_of_unused(request.models, configs)
    return configs


def load_system(name: str) -> SystemConfig:
    """A shipped system by its name, or a user's file."""
    return SystemConfig.load(name, _FUSION if name == _FUSION else "system")


def is_fusion(each: SystemConfig) -> bool:
    return each.system.get("_target_") == f"{Fusion.__module__}.{Fusion.__name__}"


def new_run(
    experiment: Experiment, base: SystemConfig, overrides: Mapping[str, Any], variant: str = MAIN_VARIANT
) -> Run:
    own = _known_to(base, overrides)
    setup = Setup.of(base.updated(own), experiment.request.models, experiment.workspace.files)
    system = CascadeSystem(setup, experiment.recipe["beamform"]) if base.is_cascade else PythonClass(setup)
    _ = system.tuning  # a bad `tune` entry is refused now
    return Run(system, variant, {key.removeprefix("system.") for key in own})


def _variants(each: SystemConfig) -> dict[str, dict[str, Any]]:
    """The further rows that a system's file asks for. A variant's name is part of its files' names."""
    listed = each.system.get("variants") or {}
    if not (isinstance(listed, dict) and all(isinstance(settings, dict) for settings in listed.values())):
        raise SailError(
            f"{each.file}: `variants` must give settings by name, as in `low: {{ threshold: 0.1 }}`"
        )
    for name in map(str, listed):
        if safe_id(name) != name or name in _RESERVED_VARIANTS:
            raise SailError(f"{each.file}: a variant cannot be named {name!r}")
    return {str(name): dict(leaves(settings)) for name, settings in listed.items()}


def _known_to(each: SystemConfig, overrides: Mapping[str, Any]) -> dict[str, Any]:
    settings = each.settings
    return {key: value for key, value in overrides.items() if key in settings}


def _check_names(names: list[str]) -> None:
    """A row's name is also that of its folder, on file systems that ignore case too."""
    folded = [name.casefold() for name in names]
    for name, key in zip(names, folded, strict=True):
        if folded.count(key) > 1:
            raise SailError(f"two rows would be named {name}; a system file's row has the name of the file")
        if key in _RESERVED_NAMES:
            raise SailError(f"a row cannot be named {name}, since the results use that name; choose another")
