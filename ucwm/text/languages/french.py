"""French."""

from decimal import Decimal

from ucwm.text.languages.language import Language
from ucwm.text.languages.number_phrases import Phrase, Phrases
from ucwm.text.languages.regions import Region
from ucwm.text.languages.writing import Writing

_ACCENTS = {"e": "éèê", "a": "àâ", "c": "ç", "i": "îï", "o": "ô", "u": "ûù", "oe": "œ"}
_ELIDED = {
    **{f"{word[0]}'": word for word in ("ce", "de", "je", "le", "me", "ne", "se", "te")},
    **{f"{word[:-1]}'": word for word in ("que", "jusque", "lorsque", "puisque", "quoique")},
}
_VERB_FORMS = {
    "devoir": "dû",
    "dire": "dit",
    "faire": "fait faits faite",
    "mettre": "mis mise",
    "mourir": "mort morte",
    "offrir": "offre offres offert",
    "ouvrir": "ouvert",
    "partir": "pars",
    "permettre": "permis",
    "prendre": "pris prise",
    "recevoir": "reçu",
    "revenir": "revenu",
    "sortir": "sort",
    "voir": "vu",
}
_OTHER_BASES = {"l'": "la", "s'": "si"} | {
    form: verb for verb, forms in _VERB_FORMS.items() for form in forms.split()
}
_INFINITIVES = {"e": "er", "é": "er", "ée": "er", "i": "ir", "ie": "ir", "u": "re", "ue": "re", "it": "ire"}
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae"})


class FrenchNumbers(Phrases):
    """As in "vingt et un", "soixante-dix-sept", "quatre-vingt-dix"."""

    def small(self, at: int) -> Phrase | None:
        if not (first := self._below_twenty(at)) or first.ordinal:
            return first
        twenty = self.one_word(self.past_hyphen(first.end))
        if first.amount == 4 and twenty and twenty.amount == 20:
            first = twenty._replace(amount=Decimal(80))
        if first.ordinal or not 20 <= first.amount < 100 or first.amount % 10:
            return first
        after = self.past_hyphen(first.end)
        is_joined = self.word(after) in self.known.joiners
        rest = self._below_twenty(self.past_hyphen(after + 1) if is_joined else after)
        room = 20 if first.amount in (60, 80) else 10
        if rest and 0 < rest.amount < room and (not is_joined or rest.amount in (1, 11)):
            return rest._replace(amount=first.amount + rest.amount)
        return first

    def _below_twenty(self, at: int) -> Phrase | None:
        first = self.one_word(at)
        unit = self.one_word(self.past_hyphen(at + 1)) if first and first.amount == 10 else None
        return unit._replace(amount=10 + unit.amount) if unit and 7 <= unit.amount <= 9 else first


class French(Language):
    writing = Writing(decimal_mark=",", elisions=tuple(each[:-1] for each in _ELIDED))
    region = Region("FR", day_first=True)
    national_ids = ("fr.nir", "fr.nif", "be.nn", "be.bis", "ch.ssn", "ca.sin")
    number_phrases = FrenchNumbers
    accents = _ACCENTS

    def corrected(self, word: str, lemma: str) -> str:
        return _ELIDED.get(word, lemma)

    def other_bases(self, word: str) -> tuple[str, ...]:
        """The dictionary files a verb's form under itself where it is also a noun: "donne", "offre", "reçu"."""
        if word in _OTHER_BASES:
            return (_OTHER_BASES[word],)
        single = word.removesuffix("s")
        verbs = (single.removesuffix(end) + new for end, new in _INFINITIVES.items() if single.endswith(end))
        return tuple(verb for verb in verbs if len(verb) > 4 and verb in self.dictionary)

    def spellings(self, entry: str, inflected: bool) -> list[str]:
        """In haste, "c'est" is "cest". That it is also "c est" needs no other spelling."""
        joined = entry.replace("'", "")
        is_taken = any(word in self.dictionary for word in set(joined.split()) - set(entry.split()))
        return [entry] if is_taken or entry.endswith("'") else list(dict.fromkeys([entry, joined]))

    def plain(self, word: str) -> str:
        return super().plain(word.translate(_LIGATURES))
