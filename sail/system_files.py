"""Reading the YAML files of conf/, a user's own system file, and a recipe's tuned.yaml."""

import copy
import sys
from functools import cache
from importlib import invalidate_caches, resources
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import yaml

from sail.errors import SailError
from sail.io.text import read_text
from sail.settings import parse_yaml

TUNED_FORMAT = 1
_TUNED_NOTES = ("format", "system", "tuned_on", "protocol", "der")  # its keys that are not settings


def choices(group: str) -> list[str]:
    """The names of the files in a folder of conf/, such as `system` or `features`."""
    files = (resources.files("sail.conf") / group).iterdir()
    return sorted(file.name.removesuffix(".yaml") for file in files if file.name.endswith(".yaml"))


def read_shipped(group: str, name: str) -> dict[str, Any]:
    """The content of conf/<group>/<name>.yaml, as a copy that the caller may change."""
    if name not in choices(group):
        also = ", or give a .yaml file" * (group == "system")
        raise SailError(f"unknown {group} {name!r}; choose from {', '.join(choices(group))}{also}")
    return copy.deepcopy(_parsed(group, name))


def read_own(path: Path) -> dict[str, Any]:
    """A user's file. OmegaConf, unlike plain YAML, reads 1e-3 as a number and refuses a repeated key."""
    from omegaconf import OmegaConf
    from omegaconf.errors import OmegaConfBaseException

    try:
        content = OmegaConf.to_container(OmegaConf.create(read_text(path)))
    except (yaml.YAMLError, OmegaConfBaseException, AssertionError) as error:
        raise SailError(f"{path}: not a YAML file of settings: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict):
        raise SailError(f"{path}: expected settings, as `name: value` lines")
    return {str(key): value for key, value in content.items()}


def read_tuned(path: Path) -> tuple[str, dict[str, Any]]:
    """The name of the system that a recipe tuned, and its tuned values as overrides."""
    tuned = read_own(path)
    if not {"format", "system"} <= tuned.keys():
        raise SailError(f"{path}: not a recipe's tuned.yaml, which has the keys `format` and `system`")
    if tuned["format"] != TUNED_FORMAT:
        raise SailError(
            f"{path}: its format is {tuned['format']!r}; this release reads format {TUNED_FORMAT}"
        )
    values = {f"system.{key}": value for key, value in tuned.items() if key not in _TUNED_NOTES}
    return str(tuned["system"]), values


def make_importable(folder: Path, targets: list[str]) -> None:
    """Let a system's file name modules that lie beside it, or in the current folder.

    A module beside it that has the name of an installed one would never be imported, so it is refused.
    """
    sys.path += [place for place in dict.fromkeys(map(str, (folder, Path.cwd()))) if place not in sys.path]
    invalidate_caches()
    for name in {target.replace(":", ".").partition(".")[0] for target in targets} - {"sail", ""}:
        beside = PathFinder.find_spec(name, [str(folder)])
        used = beside and beside.origin and find_spec(name)
        if beside and used and Path(str(used.origin)).resolve() != Path(str(beside.origin)).resolve():
            raise SailError(f"{beside.origin} has the same name as the module {used.origin}; rename it")


@cache
def _parsed(group: str, name: str) -> dict[str, Any]:
    file = resources.files("sail.conf") / group / f"{name}.yaml"
    return dict(parse_yaml(file.read_text(encoding="utf-8")))
