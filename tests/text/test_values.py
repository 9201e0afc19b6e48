import random
from itertools import pairwise

import pytest

from tests.conftest import ROOT
from ucwm.diagnostics import Source
from ucwm.text.facts import FactReader
from ucwm.text.keywords import Keywords

READINGS = {
    "fractions": {
        "two and a half million dollars": [2_500_000],
        "a quarter of a million residents": [250_000],
        "half a million, half a dozen, three quarters of a billion": [500_000, 6, 750_000_000],
        "three and a half hours": [3.5],
        "a two-and-a-half-year wait": [2.5],
        "a million and a half": [1_500_000],
        "one billion and a half million": [1_000_500_000],
        "Add 2 1/2 cups, 1-1/4 cups, 3/4 cup and 2½ more": [2.5, 1.25, 0.75, 2.5],
        "two thirds; a fifth of it; one twenty-fifth; one hundredth of it": [2 / 3, 0.2, 0.04, 0.01],
        "a third person in the second half of the first quarter": [],
        "the last three quarters; the top 3 quarters; 1 fourth grade class": [3, 3, 1],
        "2 quarters; two quarters of growth; for 1 quarter; 3 halves of a match; three halves of lager": [
            2,
            2,
            1,
            3,
            3,
        ],
        "it fell for three quarters; the prior three quarters; three quarters ago; a quarter later": [
            3,
            3,
            3,
        ],
        "for three quarters of them; 3 quarters of an hour; three quarters full; 3 fourths": [0.75] * 4,
        "the first two thirds of it; the last three fifths; two fourths; three halves": [
            2 / 3,
            0.6,
            0.5,
            1.5,
        ],
        "one and three quarter hours; fourteen and two fifths billion": [1.75, 14_400_000_000],
        "3 fifths; 2/3rds; 1/250; three ten-thousandths; three thirty-seconds": [
            0.6,
            2 / 3,
            0.004,
            0.0003,
            3 / 32,
        ],
        "open 24/7 from 3/4/2031": [24, 7, 3, 4, 2031],
    },
    "signs": {
        "-$420.50, -€75, $-3, -US$4 and -$2 million": [-420.5, -75, -3, -4, -2_000_000],
        "It was negative seven, then it fell to minus 3": [-7, -3],
        "−4 or –5": [-4, -5],
        "ten minus two": [10, 2],
        "x minus 2, plus or minus 3": [2, 3],
        "five times minus two": [5, -2],
        "$5-$10, 10%-20%, 5€-9€, AB-12": [5, 10, 10, 20, 5, 9, 12],
        "- 5 apples": [5],
    },
    "ranges": {
        "between two hundred and three hundred": [200, 300],
        "between ten thousand and twenty thousand": [10_000, 20_000],
        "between five hundred and two thousand": [500, 2000],
        "between one hundred and fifty and two hundred": [150, 200],
        "between two and three million": [2_000_000, 3_000_000],
        "$5-10 million, 20 to 30k, two or three hundred": [5e6, 1e7, 20_000, 30_000, 200, 300],
        "$5-10m; 8-9,000; five or six hundred thousand": [5e6, 1e7, 8000, 9000, 500_000, 600_000],
        "from 1 to 10,000": [1, 10_000],
        "from 500 to 2 million": [500, 2_000_000],
        "from one to five hundred": [1, 500],
    },
    "decimals and exponents": {
        "four point two five metres": [4.25],
        "two point five million": [2_500_000],
        "zero point oh five; point five; one point seventy-five": [0.05, 0.5, 1.75],
        "at one point five people left": [1, 5],
        "at this point five remain": [5],
        "6e9, 1e-4, 2.5E+3, 1.3 x 10^6, 3×10⁸": [6e9, 0.0001, 2500, 1_300_000, 3e8],
        "1e999": [],
        "10⁶; 2*10^3; $ 62 . 7 million": [1e6, 2000, 62_700_000],
        "20 m²": [20],
    },
    "separators": {
        "CHF 4’250, 12 500 euros, €1.250,75, €1.250.000, 12,50 €": [4250, 12_500, 1250.75, 1_250_000, 12.5],
        "1 234 567,89 or 3,5 kg or €2.500": [1_234_567.89, 3.5, 2500],
        "1.500 euros, 12.500 kr, Rp 15.000, 1_000": [1500, 12_500, 15_000, 1000],
        "$1.250 and €1.250 billion": [1.25, 1_250_000_000],
        "1,2,3 and (3,4) and 100 200": [1, 2, 3, 3, 4, 100, 200],
        "On May 3 200 people came": [3, 200],
        "version 1.2.3 at 192.168.100.200": [],
    },
    "scales": {
        "$5m, £2.4M, 3m euros, $2B, 10M, 5m people, 25 lakh, 5 grand": [
            5e6,
            2.4e6,
            3e6,
            2e9,
            1e7,
            5e6,
            2.5e6,
            5000,
        ],
        "a 5m pole, 3 grand pianos, a $90 B&B": [5, 3, 90],
        "Seat 12K, my 401k, a 4K TV": [],
        "a couple of thousand; twenty k; half a grand; 2 million 500": [2000, 20_000, 500, 2_000_500],
        "several hundred and a few thousand": [],
        "$5 million two years ago": [5_000_000, 2],
        "one thousand, two hundred and six": [1206],
        "fifteen hundred; 4 thousand 3 hundred": [1500, 4300],
    },
    "ordinals": {"the twenty-first, the 3rd, one hundred and second": [21, 3, 102], "wait a second": []},
}


