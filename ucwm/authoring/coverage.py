"""Which clauses, and which pieces of their patterns, the examples reach."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from ucwm.datalog.proofs import Derivations, Instance
from ucwm.datalog.syntax import Atom, Clause, Row
from ucwm.diagnostics import Diagnostic, Place
from ucwm.rules.pairs import RulePair
from ucwm.rules.patterns.expansion import FromPattern
from ucwm.rules.patterns.pieces import Absent, Group, Leaf, Pattern, Piece, walk

ClauseKey: TypeAlias = tuple[str, tuple[int, ...]]
"""A file, and where in it a clause and its conditions start; or a piece."""


def clauses_reached(derivations: Derivations) -> set[ClauseKey]:
    instances = [each for found in derivations.instances.values() for each in found]
    clauses = {each.template.clause for each in instances}
    return {_key(clause) for clause in clauses if not clause.origin} | _pieces_reached(instances)


def unreached(pair: RulePair, reached: set[ClauseKey], idle: Iterable[Clause]) -> Iterator[Diagnostic]:
    """Of what a language adds to a rule, only that: its examples need not reach another language's grammar.

    Nor need they reach a shipped clause that is `idle`, for want of words that other languages have.
    """
    excused = {_key(each) for each in idle if not each.origin} if pair.files[-1].shipped else set()
    read: dict[Atom, None] = {}
    for clause in (each for each in pair.files[-1].script.clauses if each.rows is None):
        if _key(clause) in reached:
            read |= dict.fromkeys(atom for atom in clause.atoms if not atom.negated)
            continue
        if _key(clause) in excused:
            continue
        branch = sum(other.place == clause.place for other in pair.script.rules[clause.relation]) > 1
        advice = f"add an example for the branch `{clause}`" if branch else "add an example that needs it"
        yield Diagnostic("unreached", "no example reaches this clause", clause.place, advice, "warning")
    for pattern in map((pair.patterns or {}).get, read):
        for piece in _untaken(pattern.root, reached) if isinstance(pattern, Pattern) else ():
            advice = "add an example in which the pattern matches with it"
            yield Diagnostic("unreached", "no example reaches this piece", piece.place, advice, "warning")


def _key(clause: Clause) -> ClauseKey:
    """Tells clauses apart, linked or not, and the branches of an `or` too."""
    return clause.place.source.path, (clause.place.start, *(each.place.start for each in clause.body))


def _piece_key(place: Place) -> ClauseKey:
    return place.source.path, (place.start,)


def _pieces_reached(instances: list[Instance]) -> set[ClauseKey]:
    """Those that took part in a whole match. A pattern's first pieces may well match where the rest does not."""
    whole: list[Instance] = []
    parts: dict[tuple[str, Row], list[Instance]] = defaultdict(list)
    for each in instances:
        match each.template.clause.origin:
            case FromPattern(role="match"):
                whole.append(each)
            case FromPattern(role="part"):
                parts[each.template.clause.relation, each.head[:2]].append(each)
    reached = set()
    for each in whole:
        origin = each.template.clause.origin
        for atom in (atom for atom in each.template.body if isinstance(atom, Atom) and not atom.negated):
            if isinstance(origin, FromPattern) and origin.pattern.piece_at(atom.place):
                reached.add(_piece_key(atom.place))
            else:
                whole += parts.pop((atom.relation, each.pattern(atom)[:2]), ())
    return reached


def _untaken(piece: Piece, reached: set[ClauseKey]) -> Iterator[Piece]:
    """The largest pieces of which no word matched."""
    words = [each for each in walk(piece, denied=False) if isinstance(each, Leaf)]
    if words and not any(_piece_key(each.place) in reached for each in words):
        yield piece
    elif isinstance(piece, Group) and not isinstance(piece, Absent):
        for part in piece.parts:
            yield from _untaken(part, reached)
