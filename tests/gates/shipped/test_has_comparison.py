import pytest

from tests.support import outcome

GATE = "has_comparison"


@pytest.mark.parametrize(
    ("text", "confidence", "spans"),
    [
        ("Trains are cheaper than flights.", 0.95, ["cheaper", "than"]),
        ("She is as tall as Bo.", 0.95, ["as tall as"]),
        ("Mine is the same as yours.", 0.95, ["same as"]),
        ("They are different.", 0.85, ["different"]),
        ("The shares are equal.", 0.85, ["equal"]),
        ("Get the thinnest.", 0.85, ["thinnest"]),
        ("Exports exceeded imports.", 0.85, ["exceeded"]),
        ("Use more salt and less oil.", 0.70, ["more", "less"]),
        ("He sings like an angel.", 0.70, ["like an"]),
        ("The commonest bird.", 0.70, ["commonest"]),
    ],
)
def test_tiers_and_spans(engine, text, confidence, spans):
    assert outcome(engine, GATE, text) == (confidence, spans)


@pytest.mark.parametrize(
    "text",
    [
        "The teacher is in the forest.",
        "Best regards",
        "I no longer smoke.",
        "She works as a nurse as agreed.",
        "Call as soon as you can.",
        "I'd like a receipt.",
        "You'd better go.",
    ],
)
def test_silent(engine, text):
    assert outcome(engine, GATE, text) is None


def test_clear_above_doubtful(engine):
    assert outcome(engine, GATE, "Lead is heavier than tin.")[0] > outcome(engine, GATE, "I prefer tin.")[0]
