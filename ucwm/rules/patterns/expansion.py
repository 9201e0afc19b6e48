"""Writing a pattern as plain clauses.

A match grows outward from the pattern's rarest piece, and each join shares a position with the one before, so the
time is linear in the text. A choice multiplies the clauses in hand. Before they become many, they are gathered into
a rule of their own, from which the rest goes on, so the number of clauses is linear in the pattern.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal, NamedTuple, TypeAlias

from ucwm.datalog.syntax import (
    WILDCARD,
    Atom,
    Binding,
    Call,
    Chain,
    Clause,
    Column,
    Condition,
    Const,
    Expr,
    Filter,
    Origin,
    Var,
    substitute,
)
from ucwm.limits import MAX_REPEATS
from ucwm.rules.patterns.linking import END, START, LinkedPattern, capture, denied_by, has_gap
from ucwm.rules.patterns.pieces import Absent, Either, Gap, Leaf, Perhaps, Piece, Repeat, Spanned, walk, ways

Rules: TypeAlias = dict[str, list[Clause]]
Role: TypeAlias = Literal["match", "part", "longest", "rival"]

_MAX_WAYS = 6
"""Of the clauses in hand."""
_MAX_SPREAD = 64
"""Of the rows that one match of the rarest piece can lead to, before those that end alike are merged."""
_LEFT, _RIGHT = 0, 1
_AT, _TIMES = "at", "times"


@dataclass(frozen=True, slots=True)
class FromPattern(Origin):
    pattern: LinkedPattern
    role: Role
    """A "part" matches some of its pieces, and a "rival" helps to find the longest."""


class _Way(NamedTuple):
    """The body of a clause that matches the pieces so far."""

    body: tuple[Condition, ...]
    ends: tuple[str, str]
    captures: Mapping[int, str]
    """The variable for each slot that has been filled."""
    spread: int = 1

    def grown(self, side: int, end: str, *conditions: Condition) -> "_Way":
        ends = (self.ends[_LEFT], end) if side == _RIGHT else (end, self.ends[_RIGHT])
        return _Way((*self.body, *conditions), ends, self.captures, self.spread)

    def capturing(self, captures: Mapping[int, str]) -> "_Way":
        return self._replace(captures={**self.captures, **captures})


def expanded(pattern: LinkedPattern, name: str, longest: bool = False) -> Rules:
    """`name[from, to, *captures]`, with the rules that it needs, whose names start with it."""
    expansion = _Expansion(pattern, name)
    if longest:
        expansion.write_longest(expansion.write_matches(f"{name} all"))
    else:
        expansion.write_matches(name)
    return expansion.rules


def is_position(variable: str, pattern: LinkedPattern) -> bool:
    """A position that `[ ]` captures goes by the name of its capture."""
    spans = (piece for piece in walk(pattern.root) if isinstance(piece, Spanned))
    captured = {capture(piece.slot + side) for piece in spans for side in (_LEFT, _RIGHT)}
    return variable in (START, END, *captured) or variable.startswith(_AT)


class _Expansion:
    def __init__(self, pattern: LinkedPattern, name: str) -> None:
        self.rules: Rules = {}
        self._pattern, self._name = pattern, name
        self._place = replace(
            pattern.root.place
        )  # A copy: only what is written for a piece has that piece's own.
        self._numbers = count(1)

    def write_matches(self, name: str) -> str:
        pattern = self._pattern
        found = self._start(pattern.root)
        if pattern.in_one_sentence:
            found = list(map(self._in_one_sentence, found))
        origin = FromPattern(len(found) <= _MAX_WAYS, pattern, "match")
        self.rules[name] = [self._clause(name, way, range(pattern.captures), origin) for way in found]
        return name

    def write_longest(self, matches: str) -> None:
        """Of the matches that start together only the furthest can be one, which keeps the comparing linear."""
        furthest, inside, place = f"{self._name} furthest", f"{self._name} inside", self._place
        captures = list(map(capture, range(self._pattern.captures)))
        later = Call("int_range", (self._shifted("start", 1), Var("end", place)), place)

        def write(name: str, role: Role, columns: Sequence[Column], *body: Condition) -> None:
            origin = FromPattern(False, self._pattern, role)
            self.rules[name] = [Clause(name, tuple(columns), body, place, place, origin=origin)]

        start, end, *others = map(Column, self._vars(START, END, *captures))
        every = self._atom(matches, START, END, *[WILDCARD] * len(captures))
        write(furthest, "rival", (start, Column(end.var, "max")), every)
        write(
            inside,
            "rival",
            (start, end),
            self._atom(furthest, "start", "end"),
            Binding(start.var, later, place, each=True),
            self._atom(furthest, START, END),
            Filter(Chain((end.var, "<=", Var("end", place)), place), place),
        )
        write(
            self._name,
            "longest",
            (start, end, *others),
            self._atom(furthest, START, END),
            self._atom(matches, START, END, *captures),
            self._atom(inside, START, END, negated=True),
        )

    def _start(self, piece: Piece) -> list[_Way]:
        """The ways to match a piece that takes a token, with nothing yet known."""
        match piece:
            case Leaf() | Gap():
                at = self._position()
                every_token = (self._atom("sentence_of", at, WILDCARD),) * isinstance(piece, Gap)
                return self._extend([_Way(every_token, (at, at), {})], piece, _RIGHT)
            case Either():
                return [way for part in piece.parts for way in self._start(part)]
            case Repeat():
                return self._repeated(None, piece, _RIGHT)
            case Spanned():
                found = self._start(piece.parts[0])
                return [way.capturing(dict(enumerate(way.ends, piece.slot))) for way in found]
        solid = (part for part in piece.parts if not self._pattern.may_be_empty(part))
        index = piece.parts.index(max(solid, key=self._pattern.rarity))
        found = self._start(piece.parts[index])
        for part in piece.parts[index + 1 :]:
            found = self._extend(found, part, _RIGHT)
        for part in reversed(piece.parts[:index]):
            found = self._extend(found, part, _LEFT)
        return found

    def _extend(self, found: list[_Way], piece: Piece, side: int, may_gather: bool = True) -> list[_Way]:
        """The ways to match `piece` too, on that side of what is `found`."""
        if may_gather and _would_swell(found, piece):
            found = [self._gathered(found)]
        match piece:
            case Leaf():
                return [self._reading(way, piece, side) for way in found]
            case Gap():
                return [self._passing(way, piece, side) for way in found]
            case Absent():
                denials = [self._denial(each, piece) for each in denied_by(piece)]
                ends = ({START: Var(way.ends[side], piece.place)} for way in found)
                return [
                    way._replace(body=(*way.body, *(substitute(denial, end) for denial in denials)))
                    for way, end in zip(found, ends, strict=True)
                ]
            case Either() | Perhaps():
                taken = [way for part in piece.parts for way in self._extend(found, part, side, may_gather)]
                return found + taken if isinstance(piece, Perhaps) else taken
            case Repeat():
                return self._repeated(found, piece, side)
            case Spanned():
                found = [way.capturing({piece.slot + 1 - side: way.ends[side]}) for way in found]
                found = self._extend(found, piece.parts[0], side)
                return [way.capturing({piece.slot + side: way.ends[side]}) for way in found]
        for part in piece.parts if side == _RIGHT else reversed(piece.parts):
            found = self._extend(found, part, side, may_gather)
        return found

    def _reading(self, way: _Way, leaf: Leaf, side: int) -> _Way:
        reading, near = self._pattern.readings[leaf], way.ends[side]
        far = self._position() if reading.takes_tokens else near
        ends = self._vars(near, far) if side == _RIGHT else self._vars(far, near)
        atom = substitute(reading.atom, dict(zip((START, END), ends, strict=True)))
        return way.grown(side, far, atom).capturing({slot: capture(slot) for slot in leaf.slots})

    def _passing(self, way: _Way, gap: Gap, side: int) -> _Way:
        """The check on the sentence keeps the far end inside the text."""
        near, far = way.ends[side], self._position()
        least, most = (gap.least, gap.most) if side == _RIGHT else (-gap.most, -gap.least)
        value = self._shifted(near, least)
        if least < most:
            value = Call("int_range", (value, self._shifted(near, most + 1)), gap.place)
        way = way.grown(side, far, Binding(Var(far, gap.place), value, gap.place, each=least < most))
        return way._replace(spread=way.spread * (most - least + 1))

    def _denial(self, piece: Piece, absent: Absent) -> Atom:
        """That `piece` does not start, or does not end, at `from`."""
        if isinstance(piece, Leaf):
            atom, takes_tokens = (
                self._pattern.readings[piece].atom,
                self._pattern.readings[piece].takes_tokens,
            )
        else:
            found = [self._in_one_sentence(way) if has_gap(piece) else way for way in self._start(piece)]
            atom, takes_tokens = self._atom(self._part(found, ()), START, END), True
        ends = self._vars(WILDCARD, START) if absent.behind and takes_tokens else self._vars(START, WILDCARD)
        args = substitute(atom, dict(zip((START, END), ends, strict=True))).args
        return Atom(atom.relation, args, piece.place, negated=True)

    def _repeated(self, found: list[_Way] | None, repeat: Repeat, side: int) -> list[_Way]:
        """A recursion that counts. Only the least count matters, so each span is one row."""
        (part,), place, name = repeat.parts, self._place, f"{self._name} repeat {next(self._numbers)}"
        # An aggregate can recur only through itself, so a part with many ways is matched beforehand.
        whole = self._part(self._start(part), ()) if ways(part) > _MAX_WAYS else None

        def once_more(way: _Way) -> list[_Way]:
            if whole is None:
                return self._extend([way], part, side, may_gather=False)
            near, far = way.ends[side], self._position()
            return [
                way.grown(side, far, self._atom(whole, *((near, far) if side == _RIGHT else (far, near))))
            ]

        if found is not None:
            firsts = [each for way in found for each in once_more(way)]
        else:
            firsts = [self._from_rule(whole, ())] if whole else self._start(part)
        slots = _filled(firsts)
        so_far = self._from_rule(name, slots, "so_far")
        has_room = Filter(Chain((Var("so_far", place), "<", Const(MAX_REPEATS, place)), place), place)
        counted = [(way, Const(1, place)) for way in firsts] + [
            (way, self._shifted("so_far", 1))
            for way in once_more(so_far._replace(body=(*so_far.body, has_room)))
        ]
        origin = FromPattern(False, self._pattern, "part")
        self.rules[name] = [self._clause(name, way, slots, origin, times) for way, times in counted]
        return [self._from_rule(name, slots, WILDCARD)._replace(spread=MAX_REPEATS)]

    def _gathered(self, found: list[_Way]) -> _Way:
        slots = _filled(found)
        return self._from_rule(self._part(found, slots), slots)

    def _part(self, found: list[_Way], slots: Sequence[int]) -> str:
        name, origin = (
            f"{self._name} part {next(self._numbers)}",
            FromPattern(False, self._pattern, "part"),
        )
        self.rules[name] = [self._clause(name, way, slots, origin) for way in found]
        return name

    def _from_rule(self, name: str, slots: Sequence[int], *more: str) -> _Way:
        ends, captures = (self._position(), self._position()), {slot: capture(slot) for slot in slots}
        return _Way((self._atom(name, *ends, *captures.values(), *more),), ends, captures)

    def _in_one_sentence(self, way: _Way) -> _Way:
        last = Binding(Var("last", self._place), self._shifted(way.ends[_RIGHT], -1), self._place)
        first, final = (self._atom("sentence_of", at, "sentence") for at in (way.ends[_LEFT], "last"))
        return way._replace(body=(*way.body, first, last, final))

    def _clause(
        self, name: str, way: _Way, slots: Sequence[int], origin: FromPattern, times: Expr | None = None
    ) -> Clause:
        """Its head has the same names whichever way it is, and null for a capture that this way does not fill."""
        place, renamed, bindings = self._place, dict[str, Expr](), []
        head = self._vars(START, END, *map(capture, slots))
        for var, source in zip(head, (*way.ends, *map(way.captures.get, slots)), strict=True):
            if source is None or source in renamed:
                bindings.append(Binding(var, renamed[source] if source else Const(None, place), place))
            else:
                renamed[source] = var
        columns = list(map(Column, head))
        if times:
            columns.append(Column(Var(_TIMES, place), "min"))
            bindings.append(Binding(columns[-1].var, times, place))
        body = (*(substitute(condition, renamed) for condition in way.body), *bindings)
        return Clause(name, tuple(columns), body, place, place, origin=origin)

    def _position(self) -> str:
        return f"{_AT}{next(self._numbers)}"

    def _shifted(self, name: str, distance: int) -> Expr:
        var, place = Var(name, self._place), self._place
        return (
            Chain((var, "+" if distance > 0 else "-", Const(abs(distance), place)), place)
            if distance
            else var
        )

    def _atom(self, relation: str, *names: str, negated: bool = False) -> Atom:
        return Atom(relation, self._vars(*names), self._place, negated)

    def _vars(self, *names: str) -> tuple[Var, ...]:
        return tuple([Var(name, self._place) for name in names])


def _would_swell(found: list[_Way], piece: Piece) -> bool:
    if isinstance(piece, Gap):
        return max(way.spread for way in found) * (piece.most - piece.least + 1) > _MAX_SPREAD
    return len(found) > 1 and ways(piece) > 1 and len(found) * ways(piece) > _MAX_WAYS


def _filled(found: list[_Way]) -> list[int]:
    return sorted({slot for way in found for slot in way.captures})
