"""Numbers in words, or in words and digits: "six hundred and five", "two and a half million", "twenty-first".

The words come from keyword tables. Their order is that of English, and a language with another has a subclass.
"""

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ucwm.text.lexicon import Lexeme
    from ucwm.text.values.numerals import Numerals
    from ucwm.text.values.vocabulary import Vocabulary

_MAX_PARTS = 100
_MAX_TERMS = 20
_MAX_DENOMINATOR = 10**12
_ONE = Decimal(1)


class Phrase(NamedTuple):
    end: int
    amount: Decimal
    scale: Decimal = _ONE
    """What the last word multiplied by. Zero after a fraction or decimals, which nothing can be added to."""
    ordinal: bool = False
    joined: bool = False
    """Whether "and" ties it to the part before."""


class Phrases:
    def __init__(self, text: "Numerals") -> None:
        self.text, self.word, self.gaps, self.known = text, text.word, text.gaps, text.known

    @staticmethod
    def openers(known: "Vocabulary", lexemes: Sequence["Lexeme"]) -> set[str]:
        """The words at which a number can start, in a text of `lexemes`."""
        return known.openers

    def phrase(self, start: int, first: Phrase | None = None) -> Phrase | None:
        """The longest number that starts here. `first` is its numeral, if it starts with one."""
        if first and first.amount < 1 and first.scale == 1:
            first = self._of_scale(first)
        first = first or self._opening_fraction(start)
        if not (terms := self._terms(start, first)):
            return None
        if not first and terms[-1].end == start + 1 and self.word(start) in self.known.articles:
            return self._counted_by_article(start)
        whole = self._sum(
            self._range_start(start, first, terms) if len(terms) > 1 or terms[0].scale > 1 else terms
        )
        can_count_parts = not whole.ordinal and (not first or self.word(start).isdecimal())
        is_share = can_count_parts and not self._counts_things(start, whole)
        part = self._over_denominator(start, whole) if is_share else None
        return self._of_scale(part) if part else whole

    def _counted_by_article(self, start: int) -> Phrase | None:
        """Where "one" is also "a", it is a number only before a fraction, a unit or a currency."""
        one, after = Phrase(start + 1, _ONE), start + 1
        is_share = self._is_fraction_word(after) or self._ends_fraction(after + 1)
        if is_share and not self._counts_things(start, one) and (part := self._over_denominator(start, one)):
            return self._of_scale(part)
        is_alone = start == 0 and not self.word(after)
        return one if is_alone or self.text.is_unit(after) or self.text.is_currency(after) else None

    def _sum(self, terms: list[Phrase]) -> Phrase:
        amount = sum((term.amount for term in terms), Decimal(0))
        return Phrase(terms[-1].end, amount, terms[-1].scale if len(terms) == 1 else _ONE, terms[-1].ordinal)

    def past_hyphen(self, at: int) -> int:
        """Spaces may stand on both sides of the hyphen, as in tokenized text, but not on one."""
        return at + (self.word(at) == "-" and bool(self.gaps[at]) == bool(self.gaps[at + 1]))

    def _terms(self, start: int, first: Phrase | None, stop: int = -1) -> list[Phrase]:
        """The parts to add up, in falling order of scale."""
        known, word = self.known, self.word(start)
        if first:
            terms = [first]
        elif word in known.scales:
            terms = [Phrase(start, _ONE)]
        elif word in known.counts and self._scale(after := self._past_partitive(start + 1)):
            terms = [Phrase(after, known.counts[word])]
        elif word in known.decimal_digits and word not in known.units:
            return [point] if (point := self._decimals(start + 1)) else []
        elif opening := self.small(start) or self._decimals(start):
            terms = [opening]
        else:
            return []
        for _ in range(_MAX_TERMS):
            last = terms[-1]
            at = self.past_hyphen(last.end)
            if last.ordinal or at == stop or self.gaps[at].count("\n") > 1:
                break
            if not last.scale and self.word(at) in known.partitives and self._scale(self._past_article(at)):
                at = self._past_article(at)  # "two and a half of a million"
            if scale := self._scale(at):
                if not self._multiply(terms, scale, at):
                    break
            elif term := self._addition(start, last):
                terms.append(term)
            else:
                break
        return terms

    def _scale(self, at: int) -> Decimal | None:
        ordinal = self.known.ordinals.get(self.word(at))
        return ordinal if ordinal and ordinal >= 100 else self.known.multipliers.get(self.word(at))

    def _multiply(self, terms: list[Phrase], scale: Decimal, at: int) -> bool:
        """Scales the smaller terms. If they cannot be scaled they belong to the next number, and are dropped."""
        kept = sum(term.scale >= scale for term in terms)
        if not (taken := terms[kept:]):
            return False
        is_ordinal = self.word(at) in self.known.ordinals
        if is_ordinal and self._sum(terms).amount == 1 and self.word(at + 1) in self.known.partitives:
            return False  # "one hundredth of"
        amount = self._sum(taken).amount * scale
        joints = [index for index, term in enumerate(terms) if index >= kept and term.joined]
        if (kept and amount >= terms[kept - 1].scale) or (
            joints and taken[0].scale >= 1000 and len(taken) > 1
        ):
            del terms[joints[-1] if joints else kept :]
            return False
        terms[kept:] = [Phrase(at + 1, amount, scale, is_ordinal, taken[0].joined)]
        return True

    def _addition(self, start: int, last: Phrase) -> Phrase | None:
        if not last.scale:
            return None
        at = self.past_hyphen(last.end)
        if joined := self.word(at) in self.known.joiners:
            at = self.past_hyphen(at + 1)
            if part := self._simple_fraction(at):
                of_scale = last.scale not in (1, 100) and not self._scale(part.end)
                return part._replace(amount=part.amount * last.scale) if of_scale else part
        elif decimals := self._decimals(at):
            return decimals
        elif self.word(at) == "," and last.scale >= 1000 and not self.text.is_numeral(start):
            small = self.small(at + 1)
            at += bool(small and 100 <= (self._scale(small.end) or 0) < last.scale)
        if last.scale < 100:
            return None
        if self.text.is_numeral(at):
            end, amount = self.text.numeral(at)
            term = Phrase(end, amount) if amount else None
        else:
            term = self.small(at)
        if not term or not 0 < term.amount < last.scale:
            return None
        # Beside digits, a small number more likely counts something else: "$5 million two years ago".
        mixed = self.text.is_numeral(start) or self.text.is_numeral(at)
        ends = not self.word(term.end).isalpha() or self.text.is_currency(term.end)
        closes = (
            ends
            and term.amount < 1000
            and not self.text.is_currency(start - 1)
            and not self.text.goes_on(term.end)
        )
        if mixed and not (self._scale(term.end) or (joined and last.scale == 100) or closes):
            return None
        return term._replace(joined=joined)

    def small(self, at: int) -> Phrase | None:
        """One word, or tens and units."""
        first = self.one_word(at)
        if first and not first.ordinal and 20 <= first.amount < 100 and first.amount % 10 == 0:
            unit = self.one_word(self.past_hyphen(at + 1))
            if unit and 0 < unit.amount < 10:
                return unit._replace(amount=first.amount + unit.amount)
        return first

    def one_word(self, at: int) -> Phrase | None:
        if (amount := self.known.units.get(self.word(at))) is not None:
            return Phrase(at + 1, amount, Decimal(100) if amount >= 100 else _ONE)
        rank = self.known.ordinals.get(self.word(at))
        return Phrase(at + 1, rank, ordinal=True) if rank else None

    def _decimals(self, at: int) -> Phrase | None:
        if self.word(at) not in self.known.points:
            return None
        digits, end = "", at + 1
        while len(digits) < _MAX_TERMS and self.word(end) in self.known.decimal_digits:
            digits, end = f"{digits}{self.known.decimal_digits[self.word(end)]}", end + 1
        if not digits.strip("0") and (pair := self.small(end)) and not pair.ordinal:
            digits, end = f"{digits}{pair.amount}", pair.end
        elif (
            not digits and self.word(end).isdecimal() and (self.text.is_numeral(at - 1) or self.small(at - 1))
        ):
            digits, end = self.word(end)[:_MAX_TERMS], end + 1
        # In "at one point five people left", the point is a moment.
        lead = " ".join(self.word(each) for each in (at - 2, at - 1, at))
        if not digits.isdecimal() or (
            lead in self.known.idioms and not (self.text.is_unit(end) or self._scale(end))
        ):
            return None
        return Phrase(end, Decimal(f"0.{digits}"), Decimal(0))

    def _simple_fraction(self, at: int) -> Phrase | None:
        """The fraction after "and": "a half", "three quarters", "1/2"."""
        if numeral := self.text.fraction(at):
            return Phrase(*numeral, Decimal(0))
        if self.known.part.get(self.word(at)) == 2:
            return Phrase(at + 1, _ONE / 2, Decimal(0))
        if self.word(at) in self.known.articles:
            below = self.known.part.get(self.word(end := self.past_hyphen(at + 1)))
            if below and (
                self._is_fraction_word(end) or self._ends_fraction(end + 1) or self.text.is_unit(end + 1)
            ):
                return Phrase(end + 1, 1 / below, Decimal(0))
            return None
        above = self.small(at)
        if self.word(at).isdecimal() and len(self.word(at)) < 3:
            above = Phrase(at + 1, Decimal(self.word(at)))
        part = self._over_denominator(at, above) if above and not above.ordinal else None
        return part if part and part.amount < 1 else None

    def _is_fraction_word(self, at: int) -> bool:
        """As "half" is, and "third" need not be."""
        return self.word(at) in self.known.part and self.word(at) not in self.known.ordinals

    def _ends_fraction(self, at: int) -> bool:
        word = self.word(at)
        return (
            word in self.known.partitives or bool(self._scale(at)) or not (word[:1].isalpha() or word == "-")
        )

    def _opening_fraction(self, start: int) -> Phrase | None:
        """As in "half a million", "a third of them" and "quarter of an hour"."""
        known, before = self.known, self.word(start - 1)
        if not (below := known.part.get(self.word(start))) or before in known.periods:
            return None
        if below == 4 and self._is_in_time(start + 1):
            return None
        after = self.past_hyphen(start + 1)
        if self._is_fraction_word(start):
            counts = self._scale(self._past_article(after)) or self.text.is_unit(self._past_article(after))
            free = (below == 2 or before in known.articles) and after == start + 1
            if not (counts or free) or (before in known.ordinals and not counts):
                return None
        elif before not in known.articles or not self._ends_fraction(start + 1):
            return None
        return self._of_scale(Phrase(start + 1, 1 / below, Decimal(0)))

    def _past_partitive(self, at: int) -> int:
        return at + (self.word(at) in self.known.partitives)

    def _past_article(self, at: int) -> int:
        at = self._past_partitive(at)
        return self.past_hyphen(at + 1) if self.word(at) in self.known.articles else at

    def _of_scale(self, part: Phrase) -> Phrase:
        at = self._past_article(self.past_hyphen(part.end))
        scale = self.known.scales.get(self.word(at))
        return Phrase(at + 1, part.amount * scale, Decimal(0)) if scale else part

    def _over_denominator(self, start: int, above: Phrase) -> Phrase | None:
        """As in "two thirds", "one twenty-fifth" and "three quarter inch"."""
        known = self.known
        at = self.past_hyphen(above.end)
        if not above.scale:
            return None
        last, rest = self._denominator(at)
        word = self.word(last)
        singular = above.amount == 1 or self.word(last + 1) in known.partitives or at == above.end + 1
        singular |= known.part.get(word) == 4 and bool(self._scale(last + 1) or self.text.is_unit(last + 1))
        below = known.parts.get(word) or (known.part.get(word) if singular else None)
        in_digits, ends = (
            self.text.is_numeral(start),
            self._ends_fraction(last + 1) or self.text.is_unit(last + 1),
        )
        if rest and last > at + 1 and not below and above.amount < rest and ends:
            below = known.compound_parts.get(word)
        if not below or rest > _MAX_DENOMINATOR:
            return None
        if rest < below and below >= 100:
            below *= rest or 1
        elif rest % 10:
            return None
        else:
            below += rest
        # "Five fourths" are counted things, and so may "1 fourth grade" be.
        is_plain = above.amount < below < 100 and (ends or word in known.parts)
        if (below == 4 and above.amount >= below) or (in_digits and not is_plain):
            return None
        return Phrase(last + 1, above.amount / below, Decimal(0))

    def _counts_things(self, start: int, count: Phrase) -> bool:
        """Whether halves or quarters follow that are coins, or stretches of a year or a match, and no fraction."""
        known, at = self.known, self.past_hyphen(count.end)
        word, is_hyphenated = self.word(at), at > count.end
        below = known.parts.get(word) or known.part.get(word)
        if below not in (2, 4):
            return False
        if count.amount >= _MAX_PARTS or (below == 2 and count.amount % 2 == 0):
            return True
        if not self._is_thing(at):
            return False
        if self.word(start - 1) in known.periods or self._is_in_time(at + 1):
            return True
        measured = self._past_article(at + 1)
        if is_hyphenated or self._scale(measured) or self.text.is_unit(measured):  # "3 quarters of an hour"
            return False
        if count.amount % 2 == 0:  # Nobody says two quarters for a half.
            return True
        if self.text.is_numeral(start) and count.amount > 1 and word not in known.uncounted_parts:
            return True
        if self.word(at + 1) in known.partitives:
            return count.amount > below
        return self.word(start - 1) in known.period_spans

    def _is_thing(self, at: int) -> bool:
        """As a quarter can be, and a fourth cannot."""
        return self.word(at).removesuffix("s") not in self.known.ordinals

    def _is_in_time(self, at: int) -> bool:
        """As before "ago" and "in a row"."""
        words = [self.word(at + step) for step in range(3)]
        return words[0] in self.known.period_tails or " ".join(words) in self.known.period_tails

    def _denominator(self, at: int) -> tuple[int, Decimal]:
        """Where its last word is, and the number before that: the twenty of "twenty-fifths"."""
        small = self.small(at) if self.word(at) in self.known.units else None
        if not small:
            return at, Decimal(0)
        after = self.past_hyphen(small.end)
        if (self.known.parts.get(self.word(after)) or 0) >= 100:
            return after, small.amount
        # Only a round number can open one, which keeps a long row of number words from being read again.
        if small.amount < 20 and not self._scale(small.end):
            return at, Decimal(0)
        whole = self._sum(self._terms(at, None))
        if whole.ordinal:
            return whole.end - 1, whole.amount - self.known.ordinals[self.word(whole.end - 1)]
        return self.past_hyphen(whole.end), whole.amount

    def _range_start(self, start: int, first: Phrase | None, terms: list[Phrase]) -> list[Phrase]:
        """In "between five hundred and two thousand", the "and" parts two numbers."""
        known, end = self.known, terms[-1].end
        lead = start - 1 - (self.word(start - 1) in known.articles or self.text.is_currency(start - 1))
        if self.word(lead) not in known.range_openers or self.word(end) in known.joiners | known.range_marks:
            return terms
        for at in range(start, end):
            if self.word(at) in known.joiners and not self._simple_fraction(at + 1):
                lower = self._terms(start, first, at)
                return lower if self._sum(lower).amount * 2 < self._sum(terms).amount else terms
        return terms
