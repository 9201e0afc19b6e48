"""Why a pattern does not match: how far it gets, read from left to right, and which piece stops it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ucwm.datalog.database import Database
from ucwm.datalog.facts import Extended, Facts
from ucwm.datalog.program import Input, Program
from ucwm.datalog.query import Query
from ucwm.datalog.syntax import WILDCARD, Atom, Binding, Call, Chain, Clause, Column, Condition, Const, Var
from ucwm.rules.patterns.expansion import expanded
from ucwm.rules.patterns.linking import LinkedPattern
from ucwm.rules.patterns.pieces import Either, Gap, Perhaps, Piece, Series, Spanned, reach

_REACHED = "<reached>"
_START = Input("<start>", ("position",))
_FAR = 10_000
"""More than any match is long, so that the earliest comes before the longest."""


class Stage(NamedTuple):
    """Some pieces of a pattern, which are those of the stage before and `added`."""

    pieces: tuple[Piece, ...]
    added: Piece
    slack: int
    """How many tokens may come between the stage before and `added`."""


class Shortfall(NamedTuple):
    stage: Stage
    """The first that nothing matches."""
    matched: tuple[int, int] | None
    """The words that match the stage before it."""
    rest: list[Piece]
    """The later pieces that need words."""


class PatternProber:
    """Build once for a pattern, and use for many documents."""

    def __init__(self, program: Program, pattern: LinkedPattern, optimise: bool) -> None:
        self._program, self._pattern, self._optimise = program, pattern, optimise
        options = pattern.root.parts if isinstance(pattern.root, Either) else [pattern.root]
        self._routes = [list(self._stages(list(_in_a_row(option)))) for option in options]
        self._queries: dict[bool, Query] = {}

    def run(self, facts: Facts, database: Database | None, start: int | None) -> Shortfall | None:
        """Of the choice that gets furthest, from `start` or from anywhere. None if the whole pattern matches."""
        if (is_pinned := start is not None) not in self._queries:
            self._queries[is_pinned] = self._prepare(is_pinned)
        (rows,) = self._queries[is_pinned].run(Extended(facts, {_START.name: [(start or 0,)]}), database)
        found = {(route, stage): (span[0], span[1]) for route, stage, (span, _) in rows}
        route, stage = min(found, key=lambda key: (-key[1], key[0]), default=(0, -1))
        if any((index, len(stages) - 1) in found for index, stages in enumerate(self._routes)):
            return None
        stages = self._routes[route]
        failed = stages[stage + 1]
        if stage < 0 and len(self._routes) > 1:
            failed = failed._replace(
                added=Either(self._pattern.root.place, tuple(r[0].added for r in self._routes))
            )
        rest = [each.added for each in stages[stage + 2 :] if not self._pattern.may_be_empty(each.added)]
        return Shortfall(failed, found.get((route, stage)), rest)

    def _stages(self, pieces: Sequence[Piece]) -> Iterator[Stage]:
        """A test at the very start is tried after the first words, as it is about their place."""
        first = next(index for index, piece in enumerate(pieces) if not self._pattern.may_be_empty(piece))
        tests = [piece for piece in pieces[:first] if not isinstance(piece, Gap | Perhaps)]
        for count, added in enumerate((pieces[first], *tests)):
            yield Stage(tuple(piece for piece in pieces[: first + 1] if piece not in tests[count:]), added, 0)
        slack = 0
        for index, piece in enumerate(pieces[first + 1 :], first + 1):
            is_last_word = isinstance(piece, Gap) and piece.least and index + 1 == len(pieces)
            if isinstance(piece, Gap) and not is_last_word:
                slack += reach(piece)
            elif not (slack and isinstance(piece, Perhaps)):
                yield Stage(tuple(pieces[: index + 1]), piece, slack)
                slack = 0

    def _prepare(self, is_pinned: bool) -> Query:
        pattern, place = self._pattern, self._pattern.root.place
        start, end, route, stage, best = (
            Var(name, place) for name in ("from", "to", "route", "stage", "best")
        )
        cost = Chain((start, "*", Const(_FAR, place), "-", end), place)
        span = Binding(best, Call("list", (Call("list", (start, end), place), cost), place), place)
        rules, probes = dict(self._program.rules), []
        for i, j, each in (
            (i, j, each) for i, stages in enumerate(self._routes) for j, each in enumerate(stages)
        ):
            rules |= expanded(replace(pattern, root=Series(place, each.pieces)), name := f"<stage {i} {j}>")
            body: tuple[Condition, ...] = (
                Atom(name, (start, end, *[Var(WILDCARD, place)] * pattern.captures), place),
                *[Atom(_START.name, (start,), place)] * is_pinned,
                Binding(route, Const(i, place), place),
                Binding(stage, Const(j, place), place),
                span,
            )
            probes.append(
                Clause(_REACHED, (Column(route), Column(stage), Column(best, "min_cost")), body, place, place)
            )
        program = Program({**self._program.inputs, _START.name: _START}, {**rules, _REACHED: probes})
        return Query(program, [_REACHED], self._optimise)


def _in_a_row(piece: Piece) -> Iterator[Piece]:
    if isinstance(piece, Series | Spanned):
        for part in piece.parts:
            yield from _in_a_row(part)
    else:
        yield piece
