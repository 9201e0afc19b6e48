"""A clause as the pruner sees it: which variables stand in which columns, and what bounds follow from that."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from ucwm.bitsets import EVERYTHING, SpanExtent
from ucwm.datalog.facts import Extent
from ucwm.datalog.optimiser.batching import DOCUMENT
from ucwm.datalog.optimiser.channels import Channel
from ucwm.datalog.optimiser.offsets import moved, offset_of
from ucwm.datalog.optimiser.pushdown import Test, pushed_down, tests_of
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import WILDCARD, Atom, Binding, Clause, Expr, Var, binds, schedule

_ANY = 0
"""The slot of whatever is not a variable. It always holds `EVERYTHING`."""

Slots: TypeAlias = tuple[int, ...]
Extents: TypeAlias = Mapping[str, Extent | None]
"""By source. None is for no rows."""


class Read(NamedTuple):
    relation: str
    source: str
    """A channel's selector, or else the relation again."""
    slots: Slots
    """The variable in each column."""
    joins: tuple[tuple[int, int], ...]
    """The columns that hold variables, each with its slot."""
    bit: int
    """By its place among the clause's atoms."""


@dataclass(slots=True, eq=False)
class Variant:
    """A clause as it is sent, without the atoms that these facts make needless."""

    clause: Clause
    reads: list[Read]
    """Those whose rows it shares with other clauses."""
    anchors: dict[Atom, Slots]
    """The atoms that are sent rows of their own, since tests were pushed down to them."""


class Shift(NamedTuple):
    """An `Offset` between two slots."""

    target: int
    source: int
    distances: tuple[int, ...]


class Range(NamedTuple):
    """A read of just two variables, which may be the ends of a span."""

    source: str
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Outline:
    clause: Clause
    relation: str
    needs: frozenset[str]
    """The facts without which it cannot hold."""
    lead: str | None
    """The first source that it reads. Most clauses end there."""
    positive: list[Read]
    negative: list[Read]
    size: int
    head: Slots
    keys: tuple[tuple[int, int], ...]
    """The columns, with their slots, by which a reader's demand narrows the clause."""
    ungrouped: bool
    offsets: list[Shift]
    ranges: list[Range]
    """There and back, so that a bound can travel either way."""
    spans_from: str | None
    """A source that has every row of the head, which is `[from, to]`."""
    tests: list[Test]
    _variants: dict[tuple[int, int], Variant] = field(default_factory=dict)

    def bounds(self, extents: Extents) -> list[int] | None:
        """What each slot can hold, or None if the clause cannot hold."""
        values = [EVERYTHING] * self.size
        if self.ungrouped:  # It has a row whatever its body finds.
            return values
        for _, source, _, joins, _ in self.positive:
            if (extent := extents[source]) is None:
                return None
            for column, slot in joins:
                values[slot] &= extent[column]
            if 0 in values:
                return None
        if self.offsets or len(self.positive) > 1:
            self.tighten(values, extents)
        if self.tests and 0 not in values:
            pushed_down(self.tests, values, extents)
        return None if 0 in values else values

    def variant(self, values: list[int], extents: Extents) -> Variant:
        """What must be sent for the rows within `values`. It may narrow them further."""
        pushed = pushed_down(self.tests, values, extents) if self.tests else 0
        needless = pushed
        for _, source, _, joins, bit in self.negative:
            if (found := extents[source]) is None:
                needless |= bit
                continue
            for column, slot in joins:
                if not found[column] & values[slot]:
                    needless |= bit
        key = needless, pushed
        return self._variants.get(key) or self._variants.setdefault(key, self._without(*key))

    def _without(self, needless: int, pushed: int) -> Variant:
        atoms = {1 << index: atom for index, atom in enumerate(self.clause.atoms)}
        gone = [atom for bit, atom in atoms.items() if bit & needless]
        anchors = [test.anchor.atom for test in self.tests if test.bit & pushed]
        kept = {atoms[read.bit]: read for read in (*self.positive, *self.negative) if not read.bit & needless}
        return Variant(
            replace(self.clause, body=tuple(each for each in self.clause.body if each not in gone)),
            [read for atom, read in kept.items() if atom not in anchors],
            {atom: kept[atom].slots for atom in anchors},
        )

    def head_extent(self, values: list[int], extents: Extents) -> Extent:
        if self.spans_from and type(spans := extents[self.spans_from]) is SpanExtent:
            start, end = self.head
            return SpanExtent(values[start], values[end], spans.long_starts, spans.long_ends)
        return [values[slot] for slot in self.head]

    def tighten(self, values: list[int], extents: Extents) -> None:
        """Carry each bound over to the variables that lie a known distance away."""
        for target, source, distances in self.offsets:
            values[target] &= moved(values[source], distances, 1)
        for name, start, end in self.ranges:
            if type(extent := extents[name]) is SpanExtent:
                starts, ends = values[start], values[end]
                short = starts & ends >> 1
                long_starts, long_ends = starts & extent.long_starts, ends & extent.long_ends
                if long_starts and long_ends:
                    values[start], values[end] = short | long_starts, short << 1 | long_ends
                else:
                    values[start], values[end] = short, short << 1
        for target, source, distances in reversed(self.offsets):
            values[source] &= moved(values[target], distances, -1)


