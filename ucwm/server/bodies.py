"""What the API takes and gives, besides the library's own models."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    create_model,
    model_validator,
)
from pydantic_core import PydanticCustomError

from ucwm.jobs.arguments import Context, DayFirst, Facts, Now, SpanEnd, SpanStart
from ucwm.jobs.job import TextJob
from ucwm.limits import MAX_BATCH_TEXTS


class Body(BaseModel):
    """A misspelt field or a number in quotes is refused, never guessed at."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


TEXT_FORMS = _STRING, _OBJECT = "<string>", "<object>"
"""What pydantic calls the two forms of a batch's text, in the place of an error."""


class Text(Body):
    text: str
    context: Context = None
    facts: Facts = None
    now: Now = None


_Texts: TypeAlias = Annotated[
    list[
        Annotated[
            Annotated[str, Tag(_STRING)] | Annotated[Text, Tag(_OBJECT)],
            Discriminator(lambda given: _OBJECT if isinstance(given, dict | Text) else _STRING),
        ]
    ],
    Field(max_length=MAX_BATCH_TEXTS, fail_fast=True),
]
_OF_ONE_TEXT = ("context", "span_start", "span_end")


def request_for(job: type[TextJob[Any]], batch: bool) -> type[Body]:
    """The body that asks for a job, on one text or on a `batch` of them."""
    fields: dict[str, Any] = {"texts": (_Texts, ...)} if batch else {"text": (job.text_type, ...)}
    fields |= {name: each for name, each in job.arguments().items() if not (batch and name in _OF_ONE_TEXT)}
    return create_model(f"{job.route.title()}{'Batch' * batch}Request", __base__=Body, **fields)


class ExplainRequest(Text):
    gate_id: str = Field(
        validation_alias=AliasChoices("gate_id", "name"),
        description="A gate, an extractor or a classifier. This field may also be called `name`.",
    )
    span_start: SpanStart = None
    span_end: SpanEnd = None
    day_first: DayFirst = None
    changes: bool = Field(False, description="Add `changes`: edited texts on which the answer is another.")


class ScreenRequest(Body):
    text: str | None = None
    messages: list[Any] | None = Field(None, description="A chat, in place of `text`.")
    history: list[Any] | None = Field(
        None, description="Earlier turns: texts, or messages with `role` and `content`."
    )
    meta: dict[str, Any] | None = Field(None, description="Facts for your own routes.")
    facts: Facts = None
    explain: bool = Field(False, description="Answer with `result` and its proof, `tree`.")

    @model_validator(mode="after")
    def _has_one_request(self) -> Self:
        if (self.text is None) == (self.messages is None):
            raise PydanticCustomError("request", "give either `text` or `messages`")
        return self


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
