"""The words with which a language writes numbers, from its keyword tables. A missing class is an empty one."""

from decimal import Decimal
from functools import cached_property
from weakref import WeakKeyDictionary

from ucwm.text.forms import in_haste, tidy
from ucwm.text.keywords import Keywords
from ucwm.text.lexicon import NUMBER_JOINER, NUMBER_SCALE, NUMBER_SUFFIX, NUMBER_WORD

_KNOWN: WeakKeyDictionary[Keywords, "Vocabulary"] = WeakKeyDictionary()


class Vocabulary:
    """rules_cozo/keywords/en/values_numerals.toml says what each class is for."""

    def __init__(self, keywords: Keywords) -> None:
        self._classes, self._hidden = keywords.classes, keywords.hidden
        self.units = self._amounts(NUMBER_WORD)
        self.scales = self._amounts(NUMBER_SCALE)
        self.suffixes = self._amounts(NUMBER_SUFFIX)
        self.multipliers = self.scales | self._amounts("number_multiplier")
        self.slang_multipliers = self._amounts("number_slang")
        self.money_suffixes = self._amounts("number_money_suffix")
        self.abbreviations = {*self.suffixes, *self.slang_multipliers, *self.money_suffixes}
        self.ordinals = self._amounts("number_ordinal")
        self.part = self._amounts("number_part")
        self.parts = self._amounts("number_parts")
        self.compound_parts = self._amounts("number_compound_part")
        self.uncounted_parts = self._entries("number_uncounted_part")
        self.counts = self._amounts("number_count")
        self.decimal_digits = {w: n for w, n in self.units.items() if n < 10} | self._amounts("number_zero")
        self.joiners = self._entries(NUMBER_JOINER)
        self.points = self._entries("number_point")
        self.signs = self._entries("number_sign")
        self.operators = self._entries("number_operator")
        self.articles = self._entries("number_article")
        self.partitives = self._entries("number_partitive")
        self.ordinal_endings = self._entries("number_ordinal_ending")
        self.range_openers = self._entries("number_range_opener")
        self.range_marks = self._entries("number_range_mark")
        self.range_links = self.range_marks | self.joiners
        self.vague = self._entries("number_vague")
        self.labels = self._entries("number_naming_noun")
        self.idioms = self._entries("number_idiom")
        self.periods = self._entries("number_period_lead")
        self.period_spans = self._entries("number_period_span")
        self.period_tails = self._entries("number_period_tail")
        self.dotted_currencies = self._entries("number_dotted_currency")
        self.false_friends = self._entries("number_false_friend")
        self.crowds = self._entries("number_crowd")
        self.openers = {*self.units, *self.scales, *self.ordinals, *self.part, *self.points}
        self.openers |= {*self.counts, *self.decimal_digits}
        """The words at which a number can start."""
        self.followers = {*self.multipliers, *self.abbreviations}
        self.followers |= self.joiners | self.points | {"x", "×", *self.part, *self.parts, *self.ordinals}
        """The words with which a number can go on after a numeral and a space."""

    @cached_property
    def currencies(self) -> set[str]:
        return self._entries("currency") | self._entries("currency_symbol") | self._entries("currency_name")

    @cached_property
    def measures(self) -> set[str]:
        return self._entries("unit")

    @cached_property
    def function_words(self) -> set[str]:
        return self._entries("function_word")

    def _amounts(self, name: str) -> dict[str, Decimal]:
        found = self._classes.get(self._hidden.get(name, name))
        values = found.values.items() if found else ()
        amounts = {
            tidy(w).casefold(): Decimal(str(value)) for w, value in values if not isinstance(value, str)
        }
        return {way: amount for word, amount in amounts.items() for way in in_haste(word)} | amounts

    def _entries(self, name: str) -> set[str]:
        entries: set[str] = set()
        names = [self._hidden.get(name, name)]
        for each in filter(None, map(self._classes.get, names)):
            entries.update(map(str.casefold, (*each.words, *each.exact, *each.cased)))
            entries.update(entry.casefold() for entry, _ in each.keyed)
            names += [included for included in each.include if included not in names]
        return entries


def vocabulary(keywords: Keywords) -> Vocabulary:
    return _KNOWN.get(keywords) or _KNOWN.setdefault(keywords, Vocabulary(keywords))
