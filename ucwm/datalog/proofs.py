"""Proofs. Cozo keeps no provenance, so one query asks it for every ground instance of every clause.

Trees are then built from the facts upward, which gives each row a proof of least height and cannot loop.
"""

import json
import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from ucwm.datalog.database import Database
from ucwm.datalog.facts import Extended, Facts
from ucwm.datalog.goals import GOALS, MAX_CONTRIBUTORS, counted, kept, towards, wanted
from ucwm.datalog.program import Program
from ucwm.datalog.query import Query
from ucwm.datalog.syntax import (
    WILDCARD,
    Atom,
    Binding,
    Call,
    Clause,
    Column,
    Condition,
    Const,
    Row,
    Var,
    numbered,
)
from ucwm.datalog.templates import PICKS_ONE
from ucwm.datalog.templates import Template as Template

Claim: TypeAlias = tuple[str, Row]
"""A relation and one of its rows."""

UNKNOWN: Any = type("Unknown", (), {"__repr__": lambda _: WILDCARD})()
"""In a pattern, a column that may hold anything."""

_INSTANCES = "<instances>"


@dataclass(slots=True, eq=False)
class Instance:
    """A clause with a value for each of its variables."""

    template: Template
    values: dict[str, Any]

    def pattern(self, atom: Atom) -> Row:
        """The atom's row, with `UNKNOWN` wherever it has no value."""
        return tuple(a.value if isinstance(a, Const) else self.values.get(str(a), UNKNOWN) for a in atom.args)

    @property
    def head(self) -> Row:
        """Before any aggregation."""
        return tuple(self.values[column.var.name] for column in self.template.clause.columns)


def tagged_rows(
    relation: str,
    tag: int,
    body: Sequence[Condition],
    names: Iterable[str],
    like: Clause,
    aggregate: str | None = None,
) -> Clause:
    """`relation[tag, row] := body`, where `row` lists the values of `names`."""
    place = like.head_place
    label, row = Var("tag.", place), Var("row.", place)
    values = Call("list", tuple(Var(name, place) for name in names), place)
    body = (*body, Binding(label, Const(tag, place), place), Binding(row, values, place))
    return Clause(relation, (Column(label), Column(row, aggregate)), body, like.place, place)


def frozen(value: Any) -> Any:
    """A value from Cozo, made hashable."""
    if isinstance(value, list):
        return tuple([each if type(each) in (int, str) else frozen(each) for each in value])
    if isinstance(value, dict):
        return json.dumps(value)
    return value if value == value else math.nan  # Rows with a NaN are equal only if it is the same object.


class _Tag(NamedTuple):
    """What the rows with one tag are: a clause's instances, a rule's rows, or its groups' sizes."""

    relation: str
    names: list[str]
    template: Template | None = None
    counts: bool = False


def _holds_nan(value: Any) -> bool:
    return any(map(_holds_nan, value)) if isinstance(value, tuple) else bool(value != value)


class _Search(NamedTuple):
    query: Query
    tags: list[_Tag]


