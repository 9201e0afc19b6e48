"""A pack's job, with the rules that it runs on and what holds for every text of a corpus."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Generic

from ucwm.batch.migrations import fingerprints
from ucwm.errors import InputError, UcwmError
from ucwm.jobs.job import Columns, Job, Result
from ucwm.jobs.runtime import FrontDoor, Inside, runtime_of
from ucwm.records import Record
from ucwm.records.record import spellings
from ucwm.rules.documents import check_setting


class Task(Generic[Result]):
    """It pickles, to reach a worker or a Ray actor. A record's own `facts` and `meta` are laid over the `shared`."""

    def __init__(self, job: Job[Inside, Result], rules: FrontDoor[Inside], **shared: Any) -> None:
        """`rules` is an engine or a screener. An unknown name or a bad `now` raises here."""
        self.job: Job[Any, Result] = job
        self._runtime, self._shared = runtime_of(rules), shared
        job.rule_sets(self._runtime)
        check_setting(shared.get("now"), shared.get("day_first"))

    @property
    def fingerprints(self) -> list[str]:
        """That which its rows get, and any that an earlier release gave the same rules."""
        return fingerprints(self._runtime)

    @property
    def options(self) -> Mapping[str, Any]:
        """All else that decides the output. A run is resumed only with the same."""
        return self.job.options(self._runtime) | self._shared

    def item(self, record: Record, column: str) -> dict[str, Any]:
        """What `results` takes for a record."""
        chat = record.messages(column) if self.job.reads_chats else None
        return {"text": chat or record.text(column)} | self.brought(record)

    def brought(self, record: Record) -> dict[str, Any]:
        """What comes with a record's text."""
        item = {}
        for name in self.job.record_fields:
            own, shared = self._own(record, name), self._shared.get(name)
            if isinstance(own, Mapping) and shared:
                own = {**shared, **own}
            item[name] = shared if own is None or own == [] else own
        return item

    def results(self, items: Iterable[Any], workers: int = 1) -> Iterable[Result | UcwmError]:
        return self.job.stream(self._runtime, items, workers, "return", "batch", **self._shared)

    def instead(self, error: UcwmError) -> Result | None:
        """What to write for a record that failed. With None, it is left out."""
        return self.job.instead(self._runtime, error)

    def columns(self, flat: bool) -> Columns:
        return self.job.columns(self._runtime, flat)

    def rows(self, result: Result, flat: bool) -> Iterable[Sequence[Any]]:
        return self.job.rows(self._runtime, result, flat)

    def _own(self, record: Record, name: str) -> Any:
        """Besides `now`, these are lists or mappings, which a table's cell holds as JSON."""
        if name == "facts" and not self._runtime.linker.rulebook.facts:  # Then it is a column like any other.
            return None
        value = next((record.others[each] for each in spellings(name, record.others)), None)
        if name == "now":
            return value or None
        return parse_json(value.strip() or "null", f"`{name}`") if isinstance(value, str) else value


def parse_json(text: str, what: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{what} is not valid JSON: {error}") from None
