"""Why a request got its decision: the deciding rule's proof, and why each rule before it did not decide."""

from collections.abc import Iterable, Mapping

from ucwm.rules.explaining import Account
from ucwm.rules.rulebook import RulePair
from ucwm.rules.shortening import nearest
from ucwm.rules.steps import Explained, Step
from ucwm.screening.results import Outcome, Screening


class ScreeningExplanation(Explained):
    """The tree's children are the rules in order, up to the one that decided; then enforcement, if it stepped in."""

    result: Screening


def explanation(
    result: Screening, account: Account, pairs: Mapping[str, RulePair], enforced: Iterable[str], withheld: str
) -> ScreeningExplanation:
    """`enforced` are the rules by which enforcement steps in, and `withheld` is why an answer was, if it was."""
    children = []
    for outcome in result.trace.outcomes:
        children.append(
            _rule(account, pairs[outcome.rule].linked(), outcome, outcome.rule in result.reported)
        )
        if outcome.rule == result.rule:
            break
    for relation in enforced:
        for row in account.derivations.rows(relation)[:1]:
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
    return ScreeningExplanation(result=result, tree=tree)


def _rule(account: Account, relation: str, outcome: Outcome, only_reports: bool) -> Step:
    stated = (outcome.decision, outcome.category, outcome.severity)
    rows = [row for row in account.derivations.rows(relation) if row[:3] == stated]
    longest = sorted(rows, key=lambda row: (row[3] - row[4], row[3]))[:1]
    decides = outcome.decision != "PASS"
    said = "would decide, but only reports" if only_reports else "decides" if decides else "does not decide"
    return Step(
        kind="result",
        holds=decides,
        english=f"{outcome.rule} {said}.",
        relation=relation,
        children=tuple([account.why(relation, row) for row in longest] or nearest(account.why_not(relation))),
    )
