"""Saving all the rules in force as one folder."""

import json
from collections.abc import Sequence
from pathlib import Path

from ucwm.errors import InputError
from ucwm.rules.folders import DATALOG, FROZEN_TABLES, LAYERS, RuleFolder
from ucwm.rules.manifest import MANIFEST, Manifest
from ucwm.text.relations import FACTS_VERSION


def freeze(layers: Sequence[RuleFolder], language: str, target: Path, note: str) -> None:
    """Write `layers` as one folder that loads to the same rules, whatever later releases ship."""
    for name in filter(None, (layer.untranslated for layer in layers)):
        raise InputError(
            f"the rule `{name}` has no translation, which a saved rule needs; give its `Rule` one"
        )
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} exists and is not empty; freeze into a new folder")
    for index, layer in enumerate(layers):
        root = target / LAYERS / str(index) if index else target
        (root / DATALOG).mkdir(parents=True)
        for path, source in layer.files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(source.text, encoding="utf-8")
        if layer.tables:  # JSON, because a cell must keep its type.
            (root / FROZEN_TABLES).write_text(json.dumps(layer.tables), encoding="utf-8")
        if index and layer.manifest != Manifest():
            (root / MANIFEST).write_text(str(layer.manifest), encoding="utf-8")
    # Written last: without it, a folder that was cut short clashes with the shipped rules and does not load.
    manifest = f"# {note}\n{Manifest(len(layers), FACTS_VERSION, language=language)}"
    (target / MANIFEST).write_text(manifest, encoding="utf-8")
