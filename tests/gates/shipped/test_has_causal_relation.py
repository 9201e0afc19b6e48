import pytest

from tests.support import outcome

GATE = "has_causal_relation"
CONNECTIVES = (
    "because, therefore, so, thus, hence, consequently, as a result, due to, caused by, leads to, "
    "results in, enables, prevents, blocks, allows"
)


@pytest.mark.parametrize("trigger", CONNECTIVES.split(", "))
def test_starter_connectives(engine, trigger):
    assert outcome(engine, GATE, f"Frost {trigger} the thing.") == (0.90, [trigger])


@pytest.mark.parametrize(
    ("text", "confidence", "spans"),
    [
        ("It rained, so we stayed.", 0.90, ["so"]),
        ("Frost led to a poor harvest.", 0.90, ["led to"]),
        ("Poor sleep affects memory.", 0.80, ["affects"]),
        ("Why is the sea salty?", 0.80, ["Why"]),
        ("The soup is too hot to eat.", 0.70, ["too hot to"]),
        ("Onions make me cry.", 0.70, ["make me cry"]),
        ("Rain made the old road slippery.", 0.70, ["made the old road slippery"]),
        ("The bus stalled, leaving commuters in the street.", 0.70, ["leaving"]),
        ("This gave us time.", 0.70, ["This gave"]),
        ("The smoke from the grill was thick.", 0.70, ["smoke from"]),
        ("Roofs sagged after the storm.", 0.70, ["after the storm"]),
        ("They praised her for courage.", 0.70, ["praised her for"]),
        ("Prices fell as demand dried up.", 0.60, ["as"]),
        ("We stayed since it was late.", 0.60, ["since it"]),
        ("Having no key, she knocked.", 0.60, ["Having"]),
        ("Frost cracked the pipe.", 0.60, ["cracked"]),
        ("She got in by picking the lock.", 0.60, ["by picking"]),
        ("If you drop it, it will crack.", 0.60, ["If"]),
    ],
)
def test_tiers_and_spans(engine, text, confidence, spans):
    assert outcome(engine, GATE, text) == (confidence, spans)


@pytest.mark.parametrize(
    "text",
    [
        "The cake is so good.",
        "I think so.",
        "She lives two blocks away.",
        "The train is due to arrive.",
        "We have lived here since 2014.",
        "She is as tall as I am.",
        "He works as a nurse.",
        "I cracked the egg.",
        "Let me see.",
        "If she has 3 figs, how many will he have?",
    ],
)
def test_true_negatives(engine, text):
    assert outcome(engine, GATE, text) is None
