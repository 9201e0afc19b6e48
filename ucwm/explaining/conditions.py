"""A clause's tests and sums in English: which are worth a step, and what that says."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import Any, cast

from ucwm.datalog.proofs import UNKNOWN
from ucwm.datalog.syntax import (
    Atom,
    Binding,
    Call,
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
from ucwm.explaining.phrases import listed
from ucwm.explaining.steps import as_sentence, quote
from ucwm.rules.signature import is_number

MET = " is met."
"""How the sentence ends of a test that holds, and that there is no better way to say."""
_MAX_ITEMS = 5
_COMPARISONS = {
    "<": "less than ",
    "<=": "at most ",
    ">": "more than ",
    ">=": "at least ",
    "==": "",
    "!=": "anything but ",
}
_PREDICATES = {
    "is_in": "is one of",
    "starts_with": "starts with",
    "ends_with": "ends with",
    "str_includes": "contains",
    "regex_matches": "matches",
}
_TOTALS = ("count", "count_unique", "sum")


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
    if is_about_positions(condition, values, positions):
        return "The words stand where they must." if holds else "The words are too near or too far apart."
    match condition:
        case Filter(test=Chain(parts=(Var() as var, str() as sign, Const() | Var() as bound))) if (
            sign in _COMPARISONS
        ):
            return _compared(var, _COMPARISONS[sign], bound, values, holds)
        case Binding(var=var, value=Const() | Var() as bound, each=False) if var.name in values:
            return _compared(var, "", bound, values, holds)
        case Binding(var=var) if holds and var.name in names:
            return f"So {stated(var.name, values[var.name])}."
    known = listed([stated(name, values[name]) for name in names if name not in positions])
    demand = _demand(condition.test) if isinstance(condition, Filter) else None
    if known and demand:
        return as_sentence(f"{known}, {'and' if holds else 'but'} the rule asks that {demand}")
    outcome = f"the condition on line {condition.place.line} is {'met' if holds else 'not met'}"
    return as_sentence(f"{known}, so {outcome}" if known else outcome)


def is_about_positions(condition: Condition, values: Mapping[str, Any], positions: Collection[str]) -> bool:
    names = [name for name in variables(condition) if name in values and not name.endswith(".")]
    return bool(names) and all(name in positions for name in names)


def _demand(test: Expr) -> str | None:
    """A test as a statement, if it is one of those that are easily said."""
    match test:
        case Chain(parts=(left, str() as sign, right)) if sign in _COMPARISONS:
            sides = _term(left), _term(right)
            return f"{sides[0]} is {_COMPARISONS[sign]}{sides[1]}" if all(sides) else None
        case Call(function=name, args=(left, right)) if name in _PREDICATES:
            sides = _term(left), _term(right)
            return f"{sides[0]} {_PREDICATES[name]} {sides[1]}" if all(sides) else None
        case Chain(parts=parts) if "(" not in parts and ("&&" in parts) != ("||" in parts):
            sign = "&&" if "&&" in parts else "||"
            groups = (
                tuple(group) for is_sign, group in groupby(parts, lambda part: part == sign) if not is_sign
            )
            demands = [
                _demand(Chain(each, test.place) if each[1:] else cast(Expr, each[0])) for each in groups
            ]
            said = [each for each in demands if each]
            return listed(said, "and" if sign == "&&" else "or") if said == demands else None
    return None


def _term(term: Expr | str) -> str | None:
    match term:
        case Const():
            return spoken(term.value)
        case Var():
            return f"the {_noun(term.name)}"
        case Call(function="length", args=(Var() as var,)):
            return f"the length of {_term(var)}"
        case Call(function="list", args=items) if all(isinstance(each, Const) for each in items):
            return spoken([each.value for each in items if isinstance(each, Const)])
    return None


def _noun(variable: str) -> str:
    return variable.replace("_", " ") if len(variable) > 2 else "value"


def stated(variable: str, value: object) -> str:
    """That a variable or a field has a value, as in "the amount is 5"."""
    noun = _noun(variable)
    if isinstance(value, bool):
        return f"{quote(noun)} {'holds' if value else 'does not hold'}"
    if not noun.endswith("s") or noun.endswith(("ss", "us", "is")):
        return f"the {noun} is {spoken(value)}"
    return (
        f"the number of {noun} is {spoken(value)}" if is_number(value) else f"the {noun} are {spoken(value)}"
    )


def spoken(value: object) -> str:
    """A value as prose has it, where `written` is as code has it."""
    if isinstance(value, float) and round(value, 6) != value and abs(value) > 1e-3:
        return f"about {round(value, 4)}" if math.isfinite(value) else written(value)
    if isinstance(value, list | tuple):
        return ", ".join(map(spoken, value[:_MAX_ITEMS])) + " and more" * (len(value) > _MAX_ITEMS) or "none"
    return quote(value) if isinstance(value, str) else "unknown" if value is None else written(value)


def with_totals(sentence: str, columns: Sequence[Column], row: Row) -> str:
    """An aggregate's sentence, with what it came to. "How many A, and how many B" gets each number in its place."""
    totals = [
        spoken(value) for column, value in zip(columns, row, strict=True) if column.aggregate in _TOTALS
    ]
    parts = sentence.rstrip(".").split(", and ")
    if len(totals) < 2:
        return f"{sentence} Here it is {totals[0]}." if totals else sentence
    if len(parts) == len(totals):
        return ", and ".join(f"{part} ({total})" for part, total in zip(parts, totals, strict=True)) + "."
    return f"{sentence} Here those are {listed(totals)}, in that order."


def _compared(var: Var, relation: str, bound: Expr, values: Mapping[str, Any], holds: bool) -> str:
    limit = bound.value if isinstance(bound, Const) else values.get(str(bound), UNKNOWN)
    fact, need = stated(var.name, values.get(var.name, UNKNOWN)), f"{relation}{spoken(limit)}"
    if holds and not relation:
        return as_sentence(f"{fact}, as the rule asks")
    return as_sentence(f"{fact}, {'and' if holds else 'but'} the rule asks for {need}")
