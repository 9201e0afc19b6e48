"""Shortening the tree of an explanation, for any pack."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from ucwm.datalog.syntax import Row
from ucwm.explaining.steps import Step
from ucwm.rules.patterns.pieces import LONGEST, MATCH
from ucwm.text.spans import Span

_TELLING = re.compile(r"\w{4,}|\d+")
"""A word whose being found is worth a mention, as "it" and "the" are not."""
_Key: TypeAlias = tuple[str | None, Row | None]
_BARE = re.compile(r"For a confidence of [\d.]+")
"""The heading of a clause that has no sentence."""
_MAX_FOUND = 6
_FAR_DOWN = 6


class Stop(NamedTuple):
    """A condition at which an attempt ended."""

    path: tuple[Step, ...]
    """The failed steps that lead to it, and then itself."""
    found: tuple[Span, ...]
    """The words that were found on the way."""

    @property
    def is_obstacle(self) -> bool:
        """Whether the words were there, and an exception or a test was all that stood in their way.

        Far down, a test only tells one kind of number or word from another, and an exception needs words to name.
        """
        step = self.path[-1]
        if is_ruling_out(step):
            return step.suffices and bool(step.span or self.depth == 1)
        return step.suffices and step.relation is None and self.depth <= 2

    @property
    def depth(self) -> int:
        """How many conditions failed, one inside another."""
        return sum(each.kind == "failed" for each in self.path)

    @property
    def nearness(self) -> tuple[bool, int, bool]:
        step = self.path[-1]
        if not self.is_obstacle and (is_ruling_out(step) or step.relation is None):
            return _NOWHERE
        few = (span.text for span in self.found if len(span.text.split()) <= _MAX_FOUND)
        telling = {word for words in few for word in _TELLING.findall(words)}
        is_near_miss = self.depth == 1 and step.english.startswith("Near")
        has_words = any(re.search(r"\w", span.text) for span in self.found)
        return self.is_obstacle and has_words, len(telling), is_near_miss


_NOWHERE = (False, 0, False)


def nearest_stop(steps: Sequence[Step]) -> Stop | None:
    """Where the text came nearest, if it came near at all.

    Of equals it is the first, as a rule's usual way is written first, unless that is far down in some other phrase.
    """
    ended = list(stops(steps))
    most = max((each.nearness for each in ended), default=_NOWHERE)
    equals = [each for each in ended if each.nearness == most > _NOWHERE]
    shallowest = min((len(each.path) for each in equals), default=0)
    return next((each for each in equals if len(each.path) <= shallowest + _FAR_DOWN), None)


def stops(steps: Sequence[Step], path: tuple[Step, ...] = (), found: tuple[Span, ...] = ()) -> Iterator[Stop]:
    found += tuple(
        e.span for e in steps if e.holds and e.span and e.kind in ("rule", "fact") and not e.plumbing
    )
    for step in (each for each in steps if not each.holds):
        if step.kind == "failed":
            yield Stop((*path, step), found)
        if is_ruling_out(step):
            continue
        for stop in stops(step.children, (*path, step), found):
            # What is missing at one place is opened up for the whole text.
            if not (step.kind == "failed" and found) or _is_about(step, stop, stop.found[len(found) :]):
                yield stop


def _is_about(missing: Step, stop: Stop, found: Sequence[Span]) -> bool:
    place = missing.span
    return stop.is_obstacle and (not place or any(each.start <= place.start < each.end for each in found))


def is_ruling_out(step: Step) -> bool:
    return step.kind == "failed" and step.datalog.startswith("not ")


def nearest(steps: Sequence[Step]) -> list[Step]:
    """Conditions or attempts, in which what is missing is opened up only on the way to where the text came nearest."""
    if steps and all(step.kind == "attempt" for step in steps):
        return merged(step.model_copy(update={"children": tuple(nearest(step.children))}) for step in steps)
    best = nearest_stop(steps)
    return [_along(step, best.path if best else ()) for step in steps]


def merged(attempts: Iterable[Step]) -> list[Step]:
    """An `or` makes several attempts of one written clause, and one sentence may serve several clauses."""
    steps: dict[object, Step] = {}
    for step in attempts:
        key = (step.english, step.location) if _BARE.fullmatch(step.english) else step.english
        children = {str(each): each for each in (*steps.get(key, step).children, *step.children)}
        steps[key] = steps.get(key, step).model_copy(update={"children": tuple(children.values())})
    return list(steps.values())


def _along(step: Step, path: Sequence[Step], is_inside: bool = False) -> Step:
    if step.holds or is_ruling_out(step):
        return step
    if not path[1:] or path[0] is not step:
        samples = next((each.samples for each in step.walk() if each.suffices and each.samples), step.samples)
        return step.model_copy(update={"children": (), "samples": samples})
    children = [_along(each, path[1:], True) for each in step.children if each.holds or each is path[1]]
    only_leads_on = is_inside and not any(each.holds for each in children)
    return step.model_copy(update={"children": tuple(children), "plumbing": only_leads_on})


def proved_once(step: Step, shown: dict[_Key, bool] | None = None, is_seen: bool = True) -> Step:
    """A row is proved where it first appears, and where it is first seen outside a library's folded steps.

    A walk would otherwise repeat its start at every step.
    """
    shown = {} if shown is None else shown
    key = (step.relation, step.row)
    if step.kind == "rule" and step.children and key in shown and shown[key] >= is_seen:
        english = f"{step.english} (Proved above.)"
        return step.model_copy(update={"children": (), "english": english, "plumbing": True})
    is_open = is_seen and (step.plumbing or not step.library)
    children = [proved_once(child, shown, is_open) for child in step.children]
    said = [(each.english, each.span) for each in children]
    repeats = [each.kind == "absent" and said.index(said[at]) < at for at, each in enumerate(children)]
    shown[key] = is_seen or shown.get(key, False)
    kept = (as_plumbing(each) if again else each for each, again in zip(children, repeats, strict=True))
    return step.model_copy(update={"children": tuple(kept)})


def passing_on(step: Step) -> Step:
    """Plumbing, if all that it adds to one rule about the same words is an exception or a value."""
    shown = unplumbed(step.children)
    grounds = [each for each in shown if each.kind != "absent"]
    is_the_same = len(grounds) == 1 and step.span and grounds[0].span == step.span
    is_slight = step.library or sum(each.kind == "absent" for each in step.children) < 2
    passes_on = is_the_same and is_slight and grounds[0].kind == "rule" and not is_a_match(grounds[0])
    has_no_value = (step.row or ())[2:3] == (None,)  # Its sentence then says why.
    return as_plumbing(step) if passes_on and not has_no_value else step


def as_plumbing(step: Step) -> Step:
    """What is below it then takes its place, but for a library's exceptions."""
    children = (as_plumbing(e) if step.library and e.kind == "absent" else e for e in step.children)
    return step.model_copy(update={"plumbing": True, "children": tuple(children)})


def unplumbed(steps: Sequence[Step]) -> list[Step]:
    """With what is below each step of plumbing in its place."""
    return [each for step in steps for each in (unplumbed(step.children) if step.plumbing else [step])]


def folded(step: Step) -> Step:
    """For a first look: without plumbing, or the inside of library rules or of a screening rule that did not decide."""
    passed = step.kind == "result" and step.relation and not step.holds
    children = () if step.library or passed else unplumbed(step.children)
    new = (
        each for each in children if (each.english, each.span) != (step.english, step.span) or each.children
    )
    return step.model_copy(update={"children": tuple(map(folded, new))})


def is_a_match(step: Step) -> bool:
    return step.kind == "rule" and step.datalog.startswith((f"{MATCH}['", f"{LONGEST}['"))
