"""What a screening rule declares beside its `?`: a priority, and perhaps a target, a reply and an override."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from ucwm.datalog.syntax import Call, Const
from ucwm.diagnostics import Diagnostic, Place
from ucwm.rules.rulebook import RulePair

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
    target: str | None = None
    reply: str | None = None
    enforcement: str | None = None


def read_declarations(pair: RulePair, problems: list[Diagnostic]) -> Declared | None:
    """None if the rule has no usable priority."""
    values: dict[str, Any] = {}
    for name, (is_valid, expected, sample) in _FORMS.items():
        match pair.script.rules.get(name):
            case [clause] if len(clause.columns) == 1 and is_valid(value := _only_value(clause.rows)):
                values[name] = value
            case [clause, *_]:
                message = f"`{name}` must be a constant rule that holds {expected}"
                problems.append(Diagnostic("declaration", message, clause.place, f"write it as `{sample}`"))
            case _ if name == "priority":
                advice = f"add `{sample}`; the lowest goes first, and the shipped rules have 100 to 700"
                message = f"`{pair.name}` has no priority"
                problems.append(Diagnostic("declaration", message, Place(pair.script.source), advice))
    return Declared(pair, **values) if "priority" in values else None


def check_priorities(rules: Iterable[Declared]) -> Iterator[Diagnostic]:
    holders: dict[int, RulePair] = {}
    for rule in sorted(rules, key=lambda each: not each.pair.shipped):
        if (holder := holders.setdefault(rule.priority, rule.pair)) is not rule.pair:
            yield Diagnostic(
                "priority",
                f"`{holder.name}` and `{rule.pair.name}` both have priority {rule.priority}",
                rule.pair.script.rules["priority"][0].place,
                "give each rule its own priority; the lowest goes first",
            )


def _only_value(rows: object) -> object:
    match rows:
        case Call(function="list", args=(Call(function="list", args=(Const(value=value),)),)):
            return value
    return None
