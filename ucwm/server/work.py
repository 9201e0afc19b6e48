"""How each kind of request is answered. This runs in the workers, and requests for equal work can run as one."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self, TypeAlias

from ucwm.engine import PACK_JOBS
from ucwm.errors import InputError, RuleError, UcwmError
from ucwm.jobs.job import Item, Job, Metric, Result, TextJob
from ucwm.jobs.runtime import Inside, runtime_of
from ucwm.rules.documents import Document
from ucwm.rules.streams import streamed
from ucwm.rules.text_ruleset import TextRuleSet
from ucwm.screening.job import ScreenJob
from ucwm.screening.results import Screening
from ucwm.screening.runtime import ScreeningRuntime
from ucwm.server.encoding import encode
from ucwm.server.service import Service

Rules: TypeAlias = TextRuleSet[Any]

SAMPLE = "Ann paid $5 for 2 apples."


class Answer(NamedTuple):
    value: Any
    """Plain values, and then their JSON."""
    counts: Sequence[tuple[Metric, tuple[str, ...]]] = ()

    @classmethod
    def of(cls, job: Job[Inside, Result], runtime: Inside, result: Result) -> Self:
        counts = [(job.metric, each) for each in job.counted(runtime, result)] if job.metric else []
        return cls(job.plain(result), counts)


Outcomes: TypeAlias = Sequence[Answer | UcwmError]


class Work(ABC):
    """An item is the fields of a request that its work does not hold."""

    @abstractmethod
    def results(self, service: Service, items: list[Item]) -> Outcomes:
        """For each item, its answer or its error."""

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

    def results(self, service: Service, items: list[Item]) -> Outcomes:
        self.rule_sets(service)
        results = self.job.results(service.runtime, items)
        return [
            each if isinstance(each, UcwmError) else Answer.of(self.job, service.runtime, each)
            for each in results
        ]

    def rule_sets(self, service: Service) -> Sequence[Rules]:
        try:
            return self.job.rule_sets(service.runtime)
        except RuleError as error:  # The server's own rules have loaded, so it is the request's pattern.
            raise InputError(str(error)) from None

    def documents(self, service: Service, item: Item) -> list[Document]:
        return [self.job.document(service.runtime, item)]

    def can_share(self, item: Item) -> bool:
        return not item.get("context")


@dataclass(frozen=True)
class Many(Work):
    """`each`, for a request's `texts`. The first to fail fails them all."""

    each: Work

    def results(self, service: Service, items: list[Item]) -> Outcomes:
        (item,) = items
        self.rule_sets(service)  # An unknown name is told even if there are no texts.
        results: list[Answer] = []
        for result in streamed(partial(self.each.results, service), _texts(item), 1, "return", "batch"):
            if isinstance(result, UcwmError):
                return [_in_text(len(results), result)]
            results.append(result)
        return [
            Answer([each.value for each in results], [count for each in results for count in each.counts])
        ]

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

    def results(self, service: Service, items: list[Item]) -> Outcomes:
        (item,) = items
        why = service.engine.explain(self.name, **item)
        changes = {"changes": [each.model_dump() for each in why.changes]} if self.with_changes else {}
        return [Answer(why.model_dump() | changes)]

    def rule_sets(self, service: Service) -> Sequence[Rules]:
        return [service.runtime.rule(self.name)]

    def documents(self, service: Service, item: Item) -> list[Document]:
        return [service.runtime.document(**item)]


@dataclass(frozen=True)
class Screen(Work):
    """Bad input is refused, where the library's screener would BLOCK. A rule's error blocks, unless it `routes`."""

    routes: bool
    explains: bool

    def results(self, service: Service, items: list[Item]) -> Outcomes:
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

    def _answer(
        self, runtime: ScreeningRuntime, item: Item, result: Screening | UcwmError
    ) -> Answer | UcwmError:
        if isinstance(result, UcwmError):
            if isinstance(result, InputError) or self.routes:
                return result
            result = runtime.failed(result)
        answer = Answer.of(ScreenJob(), runtime, result)
        return answer._replace(value=ScreenJob().why(runtime, item).model_dump()) if self.explains else answer


@dataclass(frozen=True)
class Call(Work):
    """`function(service, body)`, for the playground. It may run any rule on the body's `text`."""

    function: Callable[[Service, Any], Any]

    def results(self, service: Service, items: list[Item]) -> Outcomes:
        return [Answer(self.function(service, item["body"])) for item in items]

    def rule_sets(self, service: Service) -> Sequence[Rules]:
        return _every_rule_set(service)

    def documents(self, service: Service, item: Item) -> list[Document]:
        return Screen(routes=False, explains=False).documents(service, {"text": item["body"].text})


@dataclass(frozen=True)
class Greet(Work):
    """The fingerprints of the routes that have their own. A `trial` first runs the user's rules on the text."""

    trial: bool

    def results(self, service: Service, items: list[Item]) -> Outcomes:
        screening = {"/v1/screen": runtime_of(service.screener)}
        with contextlib.suppress(InputError):
            screening["/v1/route"] = runtime_of(service.router)
        for job, runtime in self._tried(service):
            for failure in (each for each in job.results(runtime, items) if isinstance(each, UcwmError)):
                return [failure]
        return [Answer({path: runtime.fingerprint for path, runtime in screening.items()})]

    def rule_sets(self, service: Service) -> Sequence[Rules]:
        return [rules for job, runtime in self._tried(service) for rules in job.rule_sets(runtime)]

    def documents(self, service: Service, item: Item) -> list[Document]:
        return Screen(routes=False, explains=False).documents(service, item)

    def _tried(self, service: Service) -> Iterator[tuple[Job[Any, Any], Any]]:
        if self.trial:
            for kind in PACK_JOBS:
                pairs = service.runtime.linker.pairs[kind.pack.signature.pack]
                if own := [name for name, pair in pairs.items() if not pair.shipped]:
                    yield from ((job, service.runtime) for job in kind.covering(own))
            screening = runtime_of(service.screener)
            if not (screening.refusal or all(pair.shipped for pair in screening.matrix.pairs.values())):
                yield ScreenJob(), screening


def answers(service: Service, work: Work, items: list[Item]) -> Outcomes:
    outcomes = work.results(service, items)
    return [
        each if isinstance(each, UcwmError) else each._replace(value=encode(each.value)) for each in outcomes
    ]


def prepared(service: Service) -> Service:
    """With what a first request would wait for, as far as that can be had without running a rule."""
    rule_sets = _every_rule_set(service)
    with contextlib.suppress(InputError):  # /v1/route will say why there is no router.
        rule_sets.append(runtime_of(service.router).matrix)
    for rules in rule_sets:
        rules.reader.read(SAMPLE)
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
    placed.rule = error.rule
    return placed
