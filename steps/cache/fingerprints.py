"""Hashes that name stored results: of settings, of the code that reads them, and of input files."""

import hashlib
import json
import os
import re
import shlex
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from glob import glob
from importlib import resources
from pathlib import Path
from typing import Any

from sail.config import targets
from sail.errors import SailError
from sail.io.atomic import write_text
from sail.io.folders import files_below
from sail.networks.cache import stamp
from sail.settings import part_defaults

from .modules import imported_by, installed_releases, is_installed, is_standard, source_file, top_of

# The hash of a file newer than this is not kept: within one tick of the clock, a change leaves no new stamp.
_SETTLED_SECONDS = 2


def digest(*values: Any) -> str:
    """A name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def part_digest(part: Any) -> str:
    """A hash of a part's settings, and of the code of every `_target_` among them."""
    modules = (target.partition(":")[0] if ":" in target else target for target in targets(part))
    return digest(part, code_digest(*modules))


@cache
def code_digest(*names: str) -> str:
    """A hash of the code of these modules or classes, and of everything that they import.

    It covers the source of our modules and of the user's, the defaults in conf/parts/ of the classes in them,
    and the release of each installed library that the user's modules import.
    """
    ours = {top_of(name) for name in names} | {"sail"}
    found: dict[str, Any] = {}
    waiting = [module for name in names for module in _with_parents(name)]
    while waiting:
        if (module := waiting.pop()) in found or is_standard(module) or not (file := _source_file(module)):
            continue
        if is_installed(file) and top_of(module) not in ours:
            found[module] = installed_releases(top_of(module))
            continue
        defaults = _defaults_by_module().get(module, {})
        found[module] = source_digest(module), defaults
        imported = imported_by(module, file, _source(module))
        if top_of(module) == "sail":
            imported = [name for name in imported if name.startswith("sail.")]
        elif any(name == "sail" or name.startswith(("sail.api", "sail.config")) for name in imported):
            found["sail"] = _library_digest()  # from there, a name in a file can lead to any part
        waiting += [each for name in (*imported, *targets(defaults)) for each in _with_parents(name)]
    return digest(found)


@cache
def source_digest(module: str) -> str:
    """A hash of one module's own source."""
    return hashlib.sha256(_source(module)).hexdigest()


def listing(folders: Iterable[Path]) -> list[list[Any]]:
    """The name and the stamp of every file under some folders: enough to tell that none has changed."""
    return [[str(path), *stamp(path)] for folder in folders for path in files_below(folder)]


class FileDigests:
    """Hashes of files' contents. A file is read again only when its stamp has changed."""

    def __init__(self, memo: Path) -> None:
        self._memo = memo
        self._known: dict[str, list[Any]] = {}
        self._changed = False
        with suppress(OSError, ValueError, TypeError, AttributeError):  # it only saves time
            self._known = {name: list(row) for name, row in json.loads(memo.read_bytes()).items()}

    def of_file(self, path: Path) -> str:
        name = str(path.absolute())
        try:
            stamped, changed_at = list(stamp(path)), path.stat().st_ctime
            if (known := self._known.get(name)) and known[1:] == stamped:
                return str(known[0])
            if not path.is_file():
                raise SailError(f"{path}: not a regular file")
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise SailError(f"{path}: cannot read: {error.strerror}") from error
        if time.time() - changed_at > _SETTLED_SECONDS:
            self._known[name], self._changed = [content, *stamped], True
        return content

    def of_command(self, command: str) -> str:
        """A hash of a wav.scp pipe's text, and of the files that it names."""
        words = set(re.split(r"""[\s|<>;()=,'"]+""", command))
        with suppress(ValueError):  # an open quote: the shell will say so
            lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            words.update(piece for word in lexer for piece in (word, word.partition("=")[2]))
        expanded = {os.path.expandvars(os.path.expanduser(word)) for word in words}
        paths = sorted(expanded.union(*map(glob, expanded)))
        return digest(command, [self.of_file(Path(path)) for path in paths if os.path.isfile(path)])

    def save(self) -> None:
        if self._changed:
            write_text(self._memo, json.dumps(self._known, sort_keys=True))
            self._changed = False


def _with_parents(name: str) -> list[str]:
    """Importing a module runs the packages above it. `sail` itself only names what is below it."""
    parts = name.split(".")
    return [".".join(parts[:length]) for length in range(1 + (parts[0] == "sail"), len(parts) + 1)]


_source_file = cache(source_file)


def _source(module: str) -> bytes:
    file = _source_file(module)
    return file.read_bytes() if file else b""


@cache
def _defaults_by_module() -> dict[str, dict[str, Any]]:
    by_module: dict[str, dict[str, Any]] = {}
    for name, values in part_defaults().items():
        by_module.setdefault(name.rpartition(".")[0], {})[name] = values
    return by_module


@cache
def _library_digest() -> str:
    roots = {package: Path(str(resources.files(package))) for package in ("sail", "sail.conf")}
    files = [*sorted(roots["sail"].rglob("*.py")), *sorted(roots["sail.conf"].rglob("*.yaml"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
