"""Why a request got its decision: the deciding rule's proof, and why each rule before it did not decide."""

from collections.abc import Iterable, Mapping

from ucwm.datalog.syntax import Row
from ucwm.explaining.account import Account
from ucwm.explaining.briefs import because, brief, lack
from ucwm.explaining.explainer import is_shipped
from ucwm.explaining.phrases import listed
from ucwm.explaining.shortening import nearest
from ucwm.explaining.steps import Explained, Step, as_clause, quote
from ucwm.rules.pairs import RulePair
from ucwm.rules.signature import is_number
from ucwm.screening.results import Outcome, Screening

_OUTCOMES = {"BLOCK": "blocked", "ANSWER": "answered on the spot", "FORWARD": "forwarded"}
_MAX_QUOTED = 3


class ScreeningExplanation(Explained):
    """The tree's children are the rules in order, up to the one that decided; then enforcement, if it stepped in."""

    result: Screening


def explanation(
    result: Screening, account: Account, pairs: Mapping[str, RulePair], enforced: Iterable[str], withheld: str
) -> ScreeningExplanation:
    """`enforced` are the rules by which enforcement steps in, and `withheld` is why an answer was, if it was."""
    children = []
    for outcome in result.trace.outcomes:
        children.append(_rule(account, pairs[outcome.rule], outcome, outcome.rule in result.reported))
        if outcome.rule == result.rule:
            break
    for relation in () if account.is_long else enforced:
        for row in account.rows(relation)[:1]:
            # The rest of its proof is the deciding rule's, which stands above.
            step = account.why(relation, row)
            worded = tuple(each for each in step.children if each.span)
            children.append(step.model_copy(update={"children": worded[:1]}))
    if withheld:
        children.append(Step(kind="note", holds=True, english=withheld))
    return explained(result, children)


def explained(result: Screening, children: list[Step]) -> ScreeningExplanation:
    english = f"{result.decision}{f' to {result.target}' if result.target else ''}. {result.reason}"
    tree = Step(kind="result", holds=result.rule is not None, english=english, children=tuple(children))
    words = [quote(span.text) for span in result.evidence_spans[:_MAX_QUOTED]]
    reason = result.reason.removeprefix(f"{result.rule}: ")
    by = f", by {result.rule}" if result.rule else ""
    summary = brief(
        f"{' and '.join(words)}: {as_clause(reason)}." if words else reason,
        f"So the request is {outcome_of(result)}{by}.",
        f"It would have been decided by {' and '.join(result.reported)}, which only reports."
        * bool(result.reported),
    )
    return ScreeningExplanation(result=result, brief=summary, tree=tree)


def outcome_of(result: Screening) -> str:
    return _OUTCOMES[result.decision] + (f" to {result.target}" if result.target else "")


def ruling(row: Row) -> str | None:
    """A row of a rule's `?`, in English."""
    decision, category, severity = row[:3]
    if not is_number(severity):
        return None
    facts = [f"the category {quote(str(category))}"] * bool(category) + [f"severity {severity:g}"] * bool(
        severity
    )
    given = f", with {listed(facts)}" if facts else ""
    if decision in _OUTCOMES:
        return f"The request is to be {_OUTCOMES[decision]}{given}."
    return f"This is noted{given}, but is not enough to decide."


def _without_samples(step: Step) -> Step:
    """The words that would set off a safety rule are nothing to offer."""
    return step.model_copy(update={"samples": (), "children": tuple(map(_without_samples, step.children))})


def _rule(account: Account, pair: RulePair, outcome: Outcome, only_reports: bool) -> Step:
    relation, stated = pair.linked(), (outcome.decision, outcome.category, outcome.severity)
    rows = (
        [row for row in account.rows(relation) if row[:3] == stated]
        if outcome.category or outcome.decision != "PASS" or not account.is_long
        else []
    )
    proofs = [
        account.why(relation, row) for row in sorted(rows, key=lambda row: (row[3] - row[4], row[3]))[:1]
    ]
    steps = proofs or ([] if account.is_long else nearest(account.why_not(relation)))
    steps = list(map(_without_samples, steps)) if is_shipped(pair) else steps
    decides = outcome.decision != "PASS"
    said = (
        "would decide, but only reports." if only_reports else "decides." if decides else "does not decide."
    )
    if steps and not decides:
        said += f" {because(proofs[0]) if proofs else lack(steps, is_broad=is_shipped(pair))}"
    return Step(
        kind="result",
        holds=decides,
        english=f"{outcome.rule} {said}",
        relation=relation,
        children=tuple(steps),
    )
