"""`why`: an entity, its history, the proof of each finding about it, and what to do next."""

from ucwm.claims.catalogue import Finding, Question
from ucwm.claims.entities import Claim, Entity
from ucwm.claims.envelope import Json
from ucwm.claims.remedies import distinct, next_steps
from ucwm.claims.session import Session
from ucwm.datalog.proofs import Derivations
from ucwm.datalog.syntax import Row
from ucwm.explaining.briefs import brief
from ucwm.rules.pairs import RulePair

_STALE = "stale-cascade"


def why(session: Session, entity: Entity) -> Json:
    catalogue, store = session.catalogue, session.records.store
    question = Question(session.config, [entity.id], "why")
    findings = session.ask(question, store)
    view = session.view(entity, findings)
    results = {name: result | {"proofs": []} for name, result in view["applicable_rules"].items()}
    findings = [finding for finding in findings if finding.rule_name in results]
    for name in dict.fromkeys(finding.rule_name for finding in findings):
        rule = catalogue.rules[name]
        alone = catalogue.rule_set(name)
        account = alone.account(alone.read([(question, store)]))
        rows = sorted((row for row in account.rows(rule.linked()) if row[0] == entity.id), key=str)
        proofs = [account.why(rule.linked(), row) for row in rows]
        results[name]["proofs"] = [proof.model_dump(mode="json") for proof in proofs]
        if name == _STALE:
            results[name]["chains"] = chains = [_chain(rule, account.derivations, row) for row in rows]
            linked = dict.fromkeys(id for chain in chains for id in chain)
            results[name]["names"] = {id: _name(session.find(id)) for id in linked}
    is_open = entity.status not in ("locked", "ignored")
    remedies = [session.remedy(finding, entity) for finding in findings if is_open]
    return {
        "entity": view,
        "brief": _brief(entity, findings),
        "history": [event.model_dump() for event in session.records.history(entity.id)],
        "applicable_rules": results,
        "remediation": distinct(remedies or next_steps(entity)),
    }


def _brief(entity: Entity, findings: list[Finding]) -> str:
    standing = f"The {entity.entity_kind} is {entity.status}."
    if not findings:
        return brief("No rule objects.", standing)
    said = [f"By the rule {each.rule_name}: {each.detail.rstrip('.')}." for each in findings]
    return brief(said[0], standing, *said[1:])


def _name(entity: Entity) -> str:
    return entity.statement if isinstance(entity, Claim) else entity.curie


def _chain(rule: RulePair, derivations: Derivations, finding: Row) -> list[str]:
    """The entities that the proof of a stale finding passes through, however long it is."""
    (proof,) = derivations.support(rule.linked(), finding) or ()
    chain, doubted = [finding[0]], proof.values["doubted"]
    while chain[-1] != doubted:
        (proof,) = derivations.support(rule.linked("rests_on"), (chain[-1], doubted)) or ()
        chain.append(proof.values.get("next", doubted))
    return chain
