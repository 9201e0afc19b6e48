"""The job of screening and routing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from ucwm.errors import UcwmError
from ucwm.jobs.job import Columns, Item, Job, Metric
from ucwm.screening.explanation import ScreeningExplanation
from ucwm.screening.matrix import Matrix, Request
from ucwm.screening.results import ERROR, Screening
from ucwm.screening.runtime import ScreeningRuntime

ROUTES = "routes"
"""The name under which all the rules together are scored."""

_TYPES = {
    "severity": float,
    "final": bool,
    "evidence_spans": None,
    "trace": None,
    "audit": None,
    "reported": [str],
}


@dataclass(frozen=True)
class ScreenJob(Job[ScreeningRuntime, Screening]):
    """Whether to block, answer or forward a request. The runtime has chosen the rules."""

    scored_as = "label"
    record_fields = ("history", "meta", "facts")
    reads_chats = True
    metric = Metric("decisions", "Decisions on requests.", ("decision", "rule"))

    def rule_sets(self, runtime: ScreeningRuntime) -> list[Matrix]:
        return [runtime.matrix]

    def item(self, given: Any, shared: Item) -> Item:
        return given if isinstance(given, Mapping) else {"text": given}

    def document(self, runtime: ScreeningRuntime, item: Item) -> Request:
        return runtime.request(*_asked(item))[0]

    def results(self, runtime: ScreeningRuntime, items: Sequence[Item]) -> list[Screening | UcwmError]:
        return runtime.decide_many(list(map(_asked, items)))

    def instead(self, runtime: ScreeningRuntime, error: UcwmError) -> Screening:
        """What cannot be screened is blocked."""
        return runtime.failed(error)

    def columns(self, runtime: ScreeningRuntime, flat: bool) -> Columns:
        return {name: _TYPES.get(name, str) for name in Screening.model_fields}

    def rows(self, runtime: ScreeningRuntime, result: Screening, flat: bool) -> Iterable[Sequence[Any]]:
        return [list(result.model_dump(mode="json").values())]

    def options(self, runtime: ScreeningRuntime) -> dict[str, Any]:
        return {}

    def counted(self, runtime: ScreeningRuntime, result: Screening) -> Iterable[tuple[str, ...]]:
        return [(result.decision, result.rule or ("(error)" if result.category == ERROR else "(none)"))]

    @classmethod
    def covering(cls, names: Sequence[str]) -> list[Self]:
        return [cls()]

    def answers(self, result: Screening) -> Mapping[str, str | None]:
        """Where a request is sent or, if nowhere, the rule that decided it."""
        return {ROUTES: result.target or result.rule}

    def answered(
        self, runtime: ScreeningRuntime, items: Sequence[Item]
    ) -> list[Mapping[str, Any] | UcwmError]:
        """A BLOCK that comes of a failure is no answer."""
        results = (runtime.failed(e) if isinstance(e, UcwmError) else e for e in self.results(runtime, items))
        return [UcwmError(each.reason) if each.category == ERROR else self.answers(each) for each in results]

    def why(self, runtime: ScreeningRuntime, item: Item, wanted: Any = None) -> ScreeningExplanation:
        return runtime.explain(*_asked(item))


def _asked(item: Item) -> tuple[Any, ...]:
    return item.get("text", item.get("messages")), *map(item.get, ScreenJob.record_fields)
