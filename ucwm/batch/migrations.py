"""Runs that earlier releases wrote: knowing their rules again, and reading their unfinished state."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ucwm.diagnostics import Source
from ucwm.jobs.runtime import Loaded
from ucwm.rules.folders import DATALOG, KEYWORDS, RuleFolder
from ucwm.rules.pairs import ENGINE
from ucwm.rules.text_rules import TextRulebook
from ucwm.text.keywords import EVERY_LANGUAGE

_SHARED_RULES_2 = Path(__file__).with_name("shared_rules_2.json")
"""Those that went with version 2 of the facts. They are only hashed, and never run."""


def fingerprints(runtime: Loaded) -> list[str]:
    """That of the rules in force. If an earlier release froze them, then also those that earlier releases gave them.

    They are worked out again from the files, so a folder that was edited does not pass.
    """
    rulebook, known = runtime.linker.rulebook, [runtime.fingerprint]
    frozen = rulebook.layers[0].frozen
    if frozen and frozen.facts_version <= 2:
        shared = {path: Source(path, text) for path, text in json.loads(_SHARED_RULES_2.read_bytes()).items()}
        known.append(_earlier_fingerprint(rulebook, frozen.migrated(shared), 2))
        if frozen.facts_version == 1:
            known.append(_earlier_fingerprint(rulebook, frozen.files, 1))
    return known


def _earlier_fingerprint(rulebook: TextRulebook, files: Mapping[str, Source], version: int) -> str:
    """As the release with that version of the facts worked it out, with `files` for its own rules."""
    bottom, others = RuleFolder(dict(files)), rulebook.layers[1:]
    scripts = [(pair.namespace, pair.script.source.text) for pair in rulebook.pairs if pair.pack != ENGINE]
    shared = bottom.under(f"{DATALOG}/{ENGINE}", ".cozo")
    scripts += [(f"{ENGINE}/{name}", source.text) for name, source in shared.items()]
    folders = [f"{KEYWORDS}/{name}" for name in (EVERY_LANGUAGE, rulebook.language)]
    keywords = [
        [
            source.text
            for layer in each
            for folder in folders
            for source in layer.under(folder, ".toml").values()
        ]
        for each in ([bottom], others)
    ]
    tokenizer, libraries = rulebook.fact_makers()
    settings: list[object] = [rulebook.language, keywords, tokenizer, [version, *libraries]]
    if version == 2:
        settings += rulebook.tables, rulebook.facts
    return hashlib.sha256(json.dumps([sorted(scripts), settings]).encode()).hexdigest()[:32]


def migrated_state(state: dict[str, Any]) -> dict[str, Any]:
    """What `state.json` holds, in today's format. Format 1 had the options as a string of JSON."""
    if state["version"] != 1:
        return state
    options = json.loads(state["options"])
    if "gates" in options:  # From when gates were all that a batch could run.
        options |= {"task": "GateTask", "names": options.pop("gates"), "facts": {}}
    if "task" in options:
        options["job"] = options.pop("task").replace("Task", "Job")
    return {"records": state["written"] + state["failed"], **state, "version": 2, "options": options}
