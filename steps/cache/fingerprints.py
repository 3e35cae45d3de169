"""Hashes that name stored results: of settings, of the code that reads them, and of input files."""

import ast
import hashlib
import json
import os
import re
import shlex
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from glob import glob
from importlib import resources
from pathlib import Path
from typing import Any

from sail.errors import SailError
from sail.io.atomic import write_text
from sail.io.folders import files_below

# A file written this lately could be written again within one tick of its file system's clock.
_SETTLED_SECONDS = 2


def digest(*values: Any) -> str:
    """A name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def part_digest(part: Any) -> str:
    """Of a part's settings, and of the code of every `_target_` among them."""
    return digest(part, code_digest(*(target.rpartition(".")[0] for target in _targets(part))))


@cache
def code_digest(*modules: str) -> str:
    """Of the source of these modules, and of every module of the project that they lead to."""
    found, waiting = set(), list(modules)
    while waiting:
        if (module := waiting.pop()) not in found and _source_file(module):
            found.add(module)
            waiting += _imports(module)
    return digest([source_digest(module) for module in sorted(found)])


@cache
def source_digest(module: str) -> str:
    """Of one module's own source."""
    return hashlib.sha256(_source(module)).hexdigest()


def listing(folders: Iterable[Path]) -> list[list[Any]]:
    """The name and the stamp of every file under some folders: enough to tell that none has changed."""
    return [[str(path), *_stamp(path.stat())] for folder in folders for path in files_below(folder)]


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
            status = path.stat()
            if (known := self._known.get(name)) and known[1:] == _stamp(status):
                return str(known[0])
            if not path.is_file():
                raise SailError(f"{path}: not a regular file")
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise SailError(f"{path}: cannot read: {error.strerror}") from error
        if time.time() - status.st_ctime > _SETTLED_SECONDS:
            self._known[name], self._changed = [content, *_stamp(status)], True
        return content

    def of_command(self, command: str) -> str:
        """Of a wav.scp pipe's text, and of the files that it names."""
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


def _stamp(status: os.stat_result) -> list[int]:
    """`cp -p` and `touch` can put back a file's modification time, but not its change time."""
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def _targets(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        for key, value in node.items():
            yield from [value] if key == "_target_" else _targets(value)


@cache
def _source_file(module: str) -> Path | None:
    """Found without importing it, since a finished run has no other need of numba or onnxruntime."""
    top, *names = module.split(".")
    if top != "sail" or not names:
        return None
    # `steps` and `local` are folders of their own in a checkout.
    package = f"sail.{names.pop(0)}" if names[0] in ("steps", "local") else "sail"
    stem = Path(str(resources.files(package)), *names)
    return next((file for file in (Path(f"{stem}.py"), stem / "__init__.py") if file.is_file()), None)


def _source(module: str) -> bytes:
    file = _source_file(module)
    return file.read_bytes() if file else b""


@cache
def _imports(module: str) -> list[str]:
    """Every name that the module imports and that may be a module, late imports included."""
    file = _source_file(module)
    package = module.split(".") if file and file.stem == "__init__" else module.split(".")[:-1]
    names = []
    for node in ast.walk(ast.parse(_source(module))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            above = package[: len(package) + 1 - node.level] if node.level else []
            origin = ".".join([*above, *filter(None, [node.module])])
            names += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
    return names
