"""English base forms that the dictionary gets wrong, or does not give.

It holds one lemma for each form, so "buying" and "left" are only themselves, and it lacks new words altogether.
"""

import re
from collections.abc import Mapping

# It files "thinking" under "thinke", and the forms of these others under old spellings too.
_ONE_LETTER_LONGER = """
    abutt aliene annexe appeall assaile asse attache blowe breede canale cancell crafte crosse deposite develope
    dispell drenche evene extoll fixe formate growe guarde interne labell lense longe mixe modell outputt playe
    preferr prefixe proclaime recoupe signall singe smoothe springe sweare thanke thinke travell unfolde winge
"""
_MISFILED = {old: old[:-1] for old in _ONE_LETTER_LONGER.split()} | {
    "determin": "determine", "envie": "envy", "exemplifie": "exemplify", "gan": "go", "mollifie": "mollify",
}  # fmt: skip
_IRREGULAR = {
    "bent": "bend", "bit": "bite", "bore": "bear", "bound": "bind", "broke": "break", "drunk": "drink",
    "felt": "feel", "programmed": "program", "left": "leave", "rose": "rise", "shook": "shake",
    "shot": "shoot", "thought": "think", "won": "win", "worse": "bad",
}  # fmt: skip
_NOT_INFLECTED = frozenset({"bedding", "ceiling", "during", "evening", "morning", "willing"})
_PARTICIPLE = re.compile(r"(.*[aeiouy].*?)(?:ing|(?<!e)ed)")
_DOUBLES_ITS_END = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")
_PLURAL = re.compile(r"(.{3,})ies|(.{2,}(?:[sxz]|[cs]h))es|(.{2,}[^s])s")


def corrected(word: str, lemma: str) -> str:
    """The dictionary's `lemma` for `word`, in today's spelling."""
    if word in (lemma, "dont"):  # It files "dont" under "do".
        return word
    return _MISFILED.get(lemma, lemma)


def regular_forms(base: str, dictionary: Mapping[str, str]) -> list[str]:
    """The forms of which `other_bases` gives `base`."""
    stem = base.removesuffix("e")
    guesses = [f"{base}s", f"{stem}ing", f"{stem}ed"] if base in dictionary else [f"{base}s"]
    return [form for form in guesses if base in other_bases(form, dictionary)]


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
    bases = [f"{stem}e"]
    if not _DOUBLES_ITS_END.fullmatch(stem):  # "rat" would give "ratting".
        bases.append(stem)
    if stem[-1] in (stem[-2], "i"):
        bases.append(stem[:-1] + "y" * (stem[-1] == "i"))
    # A base that the dictionary knows must be one that it inflects.
    known = [base for base in bases if base in map(dictionary.get, (f"{stem}ed", f"{stem}ing", f"{base}s"))]
    return tuple(known or [base for base in bases if base not in dictionary])
