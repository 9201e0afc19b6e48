"""Numbers in digits, which may take several tokens: "1.250,75", "12 500", "2 1/2", "1e-4"."""

import re
import unicodedata
from decimal import Decimal, InvalidOperation
from math import gcd

from ucwm.text.lexicon import END
from ucwm.text.scan import Scan
from ucwm.text.values.vocabulary import vocabulary

_MAX_DIGITS = 300  # Past this there is no float to give.
_MARGIN = 6
_MAX_GROUPS = 12
_MAX_FRACTION_DIGITS = 7
_YEARS = range(1900, 2101)
_SEPARATORS = frozenset(".,'_")
_GROUP_SPACES = frozenset(" \u00a0\u2009\u202f")
_TIMES = frozenset("x×*·")
_SLASHES = frozenset("/⁄")
_GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<mark>[.'_ ])\d{3}(?:(?P=mark)\d{3})*)(?:(?!(?P=mark))[.,](?P<part>\d+))?"
)
_DECIMAL_COMMA = re.compile(r"\d+,\d+")

Found = tuple[int, Decimal | None]
"""Where some numerals end, and their amount. A version or a code has none."""


class Numerals:
    """Reads one document, whose positions count from 0. A look past either end of it finds `END`."""

    def __init__(self, scan: Scan, document: int) -> None:
        base, end = scan.starts[document], scan.end(document)
        self.lexemes = scan.lexemes[base:end] + [END] * _MARGIN
        self.gaps = scan.gaps[base:end] + [" "] * _MARGIN
        self.lexicon = scan.lexicon
        self.known = vocabulary(scan.lexicon.keywords)
        self.comma_is_decimal = scan.lexicon.language.writing.decimal_mark == ","
        self.unsettled: list[tuple[int, int]] = []
        """Numerals that may mean something other than what they are read as, or whose value is rounded."""

    def word(self, at: int) -> str:
        return self.lexemes[at].word

    def is_numeral(self, at: int) -> bool:
        return "number" in self.lexemes[at].kind.selectors

    def touches(self, at: int) -> bool:
        """Whether there is a token here, with no space between it and the one before."""
        return not self.gaps[at] and at > 0

    def goes_on(self, at: int) -> bool:
        """Whether the numeral before `at` is tied to more, as in "5%", "5:30" and "5-day"."""
        return self.word(at) == "%" or (bool(self.word(at + 1)) and self.touches(at) and self.touches(at + 1))

    def is_currency(self, at: int) -> bool:
        lexeme = self.lexemes[at]
        sign = len(lexeme.typed) == 1 and unicodedata.category(lexeme.typed) == "Sc"
        return sign or lexeme.word in self.known.currencies or lexeme.lemma in self.known.currencies

    def is_unit(self, at: int) -> bool:
        return self.word(at) in self.known.measures or self.lexemes[at].lemma in self.known.measures

    def is_money(self, start: int, end: int) -> bool:
        return self.is_currency(start - 1) or self.is_currency(end)

    def numeral(self, start: int) -> Found:
        end, amount = (
            self._separated(start) or self._spaced_decimal(start) or (start + 1, self._single(start))
        )
        if amount is None:
            return end, None
        return self._with_exponent(end, amount) or self._with_fraction(start, end, amount) or (end, amount)

    def _single(self, at: int) -> Decimal | None:
        typed = self.lexemes[at].typed
        if len(typed) == 1:
            is_exponent = typed.isdigit() and not typed.isdecimal() and self.touches(at)
            return None if is_exponent else Decimal(str(unicodedata.numeric(typed)))
        try:
            amount = Decimal(self._with_point(self.word(at)))
        except InvalidOperation:
            return None
        return amount if amount.is_finite() and amount.adjusted() < _MAX_DIGITS else None

    def _with_point(self, numeral: str) -> str:
        """Where both marks are there, or one is there twice, the numeral itself tells which is which."""
        if self.comma_is_decimal and numeral.count(",") == 1 and numeral.rfind(".") < numeral.find(","):
            return numeral.replace(".", "").replace(",", ".")
        return numeral.replace(",", "")

    def _link(self, at: int) -> str:
        """The mark or space that ties the numeral before `at` to another."""
        if self.word(at) in _SEPARATORS:
            return (
                self.word(at) if self.touches(at) and self.is_numeral(at + 1) and self.touches(at + 1) else ""
            )
        is_group = (
            self.is_numeral(at)
            and len(self._with_point(self.word(at)).partition(".")[0]) == 3
            and self.word(at).isascii()
        )
        return " " if is_group and self.gaps[at] in _GROUP_SPACES else ""

    def _separated(self, start: int) -> Found | None:
        """Digit groups and decimal commas, where the tokens' own reading would be wrong."""
        after_space = self.is_numeral(start - 1) and self._link(start)
        if after_space or (self.is_numeral(start - 2) and self._link(start - 1) == ","):
            return None  # An item of a list, or its first would have taken this in.
        text, end = self.word(start), start + 1
        for _ in range(_MAX_GROUPS):
            if not (link := self._link(end)) or (link == " " and not text.replace(" ", "").isdigit()):
                break
            end += 1 if link == " " else 2
            text += link + self.word(end - 1)
        if (grouped := _GROUPED.fullmatch(text)) and self._is_grouped(grouped, start, end):
            return end, Decimal(f"{grouped['whole'].replace(grouped['mark'], '')}.{grouped['part'] or 0}")
        in_list = self._is_in_list(start, end)
        if end > start + 1 and _DECIMAL_COMMA.fullmatch(text) and len(text) < _MAX_DIGITS:
            is_part = text.startswith("0,") and not in_list
            if self.comma_is_decimal or is_part or self._is_counted(start, end):
                return end, Decimal(text.replace(",", "."))
        is_pair = end == start + 3 and self.word(start + 1) == "," and not in_list
        if is_pair or (grouped and grouped["mark"] == " " and self.word(start - 1) not in self.known.labels):
            self.unsettled.append((start, end))  # One number, or several.
        return (end, None) if end > start + 1 and text.replace(".", "").isdigit() else None

    def _is_in_list(self, start: int, end: int) -> bool:
        """As in "(3,4)", "(-6,0)" and "1,2,-2"."""
        before = self.word(start - 1 - (self.word(start - 1) == "-"))
        in_brackets = before in ("(", "[", "{") and self.word(end) in (")", "]", "}")
        return in_brackets or (self.word(end) == "," and self.goes_on(end))

    def _is_counted(self, start: int, end: int) -> bool:
        return self.is_money(start, end) or self.is_unit(end) or self.word(end) in self.known.multipliers

    def _spaced_decimal(self, start: int) -> Found | None:
        """As in "62 . 7 million", from text that was tokenized."""
        whole, mark, part = self.word(start), self.word(start + 1), self.word(start + 2)
        if mark != "." or not (whole.isdecimal() and part.isdecimal()) or len(whole + part) > _MAX_DIGITS:
            return None
        is_spaced = self.gaps[start + 1] == self.gaps[start + 2] == " "
        return (
            (start + 3, Decimal(f"{whole}.{part}"))
            if is_spaced and self._is_counted(start, start + 3)
            else None
        )

    def _is_grouped(self, found: re.Match[str], start: int, end: int) -> bool:
        first, *groups = found["whole"].split(found["mark"])
        if found["mark"] in "'_" or found["part"]:
            return True
        if found["mark"] == " ":
            if self.word(start - 1) in (*self.known.labels, "+") or (
                self.word(end) == "-" and self.touches(end)
            ):
                return False
            plain = self.gaps[start + 1] != " " or any(group[0] == "0" for group in groups)
            return plain or len(first) < 3 or self.is_money(start, end)
        if len(groups) == 1:
            return self.comma_is_decimal or self._is_dotted_sum(start, end)
        is_address = len(groups) == 3 and all(int(n) < 256 and n[0] != "0" for n in (first, *groups))
        return self.is_money(start, end) or not is_address

    def _is_dotted_sum(self, start: int, end: int) -> bool:
        """Whether the point of "1.250" groups thousands, as in a sum of euros. "€1.659" and "$1.500" are in doubt."""
        known, after = self.known, self.word(end)
        if not self.is_money(start, end) or after in known.multipliers or after in known.abbreviations:
            return False
        is_dotted = not {"€", *known.dotted_currencies}.isdisjoint((self.word(start - 1), after))
        if not self.word(start).endswith("0") if is_dotted else self.word(start).endswith("00"):
            self.unsettled.append((start, end))
        return is_dotted

    def _with_exponent(self, at: int, amount: Decimal) -> Found | None:
        """As in "6e9", "1.3 x 10^6" and "10⁶"."""
        if self.word(at) == "e" and self.touches(at) and self.touches(at + 1):
            at += 1
        elif self.word(at) in _TIMES and self.word(at + 1) == "10" and self._is_raised(at + 2):
            at += 2 + (self.word(at + 2) == "^")
        elif self.word(at - 1) == "10" and self.word(at) != "^" and self._is_raised(at):
            amount /= 10
        else:
            return None
        exponent, first = "", at
        while (self.touches(at) or (at == first and self.word(at - 1) == "^")) and len(exponent) < 5:
            word = self.word(at).replace("−", "-")
            if not (word.isdecimal() or (not exponent and word in ("+", "-"))):
                break
            exponent, at = exponent + word, at + 1
        if not exponent.strip("+-"):
            return None
        in_code = len(exponent) > 4 or (self.touches(at) and self.word(at)[:1].isalpha())
        return at, None if in_code or abs(int(exponent)) > _MAX_DIGITS else amount.scaleb(int(exponent))

    def _is_raised(self, at: int) -> bool:
        return self.word(at) == "^" or self.lexemes[at].typed in tuple("⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

    def _with_fraction(self, start: int, end: int, amount: Decimal) -> Found | None:
        """As in "3/4", "2 1/2", "1-1/2" and "2½"."""
        if not self.word(start).isdecimal() or end > start + 1:
            return None
        if alone := self.fraction(start):
            above, below = self.word(start), self.word(start + 2)
            if len(above) > 1 and above[-1] == below[-1:] == "0" and self.is_unit(alone[0]):
                self.unsettled.append((start, alone[0]))  # "50/60 Hz" is a choice.
            is_rate = self.is_currency(start - 1) and self.word(alone[0]) not in self.known.multipliers
            return None if is_rate else alone  # "$5/100"
        at = end + (self.word(end) == "-" and self.touches(end))
        mixed = self.fraction(at) if self.gaps[at] in ("", *_GROUP_SPACES) else None
        return mixed and (mixed[0], amount + mixed[1])

    def fraction(self, at: int) -> tuple[int, Decimal] | None:
        """A proper fraction that is no part of a date or a path."""
        if not self.is_numeral(at):
            return None
        above, slash, below = self.word(at).partition("⁄")
        end = at + 1
        if not slash:
            if self.word(end) not in _SLASHES or self.gaps[end : end + 2] not in (["", ""], [" ", " "]):
                return None
            below, end = self.word(at + 2), at + 3
            if self.word(at - 1) in _SLASHES or (
                self.word(end) in _SLASHES and self.gaps[end] == self.gaps[at + 1]
            ):
                return None
        below = below.replace(",", "")
        if not all(n.isdecimal() and len(n) <= _MAX_FRACTION_DIGITS and n[0] != "0" for n in (above, below)):
            return None
        # "110/220" is more likely a choice, and "5/2031" a month.
        part, whole = int(above), int(below)
        is_usual = whole <= 100 or (
            whole not in _YEARS and (gcd(part, whole) == 1 or part < 10 or not below.strip("10"))
        )
        return (end, Decimal(part) / whole) if is_usual and part < whole else None
