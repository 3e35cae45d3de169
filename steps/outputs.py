"""The files that a run writes for people to read. It replaces its own, and never anybody else's."""

import hashlib
import json
import logging
import os
from pathlib import Path

from sail.errors import OutputError
from sail.io.atomic import encoded, set_aside, write_bytes, write_text

from .cache.store import DAMAGE, read_json

log = logging.getLogger(__name__)


class Outputs:
    """A folder with a ledger of every content that a run has written under each name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.changed = False
        self.replaced: list[str] = []  # the names whose earlier content this run has changed
        self._ledger_file = folder / ".written.json"
        self._ledger: dict[str, list[str]] = {}
        self._has_forgotten = False
        try:
            self._ledger = {name: list(known) for name, known in read_json(self._ledger_file).items()}
        except FileNotFoundError:
            pass
        except DAMAGE:
            log.warning(f"{self._ledger_file} is damaged, so each file that this run replaces is kept")
            self._has_forgotten = True
        self._current: set[str] = set()

    def write(self, name: str, content: str | bytes) -> Path:
        path, content = self.folder / name, encoded(content) if isinstance(content, str) else content
        new, old = _digest(content), self._on_disk(name)
        if old not in (None, new, *self._ledger.get(name, ())):
            if name not in self._ledger and not self._has_forgotten:
                raise OutputError(
                    f"{path} is in the way, and no run wrote it; move it, or use --tag or --work-dir"
                )
            log.warning(f"{path} is not as a run left it; it is kept as {set_aside(path).name}")
        if new not in self._ledger.setdefault(name, []):  # first, so that a crash leaves no unlisted file
            self._ledger[name].append(new)
            write_text(self._ledger_file, json.dumps(self._ledger, indent=0, sort_keys=True))
        if old != new:
            write_bytes(path, content)
            self.changed = True
            self.replaced += [name] * (old is not None)
        self._current.add(name)
        return path

    def remove_outdated(self, *prefixes: str) -> None:
        """Delete what earlier runs wrote under `prefixes` and this one did not, unless it has been edited."""
        for name, contents in self._ledger.items():
            if name.startswith(prefixes) and name not in self._current and self._on_disk(name) in contents:
                (self.folder / name).unlink()

    def _on_disk(self, name: str) -> str | None:
        path = self.folder / name
        if not os.path.lexists(path):
            return None
        return _digest(path.read_bytes()) if path.is_file() else "not a file"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
