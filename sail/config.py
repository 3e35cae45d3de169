"""Building a system from its YAML file: one of conf/system/, or a user's own.

A cascade's file holds its main settings at the top level, and under `parts` the classes that read them; their
other settings come from conf/parts/. Any other system's file is a `_target_` with its keywords beside it.
"""

import copy
import difflib
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sail.errors import SailError
from sail.io.ids import safe_id
from sail.overrides import leaves, like, reference, set_nested
from sail.settings import instantiate, part_defaults
from sail.system_files import make_importable, read_own, read_shipped, read_tuned

if TYPE_CHECKING:
    from sail.networks.runtime import Runtime
    from sail.system import System

log = logging.getLogger(__name__)

_DESCRIPTIONS = ("tune", "variants", "models")  # keys of a system's file that are not settings
_RUNTIME = "sail.networks.runtime.Runtime"


@dataclass(frozen=True)
class SystemConfig:
    """A system's settings, with every default filled in. It loads no model until `build`."""

    name: str
    system: dict[str, Any]  # the content of its file
    features: dict[str, Any]  # the content of its file in conf/features/; empty if it is not a cascade
    file: Path | None = None  # None for a shipped system

    @classmethod
    def load(cls, name: str | Path, group: str = "system") -> "SystemConfig":
        """`name` is that of a shipped system, or the path of a .yaml file."""
        path = Path(name)
        if group != "system" or path.suffix.lower() not in (".yaml", ".yml"):
            return cls._of(str(name), read_shipped(group, str(name)), None)
        system = read_own(path)
        if "base" in system:
            system = _merged(read_shipped(group, str(system.pop("base"))), system)
        if "_target_" not in system and not ("features" in system and isinstance(system.get("parts"), dict)):
            raise SailError(
                f"{path}: a system's file needs a `_target_`, a `base`, or `features` and `parts`"
            )
        return cls._of(safe_id(path.stem), system, path.absolute())

    @classmethod
    def _of(cls, name: str, system: dict[str, Any], file: Path | None) -> "SystemConfig":
        features = {} if "_target_" in system else read_shipped("features", str(system["features"]))
        return cls(name, _with_defaults(system), _with_defaults(features), file)

    @property
    def folder(self) -> Path | None:
        return self.file and self.file.parent

    @property
    def is_cascade(self) -> bool:
        return "_target_" not in self.system

    @property
    def tuning(self) -> dict[str, Any] | None:
        """The `tune` entry of the file, if it has one."""
        return self.system.get("tune")

    @property
    def models(self) -> list[str]:
        """The networks that it needs, such as `segmentation`."""
        return list(self.system.get("models", ()))

    @property
    def settings(self) -> dict[str, Any]:
        """Everything that an override can change, under its dotted name."""
        settings = dict(leaves(self._own, "system."))
        if self.is_cascade:
            settings["features"] = settings.pop("system.features")
        runtime = dict(part_defaults()[_RUNTIME])
        for key, value in settings.items():
            if (name := _runtime_setting(key)) in runtime:
                runtime[name] = value
        return settings | dict(leaves(self.features, "features.")) | runtime

    @property
    def runtime(self) -> "Runtime":
        """How its networks run: on which device, and whether in their faster form."""
        settings = self.settings
        arguments = {name: settings[name] for name in part_defaults()[_RUNTIME]}
        runtime: Runtime = instantiate({"_target_": _RUNTIME, **arguments})
        return runtime

    def updated(self, overrides: Mapping[str, Any]) -> "SystemConfig":
        """A copy with overrides such as {"system.eta": 0.1}. `features` picks another front end."""
        tree = copy.deepcopy({"system": self.system, "features": self.features})
        if "features" in overrides and self.is_cascade:
            tree["system"]["features"] = front_end = str(overrides["features"])
            tree["features"] = _with_defaults(read_shipped("features", front_end))
        changed = replace(self, system=tree["system"], features=tree["features"])
        known = changed.settings
        for key, value in overrides.items():
            if key not in known:
                raise unknown_setting(str(key), [changed])
            if key in part_defaults()[_RUNTIME]:  # `device` and `optimise` are for all networks
                instantiate({"_target_": _RUNTIME, key: like(known[key], value, key)})  # checks the value
                for nested in (each for each in known if _runtime_setting(each) == key):
                    set_nested(tree, nested, value)
            elif key != "features":
                # In a user's file, `threshold: 1` need not mean that only whole numbers will do.
                is_fraction = type(value) is float and value % 1
                becomes_float = self.file and type(known[key]) is int and is_fraction
                set_nested(tree, key, like(0.0 if becomes_float else known[key], value, key))
        return changed

    def locate_models(self, given: Mapping[str, Path | None]) -> dict[str, Path]:
        """The file of each network: the one that the system's file names, the one given, or the download."""
        if not self.models:
            return {}
        from sail.networks.models import locate

        listed = self.system["models"]
        named = {name: file for name, file in listed.items() if file} if isinstance(listed, dict) else {}
        own = {name: (self.folder or Path()) / Path(str(file)).expanduser() for name, file in named.items()}
        for name, file in own.items():
            if not file.is_file():
                raise SailError(f"{self.file}: its {name} model {file} is not there")
        return {name: own.get(name) or locate(name, given.get(name)) for name in self.models}

    def parts(self, models: Mapping[str, Path | str] | None = None) -> dict[str, dict[str, Any]]:
        """Each part's class and arguments by its role, with `${setting}` and `${models.name}` filled in."""
        files = {f"models.{name}": (models or {}).get(name) for name in self.models}
        values = {**self._own, **dict(leaves(self._own)), **files}

        def filled(node: Any) -> Any:
            if isinstance(node, dict):
                return {key: filled(value) for key, value in node.items()}
            if (name := reference(node)) is None:
                return node
            if name not in values:
                raise SailError(f"{self.file or self.name}: {node} names no setting of the file")
            return copy.deepcopy(values[name])

        if not self.is_cascade:
            return {"system": filled(self._own)}
        return {"features": self.features, **filled(self.system["parts"])}

    def build(self, models: Mapping[str, Path | None] | None = None) -> "System":
        """`models` gives files for `segmentation` or `embedding`, in place of the default downloads."""
        parts = self.parts(self.locate_models(models or {}))
        if self.file is None:
            return self._assembled(parts)
        make_importable(self.file.parent, list(targets(parts)))
        try:
            return self._assembled(parts)
        except Exception as error:  # the user's own code may raise anything
            cause = error if isinstance(error, SailError) else f"{type(error).__name__}: {error}"
            raise SailError(f"{self.file}: cannot build the system: {cause}") from error

    @property
    def _own(self) -> dict[str, Any]:
        """The system's file, without the keys that only describe the system."""
        return {key: value for key, value in self.system.items() if key not in _DESCRIPTIONS}

    def _assembled(self, parts: dict[str, dict[str, Any]]) -> "System":
        built = {role: instantiate(part) for role, part in parts.items()}
        if self.is_cascade:
            from sail.pipeline import Cascade

            return Cascade(**built)
        system: System = built["system"]
        if not callable(system):
            raise SailError(f"{type(system).__name__} needs a method __call__(self, recording)")
        return system


