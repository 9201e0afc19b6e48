import pytest

from tests.support import outcome

GATE = "has_state_change"


@pytest.mark.parametrize(
    ("text", "confidence", "spans"),
    [
        ("The ice melted.", 0.85, ["melted"]),
        ("She became a judge.", 0.85, ["became"]),
        ("The pond is freezing.", 0.85, ["freezing"]),
        ("He no longer sings.", 0.85, ["no longer"]),
        ("The milk went sour.", 0.80, ["went sour"]),
        ("It got very cold.", 0.80, ["got very cold"]),
        ("Ravi sold a drum.", 0.70, ["sold"]),
        ("The records were digitized.", 0.70, ["digitized"]),
        ("The server is back online.", 0.70, ["back online"]),
        ("She opened the gate.", 0.65, ["opened"]),
        ("Empty the bin.", 0.65, ["Empty"]),
        ("Rents rose.", 0.65, ["rose"]),
    ],
)
def test_tiers_and_spans(engine, text, confidence, spans):
    assert outcome(engine, GATE, text) == (confidence, spans)


@pytest.mark.parametrize(
    "text",
    [
        "Tea is warm.",
        "The shop is open.",
        "It is a lovely form.",
        "I need a coffee break.",
        "She is married.",
        "He appears to be asleep.",
        "The rose is fragrant.",
        "Dry wine suits fish.",
        "The United States is large.",
        "She specializes in maps.",
    ],
)
def test_true_negatives(engine, text):
    assert outcome(engine, GATE, text) is None
