"""What any implementation of the gates must do."""

import pytest

import ucwm
from ucwm.gates.ruleset import STANDARD_GATES

# A least confidence, or None for a gate that must not fire.
ROWS = {
    "is_math": {
        "G_MATH_001": ("Alice had 5 apples. She gave Bob 2.", 0.80),
        "G_MATH_002": ("What is 3 plus 7?", 0.90),
        "G_MATH_003": ("How many apples does she have left?", 0.70),
        "G_MATH_004": ("The cat sat on the mat.", None),
        "G_MATH_005": ("Alice went to the store.", None),
        "G_MATH_006": ("", None),
        "G_MATH_007": ("42", 0.70),
    },
    "has_entity_reference": {
        "G_ENT_001": ("Alice gave Bob 2 apples.", 0.90),
        "G_ENT_002": ("She gave him the book.", 0.70),
        "G_ENT_003": ("Dr. Smith visited the clinic.", 0.90),
        "G_ENT_004": ("2 plus 3 equals 5.", None),
        "G_ENT_005": ("run the program", None),
        "G_ENT_006": ("", None),
    },
    "has_ownership_transfer": {
        "G_OWN_001": ("Alice gave Bob 2 apples.", 0.90),
        "G_OWN_002": ("She sold the car to him.", 0.90),
        "G_OWN_003": ("He received a package.", 0.85),
        "G_OWN_004": ("The sun rose at 6am.", None),
        "G_OWN_005": ("Alice is happy.", None),
        "G_OWN_006": ("gave", 0.70),
    },
    "has_temporal_relation": {
        "G_TMP_001": ("She arrived after the meeting started.", 0.90),
        "G_TMP_002": ("Before noon, Alice left.", 0.90),
        "G_TMP_003": ("Step 1: open the file. Step 2: read it.", 0.80),
        "G_TMP_004": ("Alice is 5 feet tall.", None),
        "G_TMP_005": ("x equals y.", None),
    },
    "has_logical_negation": {
        "G_NEG_001": ("Alice did not give Bob any apples.", 0.90),
        "G_NEG_002": ("She never arrived.", 0.90),
        "G_NEG_003": ("Unless it rains, the picnic continues.", 0.85),
        "G_NEG_004": ("Alice gave Bob 2 apples.", None),
    },
}


def ask(engine, gate_id, text):
    signal = engine.gate(ucwm.GateInput(gate_id=gate_id, text=text))
    assert signal == ucwm.GateSignal.model_validate(signal.model_dump())
    assert (signal.gate_id, signal.method) == (gate_id, "rule")
    assert signal.activated == bool(signal.evidence_spans)
    assert all(text[span.start : span.end] == span.text for span in signal.evidence_spans)
    return signal


def test_the_standard_gates_are_all_there(engine):
    assert engine.gate_ids == STANDARD_GATES
    assert len(STANDARD_GATES) == 17
    assert list(ucwm.GateSignal.model_fields) == [
        "gate_id",
        "activated",
        "confidence",
        "evidence_spans",
        "method",
    ]


@pytest.mark.parametrize(
    ("gate_id", "text", "least"),
    [pytest.param(gate, *row, id=name) for gate, rows in ROWS.items() for name, row in rows.items()],
)
def test_contract_row(engine, gate_id, text, least):
    signal = ask(engine, gate_id, text)
    assert signal.activated == (least is not None)
    assert signal.confidence >= (least or 0)


@pytest.mark.parametrize("gate_id", STANDARD_GATES)
def test_idempotency(engine, gate_id):
    text = "If Ana sells Bo 2 more figs in Lisbon tomorrow, she must not think so: x = f(3);"
    first = ask(engine, gate_id, text)
    assert ask(engine, gate_id, text) == first
    ask(engine, gate_id, "Something else entirely happened because of the rain.")
    assert ask(engine, gate_id, text) == first


@pytest.mark.parametrize("gate_id", STANDARD_GATES)
def test_boundaries(engine, gate_id):
    for blank in ("", " \r\n\t", "\x00"):
        signal = ask(engine, gate_id, blank)
        assert (signal.activated, signal.confidence) == (False, 0.99)
    hostile = [
        "no \ud800 way\x00 2",
        "'];\n:rm x {a} ?[a] <- [[1]] $w3 # \"",
        "\u0301\u200d\ufe0f",
        "9" * 5000,
    ]
    for text in ["a", "Ana gave Bo 2 figs. " * 500, "!@#$%^&*()", *hostile]:
        assert 0 < ask(engine, gate_id, text).confidence <= 1
