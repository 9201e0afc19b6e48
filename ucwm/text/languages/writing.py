"""What a tokenizer must know of a language."""

from collections.abc import Mapping
from itertools import combinations, product
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, StrictBool

BEFORE_ORDINAL, AFTER_ORDINAL = "before_ordinal_dot", "after_ordinal_dot"
"""The keyword classes that tell the dot of an ordinal from a full stop."""

_MAX_ACCENTS = 3
_MAX_LETTERS = 30


def _letters(word: str) -> str:
    if not word.isalpha():
        raise ValueError("write only its letters, with no apostrophe")
    return word


_Words = tuple[Annotated[str, AfterValidator(_letters)], ...]


class Writing(NamedTuple):
    """A rule folder can state these for a language of its own, under `[writing]` in its manifest."""

    decimal_mark: Literal[".", ","] = "."
    """A point or a comma. The other one groups thousands."""
    elisions: _Words = ()
    """Words that end in an apostrophe and stand alone, less the apostrophe: the `l` of "l'eau"."""
    clitics: _Words = ()
    """Those that start with one: the `s` of "Ana's"."""
    ordinal_dots: StrictBool = False
    """Whether "3." can mean "third"."""
    capitals_mark_names: StrictBool = True
    """Not where every noun has one."""


def with_accents(word: str, accents: Mapping[str, str], known: Mapping[str, str]) -> str | None:
    """The known word that `word` is with the fewest accents put back. `accents` has the letters for each plain one."""
    places = [(at, plain) for at in range(len(word)) for plain in accents if word.startswith(plain, at)]
    for count in range(1, _MAX_ACCENTS + 1) if len(word) <= _MAX_LETTERS else ():
        for chosen in combinations(places, count):
            if len({at for at, _ in chosen}) < count:
                continue
            for letters in product(*(accents[plain] for _, plain in chosen)):
                tried = word
                for (at, plain), letter in zip(reversed(chosen), reversed(letters), strict=True):
                    tried = tried[:at] + letter + tried[at + len(plain) :]
                if tried in known or tried.capitalize() in known:
                    return tried
        # A third would cost a thousand look-ups, for a word that may be none.
        if len(places) > 8 and count == 2:
            break
    return None
