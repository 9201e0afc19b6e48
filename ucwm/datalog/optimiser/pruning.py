"""Deciding what Cozo need not be sent: clauses that cannot hold for these facts, and rows that nothing can join.

Each column of each relation gets an extent, a bitset with at least the values that it can take. Going from the
facts up, a variable can take only what all of its atoms allow, and a clause with an empty variable is dropped.
Going from the outputs down, each atom asks its relation only for the values that are left. This derives no row
and reads no filter: it only bounds what Cozo could find. An atom is left out where the bounds show that every row sent
will pass it.

Precondition: the facts' extents keep the promises of `Extent`. Outside what is asked of it, a rule may then lack
rows or have false ones, but those too lie within its extent, so they can join nothing that is asked for.
"""

from collections.abc import Collection, Mapping, Sequence
from heapq import heappop, heappush
from operator import or_
from typing import NamedTuple

from ucwm.bitsets import EVERYTHING, SpanExtent
from ucwm.datalog.facts import Extent, Facts
from ucwm.datalog.optimiser.channels import Channel
from ucwm.datalog.optimiser.documents import Documents
from ucwm.datalog.optimiser.outlines import Outline, Variant, outline_of, unbounded_extents
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import Call, Clause

_MAX_ROUNDS = 6
_MAX_DEPTH = 50


class Selection(NamedTuple):
    clauses: list[tuple[Variant, list[int]]]
    """Each with the bounds of its slots. A rule's clauses keep their order."""
    demands: dict[str, list[Extent]]
    """For each rule and input that those clauses read, the extents in which its rows are needed."""


class _Group(NamedTuple):
    """One rule, or the rules of one recursion."""

    rank: int
    """Higher than that of any group that it reads."""
    outlines: list[Outline]
    recursion: Mapping[str, Extent]
    """If it is one, its rules, each with an extent that holds anything."""


class Pruner:
    def __init__(
        self,
        program: Program,
        channels: dict[str, Channel],
        outputs: Sequence[str],
        always_present: Collection[str],
    ) -> None:
        """`always_present` are inputs of which `Facts` knows nothing."""
        unbounded, recursive = unbounded_extents(program, channels), program.recursive()
        self._outputs = {name: unbounded[name] for name in outputs}
        self._always = {name: unbounded[name] for name in always_present if name in unbounded}
        self._ranked: list[_Group] = []
        self._groups: dict[str, _Group] = {}
        heights: dict[str, int] = {}
        for rank, names in enumerate(program.components(outputs)):
            clauses = (c for name in names for c in program.rules[name] if not _is_empty_table(c))
            outlines = [outline_of(channels, c, c.relation in recursive) for c in clauses]
            self._ranked.append(_Group(rank, outlines, {n: unbounded[n] for n in names if n in recursive}))
            self._groups |= dict.fromkeys(names, self._ranked[-1])
            below = (heights.get(read, 0) for name in names for read in program.reads(name))
            heights |= dict.fromkeys(names, 1 + max(below, default=0))
        self._tall = [name for name, height in heights.items() if height > _MAX_DEPTH]

    def select(self, facts: Facts) -> Selection:
        extents, groups = _Extents(facts, self._always, self._groups), self._groups
        for name in self._tall:  # From the bottom up, so that a long chain cannot overflow the stack.
            extents[name]
        demands = {name: [whole] for name, whole in self._outputs.items() if extents[name] is not None}
        chosen: list[tuple[Variant, list[int]]] = []
        waiting = sorted({-groups[name].rank for name in demands})
        is_batch = facts.documents and not self._tall
        documents = Documents(facts.starts, extents, extents.of_rule) if is_batch else None
        asking = dict.fromkeys(demands, EVERYTHING)
        last = None
        while waiting:
            if (rank := -heappop(waiting)) == last:
                continue
            last, group = rank, self._ranked[rank]
            for outline, values in reversed(extents.alive(group)):
                wanted = asking.get(outline.relation, 0) if documents and not group.recursion else EVERYTHING
                if documents and wanted != EVERYTHING and not documents.narrow(outline, values, wanted):
                    continue
                if not _narrow(outline, values, demands.setdefault(outline.relation, []), extents):
                    continue
                variant = outline.variant(values, extents)
                if 0 in values:
                    continue
                for relation, _, slots, joins, _ in variant.reads:
                    if documents and relation in groups:
                        own = EVERYTHING if joins else documents.of_clause(outline, values)
                        asking[relation] = asking.get(relation, 0) | wanted & own
                    if relation not in demands:
                        demands[relation] = []
                        if relation in groups and (below := groups[relation].rank) < rank:
                            heappush(waiting, -below)
                    demands[relation].append([values[slot] for slot in slots])
                chosen.append((variant, values))
        chosen.reverse()
        return Selection(chosen, demands)


