"""Screening and routing, as a task."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ucwm.batch.tasks import Task, json_field
from ucwm.errors import UcwmError
from ucwm.records import Record
from ucwm.rules.streams import streamed
from ucwm.screening import Screener, Screening

_TYPES = {
    "severity": float,
    "final": bool,
    "evidence_spans": None,
    "trace": None,
    "audit": None,
    "reported": [str],
}


@dataclass(frozen=True)
class ScreenTask(Task[Screening]):
    """A record that cannot be screened is reported, and still gets its row: a BLOCK."""

    screener: Screener
    meta: Mapping[str, Any]
    facts: Mapping[str, Any]

    @property
    def fingerprint(self) -> str:
        return self.screener.fingerprint

    @property
    def options(self) -> Mapping[str, Any]:
        return {"meta": self.meta, "facts": self.facts}

    def item(self, record: Record, column: str) -> Any:
        item = {
            "text": record.messages(column) or record.text(column),
            "history": json_field(record, "history"),
        }
        for name, shared in self.options.items():
            own = (
                json_field(record, name)
                if name == "meta" or self.screener._matrix.linker.rulebook.facts
                else None
            )
            item[name] = {**shared, **own} if isinstance(own, dict) else shared if own is None else own
        return item

    def results(self, items: Iterable[Any], workers: int = 1) -> Iterable[Screening | UcwmError]:
        return streamed(self.screener._decide_many, items, workers, "return", "screen_many")

    def columns(self, flat: bool) -> dict[str, Any]:
        return {name: _TYPES.get(name, str) for name in Screening.model_fields}

    def rows(self, result: Screening, flat: bool) -> Iterable[Sequence[Any]]:
        return [list(result.model_dump(mode="json").values())]

    def instead(self, error: UcwmError) -> Screening:
        return self.screener._failed(error)
