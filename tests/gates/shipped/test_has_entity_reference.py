import pytest

from tests.support import outcome

GATE = "has_entity_reference"


@pytest.mark.parametrize("pronoun", ["he", "she", "they", "it", "him", "her", "them"])
def test_starter_pronouns(engine, pronoun):
    assert outcome(engine, GATE, f"The note says {pronoun} and more.") == (0.75, [pronoun])


@pytest.mark.parametrize("title", ["Mr.", "Ms.", "Dr."])
def test_a_title_ends_no_sentence(engine, title):
    assert outcome(engine, GATE, f"{title} Green waved.") == (0.90, [f"{title} Green"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We rang the Ministry.", (0.90, ["Ministry"])),
        ("Alice gave Bob 2 apples.", (0.90, ["Alice", "Bob"])),
        ("Alice Okoro met Will.", (0.90, ["Alice Okoro", "Will"])),
        ("We found Bob's hat.", (0.90, ["Bob's"])),
        ("Alice's hat is red.", (0.80, ["Alice's"])),
        ("The dog\u2019s bowl is empty.", (0.80, ["dog\u2019s"])),
        ("The jar lost its lid.", (0.80, ["its"])),
        ("She found its lid.", (0.80, ["She", "its"])),
        ("Alice is happy.", (0.75, ["Alice"])),
        ("Bob is happy.", (0.75, ["Bob"])),
        ("Mark is happy.", (0.75, ["Mark"])),
        ("trains to new york", (0.75, ["new york"])),
        ("ask dr. green", (0.70, ["dr. green"])),
        ("tickets for zorvath", (0.60, ["zorvath"])),
    ],
)
def test_clear_names_score_above_doubtful_ones(engine, text, expected):
    assert outcome(engine, GATE, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The cat sat on the mat.",
        "Run the program",
        "Rain fell. Nobody minded.",
        "Mark the page.",
        "Will you come?",
        "Now I know, and I'm glad.",
        "Let's see if that's right.",
        "Step 2: Remove the lid.",
    ],
)
def test_true_negatives(engine, text):
    assert outcome(engine, GATE, text) is None
