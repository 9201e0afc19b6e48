import pytest

from tests.support import outcome

GATE = "requires_synthesis_only"


@pytest.mark.parametrize("text", ["Tea is warm.", "The sky is blue.", "Cats purr.", "the soup tastes salty"])
def test_plain_statements(engine, text):
    assert outcome(engine, GATE, text) == (0.80, [text])


def test_fewer_than_fifteen_tokens(engine):
    assert outcome(engine, GATE, "Tea is " + "very " * 10 + "warm.") is not None
    assert outcome(engine, GATE, "Tea is " + "very " * 11 + "warm.") is None


@pytest.mark.parametrize(
    "text",
    ["", " ", "a", "!@#$%^&*()", "Hello!", "Is tea warm?", "is tea warm", "Tea is warm?", "Close the door."],
)
def test_only_statements(engine, text):
    assert outcome(engine, GATE, text) is None


@pytest.mark.parametrize(
    "text", ["Tea is not warm.", "Alice is happy.", "Shops sell tea.", "We like dr. green"]
)
def test_silent_beside_another_finding(engine, text):
    assert outcome(engine, GATE, text) is None
    assert not engine.evaluate(text)[GATE].activated


def test_a_weak_finding_does_not_silence_it(engine):
    signals = engine.evaluate("The lock is useless.")
    assert signals["has_logical_negation"].confidence == 0.60
    assert signals[GATE].activated
