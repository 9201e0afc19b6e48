"""What the page is shown."""

from collections.abc import Sequence
from typing import Any

from ucwm.engine import Engine
from ucwm.limits import MAX_PLAYGROUND_TOKENS
from ucwm.rules.text_rules import TextRulebook
from ucwm.server.bodies import RuleListing
from ucwm.server.playground.bodies import Look
from ucwm.server.playground.drafts import own_keywords
from ucwm.server.playground.english import english_html
from ucwm.server.service import Service
from ucwm.text.relations import RELATIONS


def setup(service: Service, listings: Sequence[RuleListing]) -> dict[str, Any]:
    """Everything on the page that does not depend on the text."""
    rulebook = TextRulebook(service.layers, [], service.language)
    return {
        "gates": service.engine.gate_ids,
        "screening": service.screener.rule_ids,
        "classes": {
            name: {"doc": each.doc, "private": rulebook.is_private("keyword", name)}
            for name, each in rulebook.keywords.classes.items()
        },
        "rules": [
            dict(rule)
            | {"keywords": own_keywords(rule.name, service), "html": english_html(rule.translation)}
            for rule in listings
        ],
    }


def look(service: Service, body: Look, reader: Engine | None = None) -> dict[str, Any]:
    """Everything on the page that does. `reader` is an engine with the same keywords, to list the facts."""
    engine, text, context = service.engine, body.text, body.context or None
    history = [context] if context else None
    tree = None  # For a drafted gate that does not run yet.
    if body.selected.pack == "screening":
        explanation = service.screener.explain(text, history)
        screening, tree = explanation.result, explanation.tree
    else:
        screening = service.screener.screen(text, history)
        if body.selected.name in engine.gate_ids:
            tree = engine.explain(body.selected.name, text, context=context).tree
    return {
        "signals": engine.evaluate(text, context=context).model_dump(),
        "screening": screening.model_dump(),
        "tree": tree and tree.model_dump(),
        **_facts(reader or engine, text, context),
    }


def _facts(engine: Engine, text: str, context: str | None) -> dict[str, Any]:
    """The first tokens, each with the facts that start at it, and the facts that have no position."""
    found = engine.facts(text, context=context)
    tokens: list[dict[str, Any]] = []
    end = 0
    for typed, *_ in found["token"][:MAX_PLAYGROUND_TOKENS]:
        start = text.index(typed, end)
        tokens.append({"text": typed, "start": start, "end": (end := start + len(typed)), "facts": []})
    unplaced = []
    for name, rows in found.items():
        starts = [i for i, column in enumerate(RELATIONS[name].columns) if column in ("from", "position")]
        for row in rows:
            if not starts:
                unplaced.append((name, *row))
            elif row[starts[0]] < len(tokens):
                tokens[row[starts[0]]]["facts"].append((name, *row))
    return {"tokens": tokens, "token_count": len(found["token"]), "unplaced_facts": unplaced}
