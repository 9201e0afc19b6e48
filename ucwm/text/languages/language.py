"""A language of which no more is known than its dictionary, if it has one."""

import copy
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Self

from ucwm.text import forms
from ucwm.text.languages.common_words import COMMON_WORDS
from ucwm.text.languages.dictionaries import dictionary_of
from ucwm.text.languages.number_phrases import Phrases
from ucwm.text.languages.regions import Region, decimal_mark
from ucwm.text.languages.writing import Writing, with_accents


class Language:
    particles: frozenset[str] = frozenset()
    """Words beside which a hyphen matters: "to-do" is not "to do"."""
    writing = Writing()
    always_capital: tuple[str, ...] = ()
    """Words whose capital tells nothing."""
    accents: Mapping[str, str] = {}
    """For what people type in haste, the letters that it may stand for."""
    number_phrases: type[Phrases] = Phrases
    """How its number words go together."""
    national_ids: tuple[str, ...] = ()
    """The modules of python-stdnum that check its countries' identifiers, such as "de.idnr"."""
    region = Region()
    """That of its tag, or else the conventions that hold wherever it is written."""

    def __init__(self, code: str, script: str = "", region: Region | None = None) -> None:
        self.code = code
        self.region = region or self.region
        self.tag = f"{code}{script.title()}{f'-{region.code}' if region else ''}"
        self.writing = self.usual_writing(region)

    def usual_writing(self, region: Region | None) -> Writing:
        """The decimal mark is CLDR's, unless the class settles it for a tag with no region."""
        if region is None and type(self) is not Language:
            return self.writing
        return self.writing._replace(decimal_mark=decimal_mark(self.code, region and region.code))

    def written_with(self, settings: Mapping[str, Any]) -> Self:
        other = copy.copy(self)
        fields: dict[str, Any] = {n: tuple(v) if isinstance(v, list) else v for n, v in settings.items()}
        other.writing = self.writing._replace(**fields)
        return other

    @cached_property
    def dictionary(self) -> Mapping[str, str]:
        """From each known form to its lemma. Names have their capital. Empty if there is no dictionary."""
        return dictionary_of(self.code)

    @cached_property
    def inflections(self) -> Mapping[str, str]:
        """From a lemma to its other forms, all plain. They are one string with spaces, which saves memory."""
        found: dict[str, str] = {}
        for form, lemma in self.dictionary.items():
            if form != lemma and form.islower():
                base = self.plain(self.corrected(form, lemma))
                found[base] = f"{found.get(base, '')} {self.plain(form)}"
        return found

    @cached_property
    def foreign_words(self) -> frozenset[str]:
        """The common words of other languages."""
        return frozenset().union(*COMMON_WORDS.values()).difference(COMMON_WORDS.get(self.code, ()))

    def restored(self, word: str) -> str | None:
        """The known word that an unknown one is, with its accents put back."""
        return with_accents(word, self.accents, self.dictionary) if self.accents and word.isascii() else None

    def is_shared(self, word: str) -> bool:
        """Whether a common word of another language is a word of this one too."""
        return word in self.dictionary

    def corrected(self, word: str, lemma: str) -> str:
        """The lemma of `word`, given the dictionary's."""
        return lemma

    def other_bases(self, word: str) -> tuple[str, ...]:
        """What else `word` may be an inflection of."""
        return ()

    def regular_forms(self, base: str) -> Iterable[str]:
        """Inflections that the dictionary may not file under `base`."""
        return ()

    def spellings(self, entry: str, inflected: bool) -> list[str]:
        """A keyword entry, then the other ways to write the same words."""
        return [entry]

    def plain(self, word: str) -> str:
        """`word` as it is typed in haste, with no accents or inner apostrophes."""
        if not word.isascii():
            bare = forms.unaccented(word)
            word = word if self.is_another_word(word, bare) else bare
        return word[0] + word[1:].replace("'", "") if "'" in word else word

    def is_another_word(self, accented: str, bare: str) -> bool:
        """Whether the accents are all that tells two words apart, as in "sí" and "si"."""
        return all(
            w.lower() in self.dictionary or w.capitalize() in self.dictionary for w in (accented, bare)
        )
