"""An entity as commands show it: what is stored, and what the rules make of it now."""

from collections.abc import Iterable, Sequence

from ucwm.claims.catalogue import Finding
from ucwm.claims.config import Config
from ucwm.claims.entities import Entity
from ucwm.claims.envelope import Json
from ucwm.claims.severities import policy

ASSESSMENTS = {"stale": "stale-cascade", "unresolved-term": "unresolved-terms"}
"""Each derived assessment, and the rule whose findings it stands for."""


def entity_view(entity: Entity, findings: Sequence[Finding], rules: Iterable[str], config: Config) -> Json:
    details: dict[str, list[str]] = {
        name: []
        for name in rules
        if entity.entity_kind in policy(name).kinds and policy(name).enabled(config)
    }
    for finding in findings:
        details.get(finding.rule_name, []).append(finding.detail)
    exempt = entity.status in ("locked", "ignored")
    return entity.model_dump() | {
        "derived_assessments": [name for name, rule in ASSESSMENTS.items() if details[rule] and not exempt],
        "applicable_rules": {name: _result(name, found) for name, found in details.items()},
    }


def _result(name: str, details: list[str]) -> Json:
    """A rule that nothing can soften is a gate. Any other is a flag."""
    if policy(name).default == "always strict":
        return {"rule_kind": "gate", "met": not details, "unmet": details}
    return {"rule_kind": "flag", "flagged": bool(details)} | (
        {"detail": "; ".join(details)} if details else {}
    )
