"""The job of redaction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from ucwm.errors import InputError, UcwmError
from ucwm.explaining.ruleset import TextRules
from ucwm.jobs.arguments import Facts, RuleNames
from ucwm.jobs.job import Item, Metric, TextJob
from ucwm.jobs.runtime import Runtime
from ucwm.json_text import to_json
from ucwm.records.places import Data
from ucwm.redaction.placeholders import Placeholders
from ucwm.redaction.redactor import Asked, Redactor
from ucwm.rules.documents import Document
from ucwm.text.spans import trusted

Originals: TypeAlias = Annotated[
    dict[str, str] | None, Field(description="Of an earlier answer, to number on from it.")
]


class Redaction(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    text: Any = Field(description="In the shape in which it was given.")
    originals: dict[str, str] | None = Field(
        None, description="If numbered, what each placeholder stands for."
    )
    kinds: tuple[str, ...] = Field((), exclude=True)
    """Of each thing that was hidden."""


@dataclass(frozen=True)
class RedactJob(TextJob[Redaction]):
    """A text or any JSON value, with placeholders for identifiers, secrets, people and addresses."""

    kinds: Annotated[
        RuleNames, Field(description="Extractors or gates. By default, every kind that is sensitive.")
    ] = None
    numbered: Annotated[
        bool, Field(description="Write [EMAIL_1] and so on, and say what each stands for.")
    ] = False
    keep: Annotated[RuleNames, Field(description="Kinds to leave as they are.")] = None

    route, tool, batches = "redact", "redact", False
    text_type = Any
    takes: ClassVar = {"facts": Facts, "originals": Originals}
    gives = Redaction
    metric = Metric("redactions", "Things hidden.", ("kind",))

    def rule_sets(self, runtime: Runtime) -> list[TextRules[Any]]:
        return Redactor(runtime, self.kinds, self.keep).rule_sets

    def document(self, runtime: Runtime, item: Item) -> Document:
        text = item.get("text")
        return super().document(runtime, {**item, "text": text if isinstance(text, str) else to_json(text)})

    def results(self, runtime: Runtime, items: Sequence[Item]) -> list[Redaction | UcwmError]:
        asked = list(map(self._asked, items))
        redactor = Redactor(runtime, self.kinds, self.keep)
        values = iter(redactor.redact_many([each for each in asked if isinstance(each, Asked)]))
        return [_result(next(values), each) if isinstance(each, Asked) else each for each in asked]

    def item(self, given: Any, shared: Item) -> Item:
        return {**shared, **given}

    def plain(self, result: Redaction) -> dict[str, Any]:
        return {"text": result.text} | ({} if result.originals is None else {"originals": result.originals})

    def counted(self, runtime: Runtime, result: Redaction) -> Iterable[tuple[str, ...]]:
        return ((kind,) for kind in result.kinds)

    def _asked(self, item: Item) -> Asked | InputError:
        try:
            placeholders = (
                Placeholders(item.get("originals")) if self.numbered or "originals" in item else None
            )
        except InputError as error:
            return error
        return Asked(item.get("text"), placeholders, item.get("facts"), item.get("place", Data()), hidden=[])


def _result(value: Any, asked: Asked) -> Redaction | UcwmError:
    if isinstance(value, UcwmError):
        return value
    originals = asked.placeholders and asked.placeholders.originals
    return trusted(Redaction, {"text": value, "originals": originals, "kinds": tuple(asked.hidden or ())})
