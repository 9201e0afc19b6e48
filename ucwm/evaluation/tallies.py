"""Counting how one rule agrees with its examples. Each pack says how to run, and what counts as right."""

import math
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ucwm.classify.ruleset import Classifier
from ucwm.diagnostics import Place
from ucwm.engine import Engine
from ucwm.errors import UcwmError
from ucwm.evaluation.clauses import GateClauses, location, one_line
from ucwm.evaluation.examples import Example, Item, label_key
from ucwm.evaluation.figures import (
    ClassifierScore,
    ClauseScore,
    ExtractorScore,
    GateScore,
    Miss,
    Rate,
    TierScore,
    named,
)
from ucwm.explaining.steps import Step
from ucwm.extract.ruleset import Extraction
from ucwm.screening.results import ERROR, Screening
from ucwm.screening.screener import Screener
from ucwm.text.spans import Span

ROUTES = "routes"

_BATCH_TEXTS = 256
_BATCH_CHARS = 100_000
_WHERE = re.compile(r" at (?:“.*”|the end|the start)(?=: )")


class Tally(ABC):
    def __init__(self, engine: Any, name: str, explain: bool, bad: list[str]) -> None:
        self.engine, self.name, self.explain, self._bad = engine, name, explain, bad
        self.misses: list[Miss] = []
        self._waiting: list[Example] = []
        self._waiting_chars = 0

    def add(self, example: Example) -> None:
        self._waiting.append(example)
        self._waiting_chars += len(example.text)
        if len(self._waiting) >= _BATCH_TEXTS or self._waiting_chars >= _BATCH_CHARS:
            self.flush()

    def flush(self) -> None:
        examples, self._waiting, self._waiting_chars = self._waiting, [], 0
        results = list(
            zip(examples, self.run([{"text": e.text, "now": e.now} for e in examples]), strict=True)
        )
        self._bad += [f"{each.place}: {result}" for each, result in results if isinstance(result, UcwmError)]
        self.count([(each, result) for each, result in results if not isinstance(result, UcwmError)])

    def miss(self, example: Example, label: Any, kind: str, cause: str, why: object) -> None:
        self.misses.append(
            Miss(
                place=example.place,
                text=example.text,
                label=label,
                kind=kind,
                cause=cause,
                explanation=str(why),
            )
        )

    @abstractmethod
    def run(self, texts: list[dict[str, Any]]) -> Iterable[Any]:
        """A result or an error for each."""

    @abstractmethod
    def count(self, results: Sequence[tuple[Example, Any]]) -> None: ...

    @abstractmethod
    def score(self) -> Any: ...


class GateTally(Tally):
    """Each counter is keyed by what was seen, and the label."""

    engine: Engine

    def __init__(self, engine: Engine, name: str, explain: bool, bad: list[str]) -> None:
        super().__init__(engine, name, explain, bad)
        self._clauses = GateClauses(engine, name)
        self._outcomes, self._tiers, self._hits = (Counter[tuple[Any, bool]]() for _ in range(3))
        self._alone = Counter[Place]()

    def run(self, texts: list[dict[str, Any]]) -> Iterable[Any]:
        return self.engine.evaluate_many(texts, [self.name], errors="return")

    def count(self, results: Sequence[tuple[Example, Any]]) -> None:
        fired = iter(
            self._clauses.fired([each.text for each, found in results if found[self.name].activated])
        )
        for example, found in results:
            signal = found[self.name]
            places = next(fired) if signal.activated else []
            self._outcomes[signal.activated, example.label] += 1
            self._hits.update((place, example.label) for place in places)
            if signal.activated:
                self._tiers[signal.confidence, example.label] += 1
            if example.label and len(places) == 1:
                self._alone[places[0]] += 1
            if self.explain and signal.activated != example.label:
                why = self.engine.explain(self.name, example.text)
                cause = f"line {places[0].line}, {one_line(places[0])}" if places else _lack(why.tree)
                self.miss(example, example.label, "missed" if example.label else "false alarm", cause, why)

    def score(self) -> GateScore:
        outcomes = self._outcomes
        return GateScore(
            recall=_rate(outcomes[True, True], outcomes[False, True]),
            true_negative_rate=_rate(outcomes[False, False], outcomes[True, False]),
            precision=_precision(outcomes, True),
            tiers=tuple(
                TierScore(confidence=confidence, precision=_precision(self._tiers, confidence))
                for confidence in sorted({confidence for confidence, _ in self._tiers}, reverse=True)
            ),
            clauses=tuple(
                ClauseScore(
                    place=location(place),
                    clause=one_line(place),
                    precision=_precision(self._hits, place),
                    alone=self._alone[place],
                )
                for place in self._clauses.places
            ),
            misses=tuple(self.misses),
        )


