"""Giving each way of reading an input a relation of its own, with the columns that are known first.

Cozo looks rows up only by a prefix of their columns. For any other join it sorts the whole relation again.
"""

from dataclasses import replace
from typing import NamedTuple

from ucwm.datalog.inlining import ignores_repeats
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import Atom, Clause, Var, binds, schedule


class Channel(NamedTuple):
    selector: str
    order: tuple[int, ...]
    """Which of the selector's columns comes first, second, and so on."""


def channelled(program: Program) -> tuple[Program, dict[str, Channel]]:
    """`program` with each atom of a sent input renamed to its channel, less its key. Arguments keep their order."""
    channels: dict[str, Channel] = {}

    def rename(clause: Clause) -> Clause:
        renamed: dict[Atom, Atom] = {}
        bound: set[str] = set()
        for condition in schedule(clause.body):
            source = program.inputs.get(condition.relation) if isinstance(condition, Atom) else None
            if isinstance(condition, Atom) and source and not source.stored:
                selector = program.selector(condition)
                args = condition.args[selector != condition.relation :]
                order = list(range(len(args)))
                if (
                    ignores_repeats(clause) or condition.negated
                ):  # The order of rows matters to some aggregates.
                    unknown = [isinstance(arg, Var) and arg.name not in bound for arg in args]
                    order.sort(key=unknown.__getitem__)
                channels[name := f"{selector} by {order}"] = Channel(selector, tuple(order))
                renamed[condition] = replace(condition, relation=name, args=args)
            bound |= binds(condition)
        return clause.with_atoms(lambda atom: renamed.get(atom, atom))

    rules = {name: list(map(rename, clauses)) for name, clauses in program.rules.items()}
    return Program(program.inputs, rules), channels
