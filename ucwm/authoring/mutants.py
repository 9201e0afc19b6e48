"""A file with one condition, or one veto, left out. If its examples still pass, none of them needs that."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ucwm.datalog.checks import check_script
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import Atom, Call, Clause, Script
from ucwm.diagnostics import Place
from ucwm.rules.rulebook import RulePair
from ucwm.rules.signature import VETO


class Mutant(NamedTuple):
    place: Place
    """What is left out."""
    is_negative: bool
    """Whether that is a negation or a veto."""
    relation: str
    clauses: list[Clause]
    """What is left of the linked rule."""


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
                yield Mutant(place, isinstance(condition, Atom) and condition.negated, relation, left)
        for place in dict.fromkeys(clause.place for clause in clauses) if name == VETO.own else ():
            nothing = replace(clauses[0], body=(), rows=Call("list", (), place))
            yield Mutant(
                place, True, relation, [each for each in clauses if each.place != place] or [nothing]
            )
