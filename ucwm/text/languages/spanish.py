"""Spanish."""

import re

from ucwm.text import forms
from ucwm.text.languages.language import Language
from ucwm.text.languages.number_phrases import Phrase, Phrases
from ucwm.text.languages.regions import Region
from ucwm.text.languages.writing import Writing

_ACCENTS = {"a": "á", "e": "é", "i": "í", "o": "ó", "u": "úü", "n": "ñ"}
_PRONOUNS = re.compile(r"(?P<verb>\w{2,}?)(?:(?:me|te|se|nos|os)(?:l[aoe]s?)?|l[aoe]s?)")
_LEMMAS = {"sí": "sí", "dime": "decir", "dame": "dar", "hazme": "hacer", "ponme": "poner"}


class SpanishNumbers(Phrases):
    """As in "treinta y uno", "vigésimo primero"."""

    def small(self, at: int) -> Phrase | None:
        known = self.known
        if (rank := known.ordinals.get(self.word(at))) and rank % 10 == 0:
            rest = self.small(at + 1) if self.word(at + 1) in known.ordinals else None
            if rest and rest.amount < min(rank, 10 if rank < 100 else 100):
                return rest._replace(amount=rank + rest.amount)
        tens = known.units.get(self.word(at))
        if tens and 20 <= tens < 100 and tens % 10 == 0 and self.word(at + 1) in known.joiners:
            unit = known.units.get(self.word(at + 2))
            if unit and unit < 10:
                return Phrase(at + 3, tens + unit)
        return super().small(at)


class Spanish(Language):
    writing = Writing(decimal_mark=",")
    region = Region(day_first=True)
    number_phrases = SpanishNumbers
    accents = _ACCENTS

    def corrected(self, word: str, lemma: str) -> str:
        if word in _LEMMAS or word in self.dictionary:
            return _LEMMAS.get(word, lemma)
        return next(iter(self.other_bases(word)), lemma)

    def other_bases(self, word: str) -> tuple[str, ...]:
        """The verb of "matarme" or "dámelo", which end in their pronouns."""
        if not (found := _PRONOUNS.fullmatch(word)) or word in self.dictionary:
            return ()
        verb = self.dictionary.get(forms.unaccented(found["verb"]), "")
        return (verb,) if verb.endswith(("ar", "er", "ir", "ír")) else ()
