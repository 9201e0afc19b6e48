"""Inlining: every clause costs Cozo time to parse and plan, so rules that only pass rows on are folded away.

Inlining changes the order in which a clause meets its rows, so its head must ignore order. Where it may also meet a
row more often, the head must ignore repeats. No expression moves, since it might then raise on other rows;
but a pattern is folded in all the same, as its author would have written it so. If that raises, plain Cozo answers.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count
from typing import cast

from ucwm.datalog.optimiser.renaming import without_second_names
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import (
    WILDCARD,
    Atom,
    Binding,
    Clause,
    Condition,
    Const,
    Expr,
    Var,
    substitute,
    variables,
)

_IGNORE_REPEATS = frozenset({None, "unique", "count_unique"})
_IGNORE_ORDER = _IGNORE_REPEATS | {"count"}
"""Not `sum`, which rounds as it goes; nor `min` and `max`, which keep the first of 1 and 1.0."""
_MAX_CONDITIONS = 30


def ignores_order(clause: Clause) -> bool:
    return all(column.aggregate in _IGNORE_ORDER for column in clause.columns)


def ignores_repeats(clause: Clause) -> bool:
    """Whether the result is the same however often, and in whatever order, a row is derived."""
    return all(column.aggregate in _IGNORE_REPEATS for column in clause.columns)


def inlined(program: Program, outputs: Collection[str]) -> Program:
    """`program` must have each rule after those that it reads."""
    uses = Counter(atom.relation for clause in program.clauses for atom in clause.atoms)
    fixed = {*outputs, *program.recursive()}
    fresh = (f"i{n}." for n in count())
    plain: dict[str, list[Clause]] = {}
    rules: dict[str, list[Clause]] = {}
    for name, clauses in program.rules.items():
        clauses = [
            new for old in clauses for new in _unwrap(_expand(old, program, plain, fresh), plain, uses, fresh)
        ]
        rules[name] = clauses = list(map(without_second_names, clauses))
        distinct = all(len({str(column) for column in c.columns}) == len(c.columns) for c in clauses)
        if name not in fixed and distinct and clauses[0].rows is None and not clauses[0].aggregated:
            plain[name] = clauses
    return Program(program.inputs, rules).needed_by(outputs)


def _expand(clause: Clause, program: Program, plain: dict[str, list[Clause]], fresh: Iterator[str]) -> Clause:
    """Replace each atom whose rule only selects from one relation."""
    body: list[Condition] = []
    for condition in clause.body:
        if isinstance(condition, Atom) and len(found := plain.get(condition.relation, [])) == 1:
            inner = found[0]
            alias = len(inner.body) == 1
            fits = alias or (not condition.negated and _cannot_raise(clause) and len(inner.body) <= 3)
            # A projection stands in for its rule only where its repeats can multiply nothing.
            projects = alias and (condition.negated or _drops_only_aggregates(inner, program))
            if (
                fits
                and (condition.negated or ignores_order(clause))
                and _selects(inner, projects)
                and all(isinstance(arg, Var | Const) for arg in condition.args)
            ):
                first, *rest = _body_for(condition, inner, fresh, name_wildcards=not alias)
                body += replace(cast(Atom, first), negated=condition.negated), *rest
                continue
        body.append(condition)
    return replace(clause, body=tuple(body))


def _unwrap(
    clause: Clause, plain: dict[str, list[Clause]], uses: Counter[str], fresh: Iterator[str]
) -> list[Clause]:
    """Give a clause that only labels the rows of one rule, which nothing else reads, that rule's own clauses.

    A rule whose origin `folds` may be followed by any conditions.
    """
    if (
        not clause.body
        or not isinstance(atom := clause.body[0], Atom)
        or atom.negated
        or atom.relation not in plain
    ):
        return [clause]
    names = [arg.name for arg in atom.args if isinstance(arg, Var)]
    rest, origin = clause.body[1:], plain[atom.relation][0].origin
    size = len(rest) + max(len(inner.body) for inner in plain[atom.relation])
    only_labels = _cannot_raise(clause) and all(
        c.negated if isinstance(c, Atom) else isinstance(c, Binding) and c.var.name not in names for c in rest
    )
    if (
        uses[atom.relation] == 1
        and len(names) == len(atom.args) == len(variables(atom)) + names.count(WILDCARD)
        and ignores_repeats(clause)
        and (only_labels or (origin and origin.folds))
        and size <= _MAX_CONDITIONS
    ):
        return [
            replace(clause, body=(*_body_for(atom, inner, fresh, True), *rest))
            for inner in plain[atom.relation]
        ]
    return [clause]


def _drops_only_aggregates(alias: Clause, program: Program) -> bool:
    (atom,) = alias.body
    if not isinstance(atom, Atom) or atom.relation not in program.rules:
        return False
    columns = program.rules[atom.relation][0].columns
    return all(
        column.aggregate for arg, column in zip(atom.args, columns, strict=True) if str(arg) == WILDCARD
    )


def _selects(clause: Clause, may_project: bool) -> bool:
    """Whether the clause keeps some rows of one relation: it has that atom, and after it only negations."""
    first, *rest = clause.body
    if not isinstance(first, Atom) or first.negated or not _cannot_raise(clause):
        return False
    kept = sorted(str(arg) for arg in first.args if not isinstance(arg, Const))
    kept = [name for name in kept if name != WILDCARD or not may_project]
    return kept == sorted(map(str, clause.columns)) and all(isinstance(c, Atom) and c.negated for c in rest)


def _cannot_raise(clause: Clause) -> bool:
    """Cozo tries an expression as early as it can, so it must not move next to the rule that guards it."""
    return all(
        all(isinstance(arg, Var | Const) for arg in c.args)
        if isinstance(c, Atom)
        else isinstance(c, Binding) and isinstance(c.value, Const) and not c.each
        for c in clause.body
    )


def _body_for(atom: Atom, inner: Clause, fresh: Iterator[str], name_wildcards: bool) -> list[Condition]:
    values: dict[str, Expr] = {name: Var(next(fresh), atom.place) for name in variables(*inner.body)}
    for column, arg in zip(inner.columns, atom.args, strict=True):
        if str(arg) != WILDCARD or not name_wildcards:
            values[column.var.name] = arg
    return [substitute(condition, values) for condition in inner.body]
