"""The syntax tree of read-only CozoScript, and how to write it back out.

A clause's body is a flat conjunction: the parser multiplies `or` out, as Cozo does. Operators keep their
written order and are never evaluated here, so Cozo alone decides what an expression means.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar, cast

from ucwm.diagnostics import Place, Source

ENTRY = "?"
WILDCARD = "_"

Row: TypeAlias = tuple[Any, ...]


@dataclass(slots=True, eq=False)
class Var:
    name: str
    place: Place

    def __str__(self) -> str:
        return self.name


@dataclass(slots=True, eq=False)
class Const:
    value: str | int | float | bool | None
    place: Place

    def __str__(self) -> str:
        return constant(self.value)


@dataclass(slots=True, eq=False)
class Call:
    """A function applied to arguments. A list is a call of `list`."""

    function: str
    args: tuple["Expr", ...]
    place: Place

    def __str__(self) -> str:
        args = ", ".join(map(str, self.args))
        return f"[{args}]" if self.function == "list" else f"{self.function}({args})"


@dataclass(slots=True, eq=False)
class Chain:
    """Operands, with the operators and brackets between them as strings."""

    parts: tuple["Expr | str", ...]
    place: Place

    def __str__(self) -> str:
        return " ".join(map(str, self.parts))


Expr: TypeAlias = Var | Const | Call | Chain


@dataclass(slots=True, eq=False)
class Atom:
    relation: str
    args: tuple[Expr, ...]
    place: Place
    negated: bool = False

    def __str__(self) -> str:
        return f"{'not ' * self.negated}{self.relation}[{', '.join(map(str, self.args))}]"


@dataclass(slots=True, eq=False)
class Binding:
    """`var = value`, or `var in value` if `each`."""

    var: Var
    value: Expr
    place: Place
    each: bool = False

    def __str__(self) -> str:
        return f"{self.var} {'in' if self.each else '='} {self.value}"


@dataclass(slots=True, eq=False)
class Filter:
    test: Expr
    place: Place

    def __str__(self) -> str:
        return str(self.test)


Condition: TypeAlias = Atom | Binding | Filter
Node = TypeVar("Node", bound=Condition | Expr)


@dataclass(slots=True, eq=False)
class Column:
    """One column of a head: a variable, perhaps aggregated."""

    var: Var
    aggregate: str | None = None
    args: tuple[Expr, ...] = ()

    def __str__(self) -> str:
        inside = ", ".join(map(str, (self.var, *self.args)))
        return f"{self.aggregate}({inside})" if self.aggregate else inside


@dataclass(frozen=True, slots=True)
class Origin:
    """The shorthand for which a linker wrote a clause."""

    folds: bool
    """Whether its rule derives each row only a few times, so that its reader may as well take its conditions."""


@dataclass(slots=True, eq=False)
class Clause:
    """`relation[columns] := body`, or `relation[columns] <- rows`. Both are never changed in place."""

    relation: str
    columns: tuple[Column, ...]
    body: tuple[Condition, ...]
    place: Place
    head_place: Place
    rows: Expr | None = None
    origin: Origin | None = None

    @property
    def head(self) -> str:
        return f"{self.relation}[{', '.join(map(str, self.columns))}]"

    @property
    def atoms(self) -> list[Atom]:
        return [condition for condition in self.body if isinstance(condition, Atom)]

    @property
    def aggregated(self) -> bool:
        return any(column.aggregate for column in self.columns)

    @property
    def ungrouped(self) -> bool:
        """Whether every column is aggregated, so that the rule has a row even if nothing matches."""
        return all(column.aggregate for column in self.columns)

    def with_atoms(self, change: Callable[[Atom], Atom]) -> "Clause":
        body = tuple([change(c) if isinstance(c, Atom) else c for c in self.body])
        return Clause(self.relation, self.columns, body, self.place, self.head_place, self.rows, self.origin)

    def __str__(self) -> str:
        if self.rows is not None:
            return f"{self.head} <- {self.rows};"
        return f"{self.head} := {', '.join(map(str, self.body))};"


@dataclass(slots=True, eq=False)
class Script:
    """One file: its clauses, by the rule that they define."""

    source: Source
    rules: dict[str, list[Clause]]

    @property
    def clauses(self) -> list[Clause]:
        return [clause for clauses in self.rules.values() for clause in clauses]


def constant(value: object) -> str:
    """`value` as a CozoScript literal."""
    if isinstance(value, str):
        return "'" + json.dumps(value, ensure_ascii=False)[1:-1].replace('\\"', '"').replace("'", "\\'") + "'"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(constant, value))}]"
    return json.dumps(value)


def numbered(size: int) -> list[str]:
    """Names for that many columns."""
    return [f"v{i}" for i in range(size)]


def walk(node: Condition | Expr) -> Iterator[Expr]:
    """Every expression in `node`, outermost first."""
    match node:
        case Atom(args=children) | Call(args=children):
            pass
        case Binding():
            children = (node.var, node.value)
        case Filter():
            children = (node.test,)
        case Chain():
            children = tuple(part for part in node.parts if not isinstance(part, str))
        case _:
            children = ()
    if not isinstance(node, Atom | Binding | Filter):
        yield node
    for child in children:
        yield from walk(child)


def variables(*nodes: Condition | Expr) -> list[str]:
    """The named variables in `nodes`, in order of first appearance."""
    names: dict[str, None] = {}
    for node in nodes:
        for each in node.args if isinstance(node, Atom) else walk(node):
            if isinstance(each, Var):
                names[each.name] = None
            elif isinstance(node, Atom) and not isinstance(each, Const):
                names |= dict.fromkeys(variables(each))
    names.pop(WILDCARD, None)
    return list(names)


def needs(condition: Condition) -> set[str]:
    """The variables that something else must bind before `condition` can be tried."""
    if isinstance(condition, Atom):
        return set(variables(*(arg for arg in condition.args if not isinstance(arg, Var))))
    return set(variables(condition.value if isinstance(condition, Binding) else condition))


def binds(condition: Condition) -> set[str]:
    if isinstance(condition, Atom) and not condition.negated:
        return {arg.name for arg in condition.args if isinstance(arg, Var)} - {WILDCARD}
    return {condition.var.name} if isinstance(condition, Binding) else set()


def schedule(body: tuple[Condition, ...]) -> list[Condition]:
    """The conditions in written order, each delayed until its variables are bound.

    A condition whose variables are never bound is left out.
    """
    bindable = set[str]().union(*map(binds, body))
    bound: set[str] = set()
    waiting: list[tuple[Condition, set[str]]] = []
    ordered: list[Condition] = []
    for condition in body:
        required = needs(condition)
        if isinstance(condition, Atom) and condition.negated:
            required |= bindable.intersection(variables(condition))
        waiting.append((condition, required))
        while ready := next((entry for entry in waiting if entry[1] <= bound), None):
            waiting.remove(ready)
            ordered.append(ready[0])
            bound |= binds(ready[0])
    return ordered


def substitute(node: Node, values: Mapping[str, Expr]) -> Node:
    """`node` with each variable in `values` replaced. The target of a binding must stay a variable."""
    changed: Any = node
    match node:
        case Var():
            changed = values.get(node.name, node)
        case Atom():
            changed = Atom(
                node.relation, tuple(substitute(a, values) for a in node.args), node.place, node.negated
            )
        case Call():
            changed = Call(node.function, tuple(substitute(a, values) for a in node.args), node.place)
        case Chain():
            changed = Chain(
                tuple(p if isinstance(p, str) else substitute(p, values) for p in node.parts), node.place
            )
        case Binding():
            changed = Binding(
                substitute(node.var, values), substitute(node.value, values), node.place, node.each
            )
        case Filter():
            changed = Filter(substitute(node.test, values), node.place)
    return cast(Node, changed)
