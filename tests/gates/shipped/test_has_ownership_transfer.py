import pytest

from tests.support import outcome

GATE = "has_ownership_transfer"
VERBS = (
    "give gave gives take took takes sell sold sells receive received receives lose lost loses "
    "transfer transferred hand handed pass passed"
)


@pytest.mark.parametrize("verb", VERBS.split())
def test_starter_verbs(engine, verb):
    assert outcome(engine, GATE, f"The farmers {verb} the wool.") == (0.92, [verb])
    assert outcome(engine, GATE, verb) == (0.92, [verb])


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("Alice gave Bob 2 apples.", "gave Bob 2 apples"),
        ("She gave him the book.", "gave him the book"),
        ("She gave Bob 2.", "gave Bob 2"),
        ("I paid my sister $20 today.", "paid my sister $20"),
        ("We sent them flowers.", "sent them flowers"),
        ("She sold the car to him.", "sold the car to him"),
        ("Ines sold her old loom to Omar Okoro.", "sold her old loom to Omar Okoro"),
        ("They sell wool to the shop.", "sell wool to the shop"),
    ],
)
def test_goods_and_receiver(engine, text, span):
    assert outcome(engine, GATE, text) == (0.97, [span])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mina is selling her canoe.", (0.92, ["selling"])),
        ("We paid Omar yesterday.", (0.92, ["paid"])),
        ("We paid Omar Okoro.", (0.92, ["paid"])),
        ("Someone stole a bike.", (0.92, ["stole"])),
        ("Take a look, and buy a copy.", (0.92, ["buy"])),
        ("The payment arrived.", (0.70, ["payment"])),
        ("I got a bike.", (0.70, ["got"])),
    ],
)
def test_lower_tiers(engine, text, expected):
    assert outcome(engine, GATE, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "A handsome passenger.",
        "The fair took place in spring.",
        "The climb takes him 30 minutes.",
        "Give me a break.",
        "Her father passed away.",
        "Wash your hands.",
        "We got tired.",
    ],
)
def test_true_negatives(engine, text):
    assert outcome(engine, GATE, text) is None
