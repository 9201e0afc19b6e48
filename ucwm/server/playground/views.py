"""What the page is shown of a text."""

from collections.abc import Sequence
from typing import Any

from ucwm.engine import Engine
from ucwm.errors import UnknownGateError
from ucwm.explaining.steps import Explained
from ucwm.jobs.runtime import runtime_of
from ucwm.limits import MAX_PLAYGROUND_TOKENS
from ucwm.rules.pairs import LIBRARY
from ucwm.server.playground import tools
from ucwm.server.playground.bodies import Look
from ucwm.server.service import Service
from ucwm.text.relations import RELATIONS


def look(service: Service, body: Look, reader: Engine | None = None) -> dict[str, Any]:
    """`reader` is an engine with the same keywords, to list the facts."""
    service = service.speaking(body.language)
    engine, text, context, now = service.engine, body.text, body.context or None, body.now
    why, reader = _explained(service, body), reader or engine
    facts = reader.facts(text, context=context)
    tokens = _tokens(text, facts["token"])
    refusal = runtime_of(service.screener).refusal
    screening = None if refusal else service.screener.screen(text, [context] if context else None)
    return {
        "signals": engine.evaluate(text, context=context, now=now).model_dump(),
        "records": [each.model_dump() for each in engine.extract(text, now=now)],
        "classifications": {
            name: engine.classify(text, name, context=context, now=now).model_dump()
            for name in engine.classifier_ids
        },
        "screening": screening and screening.model_dump(),
        "screening_refusal": refusal,
        "why": why and why.model_dump(include={"brief", "tree"}),
        "material": [
            {"start": tokens[first]["start"], "end": tokens[end - 1]["end"]}
            for first, end in _material(reader, text)
        ],
        "found": tools.matches(engine, body) if body.pattern.strip() else None,
        "redaction": tools.redaction(engine, body) if body.redacts else None,
        "dormant": [
            f"{pack}/{name}" for pack, names in service.runtime.linker.dormant.items() for name in names
        ],
        "token_count": len(tokens),
        **_placed(facts, tokens[:MAX_PLAYGROUND_TOKENS]),
    }


def changes(service: Service, body: Look) -> dict[str, Any]:
    """They take far longer to find than the rest, so the page asks once the typing has stopped."""
    why = _explained(service.speaking(body.language), body)
    return {"changes": [each.model_dump() for each in why.changes] if why else []}


def _explained(service: Service, body: Look) -> Explained | None:
    rule, context = body.selected, body.context or None
    if rule.pack == "screening":
        if runtime_of(service.screener).refusal:
            return None
        return service.screener.explain(body.text, [context] if context else None)
    if rule.name in service.runtime.linker.dormant.get(rule.pack, ()):
        return None
    try:
        why: Explained = service.engine.explain(
            f"{rule.pack}/{rule.name}", body.text, context=context, now=body.now
        )
    except UnknownGateError:  # A draft that does not run yet.
        return None
    return why


def _material(engine: Engine, text: str) -> Sequence[Sequence[Any]]:
    """None, unless the name stands for the rule of the library that finds it."""
    pairs = runtime_of(engine).rulebook.pairs
    owners = [pair.namespace for pair in pairs if pair.pack == LIBRARY and "material" in pair.exports]
    return engine.query("?[from, to] := material[from, to]", text) if owners == ["lib/prompt"] else []


def _tokens(text: str, rows: Sequence[Sequence[Any]]) -> list[dict[str, Any]]:
    tokens, end = [], 0
    for typed, *_ in rows:
        start = text.index(typed, end)
        tokens.append({"text": typed, "start": start, "end": (end := start + len(typed)), "facts": []})
    return tokens


def _placed(facts: dict[str, Any], tokens: list[dict[str, Any]]) -> dict[str, Any]:
    """The tokens, each with the facts that start at it, and the facts that have no position."""
    unplaced = []
    for name, rows in facts.items():
        starts = [i for i, column in enumerate(RELATIONS[name].columns) if column in ("from", "position")]
        for row in rows:
            if not starts:
                unplaced.append((name, *row))
            elif row[starts[0]] < len(tokens):
                tokens[row[starts[0]]]["facts"].append((name, *row))
    return {"tokens": tokens, "unplaced_facts": unplaced}
