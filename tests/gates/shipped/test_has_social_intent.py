import pytest

from tests.support import outcome

GATE = "has_social_intent"
MENTAL = (
    "believe, believes, think, thinks, want, wants, know, knows, intend, intends, expect, expects, "
    "hope, hopes"
)
OBLIGATION = "must, should, ought, may, allowed, permitted, required, obligated"
SOCIAL = "promise, lie, deceive, trust, cooperate, compete, agree, refuse"


@pytest.mark.parametrize("trigger", MENTAL.split(", "))
def test_starter_mental_verbs(engine, trigger):
    assert outcome(engine, GATE, f"The farmers {trigger}.") == (0.85, [trigger])


@pytest.mark.parametrize("trigger", OBLIGATION.split(", "))
def test_starter_obligation_words(engine, trigger):
    assert outcome(engine, GATE, f"The farmers {trigger}.") == (0.80, [trigger])


@pytest.mark.parametrize("trigger", SOCIAL.split(", "))
def test_starter_social_verbs(engine, trigger):
    assert outcome(engine, GATE, f"The farmers {trigger}.") == (0.90, [trigger])


@pytest.mark.parametrize(
    ("text", "confidence", "spans"),
    [
        ("I think he lied.", 0.90, ["think", "lied"]),
        ("She was thinking of home.", 0.85, ["thinking"]),
        ("I'd rather stay.", 0.85, ["'d rather"]),
        ("You are supposed to knock.", 0.80, ["supposed to"]),
        ("They accused him of theft.", 0.70, ["accused"]),
        ("They like figs.", 0.70, ["like"]),
        ("I don't mind.", 0.70, ["mind"]),
        ("Omar is her mentor.", 0.55, ["mentor"]),
    ],
)
def test_tiers_and_spans(engine, text, confidence, spans):
    assert outcome(engine, GATE, text) == (confidence, spans)


@pytest.mark.parametrize(
    "text",
    [
        "The village lies between two hills.",
        "Rent is due on 3 May.",
        "The fair opens May 12.",
        "The hill is known as the Knoll.",
        "It looks like rain.",
        "The wool feels soft.",
        "The plant needs little light.",
        "The function accepts two arguments.",
        "Import duty is high.",
    ],
)
def test_true_negatives(engine, text):
    assert outcome(engine, GATE, text) is None
