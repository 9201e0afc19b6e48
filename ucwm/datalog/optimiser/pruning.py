"""Deciding what Cozo need not be sent: clauses that cannot hold for these facts, and rows that nothing can join.

Each column of each relation gets an extent, a bitset with at least the values that it can take. Going from the
facts up, a variable can take only what all of its atoms allow, and a clause with an empty variable is dropped.
Going from the outputs down, each atom asks its relation only for the values that are left. This derives no row
and reads no filter: it only bounds what Cozo could find.

Precondition: the facts' extents keep the promises of `Extent`. Outside what is asked of it, a rule may then lack
rows or have false ones, but those too lie within its extent, so they can join nothing that is asked for.
"""

from collections.abc import Callable
from dataclasses import dataclass
from operator import or_
from typing import NamedTuple, TypeAlias

from ucwm.bitsets import EVERYTHING, SpanExtent
from ucwm.datalog.facts import Extent, Facts
from ucwm.datalog.optimiser.batching import DOCUMENT
from ucwm.datalog.optimiser.channels import Channel
from ucwm.datalog.optimiser.exclusions import Exclusion, exclusions
from ucwm.datalog.optimiser.offsets import moved, offset_of
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import WILDCARD, Atom, Binding, Call, Clause, Expr, Var, binds, schedule

_ANY = 0
"""The slot of whatever is not a variable. It always holds `EVERYTHING`."""
_MAX_ROUNDS = 6

Slots: TypeAlias = tuple[int, ...]


class Read(NamedTuple):
    relation: str
    source: str
    """A channel's selector, or else the relation again."""
    slots: Slots
    """The variable in each column."""
    joins: tuple[tuple[int, int], ...]
    """The columns that hold variables, each with its slot."""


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
    """A clause, reduced to which variables stand in which columns."""

    clause: Clause
    relation: str
    needs: frozenset[str]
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
    exclusions: list[Exclusion]

    def tighten(self, values: list[int], extents: "_Extents") -> None:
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


class Selection(NamedTuple):
    clauses: list[tuple[Outline, int]]
    """Each with a bit for every negation that it must keep."""
    demands: dict[str, list[Extent]]
    """For each rule and input that those clauses read, the extents in which its rows are needed."""


class Pruner:
    def __init__(
        self, program: Program, channels: dict[str, Channel], outputs: list[str], always_present: set[str]
    ) -> None:
        """`always_present` are inputs of which `Facts` knows nothing."""
        self._outputs = outputs
        self._always = always_present
        recursive = program.recursive()
        self._recursions: dict[str, list[str]] = {}
        self._steps: list[tuple[list[Outline], list[str]]] = []
        """Runs of clauses. A recursive group stands alone, with the names of its rules."""
        self._unbounded = _unbounded_extents(program, channels)
        for group in program.components(outputs):
            clauses = (c for name in group for c in program.rules[name] if not _is_empty_table(c))
            outlines = [_outline(channels, c, c.relation in recursive) for c in clauses]
            members = group if group[0] in recursive else []
            self._recursions |= dict.fromkeys(members, members)
            if members or not self._steps or self._steps[-1][1]:
                self._steps.append((outlines, members))
            else:
                self._steps[-1][0].extend(outlines)

    def select(self, facts: Facts) -> Selection:
        live = {*facts.present(), *self._always}
        extents = _Extents(facts.extent)
        extents.update((name, self._unbounded[name]) for name in self._always if name in self._unbounded)
        alive: list[tuple[Outline, list[int]]] = []
        for outlines, members in self._steps:
            if members:
                alive += self._recursion(outlines, members, live, extents)
            else:
                alive += _forward(outlines, live, extents, extents)
        return self._backward(alive, live, extents)

    def _recursion(
        self, outlines: list[Outline], members: list[str], live: set[str], extents: "_Extents"
    ) -> list[tuple[Outline, list[int]]]:
        """Widens the rules' extents until they stop growing, or else assumes that the rules may hold anything."""
        for _ in range(_MAX_ROUNDS):
            before = list(map(extents.get, members))
            alive = _forward(outlines, live, extents, extents)
            if list(map(extents.get, members)) == before:
                return alive
        live.update(members)
        extents.update((name, self._unbounded[name]) for name in members)
        tighter: dict[str, Extent | None] = {}
        alive = _forward(outlines, live, extents, tighter)
        extents.update(tighter)
        return alive

    def _backward(
        self, alive: list[tuple[Outline, list[int]]], live: set[str], extents: "_Extents"
    ) -> Selection:
        demands: dict[str, list[Extent]] = {
            name: [self._unbounded[name]] for name in self._outputs if name in live
        }
        chosen: list[tuple[Outline, int]] = []
        for outline, values in reversed(alive):
            if (wanted := demands.get(outline.relation)) is None:
                if demands.keys().isdisjoint(self._recursions.get(outline.relation, ())):
                    continue
                wanted = demands[outline.relation] = []
            before = values.copy()
            for column, slot in outline.keys:
                union = 0
                for extent in wanted:
                    union |= extent[column]
                values[slot] &= union
            if values != before and 0 not in values:
                outline.tighten(values, extents)
            if 0 in values:
                continue
            for relation, _, slots, _ in outline.positive:
                demands.setdefault(relation, []).append([values[slot] for slot in slots])
            kept = 0
            for index, (relation, source, slots, joins) in enumerate(outline.negative):
                if source in live and (found := extents[source]) is not None:
                    for column, slot in joins:
                        if not found[column] & values[slot]:
                            break
                    else:
                        kept |= 1 << index
                        demands.setdefault(relation, []).append([values[slot] for slot in slots])
            chosen.append((outline, kept))
        chosen.reverse()
        return Selection(chosen, demands)


