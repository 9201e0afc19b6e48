import pytest

from tests.support import outcome

GATE = "has_logical_negation"
WORDS = "not no never none neither nor without unless except deny denied false incorrect wrong"
CONTRACTIONS = "isn't aren't wasn't weren't doesn't don't didn't can't won't wouldn't couldn't shouldn't"


@pytest.mark.parametrize("word", WORDS.split())
def test_starter_words(engine, word):
    assert outcome(engine, GATE, f"The answer was {word} today.") == (0.92, [word])


@pytest.mark.parametrize("apostrophe", ["'", "\u2019", ""])
@pytest.mark.parametrize("contraction", CONTRACTIONS.split())
def test_contractions_however_typed(engine, contraction, apostrophe):
    typed = contraction.replace("'", apostrophe)
    assert outcome(engine, GATE, f"Sadly they {typed} here.") == (0.92, [typed])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Nobody came.", (0.92, ["Nobody"])),
        ("We CANNOT stay.", (0.92, ["CANNOT"])),
        ("She denies it.", (0.92, ["denies"])),
        ("He failed to call.", (0.70, ["failed to"])),
        ("Use oil instead of butter.", (0.70, ["instead of"])),
        ("The lock is useless.", (0.60, ["useless"])),
        ("The noise is unbearable.", (0.60, ["unbearable"])),
    ],
)
def test_plain_negation_scores_above_implied(engine, text, expected):
    assert outcome(engine, GATE, text) == expected


@pytest.mark.parametrize(
    "text",
    ["A notable knot.", "Take bus No. 5.", "Nevertheless, the wireless works.", "An understandable wish."],
)
def test_true_negatives(engine, text):
    assert outcome(engine, GATE, text) is None
