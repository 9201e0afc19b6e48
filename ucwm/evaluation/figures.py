"""The results of measuring rules."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any, Self

from pydantic import BaseModel, computed_field

from ucwm.evaluation.split import Split

_Z = statistics.NormalDist().inv_cdf(0.975)


class Rate(BaseModel, frozen=True):
    """`count` out of `total`. Its figures are None if the total is 0."""

    count: int
    total: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def value(self) -> float | None:
        return self.count / self.total if self.total else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% score interval, which stays sound near 0 and 1."""
        if not self.total:
            return None
        count, total = self.count, self.total
        centre = (count + _Z**2 / 2) / (total + _Z**2)
        reach = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
        return centre - reach if count else 0.0, centre + reach if count < total else 1.0

    def __str__(self) -> str:
        interval = self.interval
        return f"{self.value:.3f} ({interval[0]:.2f}-{interval[1]:.2f})" if interval else "n/a"


class TierScore(BaseModel, frozen=True):
    """The texts on which a gate fired with one confidence."""

    confidence: float
    precision: Rate


class ClauseScore(BaseModel, frozen=True):
    """The texts in which one clause of a gate's `?` found evidence that no veto removed."""

    place: str
    clause: str
    precision: Rate
    alone: int
    """The positives that no other clause caught."""


class Miss(BaseModel, frozen=True):
    """A text on which a rule disagrees with the label."""

    place: str
    text: str
    label: Any
    kind: str
    """Such as "missed" or "false alarm"."""
    cause: str
    """One line, which misses of one cause share."""
    explanation: str


def by_cause(misses: Iterable[Miss]) -> list[tuple[str, list[Miss]]]:
    """The commonest cause comes first."""
    groups: dict[str, list[Miss]] = {}
    for miss in misses:
        groups.setdefault(f"{miss.kind}: {miss.cause}", []).append(miss)
    return sorted(groups.items(), key=lambda group: -len(group[1]))


class LabelScore(BaseModel, frozen=True):
    recall: Rate
    precision: Rate

    @computed_field  # type: ignore[prop-decorator]
    @property
    def f1(self) -> float | None:
        """The harmonic mean of the two."""
        total = self.recall.total + self.precision.total
        return (self.recall.count + self.precision.count) / total if self.recall.total else None


class GateScore(LabelScore, frozen=True):
    true_negative_rate: Rate
    tiers: tuple[TierScore, ...]
    clauses: tuple[ClauseScore, ...]
    misses: tuple[Miss, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def balanced_accuracy(self) -> float | None:
        recall, negatives = self.recall.value, self.true_negative_rate.value
        return None if recall is None or negatives is None else (recall + negatives) / 2


class Cell(BaseModel, frozen=True):
    """The texts of one label that got one answer. None is "none of these"."""

    label: str | None
    answer: str | None
    count: int


class ClassifierScore(BaseModel, frozen=True):
    accuracy: Rate
    labels: dict[str, LabelScore]
    matrix: tuple[Cell, ...]
    """The cells of the confusion matrix that are not empty, the fullest first."""
    misses: tuple[Miss, ...] = ()

    @classmethod
    def of(cls, counts: Counter[tuple[str | None, str | None]], misses: Iterable[Miss] = ()) -> Self:
        """`counts` are by label and answer."""
        labelled, answered = Counter[str | None](), Counter[str | None]()
        for (label, answer), count in counts.items():
            labelled[label] += count
            answered[answer] += count
        cells = [Cell(label=label, answer=answer, count=count) for (label, answer), count in counts.items()]
        return cls(
            accuracy=Rate(count=sum(counts[label, label] for label in labelled), total=counts.total()),
            labels={
                label: LabelScore(
                    recall=Rate(count=counts[label, label], total=labelled[label]),
                    precision=Rate(count=counts[label, label], total=answered[label]),
                )
                for label in sorted(filter(None, labelled | answered))
            },
            matrix=tuple(sorted(cells, key=lambda cell: (-cell.count, cell.label or "", cell.answer or ""))),
            misses=tuple(misses),
        )

    @classmethod
    def of_lists(
        cls, counts: Counter[tuple[frozenset[str], frozenset[str]]], misses: Iterable[Miss] = ()
    ) -> Self:
        """`counts` are by all of a text's labels, and all of its answers. It is right if the two are the same."""
        cells = Counter[tuple[str | None, str | None]]()
        for (labels, answers), count in counts.items():
            for label in labels & answers:
                cells[label, label] += count
            missed, extra = sorted(labels - answers), sorted(answers - labels)
            for cell in zip_longest(missed, extra) if labels or answers else [(None, None)]:
                cells[cell] += count
        right = sum(count for (labels, answers), count in counts.items() if labels == answers)
        return cls.of(cells, misses).model_copy(update={"accuracy": Rate(count=right, total=counts.total())})

    @computed_field  # type: ignore[prop-decorator]
    @property
    def micro_f1(self) -> float | None:
        """Of all labels' counts together."""
        rates = [rate for each in self.labels.values() for rate in (each.recall, each.precision)]
        return Rate(count=sum(each.count for each in rates), total=sum(each.total for each in rates)).value

    @computed_field  # type: ignore[prop-decorator]
    @property
    def macro_f1(self) -> float | None:
        """The mean over the labels that some text has."""
        return mean(each.f1 for each in self.labels.values())

    @property
    def confusions(self) -> list[Cell]:
        return [cell for cell in self.matrix if cell.label != cell.answer]


def matrix_labels(score: ClassifierScore) -> list[str | None]:
    """Those of its rows and columns, with None last if some text has no label or gets none."""
    return [*score.labels, *[None] * any(None in (cell.label, cell.answer) for cell in score.matrix)]


class ExtractorScore(BaseModel, frozen=True):
    """`recall` is the share of the expected items that are right, and `wrong` of those found with another value."""

    recall: Rate
    wrong: Rate
    precision: Rate
    """Only texts whose lists are complete count."""
    misses: tuple[Miss, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def f1(self) -> float | None:
        """The harmonic mean of recall and precision."""
        both = self.recall.value, self.precision.value
        return None if both[0] is None or both[1] is None else statistics.harmonic_mean([both[0], both[1]])


class Figures(BaseModel, frozen=True):
    fingerprint: str
    split: Split
    gates: dict[str, GateScore]
    classifiers: dict[str, ClassifierScore] = {}
    """A table of routes is scored as the classifier `routes`."""
    extractors: dict[str, ExtractorScore] = {}
    bad_records: tuple[str, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def balanced_accuracy(self) -> float | None:
        """The mean over the gates that have both positives and negatives."""
        return mean(score.balanced_accuracy for score in self.gates.values())

    @property
    def misses(self) -> list[tuple[str, tuple[Miss, ...]]]:
        """Each rule's."""
        packs = (self.gates, self.classifiers, self.extractors)
        return [(name, score.misses) for pack in packs for name, score in pack.items()]


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.fmean(known) if known else None


def figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"


def named(label: str | tuple[str, ...] | None) -> str:
    return (label if isinstance(label, str) else ", ".join(label or ())) or "(none)"
