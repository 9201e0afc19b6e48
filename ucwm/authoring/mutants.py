"""A file with one condition, piece or veto left out. If its examples still pass, none of them needs that."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ucwm.datalog.checks import check_script
from ucwm.datalog.program import Program, unqualified
from ucwm.datalog.syntax import Atom, Call, Clause, Script
from ucwm.diagnostics import Place
from ucwm.rules.pairs import RulePair
from ucwm.rules.patterns.expansion import FromPattern, expanded
from ucwm.rules.patterns.pieces import Absent, Either, Group, Piece, Series
from ucwm.rules.signature import VETO


class Mutant(NamedTuple):
    place: Place
    """What is left out."""
    is_negative: bool
    """Whether that is a negation or a veto."""
    rules: dict[str, list[Clause]]
    """What is left of the linked rules that it was in."""


def mutants(pair: RulePair, program: Program) -> Iterator[Mutant]:
    """Not those that leave a variable with no value, since no example is needed to show that."""
    for name in pair.script.rules:
        relation, clauses = pair.linked(name), program.rules[pair.linked(name)]
        # An `or` makes several clauses of one that was written, and each has the conditions around it.
        conditions = {each.place: each for clause in clauses for each in clause.body}
        for place, condition in conditions.items():
            left = [replace(c, body=tuple(each for each in c.body if each.place != place)) for c in clauses]
            problems = check_script(Script(pair.script.source, {relation: left}), {})
            if all(each.code != "unbound-variable" for each in problems):
                yield Mutant(place, isinstance(condition, Atom) and condition.negated, {relation: left})
        for place in pair.clause_places(name) if name == VETO.own else ():
            nothing = replace(clauses[0], body=(), rows=Call("list", (), place))
            yield Mutant(
                place, True, {relation: [each for each in clauses if each.place != place] or [nothing]}
            )
    for name, (first, *_) in program.needed_by(pair.linked_rules(program)).rules.items():
        if isinstance(first.origin, FromPattern) and first.origin.role == "match":
            yield from _of_pattern(name, first.origin) if unqualified(name)[0] == pair.namespace else ()


def _of_pattern(name: str, origin: FromPattern) -> Iterator[Mutant]:
    for gone, root in _each_without_one(origin.pattern.root):
        if not (pattern := replace(origin.pattern, root=root)).empty_piece():
            yield Mutant(gone.place, isinstance(gone, Absent), expanded(pattern, name))


def _each_without_one(piece: Piece) -> Iterator[tuple[Piece, Piece]]:
    """Each piece that can be taken out of `piece`, with what is then left."""
    if not isinstance(piece, Group):
        return
    for index, part in enumerate(piece.parts):
        before, after = piece.parts[:index], piece.parts[index + 1 :]
        if isinstance(piece, Series | Either):
            yield part, replace(piece, parts=(*before, *after))
        for gone, left in _each_without_one(part):
            yield gone, replace(piece, parts=(*before, left, *after))
