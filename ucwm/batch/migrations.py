"""Runs that earlier releases wrote: knowing their rules again, and reading their unfinished state."""

import hashlib
import json
from typing import Any

from ucwm.jobs.runtime import Loaded
from ucwm.rules.folders import DATALOG, KEYWORDS, RuleFolder
from ucwm.rules.pairs import ENGINE
from ucwm.text.keywords import EVERY_LANGUAGE


def fingerprints(runtime: Loaded) -> list[str]:
    """That of the rules in force. If an earlier release froze them, also the one that it gave them.

    That is worked out again from the files, in that release's way, so a folder that was edited does not pass.
    """
    rulebook = runtime.linker.rulebook
    bottom, *others = rulebook.layers
    if not bottom.frozen or bottom.frozen.facts_version > 2:
        return [runtime.fingerprint]
    version, saved = bottom.frozen
    as_saved = RuleFolder(dict(saved))
    scripts = [(pair.namespace, pair.script.source.text) for pair in rulebook.pairs if pair.pack != ENGINE]
    shared = as_saved.under(f"{DATALOG}/{ENGINE}", ".cozo")
    scripts += [(f"{ENGINE}/{name}", source.text) for name, source in shared.items()]
    folders = [f"{KEYWORDS}/{name}" for name in (EVERY_LANGUAGE, rulebook.language)]
    keywords = [
        [
            source.text
            for layer in each
            for folder in folders
            for source in layer.under(folder, ".toml").values()
        ]
        for each in ([as_saved], others)
    ]
    tokenizer, libraries = rulebook.fact_makers()
    settings: list[object] = [rulebook.language, keywords, tokenizer, [version, *libraries]]
    if version == 2:
        settings += rulebook.tables, rulebook.facts
    earlier = hashlib.sha256(json.dumps([sorted(scripts), settings]).encode()).hexdigest()[:32]
    return [runtime.fingerprint, earlier]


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
