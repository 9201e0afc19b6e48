"""A route that forwards to whichever label a learnt classifier gives."""

from ucwm.authoring.scaffolding import filled
from ucwm.diagnostics import Source
from ucwm.jobs.runtime import runtime_of
from ucwm.learning.keeping import quoted
from ucwm.learning.rule import TEMPLATES, LearntRule
from ucwm.rules.folders import DATALOG
from ucwm.rules.translation import FIRES, read_translation
from ucwm.screening.authoring import new_priority
from ucwm.screening.matrix import Request
from ucwm.screening.screener import StandbyScreener

_EXAMPLES = 3


def propose_route(classifier: LearntRule) -> None:
    """A route that is there already is the person's own, and stays."""
    draft, name = classifier.draft, f"route_{classifier.name}"
    if draft.read(f"{DATALOG}/screening/{name}.cozo"):
        return
    values = {"classifier": classifier.name, "priority": new_priority(name)}
    draft.changes |= filled(TEMPLATES, "screening", name, examples="", **values)
    # Examples are tried among the shipped rules, so they must be texts that none of those claims.
    matrix = runtime_of(StandbyScreener(rules=draft.layers(), language=draft.language)).matrix
    known = read_translation(Source("", draft.changes[classifier.english])).examples
    routed = [
        each.text for each in known if each.section == FIRES and matrix.run(Request(each.text)).rule == name
    ]
    bullets = "\n".join(f"- {quoted(text)} -> FORWARD" for text in routed[:_EXAMPLES])
    draft.changes |= filled(TEMPLATES, "screening", name, examples=bullets, **values)