class Prover:
    """Proves rows of `roots`, and of the rules that they read. Build once, and use for many documents."""

    def __init__(self, program: Program, roots: Iterable[str], optimise: bool = True) -> None:
        self.program = program = program.needed_by(roots)
        self.templates = {n: [Template(c) for c in cs if c.rows is None] for n, cs in program.rules.items()}
        self._optimise = optimise
        self._searches: dict[str | None, _Search] = {}
        self._row_queries: dict[str, Query] = {}
        self._head_queries: dict[str, Query] = {}

    def run(self, facts: Facts, database: Database | None = None) -> "Derivations":
        """Every row, with every instance."""
        return self._derive(None, facts, database)

    def prove(
        self, relation: str, rows: Iterable[Row], facts: Facts, database: Database | None = None
    ) -> "Derivations":
        """Those of `rows` that hold, and only what their proofs rest on. For long texts and large tables.

        Outside recursions a clause gives one instance for a row, or a few of an aggregate's contributors. So a
        proof may not be the lowest of all.
        """
        rows = list(rows)
        if any(map(_holds_nan, rows)):  # Cozo tells NaNs apart by their sign, which a goal has lost.
            return self.run(facts, database)
        return self._derive(relation, Extended(facts, {GOALS: rows}), database)

    def rows(self, relation: str, facts: Facts, database: Database | None = None) -> list[Row]:
        """A rule's rows, unproved."""
        if relation not in self._row_queries:
            self._row_queries[relation] = Query(self.program, [relation], self._optimise)
        return list(map(frozen, self._row_queries[relation].run(facts, database)[0]))

    def heads(
        self, relation: str, facts: Facts, database: Database | None = None
    ) -> dict[Template, list[Row]]:
        """As `Derivations.heads`, and nothing else."""
        templates = self.templates[relation]
        if relation not in self._head_queries:
            rules: dict[str, list[Clause]] = {}
            for index, each in enumerate(templates):
                name, columns = f"{relation}<clause {index}>", (Column(c.var) for c in each.clause.columns)
                rules[name] = [replace(each.clause, relation=name, columns=tuple(columns))]
            program = Program(self.program.inputs, {**self.program.rules, **rules})
            self._head_queries[relation] = Query(program, list(rules), self._optimise)
        found = zip(templates, self._head_queries[relation].run(facts, database), strict=True)
        return {template: list(map(frozen, rows)) for template, rows in found if rows}

    def _derive(self, goal: str | None, facts: Facts, database: Database | None) -> "Derivations":
        query, tags = self._searches.get(goal) or self._searches.setdefault(goal, self._search(goal))
        instances: list[Instance] = []
        results: list[Claim] = []
        omitted: Counter[Claim] = Counter()
        for tag, row in query.run(facts, database)[0]:
            relation, names, template, counts = tags[tag]
            if template:
                instances.append(Instance(template, dict(zip(names, frozen(row), strict=True))))
            elif counts:
                group, total = frozen(row)
                omitted[relation, group] += max(0, total - MAX_CONTRIBUTORS)
            else:
                results.append((relation, frozen(row)))
        return Derivations(self.program, instances, results, omitted)

    def _search(self, goal: str | None) -> _Search:
        program = self.program if goal is None else towards(self.program, goal, self.templates)
        tags: list[_Tag] = []
        probes = []

        def ask(tag: _Tag, body: Sequence[Condition] | str) -> None:
            like = program.rules[tag.relation][0]
            if isinstance(body, str):
                body = [Atom(body, tuple(Var(each, like.place) for each in tag.names), like.place)]
            probes.append(tagged_rows(_INSTANCES, len(tags), body, tag.names, like))
            tags.append(tag)

        for name, (first, *_) in self.program.rules.items():
            if goal and wanted(name) not in program.rules:
                continue
            for template in self.templates[name]:
                instances = kept(template, self.templates)
                ask(_Tag(name, template.names(), template), instances if goal else template.body)
                if counted(instances) in program.rules:
                    ask(_Tag(name, numbered(2), counts=True), counted(instances))
            if first.aggregated or first.rows is not None:  # No instance shows these rows.
                ask(_Tag(name, numbered(len(first.columns))), wanted(name) if goal else name)
        program = Program(program.inputs, {**program.rules, _INSTANCES: probes})
        return _Search(Query(program, [_INSTANCES], self._optimise), tags)


