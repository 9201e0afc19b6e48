"""The results of measuring gates."""

import math
import statistics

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
    """A text on which a gate disagrees with the label."""

    place: str
    text: str
    label: bool
    explanation: str

    @property
    def kind(self) -> str:
        return "missed" if self.label else "false alarm"


class GateScore(BaseModel, frozen=True):
    recall: Rate
    true_negative_rate: Rate
    precision: Rate
    tiers: tuple[TierScore, ...]
    clauses: tuple[ClauseScore, ...]
    misses: tuple[Miss, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def balanced_accuracy(self) -> float | None:
        recall, negatives = self.recall.value, self.true_negative_rate.value
        return None if recall is None or negatives is None else (recall + negatives) / 2


class Report(BaseModel, frozen=True):
    fingerprint: str
    split: Split
    gates: dict[str, GateScore]
    bad_records: tuple[str, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def balanced_accuracy(self) -> float | None:
        """The mean over the gates that have both positives and negatives."""
        known = [
            score.balanced_accuracy for score in self.gates.values() if score.balanced_accuracy is not None
        ]
        return statistics.fmean(known) if known else None

    def shortfalls(self, min_recall: float | None = None, min_tnr: float | None = None) -> list[str]:
        """A sentence for each minimum that is not met. One that no text could test is not met."""
        found = []
        for name, minimum, rates in (
            ("recall", min_recall, {gate: score.recall for gate, score in self.gates.items()}),
            (
                "true-negative rate",
                min_tnr,
                {gate: score.true_negative_rate for gate, score in self.gates.items()},
            ),
        ):
            if minimum is None:
                continue
            if not any(rate.total for rate in rates.values()):
                found.append(f"no text has the label that would measure the {name}")
            found += [
                f"{gate}: {name} {rate.value:.3f} ({rate.count} of {rate.total}) is below {minimum:g}"
                for gate, rate in rates.items()
                if rate.value is not None and not rate.value >= minimum
            ]
        return found

    def to_html(self, min_recall: float | None = None, min_tnr: float | None = None) -> str:
        """One page that needs no other file. The minimums are drawn on its plots."""
        from ucwm.evaluation.page import render

        return render(self, min_recall, min_tnr)

    def __repr__(self) -> str:
        return f"<Report of {', '.join(self.gates)}>"
