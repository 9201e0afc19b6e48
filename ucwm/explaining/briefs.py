"""An explanation in a few plain sentences: the reason, in the user's words, and then what follows from it."""

import re
from collections.abc import Iterator, Sequence

from ucwm.diagnostics import printable
from ucwm.explaining.steps import Step, as_clause, gist, quote, unsaid_samples

MAX_BRIEF = 400
_MAX_GROUNDS = 3
_FOUND = ("rule", "fact", "aggregate")
_NAMES_A_THING = re.compile(r"^Missing: an? ")
_TELLING = re.compile(r"(?=.*(\w{4}|\d))\S+( \S+){0,3}")
"""Words whose being found is worth a mention: a few, and not only "it" or "the"."""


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
    return f"{quote(proof.span.text)}: {as_clause(gist(sentence))}." if proof.span else sentence


def grounds(proof: Step) -> str:
    """The first words below a step that are only a part of its own, or else the keyword that is all of them."""
    parts = [each for each in proof.children if each.span and each.kind in _FOUND and not each.plumbing]
    if len(parts) == 1 and parts[0].span == proof.span and parts[0].children:
        return grounds(parts[0])
    named = {each.span.text: as_clause(gist(each.english)) for each in reversed(parts) if each.span}
    listed = [f"{quote(words)} ({meaning})" for words, meaning in reversed(named.items())][:_MAX_GROUNDS]
    return f"It rests on {' and '.join(listed)}." if listed else ""


def ruled_out(veto: Step) -> str:
    """From a step that says that some words would count, with the proof of the veto below it."""
    words = f"{quote(veto.span.text)} would count, but is" if veto.span else "What would count is"
    (proof,) = veto.children
    if proof.span == veto.span:
        return f"{words} ruled out: {as_clause(gist(proof.english))}."
    return f"{words} ruled out by {because(proof)}"


def lack(attempts: Sequence[Step]) -> str:
    """What the attempt that came nearest found, and where it stopped."""
    stops = list(_stops(attempts, ()))
    found, stop = max(stops, key=lambda each: (_is_close(each[1]), len(each[0])), default=((), None))
    if stop is None or not (found or _is_close(stop)):
        # A helper's sentence may be about counts or rows. Only one that names some words will do here.
        named = [each for _, each in stops if each.samples and _NAMES_A_THING.match(each.english)]
        if not (enough := [each for each in named if each.suffices] or named):
            return "Nothing in the text counts."
        return f"The text has no {_NAMES_A_THING.sub('', _with_samples(enough[-1]))}"
    said = _with_samples(stop)
    unsaid = [quote(each) for each in found if quote(each) not in said][:_MAX_GROUNDS]
    return f"The text comes nearest with {' and '.join(unsaid)}. {said}" if unsaid else said


def _is_close(stop: Step) -> bool:
    return stop.english.startswith(("Near", "Ruled"))


def _with_samples(stop: Step) -> str:
    samples = " or ".join(map(quote, unsaid_samples(stop)[:2]))
    return f"{gist(stop.english).rstrip('.')}{samples and f', such as {samples}'}."


def _stops(steps: Sequence[Step], found: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Step]]:
    """Each condition at which an attempt ended, with the words found on the way to it."""
    met = (each.span.text for each in steps if each.holds and each.span and each.kind in ("rule", "fact"))
    found = tuple(dict.fromkeys([*found, *filter(_TELLING.fullmatch, met)]))
    for step in (each for each in steps if not each.holds):
        inside = list(_stops(step.children, found))
        yield from inside or ([(found, step)] if step.kind == "failed" else [])


def _plain(text: str) -> str:
    return printable(" ".join(text.split()))


def _cut(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[: size - 1].rsplit(' ', 1)[0]}…"
