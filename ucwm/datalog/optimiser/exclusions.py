"""Negated facts that hold wherever a clause could, so that the clause need not be sent at all.

Precondition: the negated extent is exact, which only an input's `SpanExtent` or single column promises.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ucwm.bitsets import SpanExtent
from ucwm.datalog.facts import Extent
from ucwm.datalog.optimiser.batching import DOCUMENT
from ucwm.datalog.optimiser.channels import Channel
from ucwm.datalog.syntax import WILDCARD, Atom, Clause


class Exclusion(NamedTuple):
    """`anchor[from, to], not negated[...]`, where both are inputs and the second reads only `from` or `to`."""

    anchor: str
    negated: str
    slot: int
    column: int
    width: int
    """Of the negated atom."""
    both: bool
    """Whether it is `negated[from, to]`."""

    def is_total(self, values: list[int], extents: Mapping[str, Extent | None]) -> bool:
        anchor, negated = extents[self.anchor], extents[self.negated]
        if type(anchor) is not SpanExtent or not negated:
            return False
        positions = values[self.slot]
        if type(negated) is SpanExtent:
            if self.both and positions & (anchor.long_starts | negated.long_starts):
                return False  # Rows that start together may end apart.
        elif self.width > 1:
            return False
        covered = negated[self.column]
        return covered > 0 and not positions & ~covered


def exclusions(
    clause: Clause, channels: Mapping[str, Channel], slots: Mapping[str, int]
) -> Iterator[Exclusion]:
    inputs = [atom for atom in clause.atoms if atom.relation in channels and not clause.ungrouped]
    anchors = [(atom, _names(atom)) for atom in inputs if not atom.negated and len(_names(atom)) == 2]
    for atom in (atom for atom in inputs if atom.negated and len(_names(atom)) <= 2):
        named = [(column, name) for column, name in enumerate(_names(atom)) if name != WILDCARD]
        if not named or any(name not in slots for _, name in named):
            continue
        both = len(named) == 2
        for anchor, ends in anchors:
            if _names(atom) == ends if both else named[0][1] in ends:
                selectors = channels[anchor.relation].selector, channels[atom.relation].selector
                yield Exclusion(*selectors, slots[named[0][1]], named[0][0], len(_names(atom)), both)
                break


def _names(atom: Atom) -> list[str]:
    return [name for name in map(str, atom.args) if name != DOCUMENT]