def _forward(
    outlines: list[Outline], live: set[str], extents: "_Extents", heads: dict[str, Extent | None]
) -> list[tuple[Outline, list[int]]]:
    """The clauses that may hold, each with its variables' extents. Adds their heads to `live` and `heads`."""
    alive = []
    for outline in outlines:
        if not outline.needs <= live:
            continue
        values = [EVERYTHING] * outline.size
        # An aggregate without groups has a row whatever its body finds.
        for _, source, _, joins in () if outline.ungrouped else outline.positive:
            if (extent := extents[source]) is None:
                break
            for column, slot in joins:
                values[slot] &= extent[column]
            if 0 in values:
                break
        else:
            if outline.offsets or len(outline.positive) > 1:
                outline.tighten(values, extents)
                if 0 in values:
                    continue
            if outline.exclusions and any(
                each.is_total(values, live, extents) for each in outline.exclusions
            ):
                continue
            alive.append((outline, values))
            relation = outline.relation
            head: Extent = [values[slot] for slot in outline.head]
            if outline.spans_from and type(spans := extents[outline.spans_from]) is SpanExtent:
                head = SpanExtent(*head, spans.long_starts, spans.long_ends)
            if known := heads.get(relation):
                heads[relation] = _either(known, head)
            else:
                heads[relation] = head
                live.add(relation)
    return alive


def _either(first: Extent, second: Extent) -> Extent:
    union = map(or_, first, second)  # As long as the shorter, so only two extents of spans give another.
    return SpanExtent(*union) if type(first) is type(second) is SpanExtent else list(union)


class _Extents(dict[str, Extent | None]):
    """Asks for an input's extent only when a clause gets that far, since some facts take time to make."""

    def __init__(self, find: Callable[[str], Extent | None]) -> None:
        self._find = find

    def __missing__(self, selector: str) -> Extent | None:
        extent = self[selector] = self._find(selector)
        return extent


def _outline(channels: dict[str, Channel], clause: Clause, recursive: bool) -> Outline:
    bindings = [] if clause.ungrouped else [c for c in schedule(clause.body) if isinstance(c, Binding)]
    offsets = list(filter(None, map(offset_of, bindings)))
    bound = set[str]().union(*map(binds, clause.atoms), *(each[:2] for each in offsets)) - {
        DOCUMENT,
        WILDCARD,
    }
    slots = {name: slot for slot, name in enumerate(sorted(bound), _ANY + 1)}
    reads: dict[bool, list[Read]] = {False: [], True: []}
    for atom in clause.atoms:
        columns = tuple(slots.get(arg.name, _ANY) if isinstance(arg, Var) else _ANY for arg in _columns(atom))
        joins = tuple((column, slot) for column, slot in enumerate(columns) if slot != _ANY)
        reads[atom.negated].append(Read(atom.relation, _source(channels, atom), columns, joins))
    fields = [column for column in clause.columns if column.var.name != DOCUMENT]
    head = tuple(slots.get(c.var.name, _ANY) if c.aggregate in (None, "min", "max") else _ANY for c in fields)
    keys = [
        (i, slot)
        for i, (c, slot) in enumerate(zip(fields, head, strict=True))
        if slot != _ANY and not c.aggregate
    ]
    # Keyed inputs first: they are at hand, and the likeliest to end the clause.
    positive = sorted(reads[False], key=lambda read: read.relation in channels and ":" not in read.source)
    pairs = [(r.source, *r.slots) for r in reads[False] if len(r.slots) == len({*r.slots} - {_ANY}) == 2]
    ranges = [] if clause.ungrouped else [Range(*pair) for pair in pairs]
    # Two aggregates may take their values from different rows.
    copies_rows = sum(bool(column.aggregate) for column in fields) < 2
    return Outline(
        clause,
        clause.relation,
        frozenset(() if clause.ungrouped else (read.source for read in positive)),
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
        list(exclusions(clause, channels, slots)),
    )


def _source(channels: dict[str, Channel], atom: Atom) -> str:
    return channels[atom.relation].selector if atom.relation in channels else atom.relation


def _columns(atom: Atom) -> list[Expr]:
    return [arg for arg in atom.args if not (isinstance(arg, Var) and arg.name == DOCUMENT)]


def _unbounded_extents(program: Program, channels: dict[str, Channel]) -> dict[str, Extent]:
    widths = {
        name: sum(str(c) != DOCUMENT for c in clauses[0].columns) for name, clauses in program.rules.items()
    }
    widths |= {_source(channels, a): len(_columns(a)) for clause in program.clauses for a in clause.atoms}
    return {name: (EVERYTHING,) * width for name, width in widths.items()}


def _is_empty_table(clause: Clause) -> bool:
    return isinstance(clause.rows, Call) and clause.rows.function == "list" and not clause.rows.args
