"""What a run over a corpus needs from a pack: the results of some texts, and each result as rows."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from ucwm.classify.results import Classification
from ucwm.engine import Engine
from ucwm.errors import InputError, UcwmError
from ucwm.extract.redaction import Placeholders, redacted
from ucwm.extract.ruleset import Extraction, Extractors
from ucwm.gates.signals import Signals
from ucwm.records import Record
from ucwm.records.record import spellings
from ucwm.text.spans import Span

Result = TypeVar("Result")

SPANS = [{"start": int, "end": int, "text": str}]
"""A column's type is `str`, `int`, `float`, `bool`, a list of one type, a dict of types, or None for any."""


class Task(ABC, Generic[Result]):
    """It must pickle, to reach a worker or a Ray actor."""

    shows_text: ClassVar[bool] = True

    @property
    @abstractmethod
    def fingerprint(self) -> str: ...

    @property
    @abstractmethod
    def options(self) -> Mapping[str, Any]:
        """All else that decides the output. A run is resumed only with the same."""

    @abstractmethod
    def results(self, items: Iterable[Any], workers: int = 1) -> Iterable[Result | UcwmError]: ...

    @abstractmethod
    def columns(self, flat: bool) -> dict[str, Any]:
        """The name and type of each. `flat` is for a table; otherwise a row is a JSON object."""

    @abstractmethod
    def rows(self, result: Result, flat: bool) -> Iterable[Sequence[Any]]:
        """A value for each column."""

    @abstractmethod
    def item(self, record: Record, column: str) -> Any:
        """What `results` takes for a record."""

    def carried(self, record: Record, column: str) -> Mapping[str, Any]:
        """The record's fields that go into the output."""
        return record.others

    def instead(self, error: UcwmError) -> Result | None:
        """What to write for a record that failed. By default it is left out."""
        return None


def json_field(record: Record, name: str) -> Any:
    """A field that may hold a list or a mapping. A table's cell holds it as JSON."""
    value = next((record.others[each] for each in spellings(name, record.others)), None)
    return parse_json(value.strip() or "null", f"`{name}`") if isinstance(value, str) else value


