"""A system's file with its settings fixed, and the hash of each of its parts. Any process can build it."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from sail.config import SystemConfig, targets
from sail.settings import instantiate
from sail.system_files import make_importable

from ...cache.fingerprints import FileDigests, digest, part_digest
from ...cache.store import Cache

_STREAMING = "sail.streaming.system.StreamingSystem"


class HashedFile(NamedTuple):
    path: Path
    digest: str


@dataclass(frozen=True, eq=False)
class Setup:
    config: SystemConfig
    models: Mapping[str, HashedFile]
    named_files: Mapping[str, list[str]]  # for each setting's text that names files, their hashes

    @classmethod
    def of(cls, config: SystemConfig, models: Mapping[str, Path | None], files: FileDigests) -> "Setup":
        """`models` are the files that the user gave, in place of the downloads."""
        located = config.locate_models(models)
        hashed = {name: HashedFile(path.absolute(), files.of_file(path)) for name, path in located.items()}
        named = {}
        for text in _texts(config.parts()) if config.folder else ():
            places = (os.path.join(folder, os.path.expanduser(text)) for folder in ("", config.folder or ""))  # noqa: PTH118
            named[text] = sorted({files.of_file(Path(place)) for place in places if os.path.isfile(place)})
        setup = cls(config, hashed, named)
        setup.make_importable()
        return setup

    def with_settings(self, values: Mapping[str, Any]) -> "Setup":
        return replace(self, config=self.config.updated({f"system.{key}": values[key] for key in values}))

    @property
    def settings(self) -> dict[str, Any]:
        return {key.removeprefix("system."): value for key, value in self.config.settings.items()}

    @cached_property
    def parts(self) -> dict[str, dict[str, Any]]:
        """By role. A model counts by its content, wherever its file is."""
        return self.config.parts({name: model.digest for name, model in self.models.items()})

    @cached_property
    def keys(self) -> dict[str, str]:
        """By role: a hash of the part's settings, its code, and the files that it reads."""
        keys = {role: digest(part_digest(part), self._inputs(part)) for role, part in self.parts.items()}
        if self.config.system.get("_target_") == _STREAMING:  # it runs the parts of the cascade that it names
            streamed = replace(self, config=SystemConfig.load(self.config.system["cascade"]))
            streamed.make_importable()
            keys |= streamed.keys
        return keys

    @property
    def description(self) -> dict[str, Any]:
        config = self.config
        described = {
            "system": {"name": config.name, **config.system},
            "features": config.features,
            "models": {name: {"sha256": model.digest} for name, model in self.models.items()},
        }
        # The version says nothing of a user's own code.
        return {**described, "code": digest(self.keys)} if config.file else described

    def make_importable(self) -> None:
        if self.config.folder:
            make_importable(self.config.folder, list(targets(self.parts)))

    def build(self) -> Any:
        return self.config.build({name: model.path for name, model in self.models.items()})

    def built_in(self, cache: Cache) -> Any:
        """Built once for all the results of a job."""
        return cache.shared(digest(self.keys), self.build)

    def _inputs(self, part: dict[str, Any]) -> list[Any]:
        texts = list(_texts(part))
        inputs: list[Any] = [self.named_files[text] for text in texts if self.named_files.get(text)]
        for name, model in self.models.items():
            if model.digest in texts and "runtime" in part:
                from sail.networks.session import running_form

                inputs.append(running_form(model.path, name, instantiate(part["runtime"])))
        return inputs


def _texts(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, dict | list):
        for each in node.values() if isinstance(node, dict) else node:
            yield from _texts(each)