@pytest.mark.parametrize(("text", "amounts"), [case for kind in READINGS.values() for case in kind.items()])
def test_value(engine, text, amounts):
    assert [amount for _, _, amount in engine.facts(text)["value"]] == amounts


def test_any_jumble_is_read_without_overlaps_and_as_it_is_in_a_batch():
    words = (
        "one two twenty hundred million and a half quarter third thirds point of minus between to first oh"
    )
    marks = "1 0 12 250 1.250 .5 ½ ² ٣ e k m th x 10 ^ $ € - / , . ' ("
    pieces = [*words.split(), *marks.split(), "\n"]
    chance = random.Random(0)
    texts = [
        "".join(chance.choice(pieces) + chance.choice(["", " ", " "]) for _ in range(chance.randrange(9)))
        for _ in range(3000)
    ]
    tables = [ROOT / "rules_cozo/keywords/en" / name for name in ("values_numerals.toml", "units.toml")]
    sources = [Source(path.name, path.read_text("utf-8")) for path in tables]
    reader = FactReader(Keywords(sources, [], []), "en", None, ["value"])
    alone = [(index, *row) for index, text in enumerate(texts) for row in reader.read(text).rows("value")]
    assert reader.read_batch(texts).rows("value") == alone
    assert all(a[0] < b[0] or a[1] < a[2] <= b[1] for a, b in pairwise(alone))


def test_tables_with_only_the_four_public_classes_still_give_values():
    table = """
        number_word.values = { dos = 2, tres = 3, doscientos = 200 }
        number_scale.values = { mil = 1000 }
        number_suffix.values = { k = 1000 }
    """
    reader = FactReader(Keywords([], [Source("es.toml", table)], []), "es", None, ["value"])
    rows = reader.read("tres mil doscientos dos; 2k; -$4; 1.250,75").rows("value")
    assert [amount for _, _, amount in rows] == [3202, 2000, -4, 1250.75]


def test_a_language_says_which_mark_is_decimal():
    rows = (
        FactReader(Keywords([], [], []), "de", None, ["value"])
        .read("12,5; 1.500; 1,250; 1.250,75")
        .rows("value")
    )
    assert [amount for _, _, amount in rows] == [12.5, 1500, 1.25, 1250.75]
