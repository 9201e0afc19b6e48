"""A classifier's job."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field

from ucwm.classify.explanation import ClassificationExplanation
from ucwm.classify.results import Classification
from ucwm.classify.ruleset import Classifier
from ucwm.jobs.arguments import Context, Facts, Now
from ucwm.jobs.job import OTHER, SPANS, Columns, Item, Metric, TextJob, plain_spans
from ucwm.jobs.own_words import own_words
from ucwm.jobs.runtime import Runtime


@dataclass(frozen=True)
class ClassifyJob(TextJob[Classification]):
    """The label that the classifier `name` gives a text, or null; all its `labels`; and each label's score."""

    name: Annotated[str, Field(description="Of the classifier.")]

    pack = Classifier
    route, tool, scored_as = "classify", "classify", "label"
    takes: ClassVar = {"context": Context, "facts": Facts, "now": Now}
    gives = Classification
    metric = Metric("labels", "Each classifier's answers.", ("classifier", "label"))

    def rule_sets(self, runtime: Runtime) -> list[Classifier]:
        return [runtime.rules(Classifier, [self.name])]

    def columns(self, runtime: Runtime, flat: bool) -> Columns:
        """A table has the label's own score, and JSON has every label's."""
        columns = {"fingerprint": str, "label": str, "score": float, "evidence_spans": SPANS}
        columns |= {"labels": [str]} if self.rule_sets(runtime)[0].gives_several else {}
        return columns if flat else {**columns, "scores": None}

    def rows(self, runtime: Runtime, result: Classification, flat: bool) -> Iterable[Sequence[Any]]:
        row: list[Any] = [runtime.fingerprint, result.label, result.score, plain_spans(result.evidence_spans)]
        row += [list(result.labels)] if self.rule_sets(runtime)[0].gives_several else []
        return [row if flat else [*row, result.scores]]

    def counted(self, runtime: Runtime, result: Classification) -> Iterable[tuple[str, ...]]:
        """A rule can make a label out of the text's words."""
        known = own_words(*self.rule_sets(runtime))
        labels = [label if label in known else OTHER for label in result.labels]
        return [(self.name, label) for label in labels or ["(none)"]]

    @classmethod
    def covering(cls, names: Sequence[str]) -> list[Self]:
        return list(map(cls, names))

    def answers(self, result: Classification) -> Mapping[str, str | tuple[str, ...] | None]:
        return {result.classifier: tuple(sorted(result.labels)) if result.labels[1:] else result.label}

    def why(self, runtime: Runtime, item: Item, wanted: Any = None) -> ClassificationExplanation:
        return self.rule_sets(runtime)[0].why_not(self.document(runtime, item), wanted)
