"""How each kind of request is answered. This runs in the workers, and requests with equal jobs can run as one."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from ucwm.engine import PACKS
from ucwm.errors import InputError, UcwmError
from ucwm.explaining.ruleset import TextRules
from ucwm.extract.redaction import IDENTIFIERS, Placeholders, redacted
from ucwm.extract.ruleset import Extractors
from ucwm.gates.ruleset import Gates
from ucwm.rules.documents import Document
from ucwm.rules.streams import run_batch, streamed
from ucwm.screening import Screener
from ucwm.server.encoding import encode
from ucwm.server.service import Service

Item: TypeAlias = Mapping[str, Any]
"""The fields of a request that its job does not hold."""
Rules: TypeAlias = TextRules[Any]


class Job(ABC):
    @abstractmethod
    def results(self, service: Service, items: list[Item]) -> Sequence[Any]:
        """For each item, its result or its `UcwmError`."""

    @abstractmethod
    def rule_sets(self, service: Service) -> list[Rules]:
        """What `results` runs."""

    def documents(self, service: Service, item: Item) -> list[Document]:
        """What it runs them on. Raises `InputError` for a bad item, and runs no rule."""
        return [service.engine._document(**item)]

    def can_share(self, item: Item) -> bool:
        return False


@dataclass(frozen=True)
class Run(Job):
    """Some rules of any of the engine's packs."""

    pack: type[Rules]
    names: tuple[str, ...] | None

    def results(self, service: Service, items: list[Item]) -> Sequence[Any]:
        (rules,) = self.rule_sets(service)
        return run_batch(rules, lambda item: service.engine._document(**item), items)

    def rule_sets(self, service: Service) -> list[Rules]:
        return [service.engine._rules(self.pack, self.names)]

    def can_share(self, item: Item) -> bool:
        return not item.get("context")


@dataclass(frozen=True)
class Many(Job):
    """`each`, for a request's `texts`. The first to fail fails them all."""

    each: Job

    def results(self, service: Service, items: list[Item]) -> Sequence[Any]:
        (item,) = items
        self.rule_sets(service)  # An unknown name is told even if there are no texts.
        results: list[Any] = []
        for result in streamed(partial(self.each.results, service), _texts(item), 1, "return", "batch"):
            if isinstance(result, UcwmError):
                return [_in_text(len(results), result)]
            results.append(result)
        return [results]

    def rule_sets(self, service: Service) -> list[Rules]:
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
class Redact(Job):
    kinds: tuple[str, ...] | None

    def results(self, service: Service, items: list[Item]) -> Sequence[Any]:
        return list(map(self._redacted, items, service.engine._sensitive(self.kinds, items)))

    def rule_sets(self, service: Service) -> list[Rules]:
        engine, kinds = service.engine, IDENTIFIERS if self.kinds is None else self.kinds
        found = (engine._find(kind, (Extractors, Gates)) for kind in kinds)
        return [engine._rules(pack, [name]) for pack, name in found]

    def documents(self, service: Service, item: Item) -> list[Document]:
        return [service.engine._item({}, item)]

    def can_share(self, item: Item) -> bool:
        return True

    def _redacted(self, item: Item, found: Any) -> Any:
        if isinstance(found, UcwmError):
            return found
        if not item["numbered"] and "originals" not in item:
            return {"text": redacted(item["text"], found)}
        try:
            placeholders = Placeholders(item.get("originals"))
        except InputError as error:
            return error
        return {"text": redacted(item["text"], found, placeholders), "originals": placeholders.originals}


@dataclass(frozen=True)
class Explain(Job):
    name: str
    with_changes: bool

    def results(self, service: Service, items: list[Item]) -> Sequence[Any]:
        (item,) = items
        why = service.engine.explain(self.name, **item)
        return [_plain(why) | {"changes": _plain([*why.changes])} if self.with_changes else why]

    def rule_sets(self, service: Service) -> list[Rules]:
        pack, name = service.engine._find(self.name, PACKS)
        return [service.engine._rules(pack, [name])]


@dataclass(frozen=True)
class Screen(Job):
    """Bad input is refused, where the library's screener would BLOCK. A rule's error blocks, unless it `routes`."""

    routes: bool
    explains: bool

    def results(self, service: Service, items: list[Item]) -> Sequence[Any]:
        screener = self._screener(service)
        results: list[Any] = screener._decide_many(items)
        for index, result in enumerate(results):
            if isinstance(result, InputError) or (isinstance(result, UcwmError) and self.routes):
                continue
            if self.explains:
                *asked, facts = _asked(items[index])
                results[index] = screener.explain(*asked, facts=facts)
            elif isinstance(result, UcwmError):
                results[index] = screener._failed(result)
        return results

    def rule_sets(self, service: Service) -> list[Rules]:
        return [self._screener(service)._matrix]

    def documents(self, service: Service, item: Item) -> list[Document]:
        request, _ = service.screener._request(*_asked(item))
        return [request]

    def can_share(self, item: Item) -> bool:
        return not self.explains

    def _screener(self, service: Service) -> Screener:
        return service.router if self.routes else service.screener


@dataclass(frozen=True)
class Call(Job):
    """`function(service, body)`, for the playground. It may run any rule on the body's `text`."""

    function: Callable[[Service, Any], Any]

    def results(self, service: Service, items: list[Item]) -> Sequence[Any]:
        return [self.function(service, item["body"]) for item in items]

    def rule_sets(self, service: Service) -> list[Rules]:
        return _every_rule_set(service)

    def documents(self, service: Service, item: Item) -> list[Document]:
        return Screen(routes=False, explains=False).documents(service, {"text": item["body"].text})


def answers(service: Service, job: Job, items: list[Item]) -> list[bytes | UcwmError]:
    return [
        each if isinstance(each, UcwmError) else encode(_plain(each)) for each in job.results(service, items)
    ]


def prepared(service: Service) -> Service:
    """With what a first request would wait for, as far as that can be had without running a rule."""
    rule_sets = _every_rule_set(service)
    with contextlib.suppress(InputError):  # /v1/route will say why there is no router.
        rule_sets.append(service.router._matrix)
    for rules in rule_sets:
        rules.reader.read("Ann paid $5 for 2 apples.")
        _ = rules.query
    return service


def _every_rule_set(service: Service) -> list[Rules]:
    return [service.screener._matrix, *(service.engine._rules(pack, None) for pack in PACKS)]


def _plain(result: Any) -> Any:
    if isinstance(result, list):
        return list(map(_plain, result))
    return result if isinstance(result, dict) else result.model_dump()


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


def _asked(item: Item) -> tuple[Any, ...]:
    return item.get("text", item.get("messages")), *map(item.get, ("history", "meta", "facts"))
