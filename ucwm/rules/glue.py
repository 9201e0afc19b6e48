"""The clauses that the linker writes between files. They pass rows on, and decide nothing.

They are built as trees, because the parser is slow to import and the shipped rules come from the cache.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ucwm.datalog.program import Unit
from ucwm.datalog.syntax import (
    ENTRY,
    Atom,
    Binding,
    Call,
    Clause,
    Column,
    Condition,
    Const,
    Expr,
    Script,
    Var,
)
from ucwm.diagnostics import Place, Source
from ucwm.rules.pairs import RulePair
from ucwm.rules.signature import FIELDS, Gathered, Signature

_PLACE = Place(Source("<the rules' results>", ""))


class Constants(NamedTuple):
    """A table that a pack gives to its shared rules."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


def gathering(
    namespace: str, signature: Signature, pairs: Sequence[RulePair], constants: Mapping[str, Constants]
) -> Unit:
    """All that the pack's shared rules read."""
    rules = {name: [_table(name, *table)] for name, table in constants.items()}
    for each in signature.gathered:
        clauses = [_gather(signature, each, pair) for pair in pairs if each.own in pair.script.rules]
        rules[each.name] = clauses or [_table(each.name, ("id", *each.columns), [])]
    return Unit(namespace, Script(_PLACE.source, rules))


def unpacking(namespace: str, name: str, record: str, signature: Signature, pair: RulePair) -> Unit:
    """`name`, which has the file's own head, from the shared rule `record[id, from, to, fields, confidence]`."""
    fixed, own = _head(signature, pair)
    fields = Var(FIELDS, _PLACE)
    body: list[Condition] = [Atom(record, _vars(("id", "from", "to", FIELDS, "confidence")), _PLACE)]
    body += (
        Binding(var, Call("get", (fields, Const(index, _PLACE)), _PLACE), _PLACE)
        for index, var in enumerate(_vars(own))
    )
    return Unit(namespace, Script(_PLACE.source, {name: [_clause(name, (*fixed, *own), body)]}))


def _head(signature: Signature, pair: RulePair) -> tuple[list[str], list[str]]:
    """Variables for the columns that the pack fixes, and for those that the file adds."""
    fixed = [column.name for column in signature.head]
    return fixed, [f"field{index}" for index in range(len(signature.columns_of(pair)) - len(fixed))]


def _gather(signature: Signature, gathered: Gathered, pair: RulePair) -> Clause:
    fixed, own = _head(signature, pair) if gathered.own == ENTRY else (list(gathered.columns), [])
    body: list[Condition] = [
        Atom(pair.linked(gathered.own), _vars((*fixed, *own)), _PLACE),
        Binding(Var("id", _PLACE), Const(pair.name, _PLACE), _PLACE),
    ]
    if FIELDS in gathered.columns:
        body.append(Binding(Var(FIELDS, _PLACE), _list(_vars(own)), _PLACE))
    return _clause(gathered.name, ("id", *gathered.columns), body)


def _table(name: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Clause:
    return _clause(name, columns, (), _list(_list(Const(value, _PLACE) for value in row) for row in rows))


def _clause(name: str, columns: Iterable[str], body: Iterable[Condition], rows: Expr | None = None) -> Clause:
    return Clause(name, tuple(map(Column, _vars(columns))), tuple(body), _PLACE, _PLACE, rows)


def _vars(names: Iterable[str]) -> tuple[Var, ...]:
    return tuple(Var(name, _PLACE) for name in names)


def _list(items: Iterable[Expr]) -> Call:
    return Call("list", tuple(items), _PLACE)
