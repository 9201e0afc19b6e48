"""Bindings that put one position a fixed distance from another, such as `next = to + 1`.

They let a bound on either variable bound the other too.
"""

from typing import NamedTuple

from ucwm.bitsets import EVERYTHING
from ucwm.datalog.syntax import Binding, Call, Chain, Const, Expr, Var

_MAX_DISTANCE = 64


class Offset(NamedTuple):
    """`target` is `source` plus one of `distances`."""

    target: str
    source: str
    distances: tuple[int, ...]


def offset_of(binding: Binding) -> Offset | None:
    """Knows `x = y + 1`, `x in [y, y - 1]` and `x in int_range(y, y + 3)`."""
    value = binding.value
    form = (value.function if isinstance(value, Call) else None) if binding.each else "list"
    parts = value.args if binding.each and isinstance(value, Call) else (value,)
    terms = [term for part in parts if (term := _term(part))]
    if len(terms) != len(parts) or len({name for name, _ in terms}) != 1:
        return None
    distances = [distance for _, distance in terms]
    if form == "int_range" and len(distances) == 2:
        distances = list(range(*distances))
    elif form != "list":
        return None
    return Offset(binding.var.name, terms[0][0], tuple(distances))


def moved(bits: int, distances: tuple[int, ...], sign: int) -> int:
    """Each member of `bits`, moved by each distance. A bitset cannot hold a negative number, but `EVERYTHING` does."""
    result = 0
    for distance in distances:
        distance *= sign
        if bits < 0 or (distance < 0 and bits & ((1 << -distance) - 1)):
            return EVERYTHING
        result |= bits << distance if distance >= 0 else bits >> -distance
    return result


def _term(expression: Expr) -> tuple[str, int] | None:
    match expression:
        case Var(name):
            return name, 0
        case Chain((Var(name), "+" | "-" as sign, Const(value))) if (
            type(value) is int and abs(value) <= _MAX_DISTANCE
        ):
            return name, value if sign == "+" else -value
    return None
