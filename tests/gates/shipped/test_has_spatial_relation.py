import pytest

from tests.support import outcome

GATE = "has_spatial_relation"
PREPOSITIONS = (
    "in, at, on, above, below, inside, outside, near, far, left, right, north, south, east, west, "
    "between, next to, adjacent to"
)
PLACES = "street, city, country, room, building, floor, Lisbon"


@pytest.mark.parametrize("trigger", PREPOSITIONS.split(", "))
def test_starter_prepositions(engine, trigger):
    assert outcome(engine, GATE, f"Cats nap {trigger} Bo.") == (0.72, [trigger])


@pytest.mark.parametrize("trigger", PLACES.split(", "))
def test_a_place_alone(engine, trigger):
    assert outcome(engine, GATE, f"A lovely {trigger}.") == (0.70, [trigger])


@pytest.mark.parametrize("place", PLACES.split(", "))
def test_a_preposition_and_a_place(engine, place):
    assert outcome(engine, GATE, f"Cats nap near this {place}.") == (0.92, ["near", place])


@pytest.mark.parametrize(
    ("text", "confidence", "spans"),
    [
        ("They are from a small village.", 0.92, ["from", "village"]),
        ("The cat naps on the mat.", 0.72, ["on"]),
        ("We found it in the shrubbery yesterday.", 0.72, ["in"]),
        ("Turn left.", 0.72, ["left"]),
        ("It is just inside Reading.", 0.72, ["inside"]),
        ("Where are my keys?", 0.60, ["Where"]),
        ("A fox ran past.", 0.60, ["ran past"]),
        ("The jar is full of buttons.", 0.60, ["full of"]),
    ],
)
def test_tiers_and_spans(engine, text, confidence, spans):
    assert outcome(engine, GATE, text) == (confidence, spans)


@pytest.mark.parametrize(
    "text",
    [
        "We meet on Monday.",
        "Lunch is at 12.",
        "In my opinion it depends on luck.",
        "It was over in a few minutes.",
        "Give the height in inches.",
        "There is no harm in asking.",
        "You are right.",
        "I like country music.",
        "They carried out a survey.",
        "She came to understand it.",
    ],
)
def test_true_negatives(engine, text):
    assert outcome(engine, GATE, text) is None