def with_tuned(config: SystemConfig, path: Path) -> SystemConfig:
    """A copy of `config` with the values of a recipe's tuned.yaml."""
    name, values = read_tuned(path)
    if name != config.name:
        raise SailError(f"{path}: these values were tuned for the system {name}, not for {config.name}")
    try:
        return config.updated(values)
    except SailError as error:
        raise SailError(f"{path}: {error}") from error


def targets(node: Any) -> Iterator[str]:
    """Every `_target_` in a tree of settings."""
    if isinstance(node, dict):
        for key, value in node.items():
            yield from [str(value)] if key == "_target_" else targets(value)


def warn_of_unused(models: Mapping[str, Path | None], configs: Sequence[SystemConfig]) -> None:
    """Warn of each given model file that none of the systems needs."""
    for name, file in models.items():
        if file and not any(name in config.models for config in configs):
            chosen = ", ".join(config.name for config in configs)
            log.warning(f"{file} is not used: no {name} model is needed by {chosen}")


def unknown_setting(key: str, configs: Sequence[SystemConfig]) -> SailError:
    """The error for an override that none of the systems has. It lists the settings with similar names."""
    known = sorted({setting for config in configs for setting in config.settings})
    main = [setting for setting in known if setting.count(".") < 2]
    alike = [setting for setting in main if setting.partition(".")[0] == key.partition(".")[0]]
    listed = dict.fromkeys([*difflib.get_close_matches(key, known), *(alike or main)])
    names = ", ".join(config.name for config in configs)
    return SailError(f"no setting {key!r} in {names}; choose from {', '.join(listed) or 'none'}")


def _runtime_setting(key: str) -> str:
    """`device` for a key such as `system.parts.network.runtime.device`; empty for a key outside a runtime."""
    return key.partition(".runtime.")[2]


def _with_defaults(node: Any) -> Any:
    """A copy of a tree of settings, with the defaults of conf/parts/ filled in beside each `_target_`."""
    if not isinstance(node, dict):
        return node
    defaults = copy.deepcopy(part_defaults().get(str(node.get("_target_")), {}))
    return {key: _with_defaults(value) for key, value in _merged({**node, **defaults}, node).items()}


def _merged(base: Any, changes: Any) -> Any:
    """`base` with `changes`. Mappings are merged key by key, but one with another `_target_` replaces all."""
    if isinstance(base, list) and isinstance(
        changes, dict
    ):  # `models: {embedding: FILE}` over a list of names
        base = dict.fromkeys(base)
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    if changes.get("_target_", base.get("_target_")) != base.get("_target_"):
        return changes
    return {**base, **{key: _merged(base.get(key), value) for key, value in changes.items()}}
