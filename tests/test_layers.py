"""Imports point one way."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "ucwm"
# Each part may import those on the rows above it.
LAYERS = [
    {"_version", "bitsets", "diagnostics", "json_text", "limits"},
    {"errors", "cache"},
    {"text", "datalog", "workers"},
    {"records"},
    {"rules"},
    {"explaining"},
    {"authoring"},
    {"gates", "extract", "classify", "query", "claims"},
    {"engine"},
    {"screening"},
    {"batch", "workbench"},
    {"evaluation"},
    {"learning"},
    {"server", "spacy", "integrations", "__init__"},
    {"cli"},
    {"__main__"},
]
RANK = {part: rank for rank, parts in enumerate(LAYERS) for part in parts}


def imports():
    """Each part of the package, with each module that it imports."""
    for file in PACKAGE.rglob("*.py"):
        part = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((part, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((part, f"{node.module}.{alias.name}") for alias in node.names)


def test_no_part_imports_one_beside_or_above_it():
    edges = {(part, module.split(".")[1]) for part, module in imports() if module.startswith("ucwm.")}
    assert {(a, b) for a, b in edges if a != b and RANK[a] <= RANK.get(b, RANK["__init__"])} == set()


def test_only_the_datalog_layer_imports_cozo():
    assert {part for part, module in imports() if "cozo" in module.split(".")[0]} == {"datalog"}
