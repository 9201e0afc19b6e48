import pytest

from tests.support import outcome

GATE = "has_constraint"


@pytest.mark.parametrize(
    ("text", "confidence", "spans"),
    [
        ("Bags must weigh at most 8 kg.", 0.90, ["must", "at most"]),
        ("Dogs are not allowed.", 0.90, ["not allowed"]),
        ("Helmets are compulsory.", 0.90, ["compulsory"]),
        ("We sail if the wind drops.", 0.80, ["if"]),
        ("Do not feed the geese.", 0.80, ["Do not feed"]),
        ("Don’t feed the geese.", 0.80, ["Don’t feed"]),
        ("Come in, but don't touch the paint.", 0.80, ["don't touch"]),
        ("No dogs on the beach.", 0.80, ["No dogs"]),
        ("Find a room under 90 euros.", 0.70, ["under 90"]),
        ("The kiln has 40 hours available.", 0.70, ["40 hours available"]),
        ("Sum it up in two sentences.", 0.70, ["two sentences"]),
        ("Members only.", 0.60, ["only"]),
        ("Describe the sea without adjectives.", 0.60, ["without"]),
        ("Answer in French.", 0.60, ["Answer in"]),
        ("End your letter with a question.", 0.60, ["End your letter with"]),
    ],
)
def test_tiers_and_spans(engine, text, confidence, spans):
    assert outcome(engine, GATE, text) == (confidence, spans)


@pytest.mark.parametrize(
    "text",
    [
        "I wonder if it rained.",
        "I don't like figs.",
        "I must say it was lovely.",
        "It was not only cheap but tasty.",
        "At least it was dry.",
        "No dogs were harmed.",
        "She left without a coat.",
        "Thanks for your answer.",
        "We talked until dawn.",
        "She had a nap after lunch.",
    ],
)
def test_true_negatives(engine, text):
    assert outcome(engine, GATE, text) is None
