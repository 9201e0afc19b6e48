"""In a batch, a rule that is read with no position, such as a flag, is worked out only for the documents that ask.

A set of documents is a bitset with the last bit of each. Precondition: a finite column of an input's extent has only
bits of the row's own document. A rule's may not, as it may have added to a position.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence

from ucwm.bitsets import EVERYTHING, bitset, members
from ucwm.datalog.optimiser.outlines import Extents, Outline

Alive = Callable[[str], list[tuple[Outline, list[int]]] | None]
"""A rule's clauses that may hold, with their bounds. None if it is no rule, or is recursive."""


class Documents:
    def __init__(self, starts: Sequence[int], extents: Extents, alive: Alive) -> None:
        """`starts` has the first bit of each document, and one past the last."""
        self._starts, self._extents, self._alive = starts, extents, alive
        self._lasts = bitset(starts[1:]) >> 1
        self._others = ((1 << starts[-1]) - 1) ^ self._lasts
        self._of_rule: dict[str, int] = {}
        self._masks: dict[int, int] = {}

    def of_clause(self, outline: Outline, values: list[int]) -> int:
        """Those in which it may hold."""
        found = EVERYTHING
        if outline.ungrouped:  # It has a row whatever its body finds.
            return found
        for slot in self._own_slots(outline):
            # Adding a run of ones carries any bit in it to the run's end.
            found &= ((values[slot] & self._others) + self._others | values[slot]) & self._lasts
        for read in outline.positive if found == EVERYTHING else ():
            found &= self._of(read.relation)
        return found

    def narrow(self, outline: Outline, values: list[int], wanted: int) -> bool:
        """Leave in `values` only the `wanted` documents, and say whether anything is left."""
        if wanted not in self._masks:
            starts = (self._starts[bisect_right(self._starts, last) - 1] for last in members(wanted))
            self._masks[wanted] = (wanted << 1) - bitset(list(starts))
        for slot in self._own_slots(outline):
            values[slot] &= self._masks[wanted]
        return bool(wanted) and 0 not in values

    def _own_slots(self, outline: Outline) -> Iterator[int]:
        for read in outline.positive:
            if read.source != read.relation and (extent := self._extents[read.source]):
                yield from (slot for column, slot in read.joins if extent[column] > 0)

    def _of(self, relation: str) -> int:
        if relation not in self._of_rule:
            clauses = self._alive(relation)
            found = EVERYTHING if clauses is None else 0
            for outline, values in clauses or ():
                found |= self.of_clause(outline, values)
            self._of_rule[relation] = found
        return self._of_rule[relation]
