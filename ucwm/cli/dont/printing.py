"""Envelopes for people. Results go to standard output; warnings, hints and errors to standard error."""

import json
import textwrap
from collections.abc import Iterable, Iterator, Sequence

import click

from ucwm.claims import Envelope, LedgerError
from ucwm.claims.envelope import Json
from ucwm.diagnostics import printable
from ucwm.explaining.steps import Step

_NAME_CHARS = 80


def print_envelope(envelope: Envelope, verb: str) -> None:
    for line in _lines(envelope, verb):
        click.echo(printable(line))
    _print_warnings(envelope.warnings)
    if verb != "show":
        _print_steps("next", envelope.hints)


def print_error(error: LedgerError) -> None:
    _aside(f"error[{error.code}]: ", error.message, "red")
    if error.rule_name:
        for unmet in (each for each in error.unmet_clauses if each["clause"] not in error.message):
            _aside("also: ", _one_line(unmet["clause"]), "red")
    _print_steps("fix", error.remediation)
    _print_warnings(error.warnings)


def _print_warnings(warnings: Iterable[Json]) -> None:
    for warning in warnings:
        _aside(f"warning[{warning['rule_name']}]: ", _one_line(warning["message"]), "yellow")
        if command := warning.get("suggested_remediation"):
            _aside("fix: ", command, "cyan")


def _print_steps(label: str, steps: Iterable[Json]) -> None:
    for step in steps:
        _aside(f"{label}: ", _step(step), "cyan")


def _aside(label: str, text: str, colour: str) -> None:
    click.echo(click.style(printable(label), colour, bold=True) + printable(text), err=True)


def _lines(envelope: Envelope, verb: str) -> Iterable[str]:
    data = envelope.data
    match verb:
        case "init":
            return [f"started a {data['mode']} ledger in {data['path']}"]
        case "import_terms":
            return [f"imported {data['source']}: {data['imported']:,} terms, {data['new']:,} of them new"]
        case "restore":
            return [", ".join(f"{what.replace('_', ' ')}: {count:,}" for what, count in data.items())]
        case "show":
            return [*_entity(data), *_history(data.get("history", ())), *_rules(data["applicable_rules"])]
        case "why":
            steps = [f"  {_step(step)}" for step in data["remediation"]]
            found = [*_entity(data["entity"]), *_history(data["history"]), *_rules(data["applicable_rules"])]
            return [_one_line(data["brief"]), *found, *["what to do:"] * bool(steps), *steps]
        case "list":
            return map(_headline, data)
        case "export":
            return map(json.dumps, data)
        case "explain":
            return [data["translation"].rstrip()]
        case "rules_list":
            width = max(len(rule["name"]) for rule in data)
            return [_rule(rule, width) for rule in data]
        case "rules_show":
            return [_rule(data), "", data["datalog"].rstrip()]
        case "rules_add":
            return [_rule(data)]
        case "rules_test":
            matches = [f"{each['entity_id']}  {_one_line(each['detail'])}" for each in data["matches"]]
            return [*matches, f"{data['rule_name']} ({data['severity']}): {len(matches):,} found"]
    return [_headline(data), *(_parts(data) if verb.startswith(("atom", "hypothesis")) else ())]


def _headline(view: Json) -> str:
    status = ", ".join([view["status"], *view["derived_assessments"]])
    text = view.get("statement") or f"{view['curie']}: {view['definition']}"
    return f"{view['id']}  {status}  {_one_line(text)}"


def _entity(view: Json) -> Iterator[str]:
    yield _headline(view)
    yield f"  by {_one_line(view['provenance']['author'])} at {view['created_at']}"
    for field in ("label", "confidence", "depends_on", "kind_of", "related_to", "evidence"):
        values = view.get(field)
        for value in values if isinstance(values, list) else [values] * (values is not None):
            yield f"  {field.replace('_', ' ')}: {_one_line(str(value))}"
    yield from _parts(view)


def _parts(view: Json) -> Iterator[str]:
    for atom in view.get("atoms", ()):
        yield f"  atom {atom['idx']}: {atom['status']}  {_one_line(atom['text'])}"
        yield from (f"    evidence: {uri}" for uri in atom["evidence"])
    for hypothesis in view.get("hypotheses", ()):
        yield f"  hypothesis {hypothesis['idx']}: {_one_line(hypothesis['text'])}"
        for side, entries in hypothesis["assessment"].items():
            yield from (f"    {side}: {_one_line(entry)}" for entry in entries)


def _history(events: Sequence[Json]) -> Iterator[str]:
    yield from ["history:"] * bool(events)
    for event in events:
        said = event["reason"] or " ".join(event["evidence"]) or event["details"].get("text")
        what = f"{event['event_kind']} by {event['author']}" + (f": {said}" if said else "")
        yield f"  {event['at']}  {_one_line(what)}"


def _rules(results: Json) -> Iterator[str]:
    yield "rules:"
    for name, result in results.items():
        problem = "; ".join(result.get("unmet", ())) or result.get("detail")
        yield f"  ✗ {name}: {_one_line(problem)}" if problem is not None else f"  ✓ {name}"
        for chain in result.get("chains", ()):
            for place, id in enumerate(chain):
                yield f"    {'→' if place else ' '} {id}  {_one_line(result['names'][id])[:_NAME_CHARS]}"
        for proof in result.get("proofs", ()):
            yield textwrap.indent(str(_in_brief(Step.model_validate(proof))), "    ")


def _in_brief(step: Step) -> Step:
    """The English of a proof. Its rows repeat long ids, and are left to --json."""
    children = step.children
    if step.kind == "aggregate":
        children = tuple(
            premise for contributor in children for premise in contributor.children or [contributor]
        )
    shown = tuple(_in_brief(each) for each in children if not each.datalog.startswith("detail = "))
    return step.model_copy(update={"children": shown, "datalog": step.datalog if step.kind == "test" else ""})


def _rule(rule: Json, width: int = 0) -> str:
    return (
        f"{rule['name']:{width}}  {rule['severity']:6}  {rule['source']}{'' if rule['enabled'] else ', off'}"
    )


def _step(step: Json) -> str:
    return f"{step['command']}  # {step['description']}"


def _one_line(text: str) -> str:
    return " ".join(text.split())
