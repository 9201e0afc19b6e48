"""The extractors' job."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from ucwm.extract.ruleset import Extraction, Extractors
from ucwm.jobs.arguments import DayFirst, Facts, Now, RuleNames
from ucwm.jobs.job import Columns, Metric, TextJob
from ucwm.jobs.runtime import Runtime
from ucwm.text.spans import unspanned


@dataclass(frozen=True)
class ExtractJob(TextJob[list[Extraction]]):
    """The records in a text, such as money, dates and e-mail addresses, with their values and offsets."""

    kinds: RuleNames = None
    nested: bool = False
    """Whether the output has a row for each text, and not for each record."""

    pack = Extractors
    route, tool, scored_as = "extract", "extract", "records"
    takes: ClassVar = {"facts": Facts, "now": Now, "day_first": DayFirst}
    gives = list[Extraction]
    metric = Metric("records", "Records that extractors found.", ("kind",))
    record_fields = ("facts", "now")

    def rule_sets(self, runtime: Runtime) -> list[Extractors]:
        return [runtime.rules(Extractors, self.kinds)]

    @property
    def repeats_text(self) -> bool:
        return self.nested  # Or a long text would be written once for each of its records.

    def for_agent(self, result: list[Extraction]) -> dict[str, Any]:
        return {"records": self.plain(result)}

    def columns(self, runtime: Runtime, flat: bool) -> Columns:
        if self.nested:
            return {"fingerprint": str, "records": None}
        if not flat:
            return {"fingerprint": str, **dict.fromkeys(Extraction.model_fields)}
        ours = {"fingerprint": str, "kind": str, "start": int, "end": int, "words": str, "confidence": float}
        taken = {*ours, "file", "row", "text", "error"}
        return ours | {f"field_{name}" if name in taken else name: None for name in self._fields(runtime)}

    def rows(self, runtime: Runtime, result: list[Extraction], flat: bool) -> Iterable[Sequence[Any]]:
        if self.nested:
            return [(runtime.fingerprint, self.plain(result))]
        if not flat:
            return ([runtime.fingerprint, *self.plain(each).values()] for each in result)
        fields = self._fields(runtime) if result else []
        return ([runtime.fingerprint, *_cells(each, fields)] for each in result)

    def counted(self, runtime: Runtime, result: list[Extraction]) -> Iterable[tuple[str, ...]]:
        return ((each.kind,) for each in result)

    def answers(self, result: list[Extraction]) -> Mapping[str, list[Extraction]]:
        by_kind: dict[str, list[Extraction]] = {}
        for record in result:
            by_kind.setdefault(record.kind, []).append(record)
        return by_kind

    def _fields(self, runtime: Runtime) -> list[str]:
        layouts = runtime.rules(Extractors, self.kinds).layouts.values()
        return list(dict.fromkeys(name for layout in layouts for name in layout))


def _cells(record: Extraction, fields: Sequence[str]) -> list[Any]:
    values = map(unspanned, map(record.fields.get, fields))
    return [record.kind, record.span.start, record.span.end, record.span.text, record.confidence, *values]
