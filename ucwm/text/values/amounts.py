"""The amounts that numerals and number words stand for."""

import math
import unicodedata
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation

from ucwm.bitsets import members
from ucwm.text.lexicon import NUMBER_JOINER, NUMBER_SCALE, NUMBER_WORD, Lexeme
from ucwm.text.scan import Scan

_MAX_DIGITS = 300  # Past this there is no float to give.


class Amounts:
    """Reads "1,200", "2k", "1.5 million" and "six hundred and twenty-one", each as one longest match."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._units, self._scales, self._suffixes = scan.lexicon.amounts
        self._joiner = scan.lexicon.selector(NUMBER_JOINER)

    def __iter__(self) -> Iterator[tuple[int, int, int | float]]:
        scan = self._scan
        end = 0
        words = scan.starts_of(scan.lexicon.selector(NUMBER_WORD)) | scan.starts_of(
            scan.lexicon.selector(NUMBER_SCALE)
        )
        for start in members(scan.starts_of("number") | words):
            if start < end:
                continue
            if self._is_plain(start):
                yield start, start + 1, int(scan.lexemes[start].typed)
            elif found := self._read(start):
                end, amount = found
                if self._is_negative(start):
                    start, amount = start - 1, -amount
                if amount == int(amount) and abs(amount) < 2**63:
                    yield start, end, int(amount)
                elif math.isfinite(amount):
                    yield start, end, float(amount)

    def _is_plain(self, at: int) -> bool:
        """Whether this is a small whole number that stands alone, as most do."""
        lexemes = self._scan.lexemes
        typed, after = lexemes[at].typed, lexemes[at + 1].word
        continued = after in self._scales or after in self._suffixes or "-" in (after, lexemes[at - 1].word)
        return typed.isascii() and typed.isdigit() and len(typed) < 19 and not continued

    def _is_negative(self, at: int) -> bool:
        lexemes, gaps = self._scan.lexemes, self._scan.gaps
        sign = lexemes[at - 1].word == "-" and not gaps[at] and "number" in lexemes[at].kind.selectors
        return sign and (bool(gaps[at - 1]) or lexemes[at - 2].word in ("", "(", "=", ":"))

    def _read(self, start: int) -> tuple[int, Decimal] | None:
        lexemes, gaps = self._scan.lexemes, self._scan.gaps
        total = group = Decimal(0)
        room = largest = Decimal("Infinity")  # What the next unit, and the next scale, must stay below.
        at = end = start
        if "number" in lexemes[at].kind.selectors:
            if (numeral := _numeral(lexemes[at])) is None:
                return None
            at = end = at + 1
            if not gaps[at] and lexemes[at].word in self._suffixes:
                return at + 1, numeral * self._suffixes[lexemes[at].word]
            group, room = numeral, Decimal(0)
        while True:
            word = lexemes[at].word
            if word in self._scales and group < self._scales[word] < largest and (group or at == start):
                scale = room = self._scales[word]
                group = (group if at > start else 1) * scale
                if scale >= 1000:
                    total, group, largest = total + group, Decimal(0), scale
            elif word in self._units and self._units[word] < room:
                unit = self._units[word]
                group += unit
                room = Decimal(100 if unit >= 100 else 10 if unit >= 20 and unit % 10 == 0 else 0)
            elif at == end > start and (
                (word == "-" and not gaps[at]) or (self._joiner in lexemes[at].kind.selectors and room >= 100)
            ):
                at += 1
                continue
            else:
                return (end, total + group) if end > start else None
            at = end = at + 1


def _numeral(lexeme: Lexeme) -> Decimal | None:
    if len(lexeme.typed) == 1:
        return Decimal(str(unicodedata.numeric(lexeme.typed)))
    try:
        amount = Decimal(lexeme.word.replace(",", ""))
    except InvalidOperation:
        return None
    return amount if amount.is_finite() and amount.adjusted() < _MAX_DIGITS else None
