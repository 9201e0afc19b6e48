"""A query's job."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ucwm.jobs.job import Item, TextJob
from ucwm.jobs.runtime import Runtime
from ucwm.limits import MAX_CHARS
from ucwm.query.question import Question
from ucwm.rules.documents import Document, check_text


@dataclass(frozen=True)
class QueryJob(TextJob[Sequence[Sequence[Any]]]):
    """For each text, the rows that a `Tally` gathers into the answer."""

    script: str

    record_fields = ("facts", "now")

    def question(self, runtime: Runtime) -> Question:
        return runtime.compiled(Question.of, check_text(self.script, MAX_CHARS, "script"))

    def rule_sets(self, runtime: Runtime) -> list[Question]:
        return [self.question(runtime)]

    def item(self, given: Any, shared: Item) -> Item:
        return {**super().item(given, shared), "record": given}

    def document(self, runtime: Runtime, item: Item) -> Document:
        return self.question(runtime).with_columns(super().document(runtime, item), item.get("record"))
