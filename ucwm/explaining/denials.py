"""That some row is not there, as a sentence about named words or a named place."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ucwm.datalog.proofs import Instance
from ucwm.datalog.syntax import Atom, Var
from ucwm.explaining.steps import as_clause, quote
from ucwm.rules.positions import Words
from ucwm.text.spans import Span

_A_THING = re.compile(r"an? (?!place|position)(?![^\"“]*(?:,| or) an? )")
"""One that can follow "no", as "a word or a sign" cannot."""
_DOES_NOT_COUNT = re.compile(r",? does not count$")
"""How a veto's sentence often ends. Denied, it would be a double negative."""
_STRETCHES = {"sentence_of": "sentence", "clause_of": "clause"}


class Spot(NamedTuple):
    phrase: str
    """Such as "just before “Maya”"."""
    span: Span | None = None
    is_whole: bool = False
    """Whether the row would have covered just those words."""


ANYWHERE = Spot("in the text")


def denial(meaning: str, spot: Spot) -> str:
    """A translation's sentence may name a thing or state a fact, and only a thing can be said to be missing."""
    meaning = _DOES_NOT_COUNT.sub("", as_clause(meaning))
    opening = spot.phrase[:1].upper() + spot.phrase[1:]
    if not (article := _A_THING.match(meaning)):
        return (
            f"{opening}, this does not apply: {meaning}." if opening else f"This does not apply: {meaning}."
        )
    if spot.is_whole and spot.span:
        return f"{quote(spot.span.text)} is not {meaning}."
    return f"{f'{opening} there' if opening else 'There'} is no {meaning[article.end() :]}."


def spot_of(instance: Instance, atom: Atom, positions: Mapping[str, Sequence[int]], words: Words) -> Spot:
    """Where the row of a negated atom would have been. Without a text, nowhere in particular."""
    row, columns = instance.pattern(atom), positions[atom.relation]
    ends = [row[column] for column in columns]
    if len(ends) == 2 and (span := words.between(*ends)):
        return Spot(f"at {quote(span.text)}", span, is_whole=True)
    if ends and type(ends[0]) is int:
        return after(ends[0], words) if _only_ends_words(instance, atom, positions) else at(ends[0], words)
    if ends and type(ends[-1]) is int:
        return before(ends[-1], words)
    ids = {arg.name for arg in atom.args if isinstance(arg, Var)}
    for each in (each for each in instance.template.body if isinstance(each, Atom) and not each.negated):
        if (stretch := _STRETCHES.get(each.relation)) and str(each.args[1]) in ids:
            span = words.at(instance.pattern(each)[0])
            return Spot(f"in the {stretch} of {quote(span.text)}", span) if span else ANYWHERE
    return ANYWHERE if words else Spot("")


def at(position: int, words: Words) -> Spot:
    span = words.at(position)
    return Spot(f"at {quote(span.text)}", span) if span else after(position, words)


def after(position: int, words: Words) -> Spot:
    span = words.at(position - 1)
    return Spot(f"just after {quote(span.text)}", span) if span else Spot("at the start of the text")


def before(position: int, words: Words) -> Spot:
    span = words.at(position)
    return Spot(f"just before {quote(span.text)}", span) if span else Spot("at the end of the text")


def _only_ends_words(instance: Instance, atom: Atom, positions: Mapping[str, Sequence[int]]) -> bool:
    """Whether the atom starts where some words of the clause end, and where none of them start."""
    name = str(atom.args[positions[atom.relation][0]])
    found = (each for each in instance.template.body if isinstance(each, Atom) and not each.negated)
    spans = [[str(each.args[column]) for column in positions[each.relation]] for each in found]
    return any(span[1:] == [name] for span in spans) and not any(span[:1] == [name] for span in spans)
