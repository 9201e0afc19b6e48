"""English."""

from collections.abc import Iterable

from ucwm.text.languages import english_contractions, english_inflections
from ucwm.text.languages.common_words import ALSO_ENGLISH
from ucwm.text.languages.language import Language
from ucwm.text.languages.regions import Region
from ucwm.text.languages.writing import Writing

_PARTICLES = "a an as at by do down for go in it me no not of off on or out over so the to up"


class English(Language):
    writing = Writing(clitics=english_contractions.CLITICS)
    always_capital = ("I",)
    particles = frozenset(_PARTICLES.split())

    def usual_writing(self, region: Region | None) -> Writing:
        return self.writing  # Its decimal mark is a point in every region.

    def is_shared(self, word: str) -> bool:
        return word in ALSO_ENGLISH

    def corrected(self, word: str, lemma: str) -> str:
        return english_inflections.corrected(word, lemma)

    def other_bases(self, word: str) -> tuple[str, ...]:
        return english_inflections.other_bases(word, self.dictionary)

    def regular_forms(self, base: str) -> Iterable[str]:
        return english_inflections.regular_forms(base, self.dictionary)

    def spellings(self, entry: str, inflected: bool) -> list[str]:
        return english_contractions.spellings(entry, inflected, self.dictionary)

    def is_another_word(self, accented: str, bare: str) -> bool:
        return False
