"""Giving each way of reading an input a relation of its own, with the columns that are known first.

Cozo looks rows up only by a prefix of their columns. For any other join it sorts the whole relation again.
Precondition: only columns that Cozo has a value for move, and the rest keep their order. So an atom meets its rows
in the same order as before, which matters to `collect` and `sum`.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ucwm.datalog.program import Input, Program
from ucwm.datalog.syntax import Atom, Binding, Clause, Var, binds, needs, variables
from ucwm.datalog.tables import View
from ucwm.datalog.writer import plain_script


class Channel(NamedTuple):
    selector: str
    order: tuple[int, ...]
    """Which of the selector's columns comes first, second, and so on."""

    @property
    def name(self) -> str:
        return f"{self.selector} by {self.order}"

    @property
    def keeps_order(self) -> bool:
        return self.order == tuple(range(len(self.order)))


def channelled(program: Program) -> tuple[Program, dict[str, Channel]]:
    """`program` with each atom of a sent input renamed to its channel. Arguments keep their order."""
    channels: dict[str, Channel] = {}

    def rename(atom: Atom, channel: Channel) -> Atom:
        if program.inputs[atom.relation].stored:
            return atom
        channels[channel.name] = channel
        return replace(atom, relation=channel.name)

    return Program(program.inputs, _reading_inputs(program, rename)), channels


def indexed(program: Program, written: Program) -> tuple[Program, dict[str, View]]:
    """`program` with its tables read through views. `written` defines the tables that were rules."""
    inputs = dict(program.inputs)
    views: dict[str, View] = {}

    def rename(atom: Atom, channel: Channel) -> Atom:
        table, order = channel
        if not inputs[table].stored or (table in written.inputs and channel.keeps_order):
            return atom
        if channel.name not in views:
            script = "".join(text for text, _ in plain_script(written, table, order=order))
            views[channel.name] = view = View(script, len(order))
            inputs[channel.name] = Input(channel.name, inputs[table].columns, stored=view.name)
        return replace(atom, relation=channel.name, args=tuple(atom.args[column] for column in order))

    rules = _reading_inputs(program, rename)
    return Program(inputs, rules), views


def bound_before(clause: Clause) -> dict[Atom, set[str]]:
    """The variables that have values when Cozo comes to each atom. It delays bindings and negations, never joins."""
    found: dict[Atom, set[str]] = {}
    bound: set[str] = set()
    waiting: list[Binding] = []
    for condition in clause.body:
        if isinstance(condition, Binding):
            waiting.append(condition)
        elif isinstance(condition, Atom) and not condition.negated:
            found[condition] = set(bound)
            bound |= binds(condition)
        for binding in [each for each in waiting if needs(each) <= bound]:
            waiting.remove(binding)
            bound |= binds(binding)
    bound = bound.union(*map(binds, waiting))
    return found | {atom: bound for atom in clause.atoms if atom.negated}


def known_columns(atom: Atom, bound: set[str]) -> list[int]:
    return [
        index
        for index, arg in enumerate(atom.args)
        if (arg.name in bound if isinstance(arg, Var) else bound.issuperset(variables(arg)))
    ]


def _reading_inputs(program: Program, change: Callable[[Atom, Channel], Atom]) -> dict[str, list[Clause]]:
    def rewrite(clause: Clause) -> Clause:
        changed: dict[Atom, Atom] = {}
        for atom, bound in bound_before(clause).items():
            if atom.relation in program.inputs:
                order = dict.fromkeys([*known_columns(atom, bound), *range(len(atom.args))])
                changed[atom] = change(atom, Channel(atom.relation, tuple(order)))
        return clause.with_atoms(lambda atom: changed.get(atom, atom)) if changed else clause

    return {name: list(map(rewrite, clauses)) for name, clauses in program.rules.items()}
