"""Aggregates that no reader looks at are not worked out, such as a gate's spans when only its confidence is read.

Precondition: the columns are a rule's last, so its rows keep their order; and one aggregate stays, so it has as many.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from ucwm.datalog.program import Program
from ucwm.datalog.syntax import WILDCARD, Atom, Binding, Clause, variables

_SAME_IN_ANY_COMPANY = frozenset({"min", "max", "count", "count_unique", "unique", "collect", "sum", "mean"})
"""Cozo works out some aggregates, such as `union`, in another way when they stand alone."""


def trimmed(program: Program, outputs: Collection[str]) -> Program:
    read: dict[str, int] = defaultdict(int)
    for atom in (atom for clause in program.clauses for atom in clause.atoms):
        last = max((i for i, arg in enumerate(atom.args) if str(arg) != WILDCARD), default=0)
        read[atom.relation] = max(read[atom.relation], last + 1)
    widths = {}
    for name, (first, *_) in program.rules.items():
        if first.aggregated and name not in outputs:
            aggregates = [column.aggregate for column in first.columns]
            needed = [i for i, each in enumerate(aggregates) if each is None or not any(aggregates[:i])]
            width = max(read[name], needed[-1] + 1)
            if width < len(aggregates) and _SAME_IN_ANY_COMPANY.issuperset(filter(None, aggregates[:width])):
                widths[name] = width
    if not widths:
        return program
    for name in program.recursive():
        widths.pop(name, None)

    def narrow(atom: Atom) -> Atom:
        return replace(atom, args=atom.args[: widths[atom.relation]]) if atom.relation in widths else atom

    rules = {
        name: [(_cut(c, widths[name]) if name in widths else c).with_atoms(narrow) for c in clauses]
        for name, clauses in program.rules.items()
    }
    return Program(program.inputs, rules)


def _cut(clause: Clause, width: int) -> Clause:
    """With fewer columns, and without the bindings that only the rest needed."""
    columns, body = clause.columns[:width], clause.body
    for binding in (c for c in clause.body if isinstance(c, Binding) and not c.each):
        others = tuple(c for c in body if c is not binding)
        if binding.var.name not in variables(*others, binding.value, *(column.var for column in columns)):
            body = others
    return replace(clause, columns=columns, body=body)
