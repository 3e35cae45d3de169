"""Imports run one way."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STEP_ORDER = [
    "io",
    "features",
    "networks",
    "activity",
    "segmentation",
    "embedding",
    "clustering",
    "resegmentation",
]


def imports():
    """For each module of the project, the others that it imports, late and typing-only imports included."""
    files = {}
    for top in ("sail", "steps", "local"):
        for file in (ROOT / top).rglob("*.py"):
            files[("sail",) * (top != "sail") + file.relative_to(ROOT).with_suffix("").parts] = file
    graph = {}
    for name, file in files.items():
        graph[name] = set()
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                origin = (*name[: -node.level or 0], *(node.module.split(".") if node.module else ()))
                graph[name] |= {origin, *((*origin, alias.name) for alias in node.names)} & files.keys()
    return graph


def test_no_files_import_each_other_in_a_circle():
    assert len(list(TopologicalSorter(imports()).static_order())) > 100


def test_no_step_imports_a_later_one_and_the_library_knows_no_recipe():
    for name, used in imports().items():
        if name[1] == "steps":
            forbidden = ["local"]
        elif name[1] == "local":
            forbidden = ["steps"]
        else:
            forbidden = [
                "steps",
                "local",
                *(STEP_ORDER[STEP_ORDER.index(name[1]) + 1 :] if name[1] in STEP_ORDER else ()),
            ]
        assert not [each for each in used if each[1] in forbidden], name
