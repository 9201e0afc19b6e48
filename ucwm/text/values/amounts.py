"""The numbers of a text, each as one longest reading, with its sign and its suffix."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from ucwm.text.scan import Scan
from ucwm.text.values.phrases import Phrase, Phrases
from ucwm.text.values.vocabulary import vocabulary

_MINUS = frozenset("-–")
_BEFORE_MINUS = frozenset('([{=:,;*/^+<>~×"')
_MAX_PLAIN_DIGITS = 18

Row = tuple[int, int, int | float]


class Reading(NamedTuple):
    start: int
    end: int
    amount: int | float
    ordinal: bool = False


def values(scan: Scan) -> Iterator[Row]:
    """A lone "second" or "third" is too often something else."""
    return (each[:3] for each in scan.once(_readings) if not each.ordinal or each.end > each.start + 1)


def cardinals(scan: Scan) -> Iterator[Row]:
    return (each[:3] for each in scan.once(_readings) if not each.ordinal)


def ranks(scan: Scan) -> Iterator[Row]:
    return (each[:3] for each in scan.once(_readings) if each.ordinal)


def _readings(scan: Scan) -> list[Reading]:
    openers = vocabulary(scan.lexicon.keywords).openers
    starts = [
        at for at, each in enumerate(scan.lexemes) if each.word in openers or "number" in each.kind.selectors
    ]
    found: list[Reading] = []
    for document, group in groupby(starts, lambda at: bisect_right(scan.starts, at) - 1):
        base = scan.starts[document]
        readings = _Amounts(scan, document).read(at - base for at in group)
        found += [Reading(base + a, base + b, n, rank) for a, b, n, rank in readings] if base else readings
    return found


class _Amounts(Phrases):
    def read(self, starts: Iterable[int]) -> list[Reading]:
        found: list[Reading] = []
        end = 0
        for start in starts:
            if start < end:
                continue
            if self._is_plain(start):
                found.append(Reading(start, start + 1, int(self.lexemes[start].typed)))
                continue
            end, phrase = self._unsigned(start)
            if phrase:
                self._share_scale(found, start, phrase)
                first, sign = self._lead(start, phrase, found[-1].end if found else -2)
                if math.isfinite(amount := _plain(sign * phrase.amount)):
                    found.append(Reading(first, end, amount, phrase.ordinal))
        return found

    def _is_plain(self, at: int) -> bool:
        """Whether this is a small whole number that stands alone, as most do."""
        typed, before, after = self.lexemes[at].typed, self.word(at - 1), self.word(at + 1)
        if not (typed.isascii() and typed.isdigit() and len(typed) <= _MAX_PLAIN_DIGITS):
            return False
        if after.isalpha():
            ends = bool(self.gaps[at + 1]) and after not in self.known.followers
        else:
            ends = not after or (after in ".,?!)" and not self.is_numeral(at + 2))
        signs = self.known.signs
        return ends and (
            not before or (before.isalpha() and before not in signs and not self.is_currency(at - 1))
        )

    def _unsigned(self, start: int) -> tuple[int, Phrase | None]:
        """Where to go on from, and the number if there is one."""
        known, before = self.known, self.word(start - 1)
        if self.is_numeral(start):
            end, amount = self.numeral(start)
            if amount is None:
                return end, None
            if self.word(end) in known.ordinal_endings and self.touches(end):
                is_rank = amount == int(amount)
                return end + 1, Phrase(end + 1, amount, ordinal=is_rank)
            if self._is_name(start, end):
                return end + 1, None
            scale = self._suffix(start, end, amount)
            first = Phrase(end + 1, amount * scale, scale) if scale else Phrase(end, amount)
            phrase = self.phrase(start, self._of_scale(first) if amount < 1 and not scale else first)
        elif self.word(start) in known.points and not self._opens_decimal(start):
            return start, None
        else:
            phrase = self.phrase(start)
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

    def _suffix(self, start: int, end: int, amount: Decimal) -> Decimal | None:
        """What the letters after a numeral multiply it by."""
        known, word, typed = self.known, self.word(end), self.lexemes[end].typed
        if not word or (self.touches(end + 1) and (self.word(end + 1) in "&'" or self.is_numeral(end + 1))):
            return None
        touches, after = self.touches(end), self.word(end + 1)
        if not touches and (self.gaps[end] != " " or (after == "-" and self.touches(end + 1))):
            return None
        is_money = self.is_money(start, end + 1)
        if word in known.suffixes and (touches or typed.islower() or is_money):
            return known.suffixes[word]
        if scale := known.money_suffixes.get(word):
            counts = after in known.crowds or typed == "M" or (word == "b" and amount != int(amount))
            return (
                scale
                if is_money or (counts and len(word) == 1 and (touches or "." in self.word(start)))
                else None
            )
        ends = not after.isalpha() or after in known.function_words
        return known.slang_multipliers.get(word) if touches or ends or is_money else None

    def _lead(self, start: int, phrase: Phrase, last_end: int) -> tuple[int, int]:
        """Where the number starts with its article or sign, and the sign. In "-$5" it starts at the 5."""
        known, word = self.known, self.word(start)
        if (
            self.word(start - 1) in known.articles
            and not phrase.ordinal
            and (word in known.scales or word in known.part)
        ):
            start -= 1
        at = start - 1
        if self.is_currency(at) and not (self.is_numeral(at - 1) and self.touches(at)):
            at -= 1 + (self.touches(at) and self.word(at - 1).isalpha())
        if phrase.ordinal or not self._is_sign(at, last_end):
            return start, 1
        return (at if at == start - 1 else start), -1

    def _is_sign(self, at: int, last_end: int) -> bool:
        known, word = self.known, self.word(at)
        before = self.word(at - 1)
        if word in _MINUS:
            if not self.touches(at + 1) or (
                self.word(at + 1).isalpha() and not self.is_currency(at + 1) and not self.touches(at + 2)
            ):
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

    def _share_scale(self, found: list[Reading], start: int, phrase: Phrase) -> None:
        """In "two to three million", the two are millions too."""
        if not found or phrase.scale < 100 or phrase.ordinal or found[-1].ordinal:
            return
        known, lower = self.known, found[-1]
        if lower.end != start - 1 - self.is_currency(start - 1):
            return
        opener = self.word(lower.start - 1 - self.is_currency(lower.start - 1))
        mark = self.word(lower.end)
        if mark in known.range_marks or (mark in known.joiners and opener in known.range_openers):
            amount, upper = Decimal(str(lower.amount)), phrase.amount / phrase.scale
            if (
                0 < amount < upper <= amount * (2 if phrase.scale == 100 else 10)
                and opener not in known.labels
            ):
                found[-1] = lower._replace(amount=_plain(amount * phrase.scale))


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
