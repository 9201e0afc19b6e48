"""Why a label won: the words that counted, with their weights, and why its rival lost."""

from collections import defaultdict

from pydantic import BaseModel, ConfigDict

from ucwm.classify.results import Classification
from ucwm.datalog.syntax import Row
from ucwm.explaining.account import Account
from ucwm.explaining.briefs import brief, lack
from ucwm.explaining.evidence import Evidence
from ucwm.explaining.steps import Explained, Step, quote
from ucwm.rules.rulebook import RulePair
from ucwm.text.spans import Span

THRESHOLD = "threshold"

_MAX_VOTES = 6
_MAX_REASONS = 3


class Vote(BaseModel):
    """Words that counted for a label or, with a weight below 0, against it."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    label: str
    weight: float
    span: Span | None


class ClassificationExplanation(Explained):
    """The tree's children are the leader, its rival, any vetoes, and the proof of the leader's strongest words."""

    result: Classification
    threshold: float | None
    votes: tuple[Vote, ...]
    """Of every label, the strongest first."""


class Scorecard:
    def __init__(self, pair: RulePair, result: Classification, account: Account, vetoed: str) -> None:
        self._pair, self._result, self._account = pair, result, account
        self._evidence = Evidence(pair, account, vetoed, at=2)
        self._rows = sorted(self._evidence.counted, key=lambda row: (-abs(row[1]), *row[2:], str(row[0])))
        self._threshold = max((least for (least,) in account.rows(pair.linked(THRESHOLD))), default=None)

    def explained(self, rival: str | None) -> ClassificationExplanation:
        account, result = self._account, self._result
        leader, *others = result.scores or [None]
        rival = rival if rival not in (None, leader) else next(iter(others), None)
        children = [] if leader is None else [self._label(leader, self._standing(leader))]
        if leader is not None and rival is not None:
            children.append(self._label(rival, self._defeat(rival, leader)))
        children += self._evidence.vetoes(lambda row: "count")[0]
        failures: list[Step] = []
        if result.label is not None:
            strongest = max(self._of(result.label), key=lambda row: row[1])
            children += self._evidence.proofs([strongest])
        elif leader is None:
            failures = [step for step in account.why_not(self._pair.linked()) if not step.holds]
        outcome = result.label or ("no label" if leader else "no label: no words count for any")
        tree = Step(
            kind="result",
            holds=result.label is not None,
            english=f"{result.classifier} gives {outcome}.",
            children=(*children, *failures),
        )
        summary = self._brief(
            leader, rival, f"So {result.classifier} gives {result.label or 'no label'}.", failures
        )
        votes = (Vote(label=str(row[0]), weight=round(row[1], 6), span=self._span(row)) for row in self._rows)
        return ClassificationExplanation(
            result=result, threshold=self._threshold, votes=tuple(votes), brief=summary, tree=tree
        )

    def _standing(self, leader: str) -> str:
        score, threshold = self._result.scores[leader], self._threshold
        if threshold is not None and score < threshold:
            return f"which is {threshold - score:g} short of the threshold, {threshold:g}."
        if self._result.label is None:
            return "and a label needs more than 0."
        return "the most of any label." if threshold is None else f"and the threshold is {threshold:g}."

    def _defeat(self, rival: str, leader: str) -> str:
        scores = self._result.scores
        if rival not in scores:
            return "as no words count for it."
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
            holds=label == self._result.label,
            english=f"{label} scores {self._result.scores.get(label, 0):g}, {verdict}",
            children=tuple(votes),
        )

    def _brief(self, leader: str | None, rival: str | None, conclusion: str, failures: list[Step]) -> str:
        if leader is None:
            return brief(
                "No words of the text count for any label.", conclusion, lack(failures) * bool(failures)
            )
        spans = (self._span(row) for row in self._of(leader) if row[1] > 0)
        words = list(dict.fromkeys(quote(span.text) for span in spans if span))[:_MAX_REASONS]
        counts = (
            f"{' and '.join(words)} count{'s' * (len(words) == 1)} for {leader}, which" if words else leader
        )
        reason = f"{counts} scores {self._result.scores[leader]:g}, {self._standing(leader)}"
        second = (
            rival and f"{rival} scores {self._result.scores.get(rival, 0):g}, {self._defeat(rival, leader)}"
        )
        return brief(
            reason, conclusion, f"The runner-up, {second.replace(' scores', ', scores', 1)}" if second else ""
        )

    def _of(self, label: str) -> list[Row]:
        return [row for row in self._rows if str(row[0]) == label]

    def _span(self, row: Row) -> Span | None:
        return self._account.words.between(*row[2:])
