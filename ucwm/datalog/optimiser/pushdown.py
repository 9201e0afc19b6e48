"""Pushing a test down to the facts: an atom that only asks whether some fact holds at either end of another.

In `spatial_word[from, to], not idiom[from, _]`, the second atom adds no column. The clause can be sent, as rows of its
own, only the spatial words that pass, and then neither the test nor the rows that it reads need go to Cozo.

Preconditions: both atoms read facts, whose extents are exact (see `Extent`); and the head ignores repeats.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ucwm.bitsets import SpanExtent
from ucwm.datalog.facts import Extent
from ucwm.datalog.optimiser.batching import DOCUMENT
from ucwm.datalog.optimiser.channels import Channel
from ucwm.datalog.optimiser.inlining import ignores_repeats
from ucwm.datalog.syntax import WILDCARD, Atom, Binding, Clause, Var, variables


class _End(NamedTuple):
    """A column of an atom that reads facts."""

    atom: Atom
    source: str
    column: int


class Test(NamedTuple):
    own: _End
    anchor: _End
    """Of the atom of `[from, to]` whose rows it tests. Both columns hold the variable in `slot`."""
    bit: int
    """By its place among the clause's atoms."""
    slot: int
    both: bool
    """Whether it asks for the very same span."""


def pushed_down(tests: list[Test], values: list[int], extents: Mapping[str, Extent | None]) -> int:
    """The bits of the tests that all anchors within `values` pass, once negations have narrowed those."""
    pushed = 0
    for (atom, source, column), (_, anchor, end), bit, slot, both in tests:
        found, spans = extents[source], extents[anchor]
        if found is None or type(spans) is not SpanExtent:
            continue
        if type(found) is not SpanExtent:
            if len(found) > 1 or found[0] < 0:
                continue
        elif both and values[slot] & found.starts & (spans.long_starts | found.long_starts):
            continue  # Rows that start together may end apart.
        if not atom.negated:
            pushed |= bit
        elif spans[end] & found[column]:
            values[slot] &= ~found[column]
            pushed |= bit
    return pushed


def tests_of(clause: Clause, channels: Mapping[str, Channel], slots: Mapping[str, int]) -> Iterator[Test]:
    atoms = clause.atoms
    facts = {atom: names for atom in atoms if atom.relation in channels and (names := _names(atom))}
    if len(facts) < 2 or clause.ungrouped or not ignores_repeats(clause):
        return
    nodes = (*clause.body, *(column.var for column in clause.columns))
    mentions = Counter(name for node in nodes for name in variables(node))
    anchors = [atom for atom, names in facts.items() if len(names) == 2 and not atom.negated]
    in_use: set[Atom] = set()
    for atom, names in reversed(facts.items()):
        if atom in in_use or not (joined := [name for name in names if mentions[name] > 1]):
            continue
        name, both = joined[0], len(joined) == 2
        fitting = (a for a in anchors if a is not atom and (facts[a] == names if both else name in facts[a]))
        if anchor := next((each for each in fitting if _can_go(atom, each, clause)), None):
            in_use.add(anchor)
            anchors = [each for each in anchors if each is not atom]
            own = _End(atom, channels[atom.relation].selector, names.index(name))
            other = _End(anchor, channels[anchor.relation].selector, facts[anchor].index(name))
            yield Test(own, other, 1 << atoms.index(atom), slots[name], both)


def _names(atom: Atom) -> list[str] | None:
    """Its variables but the document, if it has just one or two, and none twice."""
    names = [arg.name if isinstance(arg, Var) else "" for arg in atom.args if str(arg) != DOCUMENT]
    is_plain = all(names) and len(set(names) - {WILDCARD}) + names.count(WILDCARD) == len(names) <= 2
    return names if is_plain else None


def _can_go(test: Atom, anchor: Atom, clause: Clause) -> bool:
    """A test that comes first gives a variable its value, so the anchor must be able to take its place."""
    joins = [each for each in clause.body if not (isinstance(each, Atom) and each.negated)]
    if test.negated or joins.index(test) > joins.index(anchor):
        return True
    computed = {each.var.name for each in clause.body if isinstance(each, Binding)}
    return joins.index(test) + 1 == joins.index(anchor) and computed.isdisjoint(variables(anchor))
