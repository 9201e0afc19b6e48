"""Clauses in the form that proofs and failed attempts are told in."""

from dataclasses import dataclass, field, replace
from itertools import count

from ucwm.datalog.syntax import (
    WILDCARD,
    Atom,
    Binding,
    Clause,
    Condition,
    Const,
    Expr,
    Var,
    binds,
    schedule,
    variables,
)

PICKS_ONE = ("min", "max", "choice")
"""The aggregates whose value is that of one instance, their witness."""


@dataclass(slots=True, eq=False)
class Template:
    """A clause in the order that it can be tried, with a name for each value in its atoms."""

    clause: Clause
    body: list[Condition] = field(default_factory=list)

    def __post_init__(self) -> None:
        fresh = (f"v{i}." for i in count())  # No rule can use a name with a dot.
        for condition in schedule(self.clause.body):
            if isinstance(condition, Atom):
                args: list[Expr] = list(condition.args)
                for i, arg in enumerate(args):
                    if not isinstance(arg, Var | Const):
                        args[i] = var = Var(next(fresh), arg.place)
                        self.body.append(Binding(var, arg, arg.place))
                    elif isinstance(arg, Var) and arg.name == WILDCARD and not condition.negated:
                        args[i] = Var(next(fresh), arg.place)
                condition = replace(condition, args=tuple(args))
            self.body.append(condition)

    def names(self, length: int | None = None) -> list[str]:
        """The variables that the first `length` conditions bind."""
        bound = set[str]().union(*map(binds, self.body[:length]))
        return [name for name in variables(*self.body[:length]) if name in bound]
