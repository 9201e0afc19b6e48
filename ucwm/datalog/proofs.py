"""Proofs. Cozo keeps no provenance, so one query asks it for every ground instance of every clause.

Trees are then built from the facts upward, which gives each row a proof of least height and cannot loop.
"""

import json
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any, TypeAlias

from ucwm.datalog.database import Database
from ucwm.datalog.facts import Facts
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
    Expr,
    Row,
    Var,
    binds,
    schedule,
    variables,
)

Claim: TypeAlias = tuple[str, Row]
"""A relation and one of its rows."""

UNKNOWN: Any = type("Unknown", (), {"__repr__": lambda _: WILDCARD})()
"""In a pattern, a column that may hold anything."""

_INSTANCES = "<instances>"
_PICKS_ONE = ("min", "max", "choice")


@dataclass(slots=True, eq=False)
class Template:
    """A clause in the order that it can be tried, with a name for each value in its atoms."""

    clause: Clause
    body: list[Condition] = field(default_factory=list)

    def __post_init__(self) -> None:
        fresh = (f"v{i}." for i in count())  # No rule can use a name with a dot.
        for condition in schedule(self.clause.body):
            if isinstance(condition, Atom):
                args: list[Expr] = list(condition.args)
                for i, arg in enumerate(args):
                    if not isinstance(arg, Var | Const):
                        args[i] = var = Var(next(fresh), arg.place)
                        self.body.append(Binding(var, arg, arg.place))
                    elif isinstance(arg, Var) and arg.name == WILDCARD and not condition.negated:
                        args[i] = Var(next(fresh), arg.place)
                condition = replace(condition, args=tuple(args))
            self.body.append(condition)

    def names(self, length: int | None = None) -> list[str]:
        """The variables that the first `length` conditions bind."""
        bound = set[str]().union(*map(binds, self.body[:length]))
        return [name for name in variables(*self.body[:length]) if name in bound]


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
        return tuple(map(frozen, value))
    return json.dumps(value) if isinstance(value, dict) else value


class Prover:
    """Proves rows of `roots`, and of the rules that they read. Build once, and use for many documents."""

    def __init__(self, program: Program, roots: Iterable[str], optimise: bool = True) -> None:
        self.program = program = program.needed_by(roots)
        self.templates = {n: [Template(c) for c in cs if c.rows is None] for n, cs in program.rules.items()}
        self._tags: list[tuple[Template | str, list[str]]] = []
        probes = []
        for name, clauses in program.rules.items():
            sources: list[tuple[Template | str, Sequence[Condition], list[str]]]
            sources = [(template, template.body, template.names()) for template in self.templates[name]]
            if clauses[0].aggregated or clauses[0].rows is not None:  # No instance shows these rows.
                columns = [Var(f"v{i}", clauses[0].place) for i in range(len(clauses[0].columns))]
                sources.append(
                    (name, [Atom(name, tuple(columns), clauses[0].place)], list(map(str, columns)))
                )
            for source, body, names in sources:
                probes.append(tagged_rows(_INSTANCES, len(self._tags), body, names, clauses[0]))
                self._tags.append((source, names))
        self._query = Query(
            Program(program.inputs, {**program.rules, _INSTANCES: probes}), [_INSTANCES], optimise
        )

    def run(self, facts: Facts, database: Database | None = None) -> "Derivations":
        instances: list[Instance] = []
        results: list[Claim] = []
        for tag, row in self._query.run(facts, database)[0]:
            source, names = self._tags[tag]
            if isinstance(source, str):
                results.append((source, frozen(row)))
            else:
                instances.append(Instance(source, dict(zip(names, frozen(row), strict=True))))
        return Derivations(self.program, instances, results)


class Derivations:
    """Everything that some rules derive from one document, and how."""

    def __init__(self, program: Program, instances: list[Instance], results: list[Claim]) -> None:
        self.program = program
        self.instances: dict[str, list[Instance]] = defaultdict(list)
        """By rule."""
        for instance in instances:
            self.instances[instance.template.clause.relation].append(instance)
        self._results = results

    def rows(self, relation: str) -> list[Row]:
        return self._rows.get(relation, [])

    def support(self, relation: str, row: Row) -> Sequence[Instance] | None:
        """The instance that proves a row; for an aggregate, its witness or all of its contributors.

        Empty for a constant, or an aggregate of nothing. None if the row rests on values that a recursive
        aggregate has since replaced, so that no finite proof is left.
        """
        return self._least_height[relation, row]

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
            picks = all(c.aggregate in (None, *_PICKS_ONE) for c in self.program.rules[relation][0].columns)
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
    return all(wanted is UNKNOWN or wanted == value for wanted, value in zip(pattern, row, strict=True))
