"""An explanation in a few plain sentences: the reason, in the user's words, and then what follows from it."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ucwm.diagnostics import printable
from ucwm.explaining.denials import not_there
from ucwm.explaining.phrases import core, has_none, is_place, is_statement, listed
from ucwm.explaining.shortening import Stop, is_a_match, is_ruling_out, nearest_stop, stops, unplumbed
from ucwm.explaining.steps import Step, as_sentence, gist, quote, unsaid_samples
from ucwm.text.schema import ANY_FORM, EXACT_FORM
from ucwm.text.spans import Span

MAX_BRIEF = 400
_MAX_GROUNDS = 3
_MAX_RESTING = 220
_MAX_ASIDE = 160
"""A longer account of what some words lack is about one of many inner ways, and would only mislead."""
_FOUND = ("rule", "fact", "aggregate")
_MISSING = re.compile(
    r"Missing(?: (?P<side>at|before|after|soon after|near) (?P<words>“.*?”))?: (?P<thing>.*)"
)


def brief(reason: str, conclusion: str, *more: str) -> str:
    """Each of `more` is added if there is room for it."""
    reason, conclusion = _plain(reason), _cut(_plain(conclusion), MAX_BRIEF // 2)
    text = f"{_cut(reason, MAX_BRIEF - len(conclusion) - 1)} {conclusion}".strip()
    for each in map(_plain, filter(None, more)):
        text += f" {each}" if len(text) + len(each) < MAX_BRIEF else ""
    return text


def because(proof: Step, sentence: str | None = None) -> str:
    """The words that a step covers, and what they are."""
    sentence = sentence or proof.english
    return f"{quote(proof.span.text)}: {core(sentence)}." if proof.span else sentence


def grounds(proof: Step) -> str:
    """The first words below a step that are only a part of its own, or else the keyword that is all of them."""
    parts = list(_parts(proof))
    if len(parts) == 1 and parts[0].span == proof.span and parts[0].children:
        return grounds(parts[0]) or grounds(proof.model_copy(update={"children": (_alone(parts[0]),)}))
    named: dict[str, dict[str, None]] = {}
    for each in parts:
        if each.span and (each.span, core(each.english)) != (proof.span, core(proof.english)):
            named.setdefault(core(each.english), {})[quote(each.span.text)] = None
    meanings: dict[str, list[str]] = {}
    for meaning, words in named.items():
        meanings.setdefault(listed(list(words)[:_MAX_GROUNDS]), []).append(meaning)
    said = [f"{words} ({', and '.join(each)})" for words, each in meanings.items()]
    fitting = [
        each for each, size in zip(said, accumulate(map(len, said)), strict=True) if size <= _MAX_RESTING
    ]
    return f"It rests on {listed(fitting[:_MAX_GROUNDS])}." if fitting else ""


def _parts(proof: Step) -> Iterator[Step]:
    for each in unplumbed(proof.children):
        is_a_place = is_place(core(each.english))
        if is_a_match(each) or not each.span or is_a_place:
            yield from () if each.library else _parts(each)
        elif each.relation in (ANY_FORM, EXACT_FORM):  # It would only say that a word is itself.
            continue
        elif each.kind in _FOUND and len(each.row or ()) > (
            each.kind == "fact"
        ):  # A fact of one column is a place.
            yield each


def _alone(step: Step) -> Step:
    return step.model_copy(update={"children": ()})


def ruled_out(veto: Step) -> str:
    """From a step that says that some words would count, with the proof of the veto below it."""
    words = f"{quote(veto.span.text)} would count, but" if veto.span else "What would count"
    (proof,) = veto.children
    return f"{words} {_ruling(veto.span, proof.span, core(proof.english))}"


def _ruling(found: Span | None, obstacle: Span | None, meaning: str) -> str:
    if obstacle and obstacle != found:
        return f"is ruled out by {quote(obstacle.text)}: {meaning}."
    if is_statement(meaning) or not meaning.startswith(("a ", "an ", "the ")):
        return f"is ruled out: {meaning}."
    return f"is ruled out, as it {'stands at' if is_place(meaning) else 'is'} {meaning}."


def lack(attempts: Sequence[Step], sought: str | None = None, is_broad: bool = False) -> str:
    """Why the attempt that came nearest stopped.

    `sought` names what they all look for. `is_broad` says that they have so many inner ways that one says little.
    """
    stop = nearest_stop(attempts)
    said = _stopped(stop) if stop else ""
    if stop and (stop.depth == 1 or (stop.is_obstacle and len(said) > MAX_BRIEF // 2)):
        return said
    if stop and not stop.is_obstacle and (is_broad or len(said) > _MAX_ASIDE):
        stop = None
    lacked = [each.path[-1] for each in stops(attempts) if each.depth == 1 and _unplaced(each.path[-1])]
    typical = [
        each for each in reversed(lacked) if each.samples
    ]  # The highest tier has the most typical words.
    on_the_way = [each for each in lacked if stop and each in stop.path]
    if stop and not (sought or on_the_way):
        return said
    things = list(dict.fromkeys(map(_unplaced, on_the_way or lacked)))
    if sought or len(things) < 2 or stop:
        thing = sought or next(iter(things), "something that the rule looks for")
        thing = _with_samples(typical[0], thing) if typical and not (sought or stop) else thing
        absence = as_sentence(has_none("the text", thing))
    elif typical or len("; ".join(things)) > _MAX_ASIDE:
        step = next(iter([*(each for each in typical if each.suffices), *typical, *lacked]))
        absence = as_sentence(has_none("the text", _with_samples(step, _unplaced(step))))
        absence += " Nor does it have any other sign that the rule looks for."
    else:
        absence = f"The text has none of these: {'; '.join(things)}."
    if stop and (named := re.match("“.*?”", said)):
        return f"{absence} It comes nearest with {named[0]}, which{said[named.end() :]}"
    return f"{absence} {said}" if stop else absence


def _stopped(stop: Stop) -> str:
    step, said = stop.path[-1], gist(stop.path[-1].english)
    found = max(stop.found, key=lambda span: span.end - span.start, default=None)
    if is_ruling_out(step) and found:
        meaning = said.partition("”: " if step.span else ": ")[2].rstrip(".")
        if step.span:
            return f"{quote(found.text)} {_ruling(found, step.span, meaning)}"
        return as_sentence(f"{'the text has ' * (not is_statement(meaning))}{meaning}, which rules it out")
    if missing := _MISSING.fullmatch(said):
        thing = _with_samples(step, missing["thing"].rstrip("."))
        said = as_sentence(not_there(thing, missing["side"] or "text", missing["words"] or "the text"))
    is_named = not found or quote(found.text) in said or said.startswith("The text falls")
    return said if is_named or not found else f"The text comes nearest with {quote(found.text)}. {said}"


def _unplaced(step: Step) -> str:
    """The thing that a step finds nowhere in the text, if it is such a step."""
    missing = _MISSING.fullmatch(gist(step.english))
    return missing["thing"].rstrip(".") if missing and not missing["side"] else ""


def _with_samples(step: Step, thing: str) -> str:
    samples = " or ".join(map(quote, unsaid_samples(step)[:2]))
    return f"{thing}, such as {samples}" if samples else thing


def _plain(text: str) -> str:
    return printable(" ".join(text.split()))


def _cut(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[: size - 1].rsplit(' ', 1)[0]}…"
