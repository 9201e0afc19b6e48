"""Why a label won: the words that counted, with their weights, and why its rival lost."""

from collections import defaultdict

from pydantic import BaseModel, ConfigDict

from ucwm.classify.results import Classification
from ucwm.datalog.syntax import Row
from ucwm.explaining.account import Account
from ucwm.explaining.briefs import brief, lack
from ucwm.explaining.evidence import Evidence
from ucwm.explaining.steps import Explained, Step, quote
from ucwm.rules.pairs import RulePair
from ucwm.text.spans import Span

THRESHOLD = "threshold"
SEVERAL = "several_labels"

_MAX_VOTES = 6
_MAX_REASONS = 3


class Vote(BaseModel):
    """Words that counted for a label or, with a weight below 0, against it."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    label: str
    weight: float
    span: Span | None


class ClassificationExplanation(Explained):
    """The tree's children are the labels given (or else the leader), a rival, any vetoes, and the proof of each
    given label's strongest words."""

    result: Classification
    threshold: float | None
    votes: tuple[Vote, ...]
    """Of every label, the strongest first."""


def gives_several(pair: RulePair) -> bool:
    """Whether a classifier declares `several_labels[flag] <- [[true]];`."""
    return SEVERAL in pair.script.rules


class Scorecard:
    def __init__(self, pair: RulePair, result: Classification, account: Account, vetoed: str) -> None:
        self._pair, self._result, self._account = pair, result, account
        self._evidence = Evidence(pair, account, vetoed, at=2)
        self._rows = sorted(self._evidence.counted, key=lambda row: (-abs(row[1]), *row[2:], str(row[0])))
        self._threshold = max((least for (least,) in account.rows(pair.linked(THRESHOLD))), default=None)

    def explained(self, rival: str | None) -> ClassificationExplanation:
        account, result = self._account, self._result
        leader = next(iter(result.scores), None)
        shown = result.labels or [*result.scores][:1]
        others = (each for each in (rival, *result.scores) if each is not None and each not in shown)
        rival = next(others, None)
        children = [self._label(each, self._standing(each)) for each in shown]
        if leader is not None and rival is not None:
            children.append(self._label(rival, self._defeat(rival, leader)))
        children += self._evidence.vetoes(lambda row: "count")[0]
        failures: list[Step] = []
        if result.label is not None:
            strongest = (max(self._of(each), key=lambda row: row[1]) for each in result.labels)
            children += self._evidence.proofs(strongest)
        elif leader is None:
            failures = [step for step in account.why_not(self._pair.linked()) if not step.holds]
        given = " and ".join(result.labels)
        outcome = given or ("no label" if leader else "no label: no words count for any")
        tree = Step(
            kind="result",
            holds=result.label is not None,
            english=f"{result.classifier} gives {outcome}.",
            children=(*children, *failures),
        )
        summary = self._brief(leader, rival, f"So {result.classifier} gives {given or 'no label'}.", failures)
        votes = (Vote(label=str(row[0]), weight=round(row[1], 6), span=self._span(row)) for row in self._rows)
        return ClassificationExplanation(
            result=result, threshold=self._threshold, votes=tuple(votes), brief=summary, tree=tree
        )

    def _standing(self, leader: str) -> str:
        score, threshold = self._result.scores[leader], self._threshold
        if threshold is not None and score < threshold:
            return f"which is {threshold - score:g} short of the threshold, {threshold:g}."
        if leader not in self._result.labels:
            return "and a label needs more than 0."
        if threshold is None and gives_several(self._pair):
            return "which is more than 0."
        return "the most of any label." if threshold is None else f"and the threshold is {threshold:g}."

    def _defeat(self, rival: str, leader: str) -> str:
        scores = self._result.scores
        if rival not in scores:
            return "as no words count for it."
        if gives_several(self._pair):
            return self._standing(rival)
        if scores[rival] == scores[leader]:
            return f"a tie, and {leader} sorts first."
        lead: dict[str, float] = defaultdict(float)
        for label, sign in ((leader, 1), (rival, -1)):
            for row in self._of(label):
                lead[quote(span.text) if (span := self._span(row)) else "the text as a whole"] += (
                    sign * row[1]
                )
        decisive = sorted((words for words in lead if lead[words] > 0), key=lambda words: -lead[words])
        return f"and loses by {scores[leader] - scores[rival]:g}, mostly on {', '.join(decisive[:_MAX_REASONS])}."

    def _label(self, label: str, verdict: str) -> Step:
        rows = self._of(label)
        votes = [
            Step(kind="note", holds=row[1] > 0, english=f"{row[1]:+g}", span=self._span(row), row=row)
            for row in rows[:_MAX_VOTES]
        ]
        if len(rest := rows[_MAX_VOTES:]) > 0:
            english = f"{len(rest):,} more: {round(sum(row[1] for row in rest), 6):+g}"
            votes.append(Step(kind="note", holds=True, english=english))
        return Step(
            kind="aggregate",
            holds=label in self._result.labels,
            english=f"{label} scores {self._result.scores.get(label, 0):g}, {verdict}",
            children=tuple(votes),
        )

    def _brief(self, leader: str | None, rival: str | None, conclusion: str, failures: list[Step]) -> str:
        if leader is None:
            return brief(
                "No words of the text count for any label.", conclusion, lack(failures) * bool(failures)
            )
        reason = " ".join(map(self._reason, self._result.labels[:_MAX_REASONS] or [leader]))
        second = (
            rival and f"{rival} scores {self._result.scores.get(rival, 0):g}, {self._defeat(rival, leader)}"
        )
        return brief(
            reason, conclusion, f"The runner-up, {second.replace(' scores', ', scores', 1)}" if second else ""
        )

    def _reason(self, label: str) -> str:
        spans = (self._span(row) for row in self._of(label) if row[1] > 0)
        words = list(dict.fromkeys(quote(span.text) for span in spans if span))[:_MAX_REASONS]
        counts = (
            f"{' and '.join(words)} count{'s' * (len(words) == 1)} for {label}, which" if words else label
        )
        return f"{counts} scores {self._result.scores[label]:g}, {self._standing(label)}"

    def _of(self, label: str) -> list[Row]:
        return [row for row in self._rows if str(row[0]) == label]

    def _span(self, row: Row) -> Span | None:
        return self._account.words.between(*row[2:])
