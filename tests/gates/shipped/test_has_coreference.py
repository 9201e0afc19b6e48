import pytest

from tests.support import outcome

GATE = "has_coreference"
PRONOUNS = "he she they it him her them his hers their its"


@pytest.mark.parametrize("pronoun", PRONOUNS.split())
def test_starter_pronouns(engine, pronoun):
    assert outcome(engine, GATE, f"Alice said {pronoun} again.") == (0.70, [pronoun])
    assert outcome(engine, GATE, f"Alice told Bob {pronoun} again.") == (0.90, [pronoun])


@pytest.mark.parametrize("phrase", ["this key", "that key", "these keys", "those old keys"])
def test_a_demonstrative_needs_an_earlier_mention(engine, phrase):
    text = f"Keep {phrase} safe."
    assert outcome(engine, GATE, text) is None
    assert outcome(engine, GATE, f"We cut a key. {text}") == (0.70, [phrase])
    assert outcome(engine, GATE, text, context="We cut a key.") == (0.70, [phrase])


@pytest.mark.parametrize(
    "subject",
    ["Dr. Smith", "Alice Smith", "J. K. Rowling", "Jean-Luc", "The Bank of England", "Alice, yes Alice,"],
)
def test_one_entity_is_counted_once(engine, subject):
    assert outcome(engine, GATE, f"{subject} said it.") == (0.70, ["it"])


def test_context_supplies_names_but_never_fires_alone(engine):
    assert outcome(engine, GATE, "She thanked him.", context="Alice met Bob.") == (0.90, ["She", "him"])
    assert outcome(engine, GATE, "Alice said she would.", context="Alice rang.") == (0.70, ["she"])
    assert outcome(engine, GATE, "Tea is warm.", context="Alice met Bob. She thanked him.") is None


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("I prefer the latter.", "the latter"),
        ("That was quick.", "That was"),
        ("A fox came. The fox left.", "The fox"),
    ],
)
def test_other_references_score_below_pronouns(engine, text, span):
    assert outcome(engine, GATE, text) == (0.60, [span])


@pytest.mark.parametrize(
    "text", ["Alice met Bob.", "I think that you know.", "It is raining.", "It seems that Alice met Bob."]
)
def test_true_negatives(engine, text):
    assert outcome(engine, GATE, text) is None
