"""The relations that rules read, and the rows that an entity gives them.

Their names and columns are public. Where the rows are kept is not: `records` derives them from its documents
on every write, so a later format can store documents differently and leave every project's rules alone.
Missing text is `''`, because Cozo's string functions raise on null.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ucwm.claims.entities import Claim, Entity, Event, ImportedTerm
from ucwm.claims.names import curies_in, kind_of_id, source_of
from ucwm.datalog.program import Input
from ucwm.datalog.storage import Table
from ucwm.datalog.syntax import Row


class Fact(NamedTuple):
    relation: str
    row: Row


# Cozo scans a whole relation unless the bound columns come first, so each starts with what a rule knows.
# The columns before `=>` tell its rows apart.
_STORED = {
    "claim": ("id => statement confidence", "{id} states {statement}"),
    "term": ("id => curie definition label", "{id} is the term {curie}"),
    "status": ("id => status", "{id} is {status}"),
    "author": ("id => author", "{id} is by {author}"),
    "atom": ("id idx => text status", "atom {idx} of {id} is {status}"),
    "hypothesis": ("id idx => text", "hypothesis {idx} of {id} is {text}"),
    "assessment": ("id idx side text =>", "hypothesis {idx} of {id} has the {side} entry {text}"),
    "evidence": ("id source uri atom =>", "{id} has the evidence {uri}, from {source}"),
    "event": ("id kind tx => at author reason", "{id} has the event {kind} in transaction {tx}"),
    "depends_on": ("id ref =>", "{id} lists {ref} as a dependency"),
    "reference": ("id via curie =>", "{id} refers to {curie} in its {via}"),
    "edge": ("from to =>", "{from} depends on {to}"),
    "coined": ("curie => id", "{curie} is coined as {id}"),
    "imported_term": ("curie => label definition source", "{curie} is imported from {source}"),
}
TABLES = {
    name: Table(f"fact_{name}", *(tuple(part.split()) for part in columns.split("=>")))
    for name, (columns, _) in _STORED.items()
}
INPUTS = (
    Input("target", ("id",), "the command is about {id}"),
    Input("command", ("verb", "reason"), "the command is {verb}"),
    Input("setting", ("key", "value"), "the configuration gives {key} the value {value}"),
    Input("author_source", ("author", "host"), "the configuration gives {author} the source {host}"),
    *(Input(name, table.columns, _STORED[name][1], stored=table.name) for name, table in TABLES.items()),
)


def references(entity: Entity) -> list[tuple[str, str]]:
    """Each CURIE that `entity` refers to, after the place where it does."""
    if isinstance(entity, Claim):
        return [
            *(("depends_on", ref) for ref in entity.depends_on if not kind_of_id(ref)),
            *(("statement", curie) for curie in curies_in(entity.statement)),
            *(("atom", curie) for atom in entity.atoms for curie in curies_in(atom.text)),
        ]
    return [*(("kind_of", c) for c in entity.kind_of), *(("related_to", c) for c in entity.related_to)]


def entity_facts(entity: Entity, coined: Mapping[str, str]) -> Iterator[Fact]:
    """`coined` has the id of each coined term that `entity` refers to."""
    id = entity.id
    yield Fact("status", (id, entity.status))
    yield Fact("author", (id, entity.provenance.author))
    yield from (Fact("evidence", (id, source_of(uri), uri, None)) for uri in entity.evidence)
    for via, curie in references(entity):
        yield Fact("reference", (id, via, curie))
        if curie in coined:
            yield Fact("edge", (id, coined[curie]))
    if isinstance(entity, Claim):
        yield from _claim_facts(entity)
    else:
        yield Fact("term", (id, entity.curie, entity.definition, entity.label or ""))
        yield Fact("coined", (entity.curie, id))


def event_fact(event: Event) -> Fact:
    return Fact(
        "event", (event.entity_id, event.event_kind, event.tx, event.at, event.author, event.reason or "")
    )


def imported_fact(term: ImportedTerm) -> Fact:
    return Fact("imported_term", (term.curie, term.label or "", term.definition or "", term.source))


def _claim_facts(claim: Claim) -> Iterator[Fact]:
    id = claim.id
    yield Fact("claim", (id, claim.statement, claim.confidence))
    for ref in claim.depends_on:
        yield Fact("depends_on", (id, ref))
        if kind_of_id(ref):
            yield Fact("edge", (id, ref))
    for atom in claim.atoms:
        yield Fact("atom", (id, atom.idx, atom.text, atom.status))
        yield from (Fact("evidence", (id, source_of(uri), uri, atom.idx)) for uri in atom.evidence)
    for hypothesis in claim.hypotheses:
        yield Fact("hypothesis", (id, hypothesis.idx, hypothesis.text))
        for side, entries in hypothesis.assessment:
            yield from (Fact("assessment", (id, hypothesis.idx, side, entry)) for entry in entries)
