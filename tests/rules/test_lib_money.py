import pytest

from tests.rules.library import covered


@pytest.mark.parametrize(
    ("words", "amount"),
    [
        ("$1,200", 1200),
        ("600 dollars", 600),
        ("2k USD", 2000),
        ("six hundred dollars", 600),
        ("EUR 19.99", 19.99),
        ("40€", 40),
        ("£1.5m", 1_500_000),
        ("3m euros", 3_000_000),
        ("$2 billion", 2_000_000_000),
        ("50 cents", 0.5),
    ],
)
def test_amount(words, amount):
    text = f"They paid {words} for it."
    assert covered(f"money[from, to, amount], amount == {amount}", text) == [words]
    assert covered(f"money[from, to, amount], amount != {amount}", text) == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Bring 2 $5 notes.", ["$5"]),
        ("It is $600 USD.", ["$600"]),
        ("A $90 B&B.", ["$90"]),
        ("Add 2 pounds of flour.", []),
        ("The dollar fell 3 percent.", []),
    ],
)
def test_neighbours(text, words):
    assert covered("money[from, to, _]", text) == words


@pytest.mark.parametrize(
    ("words", "amount"),
    [
        ("-$420.50", -420.5),
        ("half a million dollars", 500_000),
        ("12,50 €", 12.5),
        ("€1.250.000", 1_250_000),
        ("two point five million euros", 2_500_000),
        ("$5m", 5_000_000),
        ("75¢", 0.75),
        ("five dollars and ten cents", 5.1),
    ],
)
def test_the_whole_sum_and_no_part_of_it(words, amount):
    text = f"The balance is {words} today."
    assert covered(f"money[from, to, amount], amount == {amount}", text) == [words]
    assert covered(f"money[from, to, amount], amount != {amount}", text) == []
