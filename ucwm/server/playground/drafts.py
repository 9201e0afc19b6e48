"""Drafted rules as the files of a rule folder, in memory or zipped. Nothing here parses or saves them."""

import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace

from ucwm.diagnostics import Source
from ucwm.gates.authoring import GatePack
from ucwm.rules.authoring import Pack
from ucwm.rules.folders import DATALOG, ENGLISH, KEYWORDS, RuleFolder
from ucwm.screening.authoring import ScreeningPack
from ucwm.server.playground.bodies import Draft, RuleName
from ucwm.server.service import Service

PACKS: dict[str, type[Pack]] = {"gates": GatePack, "screening": ScreeningPack}
_REPLACES = re.compile(r"^[ \t]*#[ \t]*@replaces\b", re.MULTILINE | re.IGNORECASE)


def scaffold(rule: RuleName) -> Draft:
    """What `ucwm rules new` would write."""
    files = PACKS[rule.pack].scaffold(rule.name, rule.pack)
    texts = {path.rpartition(".")[2]: text for path, text in files.items()}
    return Draft(**dict(rule), datalog=texts["cozo"], translation=texts["md"], keywords=texts["toml"])


def own_keywords(name: str, service: Service) -> str:
    """The user's table that is named after a rule, as `ucwm rules new` leaves one."""
    path = _table_path(name, service)
    return next((each.files[path].text for each in service.layers[:0:-1] if path in each.files), "")


def layers_with(drafts: Sequence[Draft], service: Service) -> list[RuleFolder]:
    """The server's layers, and `drafts` on top. A rule's own table gives way, so that a word can be taken out."""
    shipped, *users = service.layers
    tables = {_table_path(draft.name, service) for draft in drafts}
    users = [replace(each, files={p: s for p, s in each.files.items() if p not in tables}) for each in users]
    files = {
        path: Source(f"draft/{path}", text)
        for draft in drafts
        for path, text in _files(draft, service.layers, service).items()
    }
    return [shipped, *users, RuleFolder(files)]


def archive(draft: Draft, service: Service) -> bytes:
    """A zipped rule folder. It replaces a shipped rule by saying so, and a user's own by taking its file's place."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zipped:
        for path, text in _files(draft, service.layers[:1], service).items():
            zipped.writestr(path, text)
    return buffer.getvalue()


def _files(draft: Draft, beneath: Sequence[RuleFolder], service: Service) -> dict[str, str]:
    folder, datalog = f"{DATALOG}/{draft.pack}", draft.datalog
    if any(draft.name in layer.under(folder, ".cozo") for layer in beneath) and not _REPLACES.search(datalog):
        datalog += f"\n# @replaces {draft.name}\n"  # At the end, so that every offset stays as typed.
    files = {
        f"{folder}/{draft.name}.cozo": datalog,
        f"{ENGLISH}/{draft.pack}/{draft.name}.md": draft.translation,
    }
    if draft.keywords.strip():
        files[_table_path(draft.name, service)] = draft.keywords
    return files


def _table_path(name: str, service: Service) -> str:
    return f"{KEYWORDS}/{service.language.lower()}/{name}.toml"
