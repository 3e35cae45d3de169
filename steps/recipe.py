"""A recipe's settings: recipes/<corpus>/recipe.yaml, composed by Hydra with the groups in conf/."""

from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from sail.errors import SailError
from sail.overrides import set_nested
from sail.system_files import choices

Recipe = dict[str, Any]

_GROUPS = ("protocol", "tune", "launcher", "adapt")
_NOT_SETTINGS = ("_target_", "task", "download", "paper_table_variants")  # code and structure


def recipe_folder(corpus: str) -> Path:
    return Path(str(resources.files("sail.recipes")), corpus)


def corpora() -> list[str]:
    return sorted(file.parent.name for file in recipe_folder("").glob("*/recipe.yaml"))


def load_recipe(corpus: str, overrides: Mapping[str, Any]) -> Recipe:
    from hydra import compose, initialize_config_module
    from hydra.errors import ConfigCompositionException
    from omegaconf import OmegaConf

    if corpus not in corpora():
        raise SailError(f"unknown corpus {corpus!r}; choose from {', '.join(corpora())}")
    groups = {key: value for key, value in overrides.items() if key in _GROUPS}
    for group, name in groups.items():
        if name not in choices(group):
            raise SailError(f"unknown {group} {name!r}; choose from {', '.join(choices(group))}")
    with initialize_config_module("sail.recipes", version_base="1.3"):
        picked = [f"{group}={name}" for group, name in groups.items()]
        try:
            composed = compose(f"{corpus}/recipe", ["hydra.searchpath=[pkg://sail.conf]", *picked])
        except ConfigCompositionException as error:
            cause = str(error).partition("\n")[0]
            raise SailError(f"the recipe {corpus} cannot take {' '.join(picked)}: {cause}") from error
    recipe = OmegaConf.to_container(composed, resolve=True)
    assert isinstance(recipe, dict)
    for key, value in overrides.items():
        if key not in groups:
            _check_override(recipe, key, value)
            set_nested(recipe, key.removeprefix("+"), value)
    return {str(key): value for key, value in recipe.items()}


def _check_override(recipe: Any, key: str, value: Any) -> None:
    """The setting must exist, unless `+` adds it to an open mapping, such as sbatch."""
    node, names = recipe, key.removeprefix("+").split(".")
    for depth, name in enumerate(names, 1):
        children = dict(enumerate(node)) if isinstance(node, list) else node if isinstance(node, dict) else {}
        known = {str(child): child for child in children if child not in _NOT_SETTINGS}
        is_open = isinstance(node, dict) and depth > 2 and name != "_target_"
        if name not in known and not (key.startswith("+") and is_open and depth == len(names)):
            above = "".join(f"{parent}." for parent in names[: depth - 1])
            listed = [above + child for child in known] + ["system.*", "features.*"] * (depth == 1)
            raise SailError(f"no setting {key!r}; choose from {', '.join(listed) or above[:-1]}")
        if depth < len(names):
            node = node[known[name]]
    if name in known:
        _check_kind(key.removeprefix("+"), node[known[name]], value)


def _check_kind(key: str, old: Any, value: Any) -> None:
    """What reads a setting checks its value. But any text would pass for true, and true for 1."""
    if key == "corpus":
        raise SailError("a recipe is chosen with --corpus NAME; its settings are corpus.NAME=VALUE")
    if key == "protocol.name":
        raise SailError("a protocol's name follows from its settings; protocol=NAME chooses one")
    if isinstance(old, dict) and (key in _GROUPS or not isinstance(value, dict)):
        raise SailError(f"{key} is a group of settings; override one of them, as {key}.NAME=VALUE")
    if isinstance(old, bool) and not isinstance(value, bool):
        raise SailError(f"{key} must be true or false, not {value!r}")
    if isinstance(value, bool) and not isinstance(old, bool) and not key.startswith("launcher.sbatch."):
        raise SailError(f"{key} cannot be true or false")
