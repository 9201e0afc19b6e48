"""Why a gate fired, or why it did not."""

from collections import Counter
from typing import TYPE_CHECKING

from pydantic import BaseModel, ConfigDict

from ucwm.datalog.program import qualified
from ucwm.datalog.proofs import Template
from ucwm.datalog.syntax import ENTRY, Row
from ucwm.gates.confidences import stated_confidences
from ucwm.gates.linking import ABSENT, PACK, VETO, LinkedGates
from ucwm.gates.signals import GateSignal
from ucwm.rules.explaining import Account, Explainer
from ucwm.rules.positions import Words
from ucwm.rules.steps import Step
from ucwm.text.facts import TextFacts

if TYPE_CHECKING:
    from rich.console import RenderableType

_MAX_VETOES = 3


class ClauseHit(BaseModel):
    """A `?` clause that gave evidence which counted: at what confidence, and how many pieces."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    file: str
    line: int
    datalog: str
    confidence: float
    count: int


class Explanation(BaseModel):
    """A signal and the reasons for it. `str()` is for people, and `model_dump()` for programs."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    signal: GateSignal
    tree: Step
    """Its children are the best proof, if any; then the vetoes; then the clauses that would have said more."""
    clauses: tuple[ClauseHit, ...]

    @property
    def proof(self) -> Step | None:
        """The proof of the best piece of evidence."""
        return self.tree.children[0] if self.signal.activated else None

    def __str__(self) -> str:
        return str(self.tree)

    def __repr__(self) -> str:
        return f"<Explanation: {self.tree.english}>"

    def __rich__(self) -> "RenderableType":
        return self.tree.__rich__()

    def _repr_html_(self) -> str:
        return self.tree._repr_html_()


class GateExplainer:
    def __init__(self, gates: LinkedGates, gate_id: str) -> None:
        self._pair = pair = gates.pairs[gate_id]
        self._rulebook = gates.rulebook
        program, activation = gates.alone([gate_id])
        self._vetoed = qualified(activation, "vetoed")
        roots = [self._vetoed, *map(pair.linked, pair.script.rules)]
        self.explainer = Explainer(gates.rulebook, program, roots, self._tier)
        written = (clause for clause in pair.script.rules[ENTRY] if clause.rows is None)
        self._confidences: dict[Template, list[float]] = {
            template: stated_confidences(pair.script, ENTRY, clause).values
            for template, clause in zip(self.explainer.prover.templates[pair.linked()], written, strict=True)
        }

    def explain(self, signal: GateSignal, facts: TextFacts, words: Words) -> Explanation:
        account = self.explainer.of(facts, words)
        derived, result = account.derivations, self._pair.linked()
        vetoes = {
            each.head[1:]: (each.values["start"], each.values["end"])
            for each in derived.instances[self._vetoed]
        }
        # The best evidence is the most confident, then the widest, and then the first.
        rows = sorted(derived.rows(result), key=lambda row: (-row[0], row[1] - row[2], row[1]))
        counted = [row for row in rows if row[1:] not in vetoes]
        floor = signal.confidence if signal.activated else -1
        vetoed = [row for row in rows if row[1:] in vetoes and row[0] > floor]

        children = [account.why(result, row) for row in counted[:1]]
        children += [self._veto(account, words, row, vetoes[row[1:]]) for row in vetoed[:_MAX_VETOES]]
        if signal.activated:
            children += self._next_tier(account, signal.confidence)
        else:
            ranked = sorted(self._confidences, key=lambda template: self._confidences[template][-1:])
            children += [step for template in ranked if not (step := self._attempt(account, template)).holds]
            stated = sorted(derived.rows(self._pair.linked(ABSENT)))[-1:]
            children += [
                account.why(self._pair.linked(ABSENT), row) for row in stated if row == (signal.confidence,)
            ]

        outcome = "fires" if signal.activated else "does not fire"
        english = f"{signal.gate_id} {outcome}, with confidence {signal.confidence:.2f}."
        if len(counted) > 1:
            english += f" The best of {len(counted):,} pieces of evidence:"
        omitted = max(0, len(vetoed) - _MAX_VETOES)
        tree = Step(
            kind="result",
            holds=signal.activated,
            english=english,
            row=(signal.confidence,),
            children=tuple(children),
            omitted=omitted,
        )
        hits = Counter(
            (template.clause.place, head[0])
            for template, head in {(each.template, each.head): None for each in derived.instances[result]}
            if head[1:] not in vetoes
        )
        clauses = (
            ClauseHit(
                file=at.source.path,
                line=at.line,
                datalog=" ".join(at.text.split()),
                confidence=value,
                count=n,
            )
            for (at, value), n in hits.items()
        )
        return Explanation(signal=signal, tree=tree, clauses=tuple(clauses))

    def _next_tier(self, account: Account, confidence: float) -> list[Step]:
        higher = [value for values in self._confidences.values() for value in values if value > confidence]
        if not higher:
            return []
        tier = min(higher)
        attempts = [
            self._attempt(account, t, tier) for t, values in self._confidences.items() if tier in values
        ]
        english = f"Why not the next tier, {tier:.2f}?"
        return [Step(kind="note", holds=False, english=english, children=tuple(attempts))]

    def _attempt(self, account: Account, template: Template, tier: float | None = None) -> Step:
        values = [tier] if tier is not None else self._confidences[template][-1:]
        sentence = self._pair.translation.tier(values[0]) if values else None
        step = account.attempt(template, f"For {values[0]:.2f}: {sentence or ''}".strip() if values else None)
        if step.holds and tier is not None:
            note = Step(
                kind="note", holds=False, english="The clause holds, but for less, or only inside a veto."
            )
            return step.model_copy(update={"holds": False, "children": (*step.children, note)})
        return step

    def _veto(self, account: Account, words: Words, row: Row, veto: Row) -> Step:
        return Step(
            kind="note",
            holds=False,
            english=f"would give {row[0]:.2f}, but a veto rules it out.",
            span=words.between(*row[1:]),
            children=(account.why(self._pair.linked(VETO), veto),),
        )

    def _tier(self, relation: str, row: Row) -> str | None:
        pair = self._rulebook.owner(relation)
        return pair.translation.tier(row[0]) if pair and pair.pack == PACK else None