def outline_of(channels: dict[str, Channel], clause: Clause, recursive: bool) -> Outline:
    bindings = [] if clause.ungrouped else [c for c in schedule(clause.body) if isinstance(c, Binding)]
    offsets = list(filter(None, map(offset_of, bindings)))
    bound = set[str]().union(*map(binds, clause.atoms), *(each[:2] for each in offsets)) - {
        DOCUMENT,
        WILDCARD,
    }
    slots = {name: slot for slot, name in enumerate(sorted(bound), _ANY + 1)}
    reads: dict[bool, list[Read]] = {False: [], True: []}
    for index, atom in enumerate(clause.atoms):
        columns = tuple(slots.get(arg.name, _ANY) if isinstance(arg, Var) else _ANY for arg in _columns(atom))
        joins = tuple((column, slot) for column, slot in enumerate(columns) if slot != _ANY)
        reads[atom.negated].append(Read(atom.relation, _source(channels, atom), columns, joins, 1 << index))
    fields = [column for column in clause.columns if column.var.name != DOCUMENT]
    head = tuple(slots.get(c.var.name, _ANY) if c.aggregate in (None, "min", "max") else _ANY for c in fields)
    keys = [
        (i, slot)
        for i, (c, slot) in enumerate(zip(fields, head, strict=True))
        if slot != _ANY and not c.aggregate
    ]
    # Keyed inputs first: they are at hand, and the likeliest to end the clause. Other facts may take time to make.
    positive = sorted(reads[False], key=lambda r: (":" not in r.source) * 2 if r.relation in channels else 1)
    pairs = [(r.source, *r.slots) for r in reads[False] if len(r.slots) == len({*r.slots} - {_ANY}) == 2]
    ranges = [] if clause.ungrouped else [Range(*pair) for pair in pairs]
    # Two aggregates may take their values from different rows.
    copies_rows = sum(bool(column.aggregate) for column in fields) < 2
    return Outline(
        clause,
        clause.relation,
        frozenset(() if clause.ungrouped else (r.source for r in positive if r.relation in channels)),
        positive[0].source if positive and not clause.ungrouped else None,
        positive,
        reads[True],
        len(slots) + 1,
        head,
        () if recursive else tuple(keys),
        clause.ungrouped,
        [
            Shift(slots[target], slots[source], distances)
            for target, source, distances in offsets
            if target in slots
        ],
        ranges + ranges[-2::-1],
        next((source for source, start, end in ranges if (start, end) == head and copies_rows), None),
        list(tests_of(clause, channels, slots)),
    )


def _source(channels: dict[str, Channel], atom: Atom) -> str:
    return channels[atom.relation].selector if atom.relation in channels else atom.relation


def _columns(atom: Atom) -> list[Expr]:
    return [arg for arg in atom.args if not (isinstance(arg, Var) and arg.name == DOCUMENT)]


def unbounded_extents(program: Program, channels: dict[str, Channel]) -> dict[str, Extent]:
    widths = {
        name: sum(str(c) != DOCUMENT for c in clauses[0].columns) for name, clauses in program.rules.items()
    }
    widths |= {_source(channels, a): len(_columns(a)) for clause in program.clauses for a in clause.atoms}
    return {name: (EVERYTHING,) * width for name, width in widths.items()}
