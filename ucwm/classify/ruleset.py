"""A classifier: its head, and how its rows become a label."""

from collections.abc import Iterator, Sequence

from ucwm.classify.explanation import SEVERAL, THRESHOLD, ClassificationExplanation, Scorecard, gives_several
from ucwm.classify.results import Classification
from ucwm.datalog.syntax import Row
from ucwm.diagnostics import Diagnostic
from ucwm.explaining.account import Account
from ucwm.explaining.ruleset import TextRules
from ucwm.rules.documents import Document
from ucwm.rules.pairs import RulePair
from ucwm.rules.positions import Words
from ucwm.rules.ruleset import Rows, drained
from ucwm.rules.signature import FROM, TO, VETO, Column, Gathered, Pairs, Signature, is_number
from ucwm.rules.stated import stated_values
from ucwm.text.highlighting import on_text
from ucwm.text.spans import Span, trusted

LABEL = Column(
    "label", lambda value: type(value) in (str, int) and value != "", "some text or a whole number"
)


def _check_threshold(pairs: Pairs, pair: RulePair) -> Iterator[Diagnostic]:
    for stated in stated_values(pair.script, THRESHOLD).constants:
        if not is_number(stated.value):
            advice = "write `threshold[least] <- [[1.5]];`"
            yield Diagnostic(THRESHOLD, f"the threshold {stated} is not a number", stated.place, advice)


class Classifier(TextRules[Classification]):
    """A rule set of one file."""

    signature = Signature(
        "classify",
        "classifier",
        head=(LABEL, Column("weight"), FROM, TO),
        gathered=(
            Gathered("vote", ("label", "weight", "from", "to")),
            Gathered("finding", ("from", "to", "weight")),
            VETO,
            Gathered(THRESHOLD, ("least",), THRESHOLD),
            Gathered(SEVERAL, ("flag",), SEVERAL),
        ),
        shared=("vetoes", "score"),
        offers={
            "classified": ("classifier", "label", "score"),
            "label_evidence": ("classifier", "from", "to"),
        },
        extra_checks=_check_threshold,
    )
    outputs = ("score", "classified", "label_evidence")
    proved = ("vetoed",)

    @property
    def gives_several(self) -> bool:
        return any(gives_several(pair) for pair in self.pairs.values())

    def decode(self, rows: Rows, given: Document, words: Words) -> Classification:
        (name,) = self.pairs
        scores = sorted((-score, self.checked(name, LABEL, label)) for _, label, score in rows["score"])
        given_labels = {label for _, label, _ in rows["classified"]}
        labels = tuple(str(label) for _, label in scores if label in given_labels)
        fields: dict[str, object] = {
            "classifier": name,
            "label": next(iter(labels), None),
            "labels": labels,
            "scores": {str(label): 0 - score for score, label in scores},
            "evidence_spans": self.spans(
                name, words, sorted(tuple(row[1:]) for row in drained(rows["label_evidence"]))
            ),
        }
        return on_text(trusted(Classification, fields), given.text)

    def describe(
        self, result: Classification, account: Account, rival: str | None = None
    ) -> ClassificationExplanation:
        return Scorecard(self.pairs[result.classifier], result, account, self.linked("vetoed")).explained(
            rival
        )

    def headline(self, relation: str, row: Row) -> str | None:
        owner = self.linker.rulebook.owner(relation)
        return (
            f"These words weigh {row[1]:+g} for {row[0]}."
            if owner in self.pairs.values() and is_number(row[1])
            else None
        )

    def answer(self, result: Classification) -> tuple[str, Sequence[Span]]:
        return f"it would give {' and '.join(result.labels) or 'no label'}", result.evidence_spans

    def why_not(self, document: Document, label: str | None) -> ClassificationExplanation:
        """As `explain`, but it sets `label` beside the leader, in place of the runner-up."""
        return self.describe(self.run(document), self.account(self.read([document])), label)
