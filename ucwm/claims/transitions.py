"""How each verb changes an entity, in place, and which moves are refused before any rule is asked."""

from collections.abc import Sequence
from typing import TypeVar

from ucwm.claims.entities import Atom, Claim, Entity, Hypothesis, Status
from ucwm.claims.envelope import LedgerError, step

_Part = TypeVar("_Part", Atom, Hypothesis)


def require_open(entity: Entity) -> None:
    """Nothing changes a locked entity, and only `reopen` an ignored one."""
    remedies = {
        "locked": step(
            f"conclude STATEMENT --depends-on {entity.id}", "A lock is for good: record a new claim."
        ),
        "ignored": step(f"reopen {entity.id}", "Reopen it first."),
    }
    if remedy := remedies.get(entity.status):
        code = f"{entity.entity_kind}-{entity.status}"
        raise LedgerError(code, f"{entity.id} is {entity.status}", remedy, entity_id=entity.id)


def _open_claim(entity: Entity, purpose: str) -> Claim:
    if not isinstance(entity, Claim):
        raise LedgerError(
            "wrong-entity-kind",
            f"{entity.curie} is a term, and only a claim can {purpose}",
            step("list", "Find the claim that you meant."),
            entity_id=entity.id,
        )
    require_open(entity)
    return entity


def trust(entity: Entity, atom: int | None) -> None:
    if atom is None:
        _move(entity, "trust", ("unverified", "verified"), "doubted")
        return
    claim = _open_claim(entity, "have atoms")
    part = _part(claim, claim.atoms, atom, "atom")
    if part.status == "doubted":
        raise _invalid(claim, f"atom {atom} of {claim.id} is already doubted")
    part.status = claim.status = "doubted"


def dismiss(entity: Entity, evidence: Sequence[str], atoms: Sequence[int]) -> None:
    if atoms:
        claim = _open_claim(entity, "have atoms")
        for part in (_part(claim, claim.atoms, idx, "atom") for idx in atoms):
            part.status, part.evidence = "verified", _joined(part.evidence, evidence)
        if not unverified_atoms(claim):
            claim.status = "verified"
        return
    require_open(entity)
    if pending := unverified_atoms(entity):
        remedies = [
            (atom, step(f"atom dismiss {entity.id} {atom.idx} --evidence URI", f"Verify atom {atom.idx}."))
            for atom in pending
        ]
        raise LedgerError(
            "atoms-incomplete",
            f"{entity.id} has atoms that are not verified: {', '.join(str(atom.idx) for atom in pending)}",
            *(remedy for _, remedy in remedies),
            entity_id=entity.id,
            unmet_clauses=[
                {"clause": f"atom {atom.idx} is {atom.status}", "fix": remedy["command"]}
                for atom, remedy in remedies
            ],
        )
    entity.status, entity.evidence = "verified", _joined(entity.evidence, evidence)


def undoubt(entity: Entity) -> None:
    _move(entity, "undoubt", ("doubted",), "unverified")
    _lift_doubts(entity)


def lock(entity: Entity) -> None:
    """Whether the claim is ready, its status included, is for `lockable` to say."""
    _open_claim(entity, "be locked").status = "locked"


def ignore(entity: Entity) -> None:
    _move(entity, "ignore", ("unverified", "verified", "doubted"), "ignored")


def reopen(entity: Entity) -> None:
    if entity.status != "ignored":
        require_open(entity)
        raise _invalid(entity, f"{entity.id} is {entity.status}, and `reopen` takes only what is ignored")
    entity.status = "unverified"
    _lift_doubts(entity)


def add_atom(entity: Entity, text: str) -> None:
    claim = _open_claim(entity, "have atoms")
    claim.atoms.append(Atom(idx=len(claim.atoms), text=text))
    if claim.status == "verified":
        claim.status = "unverified"


def add_hypothesis(entity: Entity, text: str) -> None:
    claim = _open_claim(entity, "have hypotheses")
    claim.hypotheses.append(Hypothesis(idx=len(claim.hypotheses), text=text))


def assess(entity: Entity, idx: int, supporting: Sequence[str], refuting: Sequence[str]) -> None:
    claim = _open_claim(entity, "have hypotheses")
    assessment = _part(claim, claim.hypotheses, idx, "hypothesis").assessment
    assessment.supporting = _joined(assessment.supporting, supporting)
    assessment.refuting = _joined(assessment.refuting, refuting)


def _move(entity: Entity, verb: str, sources: Sequence[Status], to: Status) -> None:
    require_open(entity)
    if entity.status not in sources:
        allowed = " or ".join(sources)
        raise _invalid(entity, f"{entity.id} is {entity.status}, and `{verb}` takes only what is {allowed}")
    entity.status = to


def _lift_doubts(entity: Entity) -> None:
    """A doubted atom means a doubted claim, so the doubts go together."""
    for atom in unverified_atoms(entity):
        atom.status = "unverified"


def unverified_atoms(entity: Entity) -> list[Atom]:
    return [atom for atom in entity.atoms if atom.status != "verified"] if isinstance(entity, Claim) else []


def _part(claim: Claim, parts: Sequence[_Part], idx: int, what: str) -> _Part:
    if idx not in range(len(parts)):
        known = f"they run from 0 to {len(parts) - 1}" if parts else "it has none"
        look = step(f"show {claim.id}", f"See each {what} with its number.")
        message = f"{claim.id} has no {what} {idx!r}: {known}"
        raise LedgerError(f"{what}-not-found", message, look, entity_id=claim.id)
    return parts[int(idx)]


def _invalid(entity: Entity, message: str) -> LedgerError:
    look = step(f"show {entity.id} --history", "See how it came to have its status.")
    return LedgerError("invalid-transition", message, look, entity_id=entity.id)


def _joined(old: Sequence[str], new: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*old, *new]))
