"""Why a gate fired, or why it did not."""

from collections import Counter
from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict

from ucwm.datalog.proofs import Template
from ucwm.explaining.account import Account
from ucwm.explaining.briefs import because, brief, grounds, lack, ruled_out
from ucwm.explaining.evidence import Evidence
from ucwm.explaining.explainer import is_shipped
from ucwm.explaining.steps import Explained, Step, as_clause, without_markup
from ucwm.gates.signals import GateSignal
from ucwm.rules.pairs import RulePair


class ClauseHit(BaseModel):
    """A `?` clause that gave evidence which counted: at what confidence, and how many pieces."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    file: str
    line: int
    datalog: str
    confidence: float
    count: int


class Explanation(Explained):
    """The tree's children are the best proof, if any; then the vetoes; then the clauses that would have said more."""

    signal: GateSignal
    clauses: tuple[ClauseHit, ...]

    @property
    def proof(self) -> Step | None:
        """The proof of the best piece of evidence."""
        return self.tree.children[0] if self.signal.activated else None


def explanation(pair: RulePair, signal: GateSignal, account: Account, vetoed: str) -> Explanation:
    """`vetoed` is the linked name of that shared rule."""
    evidence, confidence = Evidence(pair, account, vetoed), signal.confidence
    vetoes, omitted = evidence.vetoes(
        lambda row: f"give {row[0]:.2f}", confidence if signal.activated else None
    )
    english = (
        f"{pair.name} {'fires' if signal.activated else 'does not fire'}, with confidence {confidence:.2f}."
    )
    if signal.activated:
        (proof,) = evidence.proofs(evidence.counted[:1])
        children = [proof, *vetoes, *(() if account.is_long else _next_tier(evidence, confidence))]
        reason = because(
            proof,
            None if pair.translation.tier(confidence) else next((c.english for c in proof.children), None),
        )
        summary = brief(reason, f"So {english}", grounds(proof))
        english += f" The best of {len(evidence.counted):,} pieces of evidence:" * (len(evidence.counted) > 1)
    else:
        absent, failures = pair.linked("absent"), evidence.failures()
        stated = [
            account.why(absent, row) for row in sorted(account.rows(absent))[-1:] if row == (confidence,)
        ]
        children = [*vetoes, *failures, *stated]
        english = english if stated else f"{pair.name} does not fire."
        summary = brief(
            ruled_out(vetoes[0]) if vetoes else lack(failures, is_broad=is_shipped(pair)), f"So {english}"
        )
    tree = Step(
        kind="result",
        holds=signal.activated,
        english=english,
        row=(confidence,),
        children=tuple(children),
        omitted=omitted,
    )
    return Explanation(signal=signal, brief=summary, tree=tree, clauses=tuple(_hits(evidence)))


def _hits(evidence: Evidence) -> Iterator[ClauseHit]:
    counted = set(evidence.counted)
    hits = Counter(
        (t.clause.place, head[0]) for t, heads in evidence.heads.items() for head in heads if head in counted
    )
    for (at, value), count in hits.items():
        datalog = " ".join(at.text.split())
        yield ClauseHit(file=at.source.path, line=at.line, datalog=datalog, confidence=value, count=count)


def _next_tier(evidence: Evidence, confidence: float) -> list[Step]:
    higher = [value for values in evidence.tiers.values() for value in values if value > confidence]
    if not higher:
        return []
    tier = min(higher)
    attempts = [_short_of(evidence, t, tier) for t, values in evidence.tiers.items() if tier in values]
    english = f"Why not the next tier, {tier:.2f}?"
    return [Step(kind="note", holds=False, english=english, children=tuple(attempts))]


def _short_of(evidence: Evidence, template: Template, tier: float) -> Step:
    """A clause may hold, and yet give less than its best."""
    step = evidence.attempt(template, tier)
    if not step.holds:
        return step
    if any(head[0] == tier for head in evidence.heads.get(template, ())):
        lacking = "All that would give this is ruled out by an exception."
    else:
        sentence = without_markup(evidence.pair.translation.tier(tier) or "stronger evidence")
        lacking = f"What it lacks: {as_clause(sentence)}."
    note = Step(kind="note", holds=False, english=lacking)
    return step.model_copy(update={"holds": False, "children": (*step.children, note)})
