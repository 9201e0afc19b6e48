"""Each clause's text, as Cozo reads it quickest. It is written the first time that the clause is needed.

Cozo's parser backtracks: it reads the last item of any list twice, unless a comma follows. It takes a list of
constants in much sooner as a parameter.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import NamedTuple, TypeGuard, cast

from ucwm.datalog.optimiser.carriers import Sender, carrier
from ucwm.datalog.optimiser.channels import Channel, bound_before, known_columns
from ucwm.datalog.optimiser.inlining import ignores_repeats
from ucwm.datalog.optimiser.outlines import Slots, Variant
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import (
    WILDCARD,
    Atom,
    Binding,
    Call,
    Chain,
    Clause,
    Condition,
    Const,
    Expr,
    Filter,
    Var,
    numbered,
    substitute,
    variables,
    walk,
)

_MAX_DIFFERENCES = 8
_NOT_LITERAL = object()


class Shape(NamedTuple):
    """One clause that stands for several of one rule, which differ only in their channels and constants.

    It reads the differences from a carrier. Precondition: the head ignores repeats.
    """

    text: str
    number: int
    width: int


class Form(NamedTuple):
    """A `Variant`, written out."""

    relation: str
    text: str
    parameters: dict[str, object]
    own: list[tuple[Sender, Slots]]
    """The channels that it alone reads, each with the slots that bound its rows."""
    shape: Shape | None
    differences: tuple[object, ...]
    """The clause's row in its shape's carrier."""
    copies: str | None = None
    """If it only copies a rule or a channel, what that one's atoms start with."""
    waits_for: tuple[str, ...] = ()
    """The rules that it joins, unless it aggregates."""


class Forms:
    """Safe to share between threads."""

    def __init__(self, program: Program, channels: Mapping[str, Channel]) -> None:
        self._rules = program.rules
        self.senders: dict[str, Sender] = {}
        self.openings = {
            **{name: f"\tr{number}[" for number, name in enumerate(program.rules)},
            **{name: f"*{each.stored}[" for name, each in program.inputs.items() if each.stored},
        }
        """What each relation's atoms start with, up to the first argument. See `carrier` for the tab."""
        self._unused = count()
        for channel in channels.values():
            self._open(channel.name, channel)
        self._shapes: dict[str, Shape] = {}
        self._lists: dict[str, str] = {}

    def write(self, variant: Variant) -> Form:
        clause, own = _without_idle_names(variant.clause), []
        renamed = dict(zip(variant.clause.atoms, clause.atoms, strict=True))
        known = bound_before(clause)
        apart: dict[Atom, Atom] = {}
        for atom, slots in variant.anchors.items():
            anchor = renamed[atom]
            apart[anchor] = replace(anchor, relation=self._open_channel(anchor, known[anchor]))
            own.append((self.senders[apart[anchor].relation], slots))
        clause = _renamed(clause.with_atoms(lambda atom: self._in_order(apart.get(atom, atom))))
        parameters: dict[str, object] = {}
        head = f"{self.openings[clause.relation]}{','.join(map(str, clause.columns))}]"
        if clause.rows is not None:
            text = f"{head}<-{self._expression(clause.rows, parameters)};"
            return Form(clause.relation, text, parameters, own, None, ())
        conditions = [self._condition(each, parameters) for each in clause.body]
        text = f"{head}:={','.join(conditions or ['true'])},;"
        shape, differences = self._shape(clause, head, conditions)
        joined = (atom.relation for atom in clause.atoms if not (atom.negated or clause.aggregated))
        waits_for = tuple(name for name in joined if name in self._rules)
        return Form(
            clause.relation, text, parameters, own, shape, differences, self._copied(clause), waits_for
        )

    def _open(self, name: str, channel: Channel) -> None:
        sender = Sender(next(self._unused), channel)
        self.senders[name], self.openings[name] = sender, sender.opening

    def _open_channel(self, atom: Atom, bound: set[str]) -> str:
        """One for this atom alone, without the columns that it ignores."""
        named = [column for column, arg in enumerate(atom.args) if str(arg) != WILDCARD]
        order = dict.fromkeys([*known_columns(atom, bound), *named]) or [0]
        name = f"{atom.relation} for {next(self._unused)}"
        self._open(name, Channel(self.senders[atom.relation].channel.selector, tuple(order)))
        return name

    def _copied(self, clause: Clause) -> str | None:
        match clause.body:
            case (Atom(negated=False) as atom,) if "\t" in (opening := self.openings[atom.relation]):
                names = numbered(len(atom.args))
                return opening if [*map(str, atom.args)] == [*map(str, clause.columns)] == names else None
        return None

    def _in_order(self, atom: Atom) -> Atom:
        if sender := self.senders.get(atom.relation):
            return replace(atom, args=tuple(atom.args[column] for column in sender.channel.order))
        return atom

    def _shape(self, clause: Clause, head: str, texts: list[str]) -> tuple[Shape | None, tuple[object, ...]]:
        differences: dict[str, object] = {}
        body = []
        for condition, text in zip(clause.body, texts, strict=True):
            if isinstance(condition, Atom) and condition.relation in self.senders:
                number = self.senders[condition.relation].number
                body.append(text.replace(f"[{number},", f"[p{len(differences)},", 1))
                differences[f"p{len(differences)}"] = number
            elif _names_a_constant(condition, clause):
                differences[condition.var.name] = cast(Const, condition.value).value
            else:
                body.append(text)
        if not 0 < len(differences) <= _MAX_DIFFERENCES or not ignores_repeats(clause):
            return None, ()
        names, width = sorted(differences), len(differences) + 1
        rest = f"{','.join(names)}],{''.join(f'{text},' for text in body)};"
        if (shape := self._shapes.get(head + rest)) is None:
            number = next(self._unused)
            shape = self._shapes[head + rest] = Shape(
                f"{head}:={carrier(width)}{number},{rest}", number, width
            )
        return shape, tuple(differences[name] for name in names)

    def _condition(self, condition: Condition, parameters: dict[str, object]) -> str:
        if isinstance(condition, Filter):
            return self._expression(condition.test, parameters)
        if isinstance(condition, Binding):
            sign = " in " if condition.each else "="
            return f"{condition.var}{sign}{self._expression(condition.value, parameters)}"
        return f"{'not ' * condition.negated}{self.openings[condition.relation]}{self._items(condition, parameters)}]"

    def _expression(self, node: Expr, parameters: dict[str, object]) -> str:
        if isinstance(node, Chain):
            return " ".join(p if isinstance(p, str) else self._expression(p, parameters) for p in node.parts)
        if not isinstance(node, Call):
            return str(node)
        if node.function != "list":
            return f"{node.function}({self._items(node, parameters)})"
        if not node.args or (value := _literal(node)) is _NOT_LITERAL:
            return f"[{self._items(node, parameters)}]"
        name = self._lists.setdefault(repr(value), f"list{next(self._unused)}")
        parameters[name] = value
        return f"${name}"

    def _items(self, node: Atom | Call, parameters: dict[str, object]) -> str:
        ends_simply = not node.args or isinstance(node.args[-1], Var | Const)
        return ",".join(self._expression(arg, parameters) for arg in node.args) + "," * (not ends_simply)


