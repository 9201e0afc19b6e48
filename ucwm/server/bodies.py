"""What the API takes and gives, besides the library's own models."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AliasChoices, BaseModel, ConfigDict, Discriminator, Field, Tag, model_validator
from pydantic_core import PydanticCustomError

from ucwm.limits import MAX_BATCH_TEXTS


class Body(BaseModel):
    """A misspelt field or a number in quotes is refused, never guessed at."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


_Facts: TypeAlias = Annotated[
    dict[str, Any] | None, Field(description="Rows for the relations that a rule folder declares, by name.")
]
_Now: TypeAlias = Annotated[
    str | None, Field(description="What relative dates are relative to, such as 2031-05-03T09:30.")
]
_Context: TypeAlias = Annotated[
    str | None, Field(description="Earlier text, which the text may refer back to.")
]
_Names: TypeAlias = Annotated[
    list[str] | None, Field(fail_fast=True, description="The rules to run. By default, all.")
]

TEXT_FORMS = _STRING, _OBJECT = "<string>", "<object>"
"""What pydantic calls the two forms of a batch's text, in the place of an error."""


class _Setting(Body):
    facts: _Facts = None
    now: _Now = None


class Text(_Setting):
    text: str
    context: _Context = None


class _Passage(Text):
    span_start: int | None = Field(None, description="Only the code points from here on count.")
    span_end: int | None = Field(None, description="Only the code points before here count.")


class _Texts(_Setting):
    texts: list[
        Annotated[
            Annotated[str, Tag(_STRING)] | Annotated[Text, Tag(_OBJECT)],
            Discriminator(lambda given: _OBJECT if isinstance(given, dict | Text) else _STRING),
        ]
    ] = Field(max_length=MAX_BATCH_TEXTS, fail_fast=True)


class _Extracting(Body):
    kinds: _Names = None
    day_first: bool | None = Field(None, description="How to read a date such as 03/05/2031.")


class GatesRequest(_Passage):
    gates: _Names = None


class BatchRequest(_Texts):
    gates: _Names = None


class ExtractRequest(_Extracting, _Setting):
    text: str


class ExtractBatchRequest(_Extracting, _Texts):
    pass


class ClassifyRequest(Text):
    name: str = Field(description="Of the classifier.")


class ClassifyBatchRequest(_Texts):
    name: str = Field(description="Of the classifier.")


class RedactRequest(Body):
    text: str
    kinds: _Names = Field(None, description="Extractors or gates. By default, the kinds of identifier.")
    facts: _Facts = None
    numbered: bool = Field(False, description="Write [EMAIL_1] and so on, and say what each stands for.")
    originals: dict[str, str] | None = Field(None, description="Of an earlier answer, to number on from it.")


class ExplainRequest(_Passage):
    gate_id: str = Field(
        validation_alias=AliasChoices("gate_id", "name"),
        description="A gate, an extractor or a classifier. This field may also be called `name`.",
    )
    day_first: bool | None = None
    changes: bool = Field(False, description="Add `changes`: edited texts on which the answer is another.")


class ScreenRequest(Body):
    text: str | None = None
    messages: list[Any] | None = Field(None, description="A chat, in place of `text`.")
    history: list[Any] | None = Field(
        None, description="Earlier turns: texts, or messages with `role` and `content`."
    )
    meta: dict[str, Any] | None = Field(None, description="Facts for your own routes.")
    facts: _Facts = None
    explain: bool = Field(False, description="Answer with `result` and its proof, `tree`.")

    @model_validator(mode="after")
    def _has_one_request(self) -> Self:
        if (self.text is None) == (self.messages is None):
            raise PydanticCustomError("request", "give either `text` or `messages`")
        return self


class Redaction(BaseModel):
    text: str
    originals: dict[str, str] | None = Field(
        None, description="If numbered, what each placeholder stands for."
    )


class RuleListing(BaseModel):
    name: str
    pack: str
    shipped: bool
    file: str = Field(description="As in the `location` of an explanation's steps.")
    summary: str
    datalog: str
    translation: str


class Health(BaseModel):
    status: Literal["ok", "degraded", "unavailable"]
    version: str
    fingerprint: str = Field(description="Of the gates. A screening result carries its own.")
    detail: str | None = Field(None, description="What is wrong, if anything is.")


class Refusal(BaseModel):
    detail: str = Field(description="The cause, in a sentence.")