class ClassifierTally(Tally):
    def __init__(self, engine: Any, name: str, explain: bool, bad: list[str]) -> None:
        super().__init__(engine, name, explain, bad)
        self._counts = Counter[tuple[str | None, str | None]]()

    def run(self, texts: list[dict[str, Any]]) -> Iterable[Any]:
        results = self.engine.classify_many(texts, self.name, errors="return")
        return (each if isinstance(each, UcwmError) else each.label for each in results)

    def why(self, example: Example) -> object:
        return self.engine._rules(Classifier, [self.name]).why_not(
            self.engine._document(example.text), example.label
        )

    def count(self, results: Sequence[tuple[Example, Any]]) -> None:
        for example, answer in results:
            self._counts[example.label, answer] += 1
            if self.explain and not same_label(example.label, answer):
                cause = f"{named(example.label)} taken for {named(answer)}"
                self.miss(example, example.label, "confused", cause, self.why(example))

    def score(self) -> ClassifierScore:
        """A label in another letter case than the rule's counts as the rule's."""
        answers = {answer for _, answer in self._counts}
        spelling = {label_key(each): each for pair in (0, 1) for key in self._counts if (each := key[pair])}
        counts = Counter[tuple[str | None, str | None]]()
        for (label, answer), count in self._counts.items():
            counts[label if label is None or label in answers else spelling[label_key(label)], answer] += (
                count
            )
        return ClassifierScore.of(counts, self.misses)


class RouteTally(ClassifierTally):
    engine: Screener

    def run(self, texts: list[dict[str, Any]]) -> Iterable[Any]:
        return map(route_of, self.engine.screen_many(texts))

    def why(self, example: Example) -> object:
        return self.engine.explain(example.text)


class ExtractorTally(Tally):
    engine: Engine

    def __init__(self, engine: Engine, name: str, explain: bool, bad: list[str]) -> None:
        super().__init__(engine, name, explain, bad)
        self._counts = Counter[str]()

    def run(self, texts: list[dict[str, Any]]) -> Iterable[Any]:
        return self.engine.extract_many(texts, [self.name], errors="return")

    def count(self, results: Sequence[tuple[Example, Any]]) -> None:
        for example, records in results:
            for item in example.label:
                near = [each for each in records if _overlaps(item, each)]
                outcome = (
                    "right" if any(_agrees(item, each) for each in near) else "wrong" if near else "missed"
                )
                self._judge(example, outcome, item, near)
            for record in records if example.complete else ():
                wanted = any(_overlaps(item, record) and _agrees(item, record) for item in example.label)
                self._judge(example, "wanted" if wanted else "false alarm", None, [record])

    def score(self) -> ExtractorScore:
        right, wrong, missed, wanted, unwanted = (
            self._counts[each] for each in ("right", "wrong", "missed", "wanted", "false alarm")
        )
        return ExtractorScore(
            recall=_rate(right, wrong + missed),
            wrong=_rate(wrong, right + missed),
            precision=_rate(wanted, unwanted),
            misses=tuple(self.misses),
        )

    def _judge(self, example: Example, outcome: str, item: Item | None, records: list[Extraction]) -> None:
        self._counts[outcome] += 1
        if self.explain and outcome not in ("right", "wanted"):
            why = self.engine.explain(f"extract/{self.name}", example.text, now=example.now)
            spans = [each.span for each in records]
            proof = next((step.location for step in why.tree.children if step.span in spans), None)
            cause = f"line {proof.line}" if proof else "one of many records" if records else _lack(why.tree)
            label = item and {"text": example.text[item.start : item.end], **item.fields}
            found = ", ".join(map(repr, records)) or "nothing"
            self.miss(
                example, label, outcome, cause, f"Expected {label or 'nothing'}, and found {found}.\n{why}"
            )


def route_of(result: Screening) -> str | UcwmError | None:
    """Where a request is sent or, if nowhere, the rule that decided it."""
    return UcwmError(result.reason) if result.category == ERROR else result.target or result.rule


def same_label(label: str | None, answer: str | None) -> bool:
    return (label and label_key(label)) == (answer and label_key(answer))


def _lack(tree: Step) -> str:
    """What stopped the clause that came furthest, without the text's own words."""
    if any(step.kind == "note" and step.span for step in tree.children):
        return "a veto"
    attempts = [step for step in tree.children if step.kind == "attempt" and step.children]
    if not attempts:
        return "other words were found"
    furthest = max(attempts, key=lambda step: len(step.children))
    failed = furthest.children[-1]
    lack = _WHERE.sub("", failed.english) if failed.relation else f"Fails: {failed.datalog}"
    return (
        f"line {furthest.location.line}, {lack[0].lower()}{lack[1:].rstrip('.')}"
        if furthest.location
        else lack
    )


def _overlaps(item: Item, record: Extraction) -> bool:
    return record.span.start < item.end and item.start < record.span.end


def _agrees(item: Item, record: Extraction) -> bool:
    return all(
        name in record.fields and any(_equal(record.fields[name], value) for value in values)
        for name, values in item.fields.items()
    )


def _equal(found: Any, expected: Any) -> bool:
    if isinstance(found, int | float) and isinstance(expected, int | float):
        return math.isclose(found, expected)
    return bool((found.text if isinstance(found, Span) else found) == expected)


def _precision(counts: Counter[tuple[Any, bool]], seen: object) -> Rate:
    return _rate(counts[seen, True], counts[seen, False])


def _rate(right: int, wrong: int) -> Rate:
    return Rate(count=right, total=right + wrong)
