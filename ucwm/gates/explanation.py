"""Why a gate fired, or why it did not."""

from collections import Counter
from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict

from ucwm.datalog.proofs import Template
from ucwm.gates.signals import GateSignal
from ucwm.rules.evidence import Evidence
from ucwm.rules.explaining import Account
from ucwm.rules.rulebook import RulePair
from ucwm.rules.steps import Explained, Step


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
    evidence = Evidence(pair, account, vetoed)
    vetoes, omitted = evidence.vetoes(above=signal.confidence if signal.activated else -1)
    children = [*(account.why(pair.linked(), row) for row in evidence.counted[:1]), *vetoes]
    if signal.activated:
        children += _next_tier(evidence, signal.confidence)
    else:
        children += evidence.failures()
        absent = pair.linked("absent")
        stated = sorted(account.derivations.rows(absent))[-1:]
        children += [account.why(absent, row) for row in stated if row == (signal.confidence,)]

    outcome = "fires" if signal.activated else "does not fire"
    english = f"{signal.gate_id} {outcome}, with confidence {signal.confidence:.2f}."
    if len(evidence.counted) > 1:
        english += f" The best of {len(evidence.counted):,} pieces of evidence:"
    tree = Step(
        kind="result",
        holds=signal.activated,
        english=english,
        row=(signal.confidence,),
        children=tuple(children),
        omitted=omitted,
    )
    return Explanation(signal=signal, tree=tree, clauses=tuple(_hits(evidence)))


def _hits(evidence: Evidence) -> Iterator[ClauseHit]:
    counted = set(evidence.counted)
    instances = evidence.account.derivations.instances[evidence.pair.linked()]
    hits = Counter(
        (template.clause.place, head[0])
        for template, head in {(each.template, each.head): None for each in instances}
        if head in counted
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
    step = evidence.attempt(template, tier)
    if not step.holds:
        return step
    note = Step(kind="note", holds=False, english="The clause holds, but for less, or only inside a veto.")
    return step.model_copy(update={"holds": False, "children": (*step.children, note)})
