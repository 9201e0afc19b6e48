"""Amounts that are put together at random get their own value or none, and never that of a part."""

import math
import random
from fractions import Fraction

import pytest

SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()  # noqa: SIM905
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
SCALES = {"billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
PARTS = {3: "third", 4: "quarter", 5: "fifth", 8: "eighth", 10: "tenth", 16: "sixteenth"}
MIXED_UNITS = [
    ("kg", "g", 1000), ("kilometres", "metres", 1000), ("m", "cm", 100), ("litres", "ml", 1000), ("feet", "inches", 12),
    ("lb", "oz", 16), ("stone", "lbs", 14), ("miles", "yards", 1760), ("gallons", "pints", 8),
]  # fmt: skip
FRAMES = [
    "{}",
    "It was {}.",
    "We need about {}, I think.",
    "They said (about {}) at the time",
    "Total: {}\nThanks",
]


class Writer:
    """Each method gives some words, and what they mean."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.pick, self.between = self.chance.choice, self.chance.randint

    def spelt(self, n):
        for name, scale in SCALES.items():
            if n >= scale:
                joint = self.pick([" ", " and "] if n % scale < 100 else [" "])
                return f"{self.spelt(n // scale)} {name}" + (
                    joint + self.spelt(n % scale) if n % scale else ""
                )
        if n < 20:
            return SMALL[n]
        return TENS[n // 10 - 2] + (self.pick(" -") + SMALL[n % 10] if n % 10 else "")

    def whole(self):
        n = self.between(2, 10 ** self.between(1, 7))
        grouped = f"{n:,}"
        return self.pick(
            [str(n), grouped, grouped.replace(",", self.pick(" '")), self.spelt(n), self.spelt(n)]
        ), n

    def fraction(self):
        below = self.pick(list(PARTS))
        above, n = self.between(1, below - 1), self.between(1, 99)
        words = f"{self.spelt(above)}{self.pick(' -')}{PARTS[below]}{'s' * (above > 1)}"
        return self.pick(
            [
                (words, Fraction(above, below)),
                (f"{above}/{below}", Fraction(above, below)),
                (f"{self.spelt(n)} and {words}", n + Fraction(above, below)),
                (f"{n}{self.pick([' ', '-', ' and '])}{above}/{below}", n + Fraction(above, below)),
                (f"{self.pick([n, self.spelt(n)])} and a half", n + Fraction(1, 2)),
            ]
        )

    def decimal(self):
        n, digits = self.between(0, 99), f"{self.between(1, 99):02}"
        spoken = f"{self.spelt(n)} point {' '.join(SMALL[int(each)] for each in digits)}"
        return self.pick([f"{n}.{digits}", f"{n},{digits}", spoken]), Fraction(f"{n}.{digits}")

    def scaled(self):
        words, n = self.pick([self.fraction, self.decimal])()
        name = self.pick(["million", "billion", "thousand"])
        return f"{words} {name}", n * SCALES[name]

    def clipped(self):
        """As a price or a flight is said. Nothing says that it is not 2.50."""
        hundreds, rest = self.between(1, 9), self.between(10, 99)
        return f"{self.spelt(hundreds)} {self.spelt(rest)}", hundreds * 100 + rest

    def amount(self):
        return self.pick(
            [self.whole, self.whole, self.fraction, self.decimal, self.scaled] * 3 + [self.clipped]
        )()

    def range(self, before, after):
        low, name = self.between(2, 40), self.pick(["million", "billion", "thousand"])
        high = self.between(low + 1, low * 2)
        scale = self.pick(
            [f" {name}", {"million": "M", "billion": "bn", "thousand": self.pick(["k", ",000"])}[name]]
        )
        form = self.pick(["{}-{}", "{} to {}", "between {} and {}", "{}–{}"])
        return form.format(f"{before}{low}", f"{high}{scale}{after}"), low * SCALES[name], high * SCALES[name]

    def number(self):
        words, n = self.amount()
        return self.pick([(words, n)] * 4 + [(f"minus {words}", -n), self.range("", "")])

    def percent(self):
        words, n = self.amount()
        return words + self.pick([" percent", " per cent", " %"]), n

    def money(self):
        (words, n), units, cents = self.amount(), self.between(2, 999), self.between(10, 99)
        write, name = self.pick([str, self.spelt]), self.pick(["dollars", "euros", "Swiss francs"])
        rest = self.pick([" and {} cents", " {} cents", ", {} cents", " {}"]).format(write(cents))
        return self.pick(
            [
                (f"{words} {name}", n),
                (f"{self.pick(['$', '€', 'USD ', 'A$']) if words[0].isdigit() else 'EUR '}{words}", n),
                (f"{write(units)} {name}{rest}", units + Fraction(cents, 100)),
                (f"{write(units)} {name} and a half", units + Fraction(1, 2)),
                self.range(*self.pick([("$", ""), ("£", ""), ("", f" {name}")])),
            ]
        )

    def measure(self):
        (words, n), (large, small, count) = self.amount(), self.pick(MIXED_UNITS)
        units, rest = self.between(2, 30), self.between(1, count - 1)
        joint = self.pick([" ", " and ", ", "])
        return self.pick(
            [
                (f"{words} {self.pick(['kg', 'miles', 'litres', 'square feet'])}", n),
                (f"{units} {large}{joint}{rest} {small}", units + Fraction(rest, count)),
                (f"{self.spelt(units)} {large} and a quarter", units + Fraction(1, 4)),
                self.range("", " tonnes"),
            ]
        )


@pytest.mark.parametrize(
    ("kind", "frame"), [("number", "{}"), ("money", "${}"), ("percent", "{}%"), ("measure", "-{} kg")]
)
def test_a_long_numeral_keeps_its_whole_part_and_its_hundredths_or_is_null(engine, kind, frame):
    meant = {
        str(2**63 - 1): 2**63 - 1,
        str(2**63 + 1): None,
        "99,999,999,999,999,999,999": None,
        str(10**40 + 1): None,
        str(10**20): 1e20,
        "12345678901234567.25": None,
        "90071992547409.93": None,
        "12345678901234567891 million": None,
        "9007199254740.93": 9007199254740.93,
        "3.14159265358979323846": math.pi,
    }
    found = engine.extract_many(map(frame.format, meant), [kind])
    values = [record.fields["value"] for (record,) in found]
    assert [value and abs(value) for value in values] == list(meant.values())


def test_no_jumble_or_huge_numeral_raises(engine):
    words = "one twenty hundred million and a half thirds point of minus between to k squared over dollars cents kg g"
    marks = "% 0 12 1.250 ½ ² e ^ $ € - / , . ' ( ) ° 000 9223372036854775807 1e300 1e-300 USD MEUR"
    pieces = [*words.split(), *marks.split()]
    chance = random.Random(0)
    texts = ["".join(chance.choice(pieces) + chance.choice(["", " "]) for _ in range(6)) for _ in range(500)]
    texts += ["5 to 1e300", "1e300 over 1e-300", "1e300 USD quintillion", "9223372036854775807 kg 5 g"]
    for found in engine.extract_many(texts, ["number", "percent", "money", "measure"]):
        assert all(math.isfinite(each.fields["value"] or 0) for each in found)


@pytest.mark.parametrize("kind", ["number", "percent", "money", "measure"])
def test_a_value_is_right_or_null(engine, kind):
    writer = Writer(kind)
    cases = [getattr(writer, kind)() for _ in range(400)]
    texts = [writer.pick(FRAMES).format(words) for words, *_ in cases]
    wrong, read = [], 0
    for text, (_, *meant), found in zip(texts, cases, engine.extract_many(texts, [kind]), strict=True):
        values = [each.fields["value"] for each in found]
        known = [value for value in values if value is not None]
        if known and (
            len(values) != len(meant)
            or not all(
                value is None or math.isclose(value, n) for value, n in zip(values, meant, strict=True)
            )
        ):
            wrong.append((text, values))
        read += len(known) == len(meant)
    assert wrong == []
    assert read > 0.85 * len(cases)
