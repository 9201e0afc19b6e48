"""When each rule runs, and whether what it finds is a warning or a refusal."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from ucwm.claims.config import Config

Severity: TypeAlias = Literal["warn", "strict"]

_CLAIM, _TERM, _BOTH = ("claim",), ("term",), ("claim", "term")


class Policy(NamedTuple):
    default: Literal["warn", "by mode", "always strict"] = "warn"
    kinds: tuple[str, ...] = _BOTH
    """The entities whose views show the rule."""
    verbs: tuple[str, ...] | None = None
    """None for every verb that changes an entity."""
    only_reports_on: tuple[str, ...] = ()
    """The kinds of entity for which it never holds up a verb."""
    enabled: Callable[[Config], bool] = lambda config: True

    def runs_on(self, verb: str, kind: str) -> bool:
        return kind in self.kinds and kind not in self.only_reports_on and verb in (self.verbs or [verb])


# In the order in which they are reported. Projects' rules follow, with the default `Policy`.
SHIPPED = {
    "ungrounded": Policy("by mode", _CLAIM, ("conclude", "atom define")),
    "unresolved-terms": Policy("always strict", _BOTH, ("dismiss",)),
    "dangling-definition": Policy("always strict", _TERM, ("define",)),
    "stale-cascade": Policy("always strict", _BOTH, ("dismiss", "lock"), only_reports_on=_TERM),
    "lockable": Policy("always strict", _CLAIM, ("lock",)),
    "correlated-error": Policy("warn", _CLAIM, ("dismiss", "lock")),
    "term-nonfunctional-label": Policy(
        "warn", _TERM, ("define",), enabled=lambda config: config.rules.term_nonfunctional.enabled
    ),
    "rule-claim-structure": Policy(
        "warn",
        _CLAIM,
        ("conclude", "dismiss", "lock"),
        enabled=lambda config: config.rules.rule_claim_structure.enabled,
    ),
}


def policy(name: str) -> Policy:
    return SHIPPED.get(name, Policy())


def severity(name: str, config: Config) -> Severity:
    default = policy(name).default
    if default == "always strict" or name in config.rules.strict:
        return "strict"
    follows_mode = default == "by mode" and name not in config.rules.warn
    return "strict" if follows_mode and config.project.mode == "strict" else "warn"
