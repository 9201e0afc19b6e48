"""Words that a clause would have taken, had they stood a little nearer to those that it found."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ucwm.datalog.proofs import UNKNOWN, Instance, matches
from ucwm.datalog.syntax import Atom, Row
from ucwm.explaining.steps import quote
from ucwm.rules.positions import Words
from ucwm.text.spans import Span

_BESIDE = 2
"""How many tokens may come between words that had to touch."""
_WITHIN = 24
"""The same, for words that only had to be near."""


class NearMiss(NamedTuple):
    span: Span
    fault: str


def near_miss(
    instance: Instance, met: int, rows: Iterable[Row], positions: Mapping[str, Sequence[int]], words: Words
) -> NearMiss | None:
    """`rows` are those of the atom that failed after the first `met` conditions."""
    *before, atom = (each for each in instance.template.body[: met + 1] if isinstance(each, Atom))
    pattern, columns = instance.pattern(atom), positions[atom.relation]
    found = (each for each in before if not each.negated and len(positions[each.relation]) == 2)
    first = next(
        (each for each in found if words.covered(instance.pattern(each), positions[each.relation])), None
    )
    if first is None or len(columns) != 2 or [type(pattern[c]) is int for c in columns].count(True) != 1:
        return None
    start, end = (instance.pattern(first)[column] for column in positions[first.relation])
    forward = type(pattern[columns[0]]) is int
    wanted = pattern[columns[not forward]]
    touching = str(atom.args[columns[not forward]]) in map(str, first.args) or len(before) == met > 2
    anywhere = tuple(UNKNOWN if index in columns else value for index, value in enumerate(pattern))
    ranges = [(row[columns[0]], row[columns[1]]) for row in rows if matches(anywhere, row)]
    ranges = [(a, b) for a, b in ranges if words.between(a, b)]
    if forward:
        beyond = [(a - wanted, a - end, a, b) for a, b in ranges if end <= wanted < a]
    else:
        beyond = [(wanted - b, start - b, a, b) for a, b in ranges if b < wanted <= start]
    if not beyond or min(beyond)[0] > (_BESIDE if touching else _WITHIN):
        return None
    _, between, *nearest = min(beyond)
    return _too_far(words.between(*nearest), words.between(start, end), between)


def near_piece(
    matched: tuple[int, int], slack: int, ranges: Iterable[tuple[int, int]], words: Words
) -> NearMiss | None:
    """`ranges` are the matches of the piece that had to come at most `slack` tokens after those `matched`."""
    nearest = min((each for each in ranges if each[0] >= matched[1] and words.between(*each)), default=None)
    if nearest is None or (between := nearest[0] - matched[1]) > slack + (_WITHIN if slack else _BESIDE):
        return None
    near = _too_far(words.between(*nearest), words.between(*matched), between)
    return near if between > slack else None


def _too_far(span: Span | None, anchor: Span | None, between: int) -> NearMiss:
    assert span
    assert anchor
    return NearMiss(
        span, f"is too far from {quote(anchor.text)}, with {between} word{'s' * (between != 1)} between"
    )