def _narrow(outline: Outline, values: list[int], wanted: list[Extent], extents: "_Extents") -> bool:
    """Leave in `values` only what gives rows that are `wanted`, and say whether anything is left."""
    before = values.copy()
    for column, slot in outline.keys:
        union = 0
        for extent in wanted:
            union |= extent[column]
        values[slot] &= union
    if values != before and 0 not in values:
        outline.tighten(values, extents)
    return 0 not in values


class _Extents(dict[str, Extent | None]):
    """Works out the extent of an input or a rule only when a clause gets that far."""

    def __init__(self, facts: Facts, always: Mapping[str, Extent], groups: Mapping[str, _Group]) -> None:
        super().__init__(always)
        self._facts, self._groups = facts, groups
        self._present = {*facts.present(), *always}
        self._alive: dict[int, list[tuple[Outline, list[int]]]] = {}

    def __missing__(self, name: str) -> Extent | None:
        if group := self._groups.get(name):
            self.alive(group)
            return self.setdefault(name, None)
        extent = self[name] = self._facts.extent(name) if name in self._present else None
        return extent

    def alive(self, group: _Group) -> list[tuple[Outline, list[int]]]:
        """The group's clauses that may hold, each with the bounds of its slots."""
        if (alive := self._alive.get(group.rank)) is None:
            alive = self._alive[group.rank] = (
                self._widen(group) if group.recursion else self._bound(group, self)
            )
        return alive

    def of_rule(self, name: str) -> list[tuple[Outline, list[int]]] | None:
        group = self._groups.get(name)
        return self.alive(group) if group and not group.recursion else None

    def _widen(self, group: _Group) -> list[tuple[Outline, list[int]]]:
        """Widens a recursion's extents until they stop growing, or else assumes that its rules may hold anything."""
        self.update(dict.fromkeys(group.recursion))
        for _ in range(_MAX_ROUNDS):
            before = list(map(self.get, group.recursion))
            alive = self._bound(group, self)
            if list(map(self.get, group.recursion)) == before:
                return alive
        self.update(group.recursion)
        tighter: dict[str, Extent | None] = {}
        alive = self._bound(group, tighter)
        self.update(tighter)
        return alive

    def _bound(self, group: _Group, heads: dict[str, Extent | None]) -> list[tuple[Outline, list[int]]]:
        """One pass over the group's clauses, which adds their heads to `heads`."""
        alive, present = [], self._present
        for outline in group.outlines:
            if not outline.needs <= present or (outline.lead and self[outline.lead] is None):
                continue
            if values := outline.bounds(self):
                alive.append((outline, values))
                head, known = outline.head_extent(values, self), heads.get(outline.relation)
                heads[outline.relation] = _either(known, head) if known else head
        return alive


def _either(first: Extent, second: Extent) -> Extent:
    union = map(or_, first, second)  # As long as the shorter, so only two extents of spans give another.
    return SpanExtent(*union) if type(first) is type(second) is SpanExtent else list(union)


def _is_empty_table(clause: Clause) -> bool:
    return isinstance(clause.rows, Call) and clause.rows.function == "list" and not clause.rows.args
