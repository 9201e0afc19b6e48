"""Shortening the tree of an explanation, for any pack."""

from collections.abc import Sequence

from ucwm.datalog.syntax import Row
from ucwm.explaining.steps import Step
from ucwm.rules.patterns.pieces import LONGEST, MATCH

_MAX_STOPS = 3


def proved_once(step: Step, shown: set[tuple[str | None, Row | None]] | None = None) -> Step:
    """A row is proved where it first appears. A walk would otherwise repeat its start at every step."""
    shown = set() if shown is None else shown
    key = (step.relation, step.row)
    if step.kind == "rule" and step.children and key in shown:
        return step.model_copy(update={"children": (), "english": f"{step.english} (Proved above.)"})
    children = tuple(proved_once(child, shown) for child in step.children)
    shown.add(key)
    return step.model_copy(update={"children": children})


def nearest(steps: Sequence[Step]) -> list[Step]:
    """Failed attempts, in which what is missing is opened up only where the text came nearest."""
    kept = []
    for step in steps:
        if step.kind == "failed" and not step.datalog.startswith("not "):
            inside = step.children if _came_near(step) else ()
            most = max(map(_met, inside), default=0)
            near = [e for e in inside if e.kind != "attempt" or (_came_near(e) and _met(e) == most)]
            enough = (each for each in step.walk() if each.suffices)
            samples = (
                step.samples
                if near
                else next((each.samples for each in enough if each.samples), step.samples)
            )
            kept.append(step.model_copy(update={"children": tuple(nearest(near)), "samples": samples}))
        elif step.kind == "attempt" and len(step.children) == 1:
            kept += nearest(step.children)
        elif step.kind == "attempt":
            kept.append(step.model_copy(update={"children": tuple(nearest(step.children))}))
        else:
            kept.append(step)
    return list({str(step): step for step in kept}.values())


def _met(step: Step) -> int:
    return sum(each.holds for each in step.children) if step.kind == "attempt" else 0


def _came_near(step: Step) -> bool:
    return any(each.holds and (each.span or each.kind == "test") for each in step.walk())


def folded(step: Step) -> Step:
    """For a first look: without plumbing, or the inside of library rules or of a screening rule that did not decide."""
    passed = step.kind == "result" and step.relation and not step.holds
    children = () if step.library or passed else step.children
    if step.kind == "failed" and not step.datalog.startswith("not "):
        children = tuple(_stopping_places(children))
    elif _is_a_match(step) and len(children) == 1 and children[0].span == step.span:
        return folded(children[0])
    return step.model_copy(update={"children": tuple(folded(each) for each in children if not each.plumbing)})


def _is_a_match(step: Step) -> bool:
    return step.kind == "rule" and step.datalog.startswith((f"{MATCH}['", f"{LONGEST}['"))


def _stopping_places(steps: Sequence[Step]) -> list[Step]:
    """Below something missing: where the text fell short in the end, without each rule on the way there."""
    if any(each.holds for each in steps):
        return list(steps)
    inside = [_stopping_places(e.children) if e.kind == "failed" and e.children else [e] for e in steps]
    kept = [each for found in inside for each in found]
    return kept[:_MAX_STOPS] if all(each.kind == "attempt" for each in kept) else max(inside, key=len)
