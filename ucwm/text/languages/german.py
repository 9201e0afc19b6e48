"""German."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING

from ucwm.text.forms import in_haste
from ucwm.text.languages.language import Language
from ucwm.text.languages.number_phrases import Phrase, Phrases
from ucwm.text.languages.regions import Region
from ucwm.text.languages.writing import Writing

if TYPE_CHECKING:
    from ucwm.text.lexicon import Lexeme
    from ucwm.text.values.vocabulary import Vocabulary

_ACCENTS = {"ae": "ä", "oe": "ö", "ue": "ü", "ss": "ß", "a": "ä", "o": "ö", "u": "ü"}
_SHORTEST_PART = 4
"""Of a compound. Shorter words are found by chance at the end of too many others."""
_LINKS = ("", "s", "n", "en", "es", "e")
_MAY_BE_COMPOUND = re.compile("(?=.{7}).*?(?:und|tausend|halb|zehn|zig|ssig|viertel)")
_MAX_NUMBER_LETTERS = 80


class GermanNumbers(Phrases):
    """A number below a million is one word, with its units before its tens: "dreihunderteinundzwanzig"."""

    @staticmethod
    def openers(known: "Vocabulary", lexemes: Sequence["Lexeme"]) -> set[str]:
        compounds = set(filter(_MAY_BE_COMPOUND.match, {each.word for each in set(lexemes)}))
        return known.openers | compounds if compounds else known.openers

    def small(self, at: int) -> Phrase | None:
        known, word = self.known, self.word(at)
        if word in known.units or word in known.ordinals:
            tens = self.small(at + 2) if self.word(at + 1) in known.joiners else None
            unit = known.units.get(word, 0)
            if tens and 0 < unit < 10 and 20 <= tens.amount < 100 and tens.amount % 10 == 0:
                return tens._replace(amount=tens.amount + unit)
            return self.one_word(at)
        if not _MAY_BE_COMPOUND.match(word) or len(word) > _MAX_NUMBER_LETTERS or word in known.multipliers:
            return None
        return (found := _compound(word, known)) and found._replace(end=at + 1)


@lru_cache(maxsize=4096)
def _compound(word: str, known: "Vocabulary") -> Phrase | None:
    return next(filter(None, (_added_up(parts, known) for parts in _partings(word, known))), None)


def _partings(word: str, known: "Vocabulary") -> Iterator[list[str]]:
    """The ways to write it as number words. Only the last may be an ordinal or a fraction."""
    if word in known.ordinals or word in known.part:
        yield [word]
    for cut in range(len(word), 2, -1):
        if (part := word[:cut]) in known.units or part in known.scales or part in known.joiners:
            yield from ([part, *rest] for rest in (_partings(word[cut:], known) if word[cut:] else [[]]))


def _added_up(parts: list[str], known: "Vocabulary") -> Phrase | None:
    is_share = parts[-1] in known.part and parts[-1] not in known.ordinals
    if is_share and len(parts) > 1:
        share = (known.units.get(parts[-2]) or Decimal(0)) / known.part[parts[-1]]
        whole = _added_up(parts[:-2], known) if parts[:-2] else Phrase(0, Decimal(0))
        return Phrase(0, whole.amount + share, Decimal(0)) if whole and 0 < share < 1 else None
    if parts[0] in known.joiners or parts[-1] in known.joiners or is_share:
        return None
    thousands = hundreds = small = Decimal(0)
    for before, part in zip(["", *parts], parts, strict=False):
        amount = known.units.get(part) or known.scales.get(part) or known.ordinals.get(part)
        if amount is None:
            continue
        if amount == 1000 and not thousands:
            thousands, hundreds, small = (hundreds + small or 1) * amount, Decimal(0), Decimal(0)
        elif amount == 100 and not hundreds:
            hundreds, small = (small or 1) * amount, Decimal(0)
        elif amount < 100 and (not small or (small < 10 and amount % 10 == 0 and before in known.joiners)):
            small += amount
        else:
            return None
    scale = Decimal(1 if small else 100 if hundreds else 1000)
    return Phrase(0, thousands + hundreds + small, scale, parts[-1] in known.ordinals)


class German(Language):
    writing = Writing(decimal_mark=",", clitics=("s",), ordinal_dots=True, capitals_mark_names=False)
    region = Region("DE", day_first=True)
    national_ids = ("de.idnr", "de.vat", "at.vnr", "at.uid", "ch.ssn", "ch.uid")
    number_phrases = GermanNumbers
    accents = _ACCENTS

    def other_bases(self, word: str) -> tuple[str, ...]:
        """Its lemmas as a noun and as any other word. A compound that no dictionary has is a kind of its last part."""
        if lemmas := self._lemmas(word):
            return lemmas
        for cut in range(_SHORTEST_PART - 1, len(word) - _SHORTEST_PART + 1):
            head = self.dictionary.get(word[cut:].capitalize())
            if head and any(self._is_word(word[:cut].removesuffix(link)) for link in _LINKS):
                return (head.casefold(),)
        return ()

    def spellings(self, entry: str, inflected: bool) -> list[str]:
        return list(dict.fromkeys([entry, *in_haste(entry)[1:]]))

    def is_another_word(self, accented: str, bare: str) -> bool:
        return bool(self._lemmas(accented.casefold()) and self._lemmas(bare.casefold()))

    def _lemmas(self, word: str) -> tuple[str, ...]:
        """`word` is case-folded, which has made "ß" into "ss"."""
        spellings = (each for way in (word, word.replace("ss", "ß")) for each in (way, way.capitalize()))
        return tuple(
            dict.fromkeys(lemma.casefold() for each in spellings if (lemma := self.dictionary.get(each)))
        )

    def _is_word(self, part: str) -> bool:
        return len(part) > 2 and bool(self._lemmas(part))
