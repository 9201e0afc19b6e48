import pytest

from tests.support import outcome

GATE = "is_math"


@pytest.mark.parametrize(
    "keyword",
    [
        "how many",
        "total",
        "sum",
        "difference",
        "product",
        "divided by",
        "minus",
        "plus",
        "equals",
        "more than",
        "less than",
        "percent",
        "ratio",
    ],
)
def test_starter_keyword(engine, keyword):
    assert outcome(engine, GATE, f"Work with {keyword} here.") == (0.70, [keyword])


@pytest.mark.parametrize("sign", "+-*/=%^")
@pytest.mark.parametrize("form", ["Take x {} y.", "Take x{}y.", "{}"])
def test_starter_operator(engine, form, sign):
    assert outcome(engine, GATE, form.format(sign)) == (0.70, [sign])


@pytest.mark.parametrize("numeral", ["42", "3.5", "1,000", "12,34,567.8", ".5", "\uff14\uff12", "½", "٤٢"])
def test_a_numeral_is_one_cue(engine, numeral):
    assert outcome(engine, GATE, f"Take {numeral}.") == (0.70, [numeral])


@pytest.mark.parametrize("count", [2, 16, 17, 18, 500])
def test_a_run_of_figures_keeps_its_tier(engine, count):
    assert outcome(engine, GATE, " ".join("7" * count))[0] == 0.85
    assert outcome(engine, GATE, "+".join("7" * count))[0] == 0.95


def test_a_long_run_is_one_span(engine):
    assert outcome(engine, GATE, "1+" * 500 + "1") == (0.95, ["1+" * 500 + "1"])


@pytest.mark.parametrize(
    ("text", "confidence", "spans"),
    [
        ("What is 3 plus 7?", 0.95, ["3", "plus", "7"]),
        ("The total is x + y.", 0.95, ["total", "+"]),
        ("Ana had 5 and ate 2.", 0.85, ["5", "2"]),
        ("The sum and the ratio.", 0.85, ["sum", "ratio"]),
        ("On 2031-05-03, room 12 held 40.", 0.70, ["40"]),
        ("2024", 0.70, ["2024"]),
        ("Find the hypotenuse.", 0.70, ["hypotenuse"]),
        ("What is six times nine?", 0.70, ["six times nine"]),
    ],
)
def test_tiers_and_spans(engine, text, confidence, spans):
    assert outcome(engine, GATE, text) == (confidence, spans)


@pytest.mark.parametrize(
    "text",
    [
        "A well-known e-mail.",
        "Tea and/or cake.",
        "- eggs\n- milk",
        "That was *really* good.",
        "It was cold - I left.",
        "I write C++.",
        "Due 2031-05-03 at 9:30.",
        "Python 3.11.2 came out in 2023.",
        "1. Eggs\n2. Flour",
        "This product broke.",
        "See https://example.org/a?b=c",
    ],
)
def test_silent(engine, text):
    assert outcome(engine, GATE, text) is None


def test_clear_above_doubtful(engine):
    assert outcome(engine, GATE, "Is 2 + 2 four?")[0] > outcome(engine, GATE, "What a difference!")[0]
