import pytest

from tests.support import outcome

GATE = "has_temporal_relation"


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Wash before lunch.", "before"),
        ("Rest after lunch.", "after"),
        ("Read during lunch.", "during"),
        ("Say when.", "when"),
        ("We left then.", "then"),
        ("You are next.", "next"),
        ("Call later.", "later"),
        ("We met previously.", "previously"),
        ("You go first.", "first"),
        ("I go second.", "second"),
        ("It finally came.", "finally"),
        ("No food since lunch.", "since"),
        ("Wait until lunch.", "until"),
        ("Read while on the bus.", "while"),
    ],
)
def test_starter_connective(engine, text, word):
    assert outcome(engine, GATE, text) == (0.82, [word])


@pytest.mark.parametrize("when", ["yesterday", "tomorrow", "at noon", "Monday", "3 May 2031", "03/05/2031"])
def test_starter_time_expression(engine, when):
    assert outcome(engine, GATE, f"The fair: {when}.") == (0.70, [when])
    assert outcome(engine, GATE, f"The fair: {when}, after lunch.") == (0.97, [when, "after"])


@pytest.mark.parametrize("marker", ["step 1", "afterward", "subsequently"])
def test_starter_marker(engine, marker):
    assert outcome(engine, GATE, f"We did it {marker}.") == (0.75, [marker])


@pytest.mark.parametrize(
    ("text", "confidence", "spans"),
    [
        ("Before noon, Alice left.", 0.97, ["Before", "noon"]),
        ("She arrived after the meeting started.", 0.90, ["after"]),
        ("Before Omar left, he ate.", 0.90, ["Before"]),
        ("Wash before eating.", 0.90, ["before"]),
        ("Step 1: open it. Step 2: read it.", 0.85, ["Step 1", "Step 2"]),
        ("After the war he left.", 0.82, ["After"]),
        ("We quit after a failed attempt.", 0.82, ["after"]),
        ("She moved in 2014.", 0.70, ["2014"]),
        ("It often rains.", 0.70, ["often"]),
    ],
)
def test_tiers_and_spans(engine, text, confidence, spans):
    assert outcome(engine, GATE, text) == (confidence, spans)


@pytest.mark.parametrize(
    "text",
    [
        "Sit next to me.",
        "She looks after him.",
        "You may go.",
        "It costs $1999.",
        "It is 2050 metres long.",
        "Good morning.",
    ],
)
def test_silent(engine, text):
    assert outcome(engine, GATE, text) is None


def test_clear_above_doubtful(engine):
    assert outcome(engine, GATE, "Call before noon.")[0] > outcome(engine, GATE, "It is still there.")[0]
