"""The rules that find only what is needed to prove some rows: their instances, those of their premises, and so on.

Each rule gains a rule of its `wanted` rows. The goals bound those rules' extents, so the pruner leaves out most facts.
"""

from collections.abc import Iterator, Mapping, Sequence

from ucwm.datalog.program import Input, Program
from ucwm.datalog.syntax import (
    WILDCARD,
    Atom,
    Binding,
    Call,
    Clause,
    Column,
    Condition,
    Const,
    Expr,
    Var,
    numbered,
)
from ucwm.datalog.templates import PICKS_ONE, Template

GOALS = "<goals>"
"""The input that holds the rows to prove."""
MAX_CONTRIBUTORS = 8
"""Of each clause of an aggregate such as `count`. The rest are only counted."""


def wanted(relation: str) -> str:
    return f"{relation}<wanted>"


def kept(template: Template, templates: Mapping[str, Sequence[Template]]) -> str:
    """The rule whose rows are the instances to return, with a column for each of `template.names()`."""
    relation = template.clause.relation
    return f"{relation}<instances {templates[relation].index(template)}>"


def counted(instances: str) -> str:
    """Beside a `kept` rule that may leave out contributors: each group's key, and how many instances it has."""
    return f"{instances}<counted>"


def towards(program: Program, root: str, templates: Mapping[str, Sequence[Template]]) -> Program:
    """`program`, with the `wanted` and `kept` rules for everything that a proof of `root` can rest on."""
    first = program.rules[root][0]
    columns = numbered(len(first.columns))
    clauses = [_rule(wanted(root), columns, [_atom(n, columns, first) for n in (GOALS, root)], first)]
    recursive = program.recursive()
    reached = [root]
    for name in reached:
        for template in templates[name]:
            instances = kept(template, templates)
            clauses += _instances(template, instances, name in recursive)
            for atom in template.body:
                if isinstance(atom, Atom) and not atom.negated and atom.relation in program.rules:
                    reached += [atom.relation] * (atom.relation not in reached)
                    clauses.append(_premises(template, instances, atom))
    rules = {name: list(own) for name, own in program.rules.items()}
    for clause in clauses:
        rules.setdefault(clause.relation, []).append(clause)
    return Program({**program.inputs, GOALS: Input(GOALS, tuple(columns))}, rules)


def _instances(template: Template, name: str, is_recursive: bool) -> Iterator[Clause]:
    clause, names = template.clause, template.names()
    aggregates = [column.aggregate for column in clause.columns if column.aggregate]
    has_witness = len(aggregates) <= 1 and all(each in PICKS_ONE for each in aggregates)
    head = [c.var.name if has_witness or not c.aggregate else WILDCARD for c in clause.columns]
    keys = [each for each in dict.fromkeys(head) if each != WILDCARD]
    goal, found = _atom(wanted(clause.relation), head, clause), f"{name}<found>"
    if is_recursive:
        # Wanted rows come a few in each round, so the instances are found once, and looked up by their heads.
        by_head = list(dict.fromkeys([*keys, *names]))
        yield _rule(found, by_head, template.body, clause)
        yield _rule(name, names, [goal, _atom(found, by_head, clause)], clause)
    elif has_witness and len(keys) == len(names):
        # The goal comes last: a value that a variable has already would turn `x = 1` into a test, which 1.0 passes.
        yield _rule(name, names, [*template.body, goal], clause)
    else:
        yield _rule(found, names, [*template.body, goal], clause)
        yield from _first_few(template, found, name, head, 1 if has_witness else MAX_CONTRIBUTORS)


def _first_few(template: Template, found: str, name: str, head: list[str], limit: int) -> Iterator[Clause]:
    """A flag or a count may have an instance for every word of the text."""
    clause, names, place = template.clause, template.names(), template.clause.place
    key, row, rows, total = _vars(["key.", "row.", "rows.", "total."], clause)
    few, picked = f"{name}<few>", f"{name}<picked>"
    each = _atom(found, names, clause), Binding(row, Call("list", _vars(names, clause), place), place)
    group = Binding(key, Call("list", _vars([n for n in head if n != WILDCARD], clause), place), place)
    columns = Column(key), Column(row, "collect", (Const(limit, place),)), Column(row, "count")
    yield Clause(few, columns, (*each, group), place, place)
    chosen = Atom(few, (key, rows, total), place)
    yield _rule(picked, [row.name], [chosen, Binding(row, rows, place, each=True)], clause)
    # Taking the values from `found`, and not out of the list, keeps their extents.
    yield _rule(name, names, [*each, Atom(picked, (row,), place)], clause)
    if limit > 1:
        yield _rule(counted(name), [key.name, total.name], [chosen], clause)


def _premises(template: Template, instances: str, atom: Atom) -> Clause:
    clause = template.clause
    columns = [f"w{i}." for i in range(len(atom.args))]
    values = (
        Binding(var, arg, atom.place) for var, arg in zip(_vars(columns, clause), atom.args, strict=True)
    )
    return _rule(
        wanted(atom.relation), columns, [_atom(instances, template.names(), clause), *values], clause
    )


def _rule(name: str, columns: Sequence[str], body: Sequence[Condition], like: Clause) -> Clause:
    return Clause(name, tuple(map(Column, _vars(columns, like))), tuple(body), like.place, like.head_place)


def _atom(relation: str, names: Sequence[str], like: Clause) -> Atom:
    args: tuple[Expr, ...] = _vars(names, like)
    return Atom(relation, args, like.head_place)


def _vars(names: Sequence[str], like: Clause) -> tuple[Var, ...]:
    return tuple(Var(name, like.head_place) for name in names)
