"""What holds across the forms of a text: its context, its letter case, its length and what is added to it."""

import pytest

from tests.support import json_lines, outcome
from ucwm import is_held_out
from ucwm.jobs.runtime import runtime_of

KNOWLEDGE = "requires_external_knowledge"


@pytest.mark.parametrize("phrase", ["this key", "that key", "these keys", "those old keys"])
def test_a_demonstrative_needs_an_earlier_mention(engine, phrase):
    text = f"Keep {phrase} safe."
    assert outcome(engine, "has_coreference", text) is None
    assert outcome(engine, "has_coreference", f"We cut a key. {text}") == (0.70, [phrase])
    assert outcome(engine, "has_coreference", text, context="We cut a key.") == (0.70, [phrase])


@pytest.mark.parametrize(
    "subject",
    ["Dr. Smith", "Alice Smith", "J. K. Rowling", "Jean-Luc", "The Bank of England", "Alice, yes Alice,"],
)
def test_one_entity_is_counted_once(engine, subject):
    assert outcome(engine, "has_coreference", f"{subject} said it.") == (0.70, ["it"])


def test_context_supplies_names_but_never_fires_alone(engine):
    assert outcome(engine, "has_coreference", "She thanked him.", context="Alice met Bob.") == (
        0.90,
        ["She", "him"],
    )
    assert outcome(engine, "has_coreference", "Alice said she would.", context="Alice rang.") == (
        0.70,
        ["she"],
    )
    assert (
        outcome(engine, "has_coreference", "Tea is warm.", context="Alice met Bob. She thanked him.") is None
    )


@pytest.mark.parametrize("title", ["Mr.", "Ms.", "Dr."])
def test_a_title_ends_no_sentence(engine, title):
    assert outcome(engine, "has_entity_reference", f"{title} Green waved.") == (0.90, [f"{title} Green"])


@pytest.mark.parametrize("numeral", ["42", "3.5", "1,000", "12,34,567.8", ".5", "\uff14\uff12", "½", "٤٢"])
def test_a_numeral_is_one_cue(engine, numeral):
    assert outcome(engine, "is_math", f"Take {numeral}.") == (0.70, [numeral])


@pytest.mark.parametrize("count", [2, 16, 17, 18, 500])
def test_a_run_of_figures_keeps_its_tier(engine, count):
    assert outcome(engine, "is_math", " ".join("7" * count))[0] == 0.85
    assert outcome(engine, "is_math", "+".join("7" * count))[0] == 0.95


def test_a_long_run_is_one_span(engine):
    assert outcome(engine, "is_math", "1+" * 500 + "1") == (0.95, ["1+" * 500 + "1"])


@pytest.mark.parametrize("text", ["Zorvath is asleep.", "Where is Zorvath?"])
def test_context_introduces_a_name(engine, text):
    assert outcome(engine, KNOWLEDGE, text) is not None
    assert outcome(engine, KNOWLEDGE, text, context="Zorvath is our cat.") is None


PASSAGE = "Zorvath is a mill town on the coast of Peru. It was founded by monks, who ground oats there."


@pytest.mark.parametrize("form", ["{ask}\n\n{passage}", "{passage}\n{ask}", "{ask}\n```\n{passage}\n```"])
def test_pasted_material_is_context(engine, form):
    assert outcome(engine, KNOWLEDGE, form.format(ask="Who founded Zorvath?", passage=PASSAGE)) is None
    assert outcome(engine, KNOWLEDGE, form.format(ask="Who founded Lisbon?", passage=PASSAGE)) == (
        0.85,
        ["Lisbon"],
    )


def test_real_questions_fire_alike_in_lower_case(engine, shared_data):
    rows = json_lines(shared_data / "gates" / f"{KNOWLEDGE}.jsonl")
    texts = [row["text"] for row in rows if "?" in row["text"] and not is_held_out(row["text"])]

    def fired(texts):
        return [each[KNOWLEDGE].activated for each in engine.evaluate_many(texts, [KNOWLEDGE])]

    assert len(texts) > 100
    assert fired(texts) == fired([text.lower() for text in texts])


def test_fewer_than_fifteen_tokens(engine):
    assert outcome(engine, "requires_synthesis_only", "Tea is " + "very " * 10 + "warm.") is not None
    assert outcome(engine, "requires_synthesis_only", "Tea is " + "very " * 11 + "warm.") is None


def test_a_weak_finding_does_not_silence_it(engine):
    signals = engine.evaluate("The lock is useless.")
    assert signals["has_logical_negation"].confidence == 0.60
    assert signals["requires_synthesis_only"].activated


def test_only_the_slice_is_read(engine):
    text = "Say hello. LOG: total 12 errors"
    assert outcome(engine, "is_math", text, span_end=10) is None
    assert outcome(engine, "is_math", text, span_start=11) == (0.95, ["total", "12"])


@pytest.mark.parametrize(
    "aside",
    [
        "Where is my coat?",
        "Are you well?",
        "What is 3 plus 7?",
        "Yves has 5 plums.",
        "I think so.",
        "It IS wet.",
    ],
)
def test_another_sentence_never_excuses_a_finding(engine, aside):
    """But for `requires_synthesis_only`, which speaks of the whole text."""
    found = [
        (pair.name, each.text)
        for pair in runtime_of(engine).rulebook.pairs
        if pair.pack == "gates" and pair.name != "requires_synthesis_only"
        for each in pair.translation.examples
        if each.section == "fires" and not each.context and each.text.endswith((".", "?"))
    ]
    assert len(found) > 200
    results = engine.evaluate_many(f"{text} {aside}" for _, text in found)
    assert [row for row, signals in zip(found, results, strict=True) if not signals[row[0]].activated] == []
