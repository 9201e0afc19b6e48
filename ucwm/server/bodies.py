"""What the API takes and gives, besides the library's own models."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from ucwm.limits import MAX_BATCH_TEXTS


class Body(BaseModel):
    """A misspelt field or a number in quotes is refused, never guessed at."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class _Passage(Body):
    text: str
    context: str | None = Field(None, description="Earlier text, which the text may refer back to.")
    span_start: int | None = Field(None, description="Only the code points from here on count.")
    span_end: int | None = Field(None, description="Only the code points before here count.")


class GatesRequest(_Passage):
    gates: list[str] | None = Field(None, fail_fast=True, description="The gates to run. By default, all.")


class BatchRequest(Body):
    texts: list[str] = Field(max_length=MAX_BATCH_TEXTS, fail_fast=True)
    gates: list[str] | None = Field(None, fail_fast=True, description="The gates to run. By default, all.")


class ExplainRequest(_Passage):
    gate_id: str


class ScreenRequest(Body):
    text: str
    history: list[Any] | None = Field(
        None, description="Earlier turns: texts, or messages with `role` and `content`."
    )
    meta: dict[str, Any] | None = Field(None, description="Facts for your own routes.")


class RuleListing(BaseModel):
    name: str
    pack: str
    shipped: bool
    file: str = Field(description="As in the `location` of an explanation's steps.")
    summary: str
    datalog: str
    translation: str


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    version: str
    fingerprint: str = Field(description="Of the gates. A screening result carries its own.")


class Refusal(BaseModel):
    detail: str = Field(description="The cause, in a sentence.")
