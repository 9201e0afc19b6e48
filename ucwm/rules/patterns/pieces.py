"""The syntax tree of a pattern. Pieces are compared by identity, and are never changed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from ucwm.diagnostics import Place
from ucwm.limits import MAX_REPEATS

MATCH, LONGEST = "match", "longest"


@dataclass(slots=True, eq=False)
class Leaf:
    """A piece that reads rows: `refund`, `"no."`, `@unit`, `<name>`, or one of the last two in braces."""

    place: Place
    kind: Literal["word", "exact", "class", "relation"]
    name: str
    slots: tuple[int, ...] = ()
    """Which of the pattern's captures it fills."""
    columns: tuple[str, ...] = ()
    """Those of its relation that fill them, if it names any."""


@dataclass(slots=True, eq=False)
class Gap:
    """Any tokens: `_`, `~3`."""

    place: Place
    least: int
    most: int


@dataclass(slots=True, eq=False)
class Group:
    place: Place
    parts: tuple["Piece", ...]


class Series(Group):
    """`a b`"""


class Either(Group):
    """`a | b`"""


class Perhaps(Group):
    """`a?`"""


class Repeat(Group):
    """`a+`"""


@dataclass(slots=True, eq=False)
class Absent(Group):
    """`!a`"""

    behind: bool = False
    """Whether it is about what ends here, and not what starts here."""


@dataclass(slots=True, eq=False)
class Spanned(Group):
    """`[a]`, which fills the captures `slot` and `slot + 1`."""

    slot: int = 0


Piece: TypeAlias = Leaf | Gap | Group


class Pattern(NamedTuple):
    text: str
    root: Piece
    captures: int
    """How many arguments it fills after `from` and `to`."""


def walk(piece: Piece, denied: bool = True) -> Iterator[Piece]:
    """`piece` and those in it, in written order. Without `denied`, not those under a `!`."""
    yield piece
    if isinstance(piece, Group) and (denied or not isinstance(piece, Absent)):
        for part in piece.parts:
            yield from walk(part, denied)


def leaves(piece: Piece) -> list[Leaf]:
    return [each for each in walk(piece) if isinstance(each, Leaf)]


def reach(piece: Piece) -> int:
    """The most tokens that it can take or look at, if each leaf takes one."""
    match piece:
        case Gap():
            return piece.most
        case Either():
            return max(map(reach, piece.parts))
        case Group():
            return sum(map(reach, piece.parts)) * (MAX_REPEATS if isinstance(piece, Repeat) else 1)
    return 1


def ways(piece: Piece) -> int:
    """How many clauses it would be, if its choices were multiplied out."""
    match piece:
        case Either():
            return sum(map(ways, piece.parts))
        case Series() | Spanned() | Perhaps():
            return math.prod(map(ways, piece.parts)) + isinstance(piece, Perhaps)
    return 1
