"""Imports point one way."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import ucwm

PACKAGE = Path(__file__).parent.parent / "ucwm"
# Each part may import those on the rows above it.
LAYERS = [
    {"_version", "bitsets", "collector", "diagnostics", "installing", "json_text", "limits"},
    {"errors", "cache", "settings"},
    {"text", "datalog", "workers"},
    {"records"},
    {"rules"},
    {"explaining"},
    {"authoring", "jobs"},
    {"gates", "extract", "classify", "query", "claims"},
    {"redaction"},
    {"engine"},
    {"screening"},
    {"batch", "workbench"},
    {"evaluation"},
    {"learning"},
    {"server", "spacy", "integrations", "lsp", "__init__"},
    {"cli"},
    {"__main__"},
]
RANK = {part: rank for rank, parts in enumerate(LAYERS) for part in parts}


TREES = {
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts): ast.parse(file.read_text("utf-8"))
    for file in PACKAGE.rglob("*.py")
}


def imported(module):
    """The full name of each thing that it imports, in a function or for types alone too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def imports():
    """Each part of the package, with each name that it imports."""
    return [(module.split(".")[1], name) for module in TREES for name in imported(module)]


def test_no_part_imports_one_beside_or_above_it():
    edges = {(part, module.split(".")[1]) for part, module in imports() if module.startswith("ucwm.")}
    assert {(a, b) for a, b in edges if a != b and RANK[a] <= RANK.get(b, RANK["__init__"])} == set()


def test_only_the_datalog_layer_imports_cozo():
    assert {part for part, module in imports() if "cozo" in module.split(".")[0]} == {"datalog"}


def test_the_modules_of_the_core_have_no_import_cycle():
    core = [
        module for module in TREES if module.split(".")[1] in ("rules", "explaining", "authoring", "jobs")
    ]
    needs = {
        module: {name if name in TREES else name.rpartition(".")[0] for name in imported(module)}
        for module in core
    }
    assert set(core) <= set(TopologicalSorter(needs).static_order())  # A cycle raises, and names its modules.


def test_nothing_outside_an_engine_or_a_screener_touches_its_private_members(engine):
    members = {*dir(engine), *dir(ucwm.Router())}
    private = {name for name in members if name.startswith("_") and not name.endswith("__")}
    touching = {
        module
        for module, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and node.attr in private and ast.unparse(node.value) != "self"
    }
    assert touching == {"ucwm.jobs.runtime"}  # In `runtime_of`, which is the one way in.