class Derivations:
    """Everything that some rules derive from one document, and how."""

    def __init__(
        self, program: Program, instances: list[Instance], results: list[Claim], omitted: Counter[Claim]
    ) -> None:
        self.program = program
        self.instances: dict[str, list[Instance]] = defaultdict(list)
        """By rule."""
        for instance in instances:
            self.instances[instance.template.clause.relation].append(instance)
        self._results, self._omitted = results, omitted

    def rows(self, relation: str) -> list[Row]:
        return self._rows.get(relation, [])

    def heads(self, relation: str) -> dict[Template, list[Row]]:
        """For each clause of a rule that holds: the rows that it gives, before any aggregation."""
        heads: dict[Template, dict[Row, None]] = defaultdict(dict)
        for instance in self.instances[relation]:
            heads[instance.template][instance.head] = None
        return {template: list(rows) for template, rows in heads.items()}

    def holds(self, relation: str, row: Row) -> bool:
        return (relation, row) in self._least_height

    def support(self, relation: str, row: Row) -> Sequence[Instance] | None:
        """The instance that proves a row; for an aggregate, its witness or all of its contributors.

        Empty for a constant, or an aggregate of nothing. None if the row rests on values that a recursive
        aggregate has since replaced, so that no finite proof is left.
        """
        return self._least_height[relation, row]

    def omitted(self, relation: str, row: Row) -> int:
        """How many more contributors the row has than `support` gives. Only `Prover.prove` leaves any out."""
        return self._omitted[relation, self._group(relation, row)]

    @cached_property
    def _rows(self) -> dict[str, list[Row]]:
        rows: dict[str, dict[Row, None]] = defaultdict(dict)
        for (relation, row), _ in self._ways:
            rows[relation][row] = None
        return {relation: list(found) for relation, found in rows.items()}

    @cached_property
    def _ways(self) -> list[tuple[Claim, Sequence[Instance]]]:
        """Each row, with each set of instances that is enough to prove it."""
        ways: list[tuple[Claim, Sequence[Instance]]] = []
        groups: dict[Claim, list[Instance]] = defaultdict(list)
        for relation, instances in self.instances.items():
            if self.program.rules[relation][0].aggregated:
                for instance in instances:
                    groups[relation, self._group(relation, instance.head)].append(instance)
            else:
                ways += [((relation, instance.head), (instance,)) for instance in instances]
        for relation, row in self._results:
            group = groups[relation, self._group(relation, row)]
            picks = all(c.aggregate in (None, *PICKS_ONE) for c in self.program.rules[relation][0].columns)
            witnesses: list[Sequence[Instance]] = [(each,) for each in group if picks and each.head == row]
            ways += [((relation, row), way) for way in witnesses or [group]]
        return ways

    def _group(self, relation: str, row: Row) -> Row:
        columns = self.program.rules[relation][0].columns
        return tuple(value for value, column in zip(row, columns, strict=True) if not column.aggregate)

    @cached_property
    def _least_height(self) -> dict[Claim, Sequence[Instance] | None]:
        rules, ways = self.program.rules, self._ways
        waiting: dict[Claim, list[int]] = defaultdict(list)
        missing = []
        for index, (_, instances) in enumerate(ways):
            premises = {
                (atom.relation, instance.pattern(atom))
                for instance in instances
                for atom in instance.template.body
                if isinstance(atom, Atom) and not atom.negated and atom.relation in rules
            }
            missing.append(len(premises))
            for premise in premises:
                waiting[premise].append(index)
        proved: dict[Claim, Sequence[Instance] | None] = {}

        def spread(ready: deque[tuple[Claim, Sequence[Instance] | None]]) -> None:
            while ready:
                claim, way = ready.popleft()
                if claim not in proved:
                    proved[claim] = way
                    for index in waiting.get(claim, ()):
                        missing[index] -= 1
                        if not missing[index]:
                            ready.append(ways[index])

        spread(deque(way for way, left in zip(ways, missing, strict=True) if not left))
        for stranded in self._results:
            spread(deque([(stranded, None)]))
        return proved


def matches(pattern: Row, row: Row) -> bool:
    """As a join does, which tells 1 from 1.0 and from true."""
    return all(
        given is UNKNOWN or repr(given) == repr(frozen(value))
        for given, value in zip(pattern, row, strict=True)
    )
