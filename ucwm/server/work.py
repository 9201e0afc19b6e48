"""How each kind of request is answered. This runs in the workers, and requests for equal work can run as one."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from ucwm.errors import InputError, UcwmError
from ucwm.jobs.job import Item, TextJob
from ucwm.jobs.runtime import runtime_of
from ucwm.rules.documents import Document
from ucwm.rules.streams import streamed
from ucwm.rules.text_ruleset import TextRuleSet
from ucwm.screening.job import ScreenJob
from ucwm.screening.results import Screening
from ucwm.screening.runtime import ScreeningRuntime
from ucwm.server.encoding import encode
from ucwm.server.service import Service

Rules: TypeAlias = TextRuleSet[Any]


class Work(ABC):
    """An item is the fields of a request that its work does not hold."""

    @abstractmethod
    def results(self, service: Service, items: list[Item]) -> Sequence[Any]:
        """For each item, its answer as plain values, or its `UcwmError`."""

    @abstractmethod
    def rule_sets(self, service: Service) -> Sequence[Rules]:
        """What `results` runs."""

    @abstractmethod
    def documents(self, service: Service, item: Item) -> list[Document]:
        """What it runs them on. Raises `InputError` for a bad item, and runs no rule."""

    def can_share(self, item: Item) -> bool:
        return False


@dataclass(frozen=True)
class Run(Work):
    """Any job of the engine."""

    job: TextJob[Any]

    def results(self, service: Service, items: list[Item]) -> Sequence[Any]:
        results = self.job.results(service.runtime, items)
        return [each if isinstance(each, UcwmError) else self.job.plain(each) for each in results]

    def rule_sets(self, service: Service) -> Sequence[Rules]:
        return self.job.rule_sets(service.runtime)

    def documents(self, service: Service, item: Item) -> list[Document]:
        return [self.job.document(service.runtime, item)]

    def can_share(self, item: Item) -> bool:
        return not item.get("context")


@dataclass(frozen=True)
class Many(Work):
    """`each`, for a request's `texts`. The first to fail fails them all."""

    each: Work

    def results(self, service: Service, items: list[Item]) -> Sequence[Any]:
        (item,) = items
        self.rule_sets(service)  # An unknown name is told even if there are no texts.
        results: list[Any] = []
        for result in streamed(partial(self.each.results, service), _texts(item), 1, "return", "batch"):
            if isinstance(result, UcwmError):
                return [_in_text(len(results), result)]
            results.append(result)
        return [results]

    def rule_sets(self, service: Service) -> Sequence[Rules]:
        return self.each.rule_sets(service)

    def documents(self, service: Service, item: Item) -> list[Document]:
        documents = []
        for index, text in enumerate(_texts(item)):
            try:
                documents += self.each.documents(service, text)
            except InputError as error:
                raise _in_text(index, error) from None
        return documents


@dataclass(frozen=True)
class Explain(Work):
    name: str
    with_changes: bool

    def results(self, service: Service, items: list[Item]) -> Sequence[Any]:
        (item,) = items
        why = service.engine.explain(self.name, **item)
        changes = {"changes": [each.model_dump() for each in why.changes]} if self.with_changes else {}
        return [why.model_dump() | changes]

    def rule_sets(self, service: Service) -> Sequence[Rules]:
        return [service.runtime.rule(self.name)]

    def documents(self, service: Service, item: Item) -> list[Document]:
        return [service.runtime.document(**item)]


@dataclass(frozen=True)
class Screen(Work):
    """Bad input is refused, where the library's screener would BLOCK. A rule's error blocks, unless it `routes`."""

    routes: bool
    explains: bool

    def results(self, service: Service, items: list[Item]) -> Sequence[Any]:
        runtime = self._runtime(service)
        return list(map(partial(self._answer, runtime), items, ScreenJob().results(runtime, items)))

    def rule_sets(self, service: Service) -> Sequence[Rules]:
        return ScreenJob().rule_sets(self._runtime(service))

    def documents(self, service: Service, item: Item) -> list[Document]:
        return [ScreenJob().document(runtime_of(service.screener), item)]

    def can_share(self, item: Item) -> bool:
        return not self.explains

    def _runtime(self, service: Service) -> ScreeningRuntime:
        return runtime_of(service.router if self.routes else service.screener)

    def _answer(self, runtime: ScreeningRuntime, item: Item, result: Screening | UcwmError) -> Any:
        if isinstance(result, UcwmError):
            if isinstance(result, InputError) or self.routes:
                return result
            result = runtime.failed(result)
        return (ScreenJob().why(runtime, item) if self.explains else result).model_dump()


@dataclass(frozen=True)
class Call(Work):
    """`function(service, body)`, for the playground. It may run any rule on the body's `text`."""

    function: Callable[[Service, Any], Any]

    def results(self, service: Service, items: list[Item]) -> Sequence[Any]:
        return [self.function(service, item["body"]) for item in items]

    def rule_sets(self, service: Service) -> Sequence[Rules]:
        return _every_rule_set(service)

    def documents(self, service: Service, item: Item) -> list[Document]:
        return Screen(routes=False, explains=False).documents(service, {"text": item["body"].text})


def answers(service: Service, work: Work, items: list[Item]) -> list[bytes | UcwmError]:
    return [each if isinstance(each, UcwmError) else encode(each) for each in work.results(service, items)]


def prepared(service: Service) -> Service:
    """With what a first request would wait for, as far as that can be had without running a rule."""
    rule_sets = _every_rule_set(service)
    with contextlib.suppress(InputError):  # /v1/route will say why there is no router.
        rule_sets.append(runtime_of(service.router).matrix)
    for rules in rule_sets:
        rules.reader.read("Ann paid $5 for 2 apples.")
        _ = rules.query
    return service


def _every_rule_set(service: Service) -> list[Rules]:
    return [runtime_of(service.screener).matrix, *map(service.runtime.rules, service.runtime.packs)]


def _texts(item: Item) -> list[Item]:
    """What a text brings itself comes before what the request says of them all."""
    shared = {name: value for name, value in item.items() if name != "texts"}
    return [
        shared | ({"text": text} if isinstance(text, str) else {n: v for n, v in text if v is not None})
        for text in item["texts"]
    ]


def _in_text(index: int, error: UcwmError) -> UcwmError:
    placed = (InputError if isinstance(error, InputError) else UcwmError)(f"texts.{index}: {error}")
    vars(placed)["rule"] = getattr(error, "rule", None)
    return placed
