"""A clause that names a table before anything that it joins would read the whole table. It gets a slice instead.

The slice is a rule that looks up the table's rows from the clause's other conditions. The clause itself keeps its
order, so it derives the same rows in the same order. Precondition: a slice holds every row that the clause could
use, so it is made only from conditions that mean the same wherever they stand.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count

from ucwm.datalog.optimiser.channels import bound_before
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import (
    WILDCARD,
    Atom,
    Binding,
    Call,
    Chain,
    Clause,
    Column,
    Condition,
    Const,
    Expr,
    Var,
    binds,
    schedule,
    variables,
)

_GIVE_NO_NUMBER = frozenset({"concat", "lowercase", "uppercase", "trim", "to_string", "slice_string", "list"})


def sliced(program: Program, outputs: Collection[str]) -> Program:
    tables = {name for name, each in program.inputs.items() if each.stored}
    numbers = count()
    rules: dict[str, list[Clause]] = {}
    for group in program.components(outputs):
        for name in group:
            # An aggregate can recur only through itself, so its slices may not read it.
            barred = group if program.rules[name][0].aggregated else ()
            rules[name] = []
            for clause in program.rules[name]:
                slices = dict(_slices(clause, tables, barred, numbers))
                rules |= {each.relation: [each] for each in slices.values()}
                rules[name].append(_reading(clause, slices))
    return Program(program.inputs, rules)


def _reading(clause: Clause, slices: dict[Atom, Clause]) -> Clause:
    return clause.with_atoms(lambda a: replace(a, relation=slices[a].relation) if a in slices else a)


def _slices(
    clause: Clause, tables: set[str], barred: Collection[str], numbers: Iterator[int]
) -> Iterator[tuple[Atom, Clause]]:
    for atom, bound in bound_before(clause).items():
        if atom.negated or atom.relation not in tables or not bound.isdisjoint(binds(atom)):
            continue
        if leading := _leading_to(atom, clause, tables, barred):
            known = set[str]().union(*map(binds, leading))
            columns = [Var(f"s{i}.", atom.place) for i in range(len(atom.args))]
            given: list[Condition] = []
            for index, arg in enumerate(atom.args):
                if isinstance(arg, Const) or str(arg) in known:
                    known.discard(str(arg))  # Its second use in one atom is a test, which the clause makes.
                    given.append(Binding(columns[index], arg, atom.place))
            body = (*leading, *given, replace(atom, args=tuple(columns)))
            name = f"{atom.relation}<slice {next(numbers)}>"
            yield atom, Clause(name, tuple(map(Column, columns)), body, clause.place, clause.head_place)


def _leading_to(goal: Atom, clause: Clause, tables: set[str], barred: Collection[str]) -> list[Condition]:
    """Conditions of the clause that give some of the goal's variables their values, and scan no table."""
    atoms = [a for a in clause.atoms if not a.negated and a.relation not in barred and _only_joins(a)]
    lookups = [atom for atom in atoms if atom.relation in tables and atom is not goal]
    usable = {atom for atom in atoms if atom.relation not in tables}
    # `x = 1` tests with `==` if `x` has a value, and else gives one that must join exactly: 1.0 passes only the first.
    at_risk = set[str]().union(*(binds(atom) for atom in clause.atoms if atom not in usable))
    chosen = schedule(
        tuple(
            c
            for c in clause.body
            if c in usable or (isinstance(c, Binding) and (c.var.name not in at_risk or _is_no_number(c)))
        )
    )
    while (known := set[str]().union(*map(binds, chosen))).isdisjoint(binds(goal)):
        if (step := next((atom for atom in lookups if binds(atom) & known), None)) is None:
            return []
        lookups.remove(step)
        chosen.append(step)
    linked = known & binds(goal)
    for _ in chosen:
        linked.update(*(names for c in chosen if not linked.isdisjoint(names := variables(c))))
    return [c for c in chosen if not linked.isdisjoint(variables(c))]


def _only_joins(atom: Atom) -> bool:
    names = [arg.name for arg in atom.args if isinstance(arg, Var) and arg.name != WILDCARD]
    return len(names) == len(set(names)) and all(isinstance(arg, Var | Const) for arg in atom.args)


def _is_no_number(binding: Binding) -> bool:
    value: Expr = binding.value
    if binding.each:
        return False
    if isinstance(value, Chain):
        return {part for part in value.parts if isinstance(part, str)} == {"++"}
    if isinstance(value, Call):
        return value.function in _GIVE_NO_NUMBER
    return isinstance(value, Const) and isinstance(value.value, str)
