"""Drafted rules as the files of a rule folder. Nothing here parses a rule or saves one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ucwm.diagnostics import Source
from ucwm.limits import MAX_RULE_BYTES
from ucwm.rules.folders import DATALOG, KEYWORDS, RuleFolder
from ucwm.server.playground.bodies import PACKS, Draft, RuleName
from ucwm.server.playground.tables import csv_of, table_of
from ucwm.server.playground.wording import without_pointers
from ucwm.server.service import Service
from ucwm.text.languages import language_of

DRAFTED = "draft/"
"""What messages put before the path of a drafted file."""

_FILES = {".cozo": "datalog", ".md": "translation", ".toml": "keywords", ".csv": "table"}
_REPLACES = re.compile(r"^[ \t]*#[ \t]*@replaces\b", re.MULTILINE | re.IGNORECASE)


def scaffold(rule: RuleName) -> Draft:
    """What `ucwm rules new` would write. All packs share the keyword classes, so each gets a name of its own."""
    own_class = f"{rule.name}_term" if rule.pack == "gates" else f"{rule.name}_{rule.pack}_term"
    texts = {
        _field(path): text.replace(f"{rule.name}_term", own_class)
        for path, text in PACKS[rule.pack].scaffold(rule.name, rule.pack).items()
    }
    return Draft(**dict(rule), **texts | {"datalog": without_pointers(texts["datalog"])})


def paths_of(rule: RuleName, service: Service) -> dict[str, str]:
    """Where each field of a draft goes in a rule folder."""
    paths = {_field(path): path for path in PACKS[rule.pack].scaffold(rule.name, rule.pack)}
    existing = {path for layer in _own(service) for path in layer.files}
    # NAME.toml stays with the user's rule that has it. A namesake in another pack needs another table.
    owner = next((pack for pack in PACKS if f"{DATALOG}/{pack}/{rule.name}.cozo" in existing), "gates")
    plain, own = (
        f"{KEYWORDS}/{language_of(service.language).code}/{rule.name}{end}.toml"
        for end in ("", f".{rule.pack}")
    )
    return paths | {"keywords": plain if rule.pack == owner and own not in existing else own}


def own_tables(rule: RuleName, service: Service) -> dict[str, str]:
    """The user's keywords and cues that are named after a rule, as `ucwm rules new` leaves them."""
    paths, found = paths_of(rule, service), {"keywords": "", "table": ""}
    for layer in _own(service):
        if source := layer.files.get(paths["keywords"]):
            found["keywords"] = source.text
        if table := layer.tables.get(PurePosixPath(paths.get("table", "")).stem):
            # One that is too large to edit stays on the server, where a draft still reads it.
            found["table"] = text if len(text := csv_of(table)) <= MAX_RULE_BYTES else ""
    return found


def files_of(draft: Draft, service: Service) -> dict[str, str]:
    """It replaces a shipped rule by saying so, and a user's own by taking its files' places."""
    paths, texts = paths_of(draft, service), dict(draft)
    shipped = (layer for layer in service.layers if layer.shipped or layer.name)
    if any(paths["datalog"] in layer.files for layer in shipped) and not _REPLACES.search(draft.datalog):
        texts["datalog"] += (
            f"\n# @replaces {draft.name}\n"  # At the end, so that every offset stays as typed.
        )
    required = ("datalog", "translation")
    return {path: texts[file] for file, path in paths.items() if file in required or texts[file].strip()}


def layers_with(drafts: Sequence[Draft], service: Service) -> list[RuleFolder]:
    """The server's layers, and `drafts` on top. Raises `RuleError` if a table of cues cannot be read."""
    taken = {path for draft in drafts for path in paths_of(draft, service).values()}
    beneath = [
        layer
        if layer.shipped or layer.name
        else replace(layer, files={path: each for path, each in layer.files.items() if path not in taken})
        for layer in service.layers
    ]
    files = {
        path: Source(DRAFTED + path, text)
        for each in drafts
        for path, text in files_of(each, service).items()
    }
    tables = {PurePosixPath(p).stem: table_of(source) for p, source in files.items() if p.endswith(".csv")}
    return [*beneath, RuleFolder(files, tables=tables)]


def _field(path: str) -> str:
    return _FILES[PurePosixPath(path).suffix]


def _own(service: Service) -> list[RuleFolder]:
    return [layer for layer in service.layers if not layer.shipped and not layer.name]
