"""Spanish."""

import re
from decimal import Decimal

from ucwm.text import forms
from ucwm.text.languages.language import Language
from ucwm.text.languages.number_phrases import Phrase, Phrases
from ucwm.text.languages.regions import Region
from ucwm.text.languages.writing import Writing

_ACCENTS = {"a": "á", "e": "é", "i": "í", "o": "ó", "u": "úü", "n": "ñ"}
_PRONOUNS = re.compile(r"(?P<verb>\w{2,}?)(?:(?:me|te|se|nos|os)(?:l[aoe]s?)?|l[aoe]s?)")
_ALSO_NOUNS = frozenset({"medio", "media", "cuarto"})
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

    def _counted_by_article(self, start: int) -> Phrase | None:
        """After "la", "una" is the hour."""
        is_hour = self.word(start - 1) == "la" and self.word(start) == "una"
        return Phrase(start + 1, Decimal(1)) if is_hour else super()._counted_by_article(start)

    def _opening_fraction(self, start: int) -> Phrase | None:
        """Away from a unit or a scale, "medio" is the middle or a means, and "un cuarto" a room."""
        if not (part := super()._opening_fraction(start)):
            return None
        after = self._past_partitive(start + 1)
        counts = self.text.is_unit(after) or self._scale(after)
        adds = self.word(start - 1) in self.known.joiners and self.text.is_unit(start - 2)  # "hora y media"
        return part if counts or adds or self.word(start) not in _ALSO_NOUNS else None

    def _decimals(self, at: int) -> Phrase | None:
        """The decimals are read as one number: "coma trescientos doce", "con cincuenta"."""
        is_with = self.word(at) == "con"
        if not is_with and self.word(at) not in self.known.points:
            return None
        if is_with and (self.word(at - 2) in ("la", "las") or self.text.is_numeral(at - 1)):
            return None  # "las tres con diez" is a time.
        if is_with and (part := self._simple_fraction(at + 1)):
            return part
        first = self.one_word(at + 1)
        if not first or first.ordinal or first.amount < 10:
            return None if is_with else super()._decimals(at)
        rest = self.small(at + 2) if first.amount >= 100 else None
        end, digits = (rest.end, first.amount + rest.amount) if rest else (self.small(at + 1) or first)[:2]
        counts = self.word(end).isalpha() and not (self.text.is_unit(end) or self._scale(end))
        return None if is_with and counts else Phrase(end, Decimal(f"0.{digits}"), Decimal(0))


class Spanish(Language):
    writing = Writing(decimal_mark=",")
    region = Region("ES", day_first=True)
    national_ids = ("es.dni", "es.nie", "es.cif", "mx.curp", "mx.rfc", "cl.rut", "ar.cuit")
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
