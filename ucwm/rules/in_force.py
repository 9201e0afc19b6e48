"""Which rules have the words that they need in a language. One that has none would say "no" to every text."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ucwm.datalog.program import Program, key_of
from ucwm.datalog.syntax import Atom, Clause
from ucwm.text.keywords import Keywords
from ucwm.text.relations import KEYWORD_RELATIONS


class Reach(NamedTuple):
    """What a relation can do with the keyword tables at hand. Conditions under `not` do not count."""

    can_hold: bool = False
    has_words: bool = False
    """Whether it can hold by way of the language's own words, and not only digits and symbols."""
    wants_words: bool = False
    """Whether it reads a class that is the language's to fill."""


def reaches(program: Program, roots: Iterable[str], keywords: Keywords) -> dict[str, Reach]:
    found: dict[str, Reach] = {}
    for group in program.components(roots):
        before = None
        while before != (before := [found.get(name) for name in group]):
            for name in group:
                clauses = (_of_clause(each, program, found, keywords) for each in program.rules[name])
                found[name] = Reach(*map(any, zip(*clauses, strict=True)))
    return found


def idle_clauses(program: Program, roots: Iterable[str], keywords: Keywords) -> list[Clause]:
    """Those that `roots` need, and that can hold of no text."""
    found = reaches(program, roots, keywords)
    clauses = (clause for name in found for clause in program.rules[name])
    return [each for each in clauses if not _of_clause(each, program, found, keywords).can_hold]


def _of_clause(clause: Clause, program: Program, found: Mapping[str, Reach], keywords: Keywords) -> Reach:
    def of_atom(atom: Atom) -> Reach:
        if atom.relation in program.rules:
            return found.get(atom.relation, Reach())
        if atom.relation not in KEYWORD_RELATIONS or (name := key_of(atom)) is None:
            return Reach(can_hold=True)
        return Reach(name in keywords.filled, name in keywords.worded, name in keywords.to_fill)

    parts = [of_atom(atom) for atom in clause.atoms if not atom.negated]
    can_hold = all(each.can_hold for each in parts)
    has_words = can_hold and any(each.has_words for each in parts)
    return Reach(can_hold or clause.ungrouped, has_words, any(each.wants_words for each in parts))
