"""Counting how one rule agrees with its examples. A job says which of the three kinds of answer it gives."""

import math
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ucwm.diagnostics import Place
from ucwm.errors import UcwmError
from ucwm.evaluation.clauses import GateClauses, location, one_line
from ucwm.evaluation.examples import Example, Item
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
from ucwm.evaluation.labels import Labels, label_key
from ucwm.explaining.steps import Step
from ucwm.extract.ruleset import Extraction
from ucwm.jobs.job import Job
from ucwm.text.spans import unspanned

_BATCH_TEXTS = 256
_BATCH_CHARS = 100_000
_WHERE = re.compile(r" (?:at|before|after|soon after|near|by) (?:the \w+ of )?(?:“.*?”|the text)(?=: )")


class Tally(ABC):
    def __init__(self, job: Job[Any, Any], runtime: Any, name: str, explain: bool, bad: list[str]) -> None:
        self.job, self.runtime, self.name, self.explain, self._bad = job, runtime, name, explain, bad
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
        answered = self.job.answered(self.runtime, [{"text": e.text, "now": e.now} for e in examples])
        results = list(zip(examples, answered, strict=True))
        self._bad += [f"{each.place}: {found}" for each, found in results if isinstance(found, UcwmError)]
        self.count([(e, found.get(self.name)) for e, found in results if not isinstance(found, UcwmError)])

    def why(self, example: Example) -> Any:
        return self.job.why(self.runtime, {"text": example.text, "now": example.now}, example.label)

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
    def count(self, results: Sequence[tuple[Example, Any]]) -> None: ...

    @abstractmethod
    def score(self) -> Any: ...


class GateTally(Tally):
    """Each counter is keyed by what was seen, and the label."""

    def __init__(self, job: Job[Any, Any], runtime: Any, name: str, explain: bool, bad: list[str]) -> None:
        super().__init__(job, runtime, name, explain, bad)
        self._clauses = GateClauses(runtime, name)
        self._outcomes, self._tiers, self._hits = (Counter[tuple[Any, bool]]() for _ in range(3))
        self._alone = Counter[Place]()

    def count(self, results: Sequence[tuple[Example, Any]]) -> None:
        fired = iter(self._clauses.fired([each.text for each, answer in results if answer is not None]))
        for example, confidence in results:
            activated = confidence is not None
            places = next(fired) if activated else []
            self._outcomes[activated, example.label] += 1
            self._hits.update((place, example.label) for place in places)
            if activated:
                self._tiers[confidence, example.label] += 1
            if example.label and len(places) == 1:
                self._alone[places[0]] += 1
            if self.explain and activated != example.label:
                why = self.why(example)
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
    def __init__(self, job: Job[Any, Any], runtime: Any, name: str, explain: bool, bad: list[str]) -> None:
        super().__init__(job, runtime, name, explain, bad)
        self._counts = Counter[tuple[tuple[str, ...], tuple[str, ...]]]()

    def count(self, results: Sequence[tuple[Example, Any]]) -> None:
        for example, answer in results:
            labels, answers = example.label, _each(answer)
            self._counts[labels, answers] += 1
            if self.explain and not same_label(labels, answers):
                cause = f"{named(labels)} taken for {named(answers)}"
                missed = next((each for each in labels if each not in answers), None)
                label = list(labels) if len(labels) > 1 else next(iter(labels), None)
                self.miss(example, label, "confused", cause, self.why(example._replace(label=missed)))

    def score(self) -> ClassifierScore:
        """A label in another letter case than the rule's counts as the rule's."""
        given = {each for _, answers in self._counts for each in answers}
        spelling = {label_key(each): each for side in (0, 1) for key in self._counts for each in key[side]}
        counts = Counter[tuple[frozenset[str], frozenset[str]]]()
        for (labels, answers), count in self._counts.items():
            spelt = (each if each in given else spelling[label_key(each)] for each in labels)
            counts[frozenset(spelt), frozenset(answers)] += count
        return ClassifierScore.of_lists(counts, self.misses)


class ExtractorTally(Tally):
    def __init__(self, job: Job[Any, Any], runtime: Any, name: str, explain: bool, bad: list[str]) -> None:
        super().__init__(job, runtime, name, explain, bad)
        self._counts = Counter[str]()

    def count(self, results: Sequence[tuple[Example, Any]]) -> None:
        for example, answer in results:
            records = answer or []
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
            why = self.why(example)
            spans = [each.span for each in records]
            proof = next((step.location for step in why.tree.children if step.span in spans), None)
            cause = f"line {proof.line}" if proof else "one of many records" if records else _lack(why.tree)
            label = item and {"text": example.text[item.start : item.end], **item.fields}
            found = ", ".join(map(repr, records)) or "nothing"
            self.miss(
                example, label, outcome, cause, f"Expected {label or 'nothing'}, and found {found}.\n{why}"
            )


TALLIES: dict[str, type[Tally]] = {"truth": GateTally, "label": ClassifierTally, "records": ExtractorTally}
"""By a job's `scored_as`."""


def same_label(label: Labels, answer: Labels) -> bool:
    return {*map(label_key, _each(label))} == {*map(label_key, _each(answer))}


def _each(labels: Labels) -> tuple[str, ...]:
    return (labels,) if isinstance(labels, str) else labels or ()


def _lack(tree: Step) -> str:
    """What stopped the clause that came furthest, without the text's own words."""
    if any(step.kind == "note" and step.span for step in tree.children):
        return "a veto"
    attempts = [step for step in tree.children if step.kind == "attempt" and step.children]
    if not attempts:
        return "other words were found"
    furthest = max(attempts, key=lambda step: sum(each.holds for each in step.children))
    failed = furthest.children[-1]
    lack = _WHERE.sub("", failed.english) if failed.relation else f"Fails: {failed.datalog}"
    return (
        f"line {furthest.location.line}, {lack[0].lower()}{lack[1:].rstrip('.')}"
        if furthest.location
        else lack
    )


def _overlaps(item: Item, record: Extraction) -> bool:
    if item.exact:
        return (record.span.start, record.span.end) == (item.start, item.end)
    return record.span.start < item.end and item.start < record.span.end


def _agrees(item: Item, record: Extraction) -> bool:
    return all(
        name in record.fields and any(_equal(record.fields[name], value) for value in values)
        for name, values in item.fields.items()
    )


def _equal(found: Any, expected: Any) -> bool:
    if isinstance(found, int | float) and isinstance(expected, int | float):
        return math.isclose(found, expected)
    return bool(unspanned(found) == expected)


def _precision(counts: Counter[tuple[Any, bool]], seen: object) -> Rate:
    return _rate(counts[seen, True], counts[seen, False])


def _rate(right: int, wrong: int) -> Rate:
    return Rate(count=right, total=right + wrong)
