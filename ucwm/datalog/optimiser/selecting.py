"""Settling which facts each atom reads, before any other pass moves a constant.

Whoever makes the facts knows only the selectors of the rules as written. After this pass no input is keyed, so no
later one can come to read another.
"""

from dataclasses import replace

from ucwm.datalog.program import Input, Program
from ucwm.datalog.syntax import Atom


def selected(program: Program) -> Program:
    """`program` with an input for each selector. An atom that named a key has lost that column."""
    inputs: dict[str, Input] = {}

    def select(atom: Atom) -> Atom:
        if (source := program.inputs.get(atom.relation)) is None:
            return atom
        selector = program.selector(atom)
        keys = int(selector != atom.relation)
        inputs[selector] = Input(selector, source.columns[keys:], stored=source.stored)
        return replace(atom, relation=selector, args=atom.args[keys:])

    rules = {name: [c.with_atoms(select) for c in clauses] for name, clauses in program.rules.items()}
    return Program(inputs, rules)
