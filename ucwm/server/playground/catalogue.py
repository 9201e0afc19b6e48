"""What the page is shown of the server's rules, whatever the text."""

import re
from collections.abc import Sequence
from typing import Any

from ucwm.authoring.confirming import without_record
from ucwm.datalog.program import key_of
from ucwm.jobs.runtime import runtime_of
from ucwm.limits import MAX_DRAFTS, MAX_PLAYGROUND_CHARS
from ucwm.rules.folders import shipped_languages
from ucwm.rules.text_ruleset import TextLinker
from ucwm.server.bodies import RuleListing
from ucwm.server.playground.bodies import PACKS, RuleName
from ucwm.server.playground.drafts import own_tables, paths_of
from ucwm.server.playground.english import english_html
from ucwm.server.playground.needs import Needs
from ucwm.server.service import Service

_TITLE = re.compile(r"The ([\w-]+) rule ")
_MAX_ENTRIES = 300


def linker_of(service: Service) -> TextLinker:
    """Screening rules can read every pack, so theirs has them all."""
    return runtime_of(service.screener).linker


def setup(service: Service, listings: Sequence[RuleListing]) -> dict[str, Any]:
    linker = linker_of(service)
    rulebook = linker.rulebook
    order = [(pack, name) for pack in PACKS for name in linker.pairs[pack]]
    by_name = {(rule.pack, rule.name): rule for rule in listings}
    rules = [*(by_name[key] for key in order), *(rule for rule in listings if rule.pack not in PACKS)]
    return {
        "max_chars": MAX_PLAYGROUND_CHARS,
        "max_drafts": MAX_DRAFTS,
        "language": service.language,
        "languages": shipped_languages() if service.layers[0].packaged else (),
        "packs": {pack: list(paths_of(RuleName(pack=pack, name="any"), service)) for pack in PACKS},
        "classes": {
            name: {"doc": each.doc, "private": rulebook.is_private("keyword", name)}
            for name, each in rulebook.keywords.classes.items()
        },
        "rules": [_shown(rule, service) for rule in rules],
    }


def classes(service: Service, rule: RuleName) -> list[dict[str, Any]]:
    """The keyword classes that a rule reads, with their entries. Those that it names come first, as written."""
    linker = linker_of(service)
    if (pair := linker.pairs[rule.pack].get(rule.name)) is None:
        return []
    keywords = linker.rulebook.keywords
    named = [key_of(atom) for atom in linker.rulebook.atoms(pair)]
    found = []
    for name in sorted(Needs(linker).classes(pair), key=lambda name: [*named, name].index(name)):
        each = keywords.classes[name]
        listed = [*each.words, *each.exact, *each.cased, *(text for text, _ in each.keyed)]
        entries = [entry for entry in listed if entry not in each.remove]
        if name not in keywords.hidden.values():  # Nothing can be added to those.
            shown = {"entries": entries[:_MAX_ENTRIES], "count": len(entries), "includes": each.include}
            found.append({"name": name, "doc": each.doc, "own": name in named, **shown})
    return found


def _shown(rule: RuleListing, service: Service) -> dict[str, Any]:
    title = _TITLE.match(rule.summary) if rule.shipped and rule.pack == "screening" else None
    tables = own_tables(RuleName(pack=rule.pack, name=rule.name), service) if rule.pack in PACKS else {}
    return {
        **dict(rule),
        **tables,
        "title": title[1].capitalize() if title else rule.name,
        "translation": without_record(rule.translation),
        "html": english_html(rule.translation),
    }
