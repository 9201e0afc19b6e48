"""Rules that read nothing but tables are worked out once, and then read as tables themselves.

Precondition: the tables never change, as in a `TableStore`.
"""

from collections.abc import Collection

from ucwm.datalog.program import Input, Program

_UNNAMED = "<view>"


def precomputed(program: Program, outputs: Collection[str]) -> Program:
    """`program` with such rules turned into stored inputs, which `channels.indexed` then gives their views."""
    tables = {name for name, each in program.inputs.items() if each.stored}
    constant: set[str] = set()
    inputs, rules = dict(program.inputs), dict(program.rules)
    for group in program.components(outputs):
        reads = {a.relation for name in group for c in rules[name] for a in c.atoms}.difference(group)
        if not reads - tables <= constant or any(name in outputs for name in group):
            continue
        if reads.isdisjoint(tables):
            constant.update(group)
            continue
        tables.update(group)
        for name in group:
            inputs[name] = Input(name, tuple(map(str, rules.pop(name)[0].columns)), stored=_UNNAMED)
    return Program(inputs, rules).needed_by(outputs)
