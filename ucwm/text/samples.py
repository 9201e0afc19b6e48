"""Choosing the entries by which to show a keyword class."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from ucwm.text.languages import Language

_CONSIDERED = 30


def typical(lists: Sequence[list[str]], count: int, language: Language) -> list[str]:
    """Some of each list in turn: real words before slips and abbreviations, and no word twice in another spelling."""
    in_turn = chain.from_iterable(zip_longest(*(_commonest_first(each, count) for each in lists)))
    found: list[str] = []
    seen: set[str] = set()
    for entry in sorted(filter(None, in_turn), key=lambda each: _is_odd(each, language)):
        lemma = language.dictionary.get(entry, entry)
        spellings = {language.plain(each).casefold() for each in (lemma, *language.spellings(entry, False))}
        if seen.isdisjoint(spellings) and len(found) < count:
            found.append(entry.capitalize() if _is_name(entry, language) else entry)
        seen |= spellings
    return found


def _commonest_first(entries: list[str], count: int) -> list[str]:
    """Authors put the usual words first, unless they keep to the alphabet. Then short words are the best guess."""
    head = entries[: 2 * count]
    if len(entries) <= 2 * count or head != sorted(head):
        return entries[:_CONSIDERED]
    step = len(entries) // count
    return [min(entries[at : at + step], key=len) for at in range(0, step * count, step)]


def _is_odd(entry: str, language: Language) -> bool:
    if any(each != entry and each.replace("'", "") == entry for each in language.spellings(entry, False)):
        return True
    return any(
        word.isalpha() and word not in language.dictionary and word.capitalize() not in language.dictionary
        for word in entry.split()
    )


def _is_name(entry: str, language: Language) -> bool:
    return (
        entry.islower()
        and language.dictionary.get(entry, language.dictionary.get(entry.capitalize(), "")).istitle()
    )