def _literal(node: Expr) -> object:
    match node:
        case Const(value):
            return value
        case Chain(("-", Const(int() | float() as number))) if not isinstance(number, bool):
            return -number
        case Call("list", args):
            values = list(map(_literal, args))
            return _NOT_LITERAL if _NOT_LITERAL in values else values
    return _NOT_LITERAL


def _without_idle_names(clause: Clause) -> Clause:
    """With `_` for a variable that stands in one column of one atom, and nowhere else."""
    nodes = (*clause.body, *(column.var for column in clause.columns))
    uses = Counter(each.name for node in nodes for each in walk(node) if isinstance(each, Var))

    def blanked(atom: Atom) -> Atom:
        idle = {a.name: Var(WILDCARD, a.place) for a in atom.args if isinstance(a, Var) and uses[a.name] == 1}
        return substitute(atom, idle)

    return clause.with_atoms(blanked)


def _renamed(clause: Clause) -> Clause:
    """With variables named by where they first appear, so that clauses of one shape read the same."""
    names = dict.fromkeys([*(column.var.name for column in clause.columns), *variables(*clause.body)])
    fresh = dict(zip(names, (Var(name, clause.place) for name in numbered(len(names))), strict=True))
    columns = tuple(replace(column, var=fresh[column.var.name]) for column in clause.columns)
    return replace(clause, columns=columns, body=tuple(substitute(c, fresh) for c in clause.body))


def _names_a_constant(condition: Condition, clause: Clause) -> TypeGuard[Binding]:
    """Whether the condition is `variable = constant`, and nothing else in the body mentions the variable."""
    return (
        isinstance(condition, Binding)
        and isinstance(condition.value, Const)
        and not condition.each
        and condition.var.name not in variables(*(c for c in clause.body if c is not condition))
    )
