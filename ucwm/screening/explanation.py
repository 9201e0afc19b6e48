"""Why a request got its decision: the deciding rule's proof, and why each rule before it did not decide."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import BaseModel, ConfigDict

from ucwm.datalog.program import unqualified
from ucwm.datalog.syntax import Row
from ucwm.rules.explaining import Account, Explainer
from ucwm.rules.positions import Words
from ucwm.rules.steps import Step
from ucwm.screening.linking import PACK
from ucwm.screening.matrix import Matrix, Request
from ucwm.screening.results import Outcome, Screening

if TYPE_CHECKING:
    from rich.console import RenderableType


class ScreeningExplanation(BaseModel):
    """A decision and the reasons for it. `str()` is for people, and `model_dump()` for programs."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    result: Screening
    tree: Step
    """Its children are the rules in order, up to the one that decided; then enforcement, if it stepped in."""

    def __str__(self) -> str:
        return str(self.tree)

    def __repr__(self) -> str:
        return f"<ScreeningExplanation: {self.tree.english}>"

    def __rich__(self) -> "RenderableType":
        return self.tree.__rich__()

    def _repr_html_(self) -> str:
        return self.tree._repr_html_()


class MatrixExplainer:
    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix
        self._enforcement = enforcement = matrix.linked.enforcement
        roots = [rule.pair.linked() for rule in matrix.rules.values()]
        roots += map(enforcement.linked, ("threatened", "needs_human_help"))
        self.explainer = Explainer(matrix.linked.rulebook, matrix.ordered.program, roots, _headline)

    def explain(self, result: Screening, request: Request) -> ScreeningExplanation:
        account = self.explainer.of(request.facts, Words(request.text, request.facts.text.offsets()))
        children = []
        for outcome in result.trace.outcomes:
            children.append(self._rule(account, outcome))
            if outcome.rule == result.rule:
                break
        for relation in map(self._enforcement.linked, ("threatened", "needs_human_help")):
            for row in account.derivations.rows(relation):
                # The rest of its proof is the deciding rule's, which stands above.
                step = account.why(relation, row)
                children.append(step.model_copy(update={"children": step.children[:1]}))
        if request.audit_reason:
            english = f"{self._enforcement.translation.sentences['failed_audit'].text} {request.audit_reason}"
            children.append(Step(kind="note", holds=True, english=english))
        return explained(result, children)

    def _rule(self, account: Account, outcome: Outcome) -> Step:
        relation = self._matrix.rules[outcome.rule].pair.linked()
        stated = (outcome.decision, outcome.category, outcome.severity)
        rows = [row for row in account.derivations.rows(relation) if row[:3] == stated]
        longest = sorted(rows, key=lambda row: (row[3] - row[4], row[3]))[:1]
        proofs = [_once(account.why(relation, row), set()) for row in longest]
        decides = outcome.decision != "PASS"
        return Step(
            kind="result",
            holds=decides,
            english=f"{outcome.rule} {'decides' if decides else 'does not decide'}.",
            relation=relation,
            children=tuple(proofs or _nearest(account.why_not(relation))),
        )


def _once(step: Step, shown: set[str]) -> Step:
    """Shorten a proof: what it uses twice is proved the first time only."""
    children = () if (proof := str(step)) in shown else step.children
    shown.add(proof)
    return step.model_copy(update={"children": tuple(_once(each, shown) for each in children)})


def _nearest(steps: Sequence[Step]) -> list[Step]:
    """Shorten failed attempts: what is missing is opened up only where the text came nearest."""
    kept = []
    for step in steps:
        if step.kind == "failed" and not step.datalog.startswith("not "):
            inside = step.children if _came_near(step) else ()
            most = max(map(_met, inside), default=0)
            near = [e for e in inside if e.kind != "attempt" or (_came_near(e) and _met(e) == most)]
            kept.append(step.model_copy(update={"children": tuple(_nearest(near))}))
        elif step.kind == "attempt" and len(step.children) == 1:
            kept += _nearest(step.children)
        elif step.kind == "attempt":
            kept.append(step.model_copy(update={"children": tuple(_nearest(step.children))}))
        else:
            kept.append(step)
    return list({str(step): step for step in kept}.values())


def _met(step: Step) -> int:
    return sum(each.holds for each in step.children) if step.kind == "attempt" else 0


def _came_near(step: Step) -> bool:
    return any(each.holds for each in step.walk())


def explained(result: Screening, children: list[Step]) -> ScreeningExplanation:
    english = f"{result.decision}{f' to {result.target}' if result.target else ''}. {result.reason}"
    tree = Step(kind="result", holds=result.rule is not None, english=english, children=tuple(children))
    return ScreeningExplanation(result=result, tree=tree)


def _headline(relation: str, row: Row) -> str | None:
    if not unqualified(relation)[0].startswith(f"{PACK}/") or not isinstance(row[2], int | float):
        return None
    return f"{row[0]}{f' as {row[1]}' if row[1] else ''}, with severity {row[2]:g}."
