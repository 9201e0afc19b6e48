"""What a ledger holds. These models, as JSON, are the stored documents of format 1."""

from typing import Annotated, Any, Literal, TypeAlias, get_args

from pydantic import BaseModel, Field, TypeAdapter

Status: TypeAlias = Literal["unverified", "verified", "doubted", "locked", "ignored"]
STATUSES: tuple[Status, ...] = get_args(Status)


class Provenance(BaseModel):
    author: str


class Atom(BaseModel):
    """A part of a claim that can be checked by itself."""

    idx: int
    text: str
    status: Status = "unverified"
    evidence: list[str] = []


class Assessment(BaseModel):
    supporting: list[str] = []
    refuting: list[str] = []


class Hypothesis(BaseModel):
    """A rival explanation."""

    idx: int
    text: str
    assessment: Assessment = Assessment()


class _Entity(BaseModel):
    id: str
    status: Status = "unverified"
    evidence: list[str] = []
    provenance: Provenance
    created_at: str


class Claim(_Entity):
    entity_kind: Literal["claim"] = "claim"
    statement: str
    confidence: float | None = None
    depends_on: list[str] = []
    """Entity ids, and CURIEs that named no coined term at the time."""
    atoms: list[Atom] = []
    hypotheses: list[Hypothesis] = []


class Term(_Entity):
    entity_kind: Literal["term"] = "term"
    curie: str
    definition: str
    label: str | None = None
    kind_of: list[str] = []
    related_to: list[str] = []


Entity: TypeAlias = Claim | Term
ENTITY: TypeAdapter[Entity] = TypeAdapter(Annotated[Entity, Field(discriminator="entity_kind")])


class Event(BaseModel):
    """One command on one entity."""

    entity_id: str
    event_kind: str
    tx: int
    at: str
    author: str
    status: Status
    """The entity's, afterwards."""
    reason: str | None = None
    evidence: list[str] = []
    details: dict[str, Any] = {}
    """The command's other arguments, so that a definition outlives its redefinition."""


class ImportedTerm(BaseModel):
    curie: str
    label: str | None
    definition: str | None
    source: str
