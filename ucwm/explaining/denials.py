"""That some row is not there, as a sentence about named words or a named place."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from ucwm.datalog.proofs import Instance
from ucwm.datalog.syntax import Atom, Var
from ucwm.explaining.phrases import as_thing, core, has_none, is_place
from ucwm.explaining.steps import as_sentence, quote
from ucwm.rules.positions import Words
from ucwm.text.spans import Span

Side: TypeAlias = Literal[
    "at", "start", "end", "before", "after", "soon after", "near", "sentence", "clause", "text", "nowhere"
]

_STRETCHES = ("sentence_of", "clause_of")
_NOT_THERE = {
    "at": "is not",
    "start": "does not start with",
    "end": "does not end in",
    "before": "does not follow",
    "after": "is not followed by",
    "soon after": "is not soon followed by",
}
_NOT_AT_PLACE = {"start": "does not start at", "end": "does not end at", "after": "does not end at"}


class Spot(NamedTuple):
    """Where a row would have been: its side of some words, or of the whole text if there is no `span`."""

    side: Side
    span: Span | None = None

    @property
    def phrase(self) -> str:
        """Such as "before “Maya”". For the whole text there is none."""
        if self.side in ("text", "nowhere"):
            return ""
        side = "at" if self.side == "start" and self.span else self.side
        return _phrase(side, quote(self.span.text) if self.span else "the text")


def denial(meaning: str, spot: Spot) -> str:
    """A translation's sentence may name a thing or state a fact."""
    subject = quote(spot.span.text) if spot.span else "the text"
    return as_sentence(not_there(as_thing(core(meaning)), spot.side, subject))


def not_there(thing: str, side: str, subject: str) -> str:
    if side in ("text", "nowhere"):
        return has_none(subject if side == "text" else "the input", thing)
    if side == "near" or thing.startswith("a sign that "):
        return has_none(f"{_phrase(side, subject)}, the text", thing)
    if side in ("sentence", "clause"):
        return f"the {side} of {subject} is not {thing}"
    if is_place(thing):
        return f"{subject} {_NOT_AT_PLACE.get(side, 'does not stand at')} {thing}"
    is_all = side == "start" and thing.startswith(("the start of", "a part of"))
    return f"{subject} {_NOT_THERE['at' if is_all else side]} {thing}"


def _phrase(side: str, words: str) -> str:
    if side in ("sentence", "clause"):
        return f"in the {side} of {words}"
    return f"at the {side} of {words}" if side in ("start", "end") else f"{side} {words}"


def spot_of(
    instance: Instance,
    atom: Atom,
    met: Sequence[Atom],
    positions: Mapping[str, Sequence[int]],
    words: Words,
    marks_end: bool,
) -> Spot:
    """Where the row of `atom` would have been, by the words that `met` found. `marks_end`: see `Explainer`."""
    row, columns = instance.pattern(atom), positions[atom.relation]
    ends = [row[column] for column in columns]
    if len(ends) == 2 and (span := words.between(*ends)):
        return Spot("at", span)
    found = [
        ([str(each.args[column]) for column in positions[each.relation]], span)
        for each in met
        if len(positions[each.relation]) == 2
        and (span := words.covered(instance.pattern(each), positions[each.relation]))
    ]
    for index in (index for index, end in enumerate(ends) if type(end) is int):
        name, is_end = str(atom.args[columns[index]]), bool(index) or marks_end
        starting = next((span for names, span in found if names[0] == name), None)
        ending = next((span for names, span in found if names[1] == name), None)
        own, other = (ending, starting) if is_end else (starting, ending)
        if own:
            return Spot("at" if own.text.isalnum() else "end" if is_end else "start", own)
        if other:
            return Spot("before" if is_end else "after", other)
        return (up_to if is_end else at)(ends[index], words)
    ids = {arg.name for arg in atom.args if isinstance(arg, Var)}
    for each in met:
        if each.relation in _STRETCHES and str(each.args[1]) in ids:
            span = word_from(instance.pattern(each)[0], words)
            return (
                Spot("sentence" if each.relation == "sentence_of" else "clause", span)
                if span
                else Spot("text")
            )
    return Spot("text" if words else "nowhere")


def at(position: int, words: Words) -> Spot:
    span = word_from(position, words)
    return Spot("at", span) if span else after(position, words)


def up_to(position: int, words: Words) -> Spot:
    span = word_to(position, words)
    return Spot("end", span) if span else before(position, words)


def after(position: int, words: Words) -> Spot:
    span = word_to(position, words)
    return Spot("after", span) if span else Spot("start")


def before(position: int, words: Words) -> Spot:
    span = word_from(position, words)
    return Spot("before", span) if span else Spot("end")


def word_from(position: int, words: Words) -> Span | None:
    """The token there, with the rest of its word: to a reader, "22nd" is one."""
    end = position + 1
    while _is_inside_word(end, words):
        end += 1
    return words.between(position, end)


def word_to(position: int, words: Words) -> Span | None:
    start = position - 1
    while _is_inside_word(start, words):
        start -= 1
    return words.between(start, position)


def _is_inside_word(position: int, words: Words) -> bool:
    pair = words.between(position - 1, position + 1)
    return bool(pair and pair.text.isalnum())
