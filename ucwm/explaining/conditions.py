"""A clause's tests and sums in English: which are worth a step, and what that says."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ucwm.datalog.proofs import UNKNOWN
from ucwm.datalog.syntax import (
    Atom,
    Binding,
    Chain,
    Column,
    Condition,
    Const,
    Expr,
    Filter,
    Row,
    Var,
    constant,
    variables,
)
from ucwm.explaining.steps import as_sentence, quote
from ucwm.rules.signature import is_number

_MAX_ITEMS = 5
_COMPARISONS = {
    "<": "less than ",
    "<=": "at most ",
    ">": "more than ",
    ">=": "at least ",
    "==": "",
    "!=": "anything but ",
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
            return f"So {stated(var.name, values[var.name])}."
    known = " and ".join(stated(name, values[name]) for name in names if name not in positions)
    if not known:
        return f"The rule's own test is {'met' if holds else 'not met'}."
    return f"{known[0].upper()}{known[1:]}, which {'passes' if holds else 'fails'} the rule's test."


def stated(variable: str, value: object) -> str:
    """That a variable or a field has a value, as in "the amount is 5"."""
    noun = variable.replace("_", " ") if len(variable) > 2 else "value"
    if isinstance(value, bool):
        return f"{quote(noun)} {'holds' if value else 'does not hold'}"
    if not noun.endswith("s") or noun.endswith(("ss", "us", "is")):
        return f"the {noun} is {spoken(value)}"
    return (
        f"the number of {noun} is {spoken(value)}" if is_number(value) else f"the {noun} are {spoken(value)}"
    )


def spoken(value: object) -> str:
    """A value as prose has it, where `written` is as code has it."""
    if isinstance(value, list | tuple):
        return ", ".join(map(spoken, value[:_MAX_ITEMS])) + " and more" * (len(value) > _MAX_ITEMS) or "none"
    return quote(value) if isinstance(value, str) else "unknown" if value is None else written(value)


def totals(columns: Sequence[Column], row: Row) -> str:
    """What an aggregate came to, to follow its rule's sentence."""
    counts = [
        spoken(v)
        for c, v in zip(columns, row, strict=True)
        if c.aggregate in ("count", "count_unique", "sum")
    ]
    return f" That comes to {' and '.join(counts)}." if counts else ""


def _compared(var: Var, relation: str, bound: Expr, values: Mapping[str, Any], holds: bool) -> str:
    limit = bound.value if isinstance(bound, Const) else values.get(str(bound), UNKNOWN)
    fact, need = stated(var.name, values.get(var.name, UNKNOWN)), f"{relation}{spoken(limit)}"
    if holds and not relation:
        return as_sentence(f"{fact}, as the rule asks")
    return as_sentence(f"{fact}, {'and' if holds else 'but'} the rule asks for {need}")
