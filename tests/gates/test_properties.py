"""Equivalences of the shipped gates, over their own examples and over generated text."""

import random
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import generated
from ucwm.datalog.database import Database
from ucwm.datalog.writer import plain_script
from ucwm.gates.ruleset import Confidences, Gates
from ucwm.jobs.runtime import runtime_of
from ucwm.rules.documents import Document


@pytest.fixture(scope="module")
def examples(engine):
    return sorted(
        {each.text for pair in runtime_of(engine).rulebook.pairs for each in pair.translation.examples}
    )


@pytest.fixture(scope="module")
def texts(examples):
    """Examples, pairs of them, and their words shuffled."""
    rng = random.Random(0)
    words = [word for text in examples for word in text.split()]
    pairs = [" ".join(rng.sample(examples, 2)) for _ in range(40)]
    return ["", *rng.sample(examples, 40), *pairs, *(" ".join(rng.choices(words, k=20)) for _ in range(40))]


@pytest.fixture(scope="module")
def batched(engine, examples):
    """The signals of each example."""
    every = [*examples, "José didn't visit the café in São Paulo."]
    return dict(zip(every, engine.evaluate_many(every), strict=True))


def test_a_batch_equals_single_calls(engine, texts):
    assert list(engine.evaluate_many(texts)) == [engine.evaluate(text) for text in texts]


@pytest.mark.slow
def test_a_batch_equals_single_calls_on_every_example(engine, batched):
    assert batched == {text: engine.evaluate(text) for text in batched}


def test_confidences_are_the_signals_without_their_spans(engine, texts):
    rules, documents = Confidences(runtime_of(engine).linker), list(map(Document, texts[::4]))
    for document, batched in zip(documents, rules.run_many(documents), strict=True):
        bare = {
            n: s.model_copy(update={"evidence_spans": ()}) for n, s in engine.evaluate(document.text).items()
        }
        assert dict(rules.run(document)) == dict(batched) == bare


def test_a_gate_alone_equals_the_gate_among_others(engine, texts):
    for text in texts[::6]:
        together = engine.evaluate(text)
        assert {gate_id: engine.evaluate(text, [gate_id])[gate_id] for gate_id in together} == together


def test_optimised_equals_the_linked_script_in_plain_cozo(engine, texts):
    for gate_id in engine.gate_ids:
        rules = runtime_of(engine).rules(Gates, [gate_id])
        own = [each.text for each in rules.pairs[gate_id].translation.examples]
        for text in [" ".join(own), *texts[-50::20]]:
            facts = rules.reader.read(text)
            script = "".join(piece for piece, _ in plain_script(rules.program, rules.query.outputs[0], facts))
            assert generated.plain_cozo(script, None) == rules.query.run(facts)[0], (gate_id, text)


def test_a_text_takes_one_query(engine, texts, monkeypatch):
    """A script that Cozo refused would be tried again the long way, and give no other sign."""
    engine.evaluate("Warm up.")
    calls = []
    run = Database.run
    monkeypatch.setattr(Database, "run", lambda *args: calls.append(1) or run(*args))
    for text in texts:
        calls.clear()
        engine.evaluate(text)
        assert len(calls) <= 1


@settings(max_examples=150)
@given(
    st.lists(
        st.text(st.characters(), max_size=4) | st.sampled_from(["not ", "Ana", " gave ", "2", "\r\n", "é"])
    ),
    st.data(),
)
def test_every_span_slices_back_and_lies_in_the_range_asked_for(engine, pieces, data):
    text = "".join(pieces)
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, len(text)))
    signals = engine.evaluate(text, span_start=start, span_end=end)
    assert signals.activated == engine.evaluate(text[start:end]).activated
    for signal in signals.values():
        edges = [start, *(edge for span in signal.evidence_spans for edge in (span.start, span.end)), end]
        assert edges == sorted(edges)
        assert all(text[span.start : span.end] == span.text for span in signal.evidence_spans)


TYPINGS = {
    "curly apostrophes": lambda text: text.replace("'", "’"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "soft hyphens": lambda text: text.replace("ea", "e\u00ada").replace("ou", "o\u00adu"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "full-width digits": lambda text: text.translate({48 + i: 0xFF10 + i for i in range(10)}),
    "CRLF": lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n") + "\r\n",
    "a byte-order mark": lambda text: "\ufeff" + text,
}


@pytest.mark.parametrize("typing", TYPINGS)
def test_text_as_people_type_it_fires_the_same_gates(engine, batched, typing):
    typed = {text: changed for text in batched if (changed := TYPINGS[typing](text)) != text}
    assert typed
    for text, signals in zip(typed, engine.evaluate_many(typed.values()), strict=True):
        assert signals.activated == batched[text].activated, text
