"""The command that puts a finding right."""

import shlex
from collections.abc import Iterable

from ucwm.claims.catalogue import Finding
from ucwm.claims.entities import Claim, Entity
from ucwm.claims.envelope import Json, step
from ucwm.claims.transitions import unverified_atoms
from ucwm.rules.pairs import RulePair

HOW_TO = "how to satisfy it"


def remedy(finding: Finding, entity: Entity, rule: RulePair) -> Json:
    id = entity.id
    # The shipped rules that blame a CURIE or another entity start their detail with it.
    culprit = shlex.quote(finding.detail.partition(" ")[0])
    match finding.rule_name:
        case "ungrounded" | "unresolved-terms" | "dangling-definition":
            return step(
                f"define {culprit} --doc TEXT", f"Define {culprit}, or import a vocabulary that has it."
            )
        case "stale-cascade":
            return step(
                f"dismiss {culprit} --evidence URI", f"Settle the doubt about {culprit}, or undoubt it."
            )
        case "lockable" if isinstance(entity, Claim) and "hypotheses" in finding.detail:
            return _next_hypothesis(entity)
        case "lockable" if "sources" in finding.detail:
            return step(f"dismiss {id} --evidence URI", "Cite a source that the claim does not yet have.")
        case "lockable":
            return step(f"dismiss {id} --evidence URI", "Verify the claim.")
        case "correlated-error":
            return step(f"dismiss {id} --evidence URI", "Cite a source that is not the author's own.")
        case "term-nonfunctional-label" if not isinstance(entity, Claim):
            again = f"define {shlex.quote(entity.curie)} --doc TEXT --label TEXT --related-to CURIE"
            return step(again, "Name the thing itself, and record the relationship with --related-to.")
        case "rule-claim-structure":
            again = "conclude '[TRIGGER] WHEN [MODE] EFFECT' --depends-on TAG"
            return step(again, "State the claim again, with [TRIGGER] and one of [MODE] or [CONFIG].")
    return step(f"explain {finding.rule_name}", _advice(rule))


def next_steps(entity: Entity) -> list[Json]:
    """What usually follows, for an entity of this status."""
    id = entity.id
    verify = step(f"dismiss {id} --evidence URI", "Verify it.")
    if atoms := unverified_atoms(entity):
        verify = step(f"atom dismiss {id} {atoms[0].idx} --evidence URI", "Verify its next atom.")
    match entity.status:
        case "unverified":
            return [verify]
        case "doubted":
            return [verify, step(f"undoubt {id}", "Withdraw the doubt.")]
        case "ignored":
            return [step(f"reopen {id}", "Take it up again.")]
        case "verified" if isinstance(entity, Claim):
            return [step(f"lock {id}", "Lock it for good, once it meets `lockable`.")]
    return []


def distinct(steps: Iterable[Json]) -> list[Json]:
    """Each command once, with the description that it first had."""
    first: dict[str, Json] = {}
    for each in steps:
        first.setdefault(each["command"], each)
    return list(first.values())


def _next_hypothesis(claim: Claim) -> Json:
    for each in claim.hypotheses:
        if not (each.assessment.supporting or each.assessment.refuting):
            assess = f"hypothesis assess {claim.id} {each.idx} --refuting TEXT"
            return step(assess, f"Weigh hypothesis {each.idx}, with --supporting or --refuting.")
    return step(f"hypothesis add {claim.id} --text TEXT", "Add a rival explanation, and then assess it.")


def _advice(rule: RulePair) -> str:
    """The first paragraph under the translation's "How to satisfy it"."""
    section = rule.translation.sections.get(HOW_TO)
    paragraph = section.text.partition("\n")[2].strip().partition("\n\n")[0] if section else ""
    return " ".join(paragraph.partition("```")[0].split()) or f"Read what `{rule.name}` asks for."
