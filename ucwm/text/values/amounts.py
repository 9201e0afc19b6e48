"""The numbers of a text, each as one longest reading, with its sign and its suffix."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from ucwm.bitsets import members
from ucwm.text.languages.number_phrases import Phrase
from ucwm.text.scan import Scan
from ucwm.text.sentences import is_ordinal_dot
from ucwm.text.values.numerals import Numerals
from ucwm.text.values.vocabulary import vocabulary

_MINUS = frozenset("-–")
_BEFORE_MINUS = frozenset('([{=:,;*/^+<>~×"')
_RAISED_ENDINGS = ("º", "ª", "er")
_MAX_PLAIN_DIGITS = 18
_ALWAYS_HELD = 10**13
_MAX_ROUNDING = Decimal("0.005")

Row = tuple[int, int, int | float]


class Reading(NamedTuple):
    start: int
    end: int
    amount: int | float
    ordinal: bool = False


class Readings(NamedTuple):
    numbers: list[Reading]
    unsettled: list[tuple[int, int]]


def values(scan: Scan) -> Iterator[Row]:
    """A lone "second" or "third" is too often something else."""
    return (
        each[:3] for each in scan.once(_readings).numbers if not each.ordinal or each.end > each.start + 1
    )


def cardinals(scan: Scan) -> Iterator[Row]:
    return (each[:3] for each in scan.once(_readings).numbers if not each.ordinal)


def ranks(scan: Scan) -> Iterator[Row]:
    return (each[:3] for each in scan.once(_readings).numbers if each.ordinal)


def unsettled(scan: Scan) -> list[tuple[int, int]]:
    return scan.once(_readings).unsettled


def _readings(scan: Scan) -> Readings:
    openers = scan.lexicon.language.number_phrases.openers(vocabulary(scan.lexicon.keywords), scan.lexemes)
    in_words = [at for at, each in enumerate(scan.lexemes) if each.word in openers]
    starts = sorted({*in_words, *members(scan.tokens.get("number", 0))})
    found: list[Reading] = []
    doubts: list[tuple[int, int]] = []
    for document, group in groupby(starts, lambda at: bisect_right(scan.starts, at) - 1):
        base = scan.starts[document]
        text = _Amounts(scan, document)
        readings = text.read(at - base for at in group)
        found += [Reading(base + a, base + b, n, rank) for a, b, n, rank in readings] if base else readings
        doubts += {(base + text.with_currency(a), base + b) for a, b in text.unsettled}
    return Readings(found, doubts)


class _Amounts(Numerals):
    def __init__(self, scan: Scan, document: int) -> None:
        super().__init__(scan, document)
        self._closers = ",?!)" if scan.lexicon.language.writing.ordinal_dots else ".,?!)"
        self.phrase = scan.lexicon.language.number_phrases(self).phrase

    def read(self, starts: Iterable[int]) -> list[Reading]:
        found: list[Reading] = []
        end = 0
        for start in starts:
            if start < end:
                continue
            if self._is_plain(start):
                found.append(Reading(start, start + 1, int(self.lexemes[start].typed)))
                continue
            lower = found[-1] if found and self._opens_range(found[-1], start) else None
            end, phrase = self._unsigned(start, bool(lower and self.is_currency(lower.start - 1)))
            if phrase:
                if lower and not phrase.ordinal:
                    found[-1] = self._with_shared_scale(lower, phrase)
                first, sign = self._lead(start, phrase, found[-1].end if found else -2)
                if math.isfinite(amount := _plain(sign * phrase.amount)):
                    found.append(Reading(first, end, amount, phrase.ordinal))
                    signs_doubt = first < start and self.unsettled and self.unsettled[-1][0] == start
                    if signs_doubt or not _is_held(phrase.amount):
                        self.unsettled.append((first, end))
        return found

    def with_currency(self, start: int) -> int:
        """Where a number starts with the currency's sign before it, if it has one."""
        at = start - 1
        if not self.is_currency(at) or (self.is_numeral(at - 1) and self.touches(at)):
            return start
        return at - (self.touches(at) and self.word(at - 1).isalpha())

    def _is_plain(self, at: int) -> bool:
        """Whether this is a small whole number that stands alone, as most do."""
        typed, before, after = self.lexemes[at].typed, self.word(at - 1), self.word(at + 1)
        if not (typed.isascii() and typed.isdigit() and len(typed) <= _MAX_PLAIN_DIGITS):
            return False
        if after.isalpha():
            ends = bool(self.gaps[at + 1]) and after not in self.known.followers
        else:
            goes_on = self.is_numeral(at + 2) or self._is_dotted_ending(at + 1)
            ends = not after or (after in self._closers and not goes_on)
        leads = before in self.known.signs or (before in self.known.range_links and typed.endswith("000"))
        return ends and (not before or (before.isalpha() and not leads and not self.is_currency(at - 1)))

    def _is_dotted_ending(self, at: int) -> bool:
        """As in the Spanish "3.ª"."""
        is_tied = self.word(at) == "." and self.touches(at) and self.touches(at + 1)
        return is_tied and self.lexemes[at + 1].typed in _RAISED_ENDINGS

    def _unsigned(self, start: int, after_sum: bool) -> tuple[int, Phrase | None]:
        """Where to go on from, and the number if there is one. `after_sum` if it ends a range of sums."""
        known = self.known
        before = self.word(start - 1 - (self.word(start - 1) in known.partitives))
        if self.is_numeral(start):
            end, amount = self.numeral(start)
            if amount is None:
                return end, None
            if not _is_held(amount):  # Asked here too, since arithmetic keeps only 28 digits.
                self.unsettled.append((start, end))
            end += self._is_dotted_ending(end) and self.word(end + 1) in known.ordinal_endings
            is_dotted = is_ordinal_dot(self.lexicon, self.lexemes, self.gaps, end)
            if is_dotted or (self.word(end) in known.ordinal_endings and self.touches(end)):
                is_rank = amount == int(amount)
                return end + 1, Phrase(end + 1, amount, ordinal=is_rank)
            if self._is_name(start, end):
                return end + 1, None
            scale = self._suffix(start, end, amount, after_sum)
            first = Phrase(end + 1, amount * scale, scale) if scale else Phrase(end, amount)
            phrase = self.phrase(start, first)
        elif self.word(start) in known.points and not self._opens_decimal(start):
            return start, None
        else:
            end, phrase = start, self.phrase(start)
        if phrase and phrase.end > end and phrase.amount < 1000 and not phrase.ordinal:
            at = phrase.end + (
                phrase.amount < 1 and self.word(phrase.end) in known.articles
            )  # "half a grand"
            if scale := self._suffix(start, at, phrase.amount, after_sum):
                phrase = Phrase(at + 1, phrase.amount * scale, scale)
        if phrase and self.word(start) in known.scales and before in known.vague:
            return phrase.end, None
        return (phrase.end if phrase else start), phrase

    def _opens_decimal(self, at: int) -> bool:
        """As in "it is point five", and not "at this point five remain"."""
        before = self.word(at - 1)
        return not before.isalpha() or before in self.known.signs or before in self.known.operators

    def _is_name(self, start: int, end: int) -> bool:
        """As in "seat 12K" and "401k"."""
        if not (self.touches(end) and len(self.word(end)) == 1 and self.word(end).isalpha()):
            return False
        name, idioms = self.word(start) + self.word(end), self.known.idioms
        is_idiom = name in idioms or f"{name} {self.word(end + 1)}" in idioms
        labelled = self.word(start - 1) in self.known.labels and not self.is_currency(end + 1)
        return not self.is_currency(start - 1) and (is_idiom or labelled)

    def _suffix(self, start: int, end: int, amount: Decimal, after_sum: bool) -> Decimal | None:
        """What the letters after a number multiply it by."""
        known, word, typed = self.known, self.word(end), self.lexemes[end].typed
        if word not in known.abbreviations or (
            self.touches(end + 1) and (self.word(end + 1) in ("&", "'") or self.is_numeral(end + 1))
        ):
            return None
        touches, after = self.touches(end), self.word(end + 1)
        if not touches and ("\n" in self.gaps[end] or (after == "-" and self.touches(end + 1))):
            return None
        if f"{word} {after}" in known.false_friends:
            self.unsettled.append((start, end + 1))
        is_money = after_sum or self.is_money(start, end + 1)
        if word in known.suffixes and (touches or typed.islower() or is_money):
            return known.suffixes[word]
        if scale := known.money_suffixes.get(word):
            is_close = touches or "." in self.word(start) or (typed == "M" and after in known.crowds)
            counts = after in known.crowds or typed == "M" or (word == "b" and amount != int(amount))
            return scale if is_money or (counts and len(word) == 1 and is_close) else None
        ends = not after.isalpha() or after in known.function_words or after in known.crowds
        return known.slang_multipliers.get(word) if touches or ends or is_money else None

    def _lead(self, start: int, phrase: Phrase, last_end: int) -> tuple[int, int]:
        """Where the number starts with its article or sign, and the sign. In "-$5" it starts at the 5."""
        known, word = self.known, self.word(start)
        if (
            self.word(start - 1) in known.articles
            and not phrase.ordinal
            and (word in known.scales or word in known.part or word in known.counts)
        ):
            start -= 1
        at = self.with_currency(start) - 1
        if phrase.ordinal or not self._is_sign(at, last_end, phrase.end):
            return start, 1
        return (at if at == start - 1 else start), -1

    def _is_sign(self, at: int, last_end: int, end: int) -> bool:
        known, word = self.known, self.word(at)
        before = self.word(at - 1)
        if word in _MINUS:
            if not self.touches(at + 1):  # A dash, unless it follows an operator or there is nothing else.
                return before in ("=", "(") or (at == 0 and not self.word(end))
            if self.word(at + 1).isalpha() and not self.is_currency(at + 1) and not self.touches(at + 2):
                return False
            after_currency = self.is_currency(at - 1) and last_end != at - 1
            return not self.touches(at) or before in _BEFORE_MINUS or after_currency
        if word not in known.signs:
            return False
        # Between two amounts, "minus" subtracts.
        after_amount = last_end == at or (
            last_end == at - 1 and before.isalpha() and before not in known.operators
        )
        after_term = before in (")", "%") or (
            len(before) == 1 and before.isalpha() and before not in known.articles
        )
        return not (after_amount or after_term or f"{before} {word}" in known.idioms)

    def _opens_range(self, lower: Reading, start: int) -> bool:
        """Whether `lower` and the number at `start` are the ends of a range."""
        if lower.ordinal or lower.end != self.with_currency(start) - 1:
            return False
        known, mark = self.known, self.word(lower.end)
        opener = self.word(self.with_currency(lower.start) - 1)
        is_link = mark in known.range_marks or (mark in known.joiners and opener in known.range_openers)
        return is_link and opener not in known.labels

    def _with_shared_scale(self, lower: Reading, upper: Phrase) -> Reading:
        """In "two to three million" the two are millions too, and in "8-9,000" the 8 are thousands."""
        amount, scale, most = Decimal(str(lower.amount)), upper.scale, 10
        if scale == 1 and 1000 < upper.amount < 1_000_000 and upper.amount % 500 == 0:
            scale, most = Decimal(1000), 2 if amount > 1 else 0
        elif scale < 1000:
            most = 2
        elif amount < 10 and self.known.scales.get(self.word(upper.end - 2)) == 100:
            scale *= 100  # "five or six hundred thousand"
        if scale <= 1 or amount <= 0:
            return lower
        count = upper.amount / scale
        if amount < count <= amount * most:
            return lower._replace(amount=_plain(amount * scale))
        # "From 5 to 100 million" and "from 12 to 8 million" may share it, and "from 1 to 10,000" does not.
        if (most == 10 and amount <= count * 10 and amount < 1000) or (
            scale == 1000 and amount < count <= amount * 3
        ):
            self.unsettled.append((lower.start, lower.end))
        return lower


def _is_held(amount: Decimal) -> bool:
    """Whether its int or float is right to the hundredth. That of "6e23" is, as it is printed."""
    return amount < _ALWAYS_HELD or abs(Decimal(str(_plain(amount))) - amount) < _MAX_ROUNDING


def _plain(amount: Decimal) -> int | float:
    """An int if it is whole and Cozo can hold it."""
    if abs(amount) >= 2**63:
        return float(amount)
    return (
        int(amount)
        if amount == int(amount)
        else round(amount)
        if float(amount).is_integer()
        else float(amount)
    )
