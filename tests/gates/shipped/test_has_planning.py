import pytest

from tests.support import outcome

GATE = "has_planning"
VOCABULARY = (
    "plan, goal, step, procedure, prerequisite, depends on, requires, in order to, so that, to achieve"
)


@pytest.mark.parametrize("trigger", VOCABULARY.split(", "))
def test_starter_vocabulary(engine, trigger):
    assert outcome(engine, GATE, f"Well, {trigger} it.") == (0.88, [trigger])


@pytest.mark.parametrize(
    ("text", "confidence", "spans"),
    [
        ("How do I bleed a radiator?", 0.80, ["How do I"]),
        ("how do you poach an egg", 0.80, ["how do you"]),
        ("To reset it, hold the button.", 0.80, ["To reset"]),
        ("1. Eggs\n2. Flour", 0.70, ["1.", "2."]),
        ("Peel the pears. Slice them thinly.", 0.70, ["Peel", "Slice"]),
        ("Soak the beans, drain them and simmer.", 0.70, ["Soak", "drain", "simmer"]),
        ("In a large pan, brown the onions. Add the stock.", 0.70, ["brown", "Add"]),
        ("Unplug the router\nShuck the oysters", 0.70, ["Unplug", "Shuck"]),
        ("Rinse the rice first.", 0.70, ["Rinse"]),
        ("Preheat the oven.", 0.60, ["Preheat"]),
        ("She sold her loom to pay the rent.", 0.60, ["to pay"]),
        ("We are going to paint the shed.", 0.60, ["going to paint"]),
        ("Ana will cook and Bo will clean.", 0.60, ["will cook", "will clean"]),
        ("Tiling cannot start until the plaster dries.", 0.60, ["until"]),
        ("Phase two covers the roof.", 0.60, ["Phase two"]),
    ],
)
def test_tiers_and_spans(engine, text, confidence, spans):
    assert outcome(engine, GATE, text) == (confidence, spans)


@pytest.mark.parametrize(
    "text",
    [
        "She scored a goal.",
        "He stepped on a nail.",
        "I like to swim.",
        "Close the door.",
        "How do you spell it?",
        "I am going to the dentist.",
        "I gave the keys to Mark.",
        "We waited until two and then left.",
        "Buying a house is hard. Selling one is worse.",
        "It will rain.",
    ],
)
def test_true_negatives(engine, text):
    assert outcome(engine, GATE, text) is None