def parse_json(text: str, what: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{what} is not valid JSON: {error}") from None


def plain_spans(spans: Iterable[Span]) -> list[dict[str, Any]]:
    return [{"start": span.start, "end": span.end, "text": span.text} for span in spans]


@dataclass(frozen=True)
class EngineTask(Task[Result]):
    engine: Engine
    names: tuple[str, ...]
    facts: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    """For every text. A record's own `facts` are laid over them."""

    @property
    def fingerprint(self) -> str:
        return self.engine.fingerprint

    @property
    def options(self) -> Mapping[str, Any]:
        own = {name: getattr(self, name) for name in self.__dataclass_fields__ if name != "engine"}
        return {"task": type(self).__name__, **own}

    def item(self, record: Record, column: str) -> Any:
        text = record.text(column)
        own = json_field(record, "facts") if self.engine._rulebook.facts else None
        return {
            "text": text,
            "facts": {**self.facts, **own} if isinstance(own, Mapping) else own or self.facts,
        }


class GateTask(EngineTask[Signals]):
    def results(self, items: Iterable[Any], workers: int = 1) -> Iterable[Signals | UcwmError]:
        return self.engine.evaluate_many(items, self.names, workers=workers, errors="return")

    def columns(self, flat: bool) -> dict[str, Any]:
        if not flat:
            return {"fingerprint": str, "gates": None}
        columns: dict[str, Any] = {"row": None, "text": None, "file": None, "error": None, "fingerprint": str}
        for gate in self.names:
            own = {gate: bool, f"{gate}_confidence": float, f"{gate}_spans": SPANS}
            for twice in own.keys() & columns.keys():
                raise InputError(
                    f"a table would have two columns named `{twice}`; rename that gate, or leave it out"
                )
            columns |= own
        return {name: kind for name, kind in columns.items() if kind}

    def rows(self, result: Signals, flat: bool) -> Iterable[Sequence[Any]]:
        if not flat:
            return [(self.fingerprint, result.model_dump())]
        own = (
            (each.activated, each.confidence, plain_spans(each.evidence_spans)) for each in result.values()
        )
        return [[self.fingerprint, *(value for values in own for value in values)]]


class ClassifyTask(EngineTask[Classification]):
    """A table has the label's own score, and JSON has every label's."""

    def results(self, items: Iterable[Any], workers: int = 1) -> Iterable[Classification | UcwmError]:
        return self.engine.classify_many(items, self.names[0], workers=workers, errors="return")

    def columns(self, flat: bool) -> dict[str, Any]:
        columns = {"fingerprint": str, "label": str, "score": float, "evidence_spans": SPANS}
        return columns if flat else {**columns, "scores": None}

    def rows(self, result: Classification, flat: bool) -> Iterable[Sequence[Any]]:
        row = [self.fingerprint, result.label, result.score, plain_spans(result.evidence_spans)]
        return [row if flat else [*row, result.scores]]


@dataclass(frozen=True)
class ExtractTask(EngineTask[list[Extraction]]):
    """A row for each extraction, or with `nested` for each text."""

    nested: bool = False
    now: Any = None
    day_first: bool | None = None

    @property
    def shows_text(self) -> bool:  # type: ignore[override]
        return self.nested  # Or a long text would be written once for each of its records.

    def item(self, record: Record, column: str) -> Any:
        now = next((record.others[each] for each in spellings("now", record.others)), None)
        return {**super().item(record, column), "now": now or None}

    def results(self, items: Iterable[Any], workers: int = 1) -> Iterable[list[Extraction] | UcwmError]:
        return self.engine.extract_many(
            items, self.names, now=self.now, day_first=self.day_first, workers=workers, errors="return"
        )

    def columns(self, flat: bool) -> dict[str, Any]:
        if self.nested:
            return {"fingerprint": str, "records": None}
        if not flat:
            return {"fingerprint": str, **dict.fromkeys(Extraction.model_fields)}
        ours = {"fingerprint": str, "kind": str, "start": int, "end": int, "words": str, "confidence": float}
        taken = {*ours, "file", "row", "text", "error"}
        return ours | {f"field_{name}" if name in taken else name: None for name in self._fields}

    def rows(self, result: list[Extraction], flat: bool) -> Iterable[Sequence[Any]]:
        if self.nested:
            return [(self.fingerprint, [each.model_dump() for each in result])]
        return [[self.fingerprint, *(self._cells(e) if flat else e.model_dump().values())] for e in result]

    def _cells(self, record: Extraction) -> list[Any]:
        values = (v.text if isinstance(v, Span) else v for v in map(record.fields.get, self._fields))
        return [record.kind, record.span.start, record.span.end, record.span.text, record.confidence, *values]

    @cached_property
    def _fields(self) -> list[str]:
        layouts = self.engine._rules(Extractors, self.names).layouts.values()
        return list(dict.fromkeys(name for layout in layouts for name in layout))


@dataclass(frozen=True)
class RedactTask(EngineTask[str]):
    """The text's place is taken by its redaction, and nothing that held it is carried."""

    numbered: bool = False
    shows_text = False

    def results(self, items: Iterable[Any], workers: int = 1) -> Iterable[str | UcwmError]:
        items = list(items)
        for item, found in zip(items, self.engine._sensitive(self.names, items), strict=True):
            yield (
                found
                if isinstance(found, UcwmError)
                else redacted(item["text"], found, Placeholders() if self.numbered else None)
            )

    def columns(self, flat: bool) -> dict[str, Any]:
        return {"text": str, "fingerprint": str}

    def rows(self, result: str, flat: bool) -> Iterable[Sequence[Any]]:
        return [(result, self.fingerprint)]

    def carried(self, record: Record, column: str) -> Mapping[str, Any]:
        holders = {*spellings(column, record.others), *spellings(column.partition(".")[0], record.others)}
        return {name: value for name, value in record.others.items() if name not in holders}
