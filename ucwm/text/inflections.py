"""English base forms that the dictionary does not give.

It holds one lemma for each form, so "buying" and "left" are only themselves, and it lacks new words altogether.
"""

import re
from collections.abc import Mapping

_IRREGULAR = {
    "bent": "bend", "bit": "bite", "bore": "bear", "bound": "bind", "broke": "break", "drunk": "drink",
    "felt": "feel", "gone": "go", "left": "leave", "rose": "rise", "shook": "shake",
    "shot": "shoot", "thought": "think", "won": "win", "worse": "bad",
}  # fmt: skip
_NOT_INFLECTED = frozenset({"bedding", "ceiling", "during", "evening", "morning", "willing"})
_PARTICIPLE = re.compile(r"(.*[aeiouy].*?)(?:ing|(?<!e)ed)")
_PLURAL = re.compile(r"(.{3,})ies|(.{2,}(?:[sxz]|[cs]h))es|(.{2,}[^s])s")


def other_bases(word: str, dictionary: Mapping[str, str]) -> tuple[str, ...]:
    """What else `word` may be an inflection of."""
    if word in _IRREGULAR:
        return (_IRREGULAR[word],)
    if word.endswith("s"):
        if word in dictionary or not (plural := _PLURAL.fullmatch(word)):
            return ()
        bases = [word[:-1], plural[1] + "y" if plural[1] else plural[2] or plural[3]]
        return tuple(base for base in bases if base not in dictionary)
    if not word.endswith(("ing", "ed")) or dictionary.get(word, word) != word or word in _NOT_INFLECTED:
        return ()
    if len(word) < 5 or not (participle := _PARTICIPLE.fullmatch(word)):
        return ()
    stem = participle[1]
    bases = [f"{stem}e", stem, stem[:-1] if stem[-1] == stem[-2] else re.sub("i$", "y", stem)]
    # A base that the dictionary knows must be one that it inflects: "rating" comes from "rate", not "rat".
    known = [b for b in bases if b in map(dictionary.get, (f"{stem}ed", f"{stem}ing", f"{b}s"))]
    return tuple(known[:1] if known[:1] == bases[:1] else known or [b for b in bases if b not in dictionary])
