"""Finding the source of a module, and what it imports, without running it.

A finished run has no other need of numba or onnxruntime, and a user's module may load a large model.
"""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import resources
from importlib.util import find_spec
from pathlib import Path


def top_of(module: str) -> str:
    return module.partition(".")[0]


def source_file(module: str) -> Path | None:
    """None for a name that is not that of a module with a file."""
    top, *names = module.split(".")
    if top == "sail":
        # `steps` and `local` are folders of their own in a checkout.
        package = f"sail.{names.pop(0)}" if names and names[0] in ("steps", "local") else "sail"
        folders = [str(resources.files(package))]
    else:
        spec = None
        with suppress(ImportError, ValueError):
            spec = find_spec(top)
        if spec and spec.has_location and not names:
            return Path(str(spec.origin))
        folders = list(spec.submodule_search_locations or ()) if spec else []
    stems = [Path(folder, *names) for folder in folders]
    files = (file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py")))
    return next((file for file in files if file.is_file()), None)


def is_standard(module: str) -> bool:
    return top_of(module) in sys.stdlib_module_names


def is_installed(file: Path) -> bool:
    """Whether pip copied it. A package that is installed as editable stays in its author's folder."""
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


@cache
def imported_by(module: str, file: Path, source: bytes) -> list[str]:
    """Every name that a module imports and that may be a module, late imports included."""
    package = module.split(".") if file.stem == "__init__" else module.split(".")[:-1]
    names = []
    with suppress(SyntaxError, ValueError):  # a compiled module, or one whose import will report the error
        for node in _statements(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                above = package[: len(package) + 1 - node.level] if node.level else []
                origin = ".".join([*above, *filter(None, [node.module])])
                names += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
    return names


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Unlike ast.walk, it passes over expressions, which are most of the nodes."""
    for block in ("body", "orelse", "handlers", "finalbody", "cases"):
        for statement in getattr(node, block, ()):
            yield statement
            yield from _statements(statement)


@cache
def installed_releases(package: str) -> list[str]:
    """For each distribution that gives a package, its list of files with their hashes."""
    from importlib.metadata import distribution

    found = map(distribution, sorted(_distributions().get(package, ())))
    return [each.read_text("RECORD") or each.version for each in found]


@cache
def _distributions() -> dict[str, list[str]]:
    from importlib.metadata import packages_distributions

    return dict(packages_distributions())
