"""Drafted rules as the files of a rule folder. Nothing here parses a rule or saves one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ucwm.authoring.scaffolding import Sketch
from ucwm.diagnostics import Diagnostic, Source
from ucwm.errors import RuleError
from ucwm.limits import MAX_RULE_BYTES
from ucwm.rules.folders import DATALOG, KEYWORDS, RuleFolder
from ucwm.rules.tables import Table
from ucwm.server.playground.bodies import PACKS, Draft, RuleName
from ucwm.server.playground.clashes import class_clashes, table_clashes
from ucwm.server.playground.tables import csv_of, cues_of
from ucwm.server.playground.wording import without_pointers
from ucwm.server.service import Service
from ucwm.text.keywords import EVERY_LANGUAGE
from ucwm.text.languages import language_of

DRAFTED = "draft/"
"""What messages put before the path of a drafted file."""

_FILES = {".cozo": "datalog", ".md": "translation", ".toml": "keywords", ".csv": "table"}
_REPLACES = re.compile(r"^[ \t]*#[ \t]*@replaces\b", re.MULTILINE | re.IGNORECASE)


def scaffold(rule: RuleName, sketch: Sketch | None = None) -> Draft:
    """What `ucwm rules new` would write. All packs share the keyword classes, so each gets a name of its own."""
    own_class = f"{rule.name}_term" if rule.pack == "gates" or sketch else f"{rule.name}_{rule.pack}_term"
    texts = {
        _field(path): text.replace(f"{rule.name}_term", own_class)
        for path, text in PACKS[rule.pack].scaffold(rule.name, rule.pack, sketch).items()
    }
    return Draft(**dict(rule), **texts | {"datalog": without_pointers(texts["datalog"])})


def paths_of(rule: RuleName, service: Service, language: str | None = None) -> dict[str, str]:
    """Where each field of a draft goes in a rule folder."""
    paths = {_field(path): path for path in PACKS[rule.pack].scaffold(rule.name, rule.pack)}
    existing = {path for layer in _own(service) for path in layer.files}
    # NAME.toml stays with the user's rule that has it. A namesake in another pack needs another table.
    owner = next((pack for pack in PACKS if f"{DATALOG}/{pack}/{rule.name}.cozo" in existing), "gates")
    plain, own = (
        f"{KEYWORDS}/{language_of(language or service.language).code}/{rule.name}{end}.toml"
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


def files_of(draft: Draft, service: Service, language: str | None = None) -> dict[str, str]:
    """It replaces a shipped rule by saying so, and a user's own by taking its files' places."""
    paths, texts = paths_of(draft, service, language), dict(draft)
    shipped = (layer for layer in service.layers if layer.shipped or layer.name)
    if any(paths["datalog"] in layer.files for layer in shipped) and not _REPLACES.search(draft.datalog):
        texts["datalog"] += (
            f"\n# @replaces {draft.name}\n"  # At the end, so that every offset stays as typed.
        )
    required = ("datalog", "translation")
    return {path: texts[file] for file, path in paths.items() if file in required or texts[file].strip()}


def layers_with(drafts: Sequence[Draft], service: Service) -> list[RuleFolder]:
    """The server's layers, and `drafts` on top. Raises `RuleError` if cues cannot be read, or drafts clash."""
    taken = {path for draft in drafts for path in paths_of(draft, service).values()}
    beneath = [
        layer
        if layer.shipped or layer.name
        else replace(layer, files={path: each for path, each in layer.files.items() if path not in taken})
        for layer in service.layers
    ]
    sources = {draft: _sources(draft, service) for draft in drafts}
    if clashes := _clashes(sources, beneath, service):
        raise RuleError(clashes)
    files = {path: source for each in sources.values() for path, source in each.items()}
    tables = dict(each for draft in drafts for each in _cues(draft, service))
    return [*beneath, RuleFolder(files, tables=tables)]


def _sources(draft: Draft, service: Service) -> dict[str, Source]:
    return {path: Source(DRAFTED + path, text) for path, text in files_of(draft, service).items()}


def _cues(draft: Draft, service: Service) -> Iterator[tuple[str, Table]]:
    """Left empty, they are the server's, if it has them."""
    if path := paths_of(draft, service).get("table"):
        name = PurePosixPath(path).stem
        is_served = any(name in layer.tables for layer in service.layers)
        if draft.table.strip() or (name in draft.datalog and not is_served):
            yield name, cues_of(Source(DRAFTED + path, draft.table), draft.datalog)


def _clashes(
    sources: Mapping[Draft, Mapping[str, Source]], beneath: Sequence[RuleFolder], service: Service
) -> list[Diagnostic]:
    drafted, classifiers = {}, []
    for draft, files in sources.items():
        paths = paths_of(draft, service)
        if paths["keywords"] in files:
            drafted[files[paths["keywords"]]] = draft.name
        if paths.get("table") in files:
            classifiers.append((draft.name, paths["table"], files[paths["datalog"]]))
    # A draft of one of the server's rules may go on sharing what the original did.
    replaced = {DRAFTED + path for layer in _own(service) for path in layer.files}
    homes = [f"{KEYWORDS}/{code}" for code in (EVERY_LANGUAGE, language_of(service.language).code)]
    served = [each for layer in beneath[1:] for home in homes for each in layer.under(home, ".toml").values()]
    served += [source for source in drafted if source.path in replaced]
    fresh = {source: name for source, name in drafted.items() if source.path not in replaced}
    return [*table_clashes(classifiers)] or [*class_clashes(fresh, served, service.runtime.linker.rulebook)]


def _field(path: str) -> str:
    return _FILES[PurePosixPath(path).suffix]


def _own(service: Service) -> list[RuleFolder]:
    return [layer for layer in service.layers if not layer.shipped and not layer.name]
