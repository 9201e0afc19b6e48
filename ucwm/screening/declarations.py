"""What a screening rule declares beside its `?`: a priority, and perhaps a target, a reply and an override."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from ucwm.datalog.syntax import Call, Const
from ucwm.diagnostics import Diagnostic, Place
from ucwm.rules.pairs import RulePair

OVERRIDES = ("always", "if_severe", "context_dependent", "never", "output_audit", "audit_required")
_MAX_PRIORITY = 1_000_000


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


# Each declaration's test, what the test asks for, and a sample.
_FORMS: dict[str, tuple[Callable[[Any], bool], str, str]] = {
    "priority": (
        lambda value: type(value) is int and value <= _MAX_PRIORITY,
        f"one whole number from 0 to {_MAX_PRIORITY:,}",
        "priority[value] <- [[650]];",
    ),
    "target": (_is_text, "one string", "target[name] <- [['calculator']];"),
    "reply": (_is_text, "one string", "reply[text] <- [['We open at nine.']];"),
    "enforcement": (
        OVERRIDES.__contains__,
        f"one of {', '.join(OVERRIDES)}",
        "enforcement[override] <- [['always']];",
    ),
}
DECLARATIONS = tuple(_FORMS)


class Declared(NamedTuple):
    pair: RulePair
    priority: int
    reply: str | None = None
    enforcement: str | None = None


def declared(pair: RulePair) -> Declared:
    """For a rule that has passed `check_declarations`. Its target is left to Datalog, which may work it out."""
    return Declared(pair, **{name: stated(pair, name) for name in Declared._fields[1:]})


def stated(pair: RulePair, name: str) -> Any:
    """The value of a declaration, if it is there, constant and valid."""
    match pair.script.rules.get(name):
        case [clause] if len(clause.columns) == 1 and _FORMS[name][0](value := _only_value(clause.rows)):
            return value
    return None


def check_declarations(pair: RulePair) -> Iterator[Diagnostic]:
    for name, (_, expected, sample) in _FORMS.items():
        match pair.script.rules.get(name):
            case [clause, *_] if stated(pair, name) is None and (name != "target" or clause.rows is not None):
                message = f"`{name}` must be a constant rule that holds {expected}"
                yield Diagnostic("declaration", message, clause.place, f"write it as `{sample}`")
            case None if name == "priority":
                advice = f"add `{sample}`; the lowest goes first, and the shipped rules have 100 to 700"
                yield Diagnostic(
                    "declaration", f"`{pair.name}` has no priority", Place(pair.script.source), advice
                )


def check_priorities(pairs: Iterable[RulePair]) -> Iterator[Diagnostic]:
    holders: dict[int, RulePair] = {}
    for pair in sorted(pairs, key=lambda each: not each.shipped):
        priority = stated(pair, "priority")
        if priority is not None and (holder := holders.setdefault(priority, pair)) is not pair:
            yield Diagnostic(
                "priority",
                f"`{holder.name}` and `{pair.name}` both have priority {priority}",
                pair.script.rules["priority"][0].place,
                "give each rule its own priority; the lowest goes first",
            )


def _only_value(rows: object) -> object:
    match rows:
        case Call(function="list", args=(Call(function="list", args=(Const(value=value),)),)):
            return value
    return None
