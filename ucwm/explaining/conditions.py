"""A clause's tests and sums in English: which are worth a step, and what that says."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ucwm.datalog.proofs import UNKNOWN
from ucwm.datalog.syntax import Atom, Binding, Chain, Condition, Const, Expr, Filter, Var, constant, variables

_COMPARISONS = {
    "<": "less than ",
    "<=": "at most ",
    ">": "more than ",
    ">=": "at least ",
    "==": "",
    "!=": "other than ",
}


def written(value: object) -> str:
    text = repr(value) if value is UNKNOWN or isinstance(value, bytes) else constant(value)
    return text if len(text) <= 80 else f"{text[:79]}…"


def position_variables(body: Sequence[Condition], columns: Mapping[str, Sequence[int]]) -> set[str]:
    """Those that stand in a position's column, or are worked out from such alone."""
    atoms = (each for each in body if isinstance(each, Atom))
    found = {str(atom.args[column]) for atom in atoms for column in columns.get(atom.relation, ())}
    for each in body:
        if isinstance(each, Binding) and variables(each.value) and found.issuperset(variables(each.value)):
            found.add(each.var.name)
    return found


def is_worth_a_step(condition: Condition, positions: Collection[str]) -> bool:
    """Not a binding that only gives a name to a value or finds a position. Those show in the rows."""
    if not isinstance(condition, Binding):
        return True
    return not (isinstance(condition.value, Const | Var) or condition.var.name in positions)


def said(
    condition: Binding | Filter, values: Mapping[str, Any], holds: bool, positions: Collection[str]
) -> str:
    names = [name for name in variables(condition) if name in values and not name.endswith(".")]
    if names and all(name in positions for name in names):
        return (
            "The words stand where they must."
            if holds
            else "The words are there, but not where they must be."
        )
    match condition:
        case Filter(test=Chain(parts=(Var() as var, str() as sign, Const() | Var() as bound))) if (
            sign in _COMPARISONS
        ):
            return _compared(var, _COMPARISONS[sign], bound, values, holds)
        case Binding(var=var, value=Const() | Var() as bound, each=False) if var.name in values:
            return _compared(var, "", bound, values, holds)
        case Binding(var=var) if holds and var.name in names:
            return f"So the {_noun(var.name)} is {written(values[var.name])}."
    known = " and ".join(
        f"the {_noun(name)} is {written(values[name])}" for name in names if name not in positions
    )
    return f"This test {'holds' if holds else 'fails'}{', as ' * bool(known)}{known}."


def _compared(var: Var, relation: str, bound: Expr, values: Mapping[str, Any], holds: bool) -> str:
    limit = bound.value if isinstance(bound, Const) else values.get(str(bound), UNKNOWN)
    link = "which is" if holds else "and must be"
    return f"The {_noun(var.name)} is {written(values.get(var.name, UNKNOWN))}, {link} {relation}{written(limit)}."


def _noun(variable: str) -> str:
    return variable.replace("_", " ") if len(variable) > 2 else f"value {variable}"
