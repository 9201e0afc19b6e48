"""Which rows each piece of a pattern reads, and how rare those are likely to be."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ucwm.datalog.syntax import WILDCARD, Atom, Const, Expr, Var
from ucwm.diagnostics import Place, did_you_mean
from ucwm.rules.patterns.parser import refuse
from ucwm.rules.patterns.pieces import (
    Absent,
    Either,
    Gap,
    Leaf,
    Pattern,
    Perhaps,
    Piece,
    Repeat,
    leaves,
    walk,
)
from ucwm.text.relations import RELATIONS
from ucwm.text.schema import ANY_FORM, CLASS_KEY, EXACT_FORM, POSITION_COLUMNS

START, END = "from", "to"

_RAREST = 6
"""Short words are common and long ones rare, so a piece's rarity is a number of letters."""
_RULE_RARITY, _FACT_RARITY = 4, 1
_RARE_FACTS = ("value", "number")


class Scope(Protocol):
    """What the names in one file mean."""

    relations: Mapping[str, Sequence[str]]
    shortest_entry: Callable[[str], int]
    """Of a linked class."""

    def linked(self, atom: Atom) -> Atom: ...

    def linked_class(self, name: str) -> str: ...


class Reading(NamedTuple):
    atom: Atom
    """With the variables `from` and `to`, and one for each capture. A test of a position has only `from`."""
    rarity: int

    @property
    def takes_tokens(self) -> bool:
        return any(isinstance(arg, Var) and arg.name == END for arg in self.atom.args)


@dataclass(frozen=True, slots=True, eq=False)
class LinkedPattern:
    text: str
    root: Piece
    captures: int
    readings: Mapping[Leaf, Reading]
    in_one_sentence: bool

    def may_be_empty(self, piece: Piece) -> bool:
        match piece:
            case Leaf():
                return not self.readings[piece].takes_tokens
            case Gap():
                return not piece.least
            case Absent() | Perhaps():
                return True
        return (any if isinstance(piece, Either) else all)(map(self.may_be_empty, piece.parts))

    def rarity(self, piece: Piece) -> int:
        """That of the piece from which its matches are best looked for. It must take a token."""
        if isinstance(piece, Leaf | Gap):
            return self.readings[piece].rarity if isinstance(piece, Leaf) else 0
        rarities = [self.rarity(part) for part in piece.parts if not self.may_be_empty(part)]
        return min(rarities) if isinstance(piece, Either) else max(rarities)

    def piece_at(self, place: Place) -> Piece | None:
        """The piece for which a condition with this very place was written."""
        return next((piece for piece in walk(self.root) if piece.place is place), None)

    def empty_piece(self) -> Piece | None:
        """One that has to take a token, and may not."""
        solid = [self.root]
        for piece in walk(self.root):
            if isinstance(piece, Repeat):
                solid += piece.parts
            elif isinstance(piece, Absent):
                solid += (each for each in denied_by(piece) if not isinstance(each, Leaf))
        return next(filter(self.may_be_empty, solid), None)


def link_pattern(pattern: Pattern, scope: Scope) -> LinkedPattern:
    """Raises `RuleError`."""
    readings = {leaf: _reading(leaf, scope) for leaf in leaves(pattern.root)}
    linked = LinkedPattern(*pattern, readings, has_gap(pattern.root))
    if empty := linked.empty_piece():
        advice = "it needs a piece that is always there, with no `?`, `~` or `!`"
        refuse("this could match no words at all", empty.place, advice)
    return linked


def named_in(pattern: Pattern, negated: bool) -> Iterator[Atom]:
    """Its classes and relations, unlinked and without their columns."""
    wanted = set(walk(pattern.root, denied=False))
    for leaf in leaves(pattern.root):
        is_denied = negated or leaf not in wanted
        if leaf.kind == "relation":
            yield Atom(leaf.name, (), leaf.place, is_denied)
        elif leaf.kind == "class":
            yield Atom(CLASS_KEY, (Const(leaf.name, leaf.place),), leaf.place, is_denied)


def has_gap(piece: Piece) -> bool:
    return any(isinstance(each, Gap) for each in walk(piece, denied=False))


def denied_by(absent: Absent) -> list[Piece]:
    """`!(a | b)` is `!a !b`."""
    (part,) = absent.parts
    return list(part.parts) if isinstance(part, Either) else [part]


def capture(slot: int) -> str:
    return f"capture{slot + 1}"


def _reading(leaf: Leaf, scope: Scope) -> Reading:
    if leaf.kind == "relation":
        atom = scope.linked(Atom(leaf.name, _arguments(leaf, scope), leaf.place))
        is_common = atom.relation in RELATIONS and atom.relation not in _RARE_FACTS
        return Reading(atom, _FACT_RARITY if is_common else _RULE_RARITY)
    if leaf.kind == "class":
        relation, key = CLASS_KEY if leaf.slots else "keyword", scope.linked_class(leaf.name)
        rarity = scope.shortest_entry(key)
    else:
        relation, key, rarity = ANY_FORM if leaf.kind == "word" else EXACT_FORM, leaf.name, len(leaf.name)
    args = (Var(name, leaf.place) for name in (START, END, *map(capture, leaf.slots)))
    return Reading(Atom(relation, (Const(key, leaf.place), *args), leaf.place), min(rarity, _RAREST))


def _arguments(leaf: Leaf, scope: Scope) -> tuple[Expr, ...]:
    name, place = leaf.name, leaf.place
    if (columns := scope.relations.get(name)) is None:
        advice = did_you_mean(name, scope.relations, 0.75) or (
            f"a keyword class is written `@{name}`, and `[ ]` captures the span of any pieces"
        )
        refuse(f"unknown relation `{name}`", place, advice, "unknown-relation")
    written = f"`{name}[{', '.join(columns)}]`"
    if START in columns and END in columns:
        ends = [columns.index(START), columns.index(END)]
    elif name in RELATIONS and not POSITION_COLUMNS.issuperset(columns[:2]):
        refuse(
            f"{written} covers no words", place, "a piece needs the columns `from, to`, or just a position"
        )
    else:
        ends = [0, 1][: len(columns)]
    others = [at for at in (*range(ends[-1], len(columns)), *range(ends[-1])) if at not in ends]
    by_name = {columns[at]: at for at in others}
    for column in (each for each in leaf.columns if each not in by_name):
        refuse(f"{written} has no column `{column}` to capture", place, did_you_mean(column, by_name))
    if len(set(leaf.columns)) < len(leaf.columns):
        refuse("this captures a column twice", place, "name each once")
    if leaf.slots and not others:
        refuse(f"{written} has no column to capture", place, f"write `[<{name}>]` for its span")
    captured = zip([by_name[each] for each in leaf.columns] or others, map(capture, leaf.slots), strict=False)
    names = dict(zip(ends, (START, END), strict=False)) | dict(captured)
    return tuple(Var(names.get(at, WILDCARD), place) for at in range(len(columns)))
