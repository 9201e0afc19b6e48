import pytest

from tests.support import outcome

GATE = "has_quantity"


@pytest.mark.parametrize(
    "word",
    [
        "one",
        "two",
        "three",
        "four",
        "five",
        "six",
        "seven",
        "eight",
        "nine",
        "ten",
        "hundred",
        "thousand",
        "million",
    ],
)
def test_starter_number_word(engine, word):
    assert outcome(engine, GATE, f"We counted {word}.") == (0.80, [word])


@pytest.mark.parametrize("word", ["apples", "dollars", "meters", "kilograms", "minutes", "hours", "days"])
def test_starter_measure_word(engine, word):
    assert outcome(engine, GATE, f"We counted 5 {word}.") == (0.99, [f"5 {word}"])
    assert outcome(engine, GATE, f"We counted five {word}.") == (0.90, [f"five {word}"])
    assert outcome(engine, GATE, f"We counted {word}.") == (0.70, [word])


@pytest.mark.parametrize("word", ["first", "second", "third", "last"])
def test_starter_ordinal(engine, word):
    assert outcome(engine, GATE, f"She came {word}.") == (0.70, [word])


@pytest.mark.parametrize(
    ("text", "confidence", "spans"),
    [
        ("It costs $40.", 0.99, ["$40"]),
        ("Up 8%.", 0.99, ["8%"]),
        ("Pick 6 ripe apples.", 0.99, ["6", "apples"]),
        ("Add one cup.", 0.90, ["one cup"]),
        ("Bus 9 hurt my foot.", 0.85, ["9"]),
        ("Half were late.", 0.70, ["Half"]),
    ],
)
def test_tiers_and_spans(engine, text, confidence, spans):
    assert outcome(engine, GATE, text) == (confidence, spans)


@pytest.mark.parametrize(
    "text",
    [
        "No one came.",
        "Have a nice day.",
        "They won the cup.",
        "What is your last name?",
        "Tea is warm.",
    ],
)
def test_silent(engine, text):
    assert outcome(engine, GATE, text) is None


def test_clear_above_doubtful(engine):
    assert outcome(engine, GATE, "It weighs 3 kg.")[0] > outcome(engine, GATE, "Several came.")[0]
