import json

import pytest

from tests.support import outcome
from ucwm.evaluation.split import is_held_out

GATE = "requires_external_knowledge"


@pytest.mark.parametrize("typed", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("Who is Einstein?", ["Who is", "Einstein"]),
        ("Who is Bob?", ["Who is", "Bob"]),
        ("Who is Sting?", ["Who is", "Sting"]),
        ("What is Python?", ["What is", "Python"]),
        ("What is Bitcoin?", ["What is", "Bitcoin"]),
        ("Where is Sri Lanka?", ["Where is", "Sri Lanka"]),
        ("When did Rome fall?", ["When did", "Rome"]),
        ("How does Google work?", ["How does", "Google"]),
        ("Why does Zorvath matter", ["Why does", "Zorvath"]),
    ],
)
def test_starter_patterns_in_any_letter_case(engine, typed, text, spans):
    assert outcome(engine, GATE, typed(text)) == (0.85, [typed(span) for span in spans])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Einstein was born in 1879.", (0.70, ["Einstein"])),
        ("We met Quill there.", (0.70, ["Quill"])),
        ("Photosynthesis needs light.", (0.70, ["Photosynthesis"])),
        ("The middle ages were long.", (0.70, ["middle ages"])),
        ("The equator is hot.", (0.70, ["equator"])),
        ("Why do cats purr?", (0.65, ["Why do"])),
        ("Can dogs eat grapes?", (0.65, ["Can"])),
    ],
)
def test_lower_tiers(engine, text, expected):
    assert outcome(engine, GATE, text) == expected


@pytest.mark.parametrize("text", ["Zorvath is asleep.", "Where is Zorvath?"])
def test_context_introduces_a_name(engine, text):
    assert outcome(engine, GATE, text) is not None
    assert outcome(engine, GATE, text, context="Zorvath is our cat.") is None


@pytest.mark.parametrize(
    "text",
    [
        "Alice had 5 apples. She gave Bob 2.",
        "Zorvath drove 30 miles to Boston. How far is the round trip?",
        "If Ana has 3 figs, how many has she left?",
        "What is 3 plus 7?",
        "Where did I put my keys?",
        "My friend Quill is late.",
        "Quill Harbottle is my teacher.",
        "Rent is due on Monday.",
    ],
)
def test_true_negatives(engine, text):
    assert outcome(engine, GATE, text) is None


PASSAGE = "Zorvath is a mill town on the coast of Peru. It was founded by monks, who ground oats there."


@pytest.mark.parametrize("form", ["{ask}\n\n{passage}", "{passage}\n{ask}", "{ask}\n```\n{passage}\n```"])
def test_pasted_material_is_context(engine, form):
    assert outcome(engine, GATE, form.format(ask="Who founded Zorvath?", passage=PASSAGE)) is None
    assert outcome(engine, GATE, form.format(ask="Who founded Lisbon?", passage=PASSAGE)) == (
        0.85,
        ["Lisbon"],
    )


def test_real_questions_fire_alike_in_lower_case(engine, shared_data):
    rows = map(json.loads, (shared_data / "gates" / f"{GATE}.jsonl").read_text("utf-8").splitlines())
    texts = [row["text"] for row in rows if "?" in row["text"] and not is_held_out(row["text"])]

    def fired(texts):
        return [each[GATE].activated for each in engine.evaluate_many(texts, [GATE])]

    assert len(texts) > 100
    assert fired(texts) == fired([text.lower() for text in texts])
