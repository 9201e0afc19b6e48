import itertools
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pydantic
import pytest

import ucwm
from tests.support import outcome, rule

TEXT = "Ana did not give Bo 2 figs."
RAISES = "?[confidence, from, to] := token[text, from, to], to_float(text) > 5, confidence = 0.9;"


def spaces(text):
    return [match.span() for match in re.finditer(r"\w+|\S", text)]


def test_signals_are_a_readable_mapping_of_frozen_models(engine):
    signals = engine.evaluate(TEXT, ["has_logical_negation", "is_code"])
    assert repr(signals) == "<Signals has_logical_negation=0.92, 1 silent>"
    assert signals.model_dump() == {name: signal.model_dump(mode="json") for name, signal in signals.items()}
    assert signals["is_code"] == ucwm.GateSignal(gate_id="is_code", activated=False, confidence=0.8)
    assert signals["has_logical_negation"].evidence_spans == (ucwm.Span(start=8, end=11, text="not"),)
    assert signals.get("is_math") is None
    assert pickle.loads(pickle.dumps(signals)) == signals
    with pytest.raises(pydantic.ValidationError):
        signals["is_code"].activated = True


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda e: e.evaluate(TEXT, ["is_maths"]), "unknown gate 'is_maths'; did you mean `is_math`?"),
        (lambda e: e.evaluate(TEXT)["has_negation"], "did you mean `has_logical_negation`?"),
        (lambda e: e.explain("IS_CODE", TEXT), "did you mean `is_code`?"),
        (lambda e: e.evaluate_many([TEXT], ["nope"]), "unknown gate 'nope'"),
        (lambda e: e.evaluate(b"bytes"), "must be a string, not bytes"),
        (lambda e: e.evaluate(TEXT, context=3), "context must be a string"),
        (lambda e: e.evaluate("abc", span_end=4), "lies outside the text, which has 3 characters"),
        (lambda e: e.evaluate("abc", span_start=-1), "lies outside the text"),
        (lambda e: e.evaluate("abc", span_start=2, span_end=1), "comes after span_end"),
        (lambda e: e.evaluate("abc", span_start=1.5), "whole numbers"),
        (lambda e: e.evaluate("x" * 1_000_001), "1,000,001 characters, over the limit of 1,000,000"),
        (lambda e: e.evaluate_many(TEXT), "for one text, call evaluate"),
        (lambda e: ucwm.GateInput(gate_id="is_math"), "text: Field required"),
        (lambda e: ucwm.Engine(language="xx"), "no keyword tables for 'xx'"),
        (lambda e: ucwm.Engine(max_chars=0), "max_chars"),
    ],
)
def test_bad_input_names_its_cause(engine, call, message):
    with pytest.raises(ucwm.InputError, match=re.escape(message)):
        call(engine)


def test_context_never_activates_a_gate_alone(engine):
    context = "Ana gave Bo 2 figs in Paris because she must."
    assert engine.evaluate("", context=context).activated == {}
    assert engine.evaluate("Hmm", context=context).activated == engine.evaluate("Hmm").activated


def test_evaluate_many_is_lazy_and_keeps_results_before_a_failure(engine):
    assert len(list(itertools.islice(engine.evaluate_many(itertools.repeat(TEXT)), 3))) == 3
    results = engine.evaluate_many([TEXT, None, TEXT])
    assert next(results) == engine.evaluate(TEXT)
    with pytest.raises(ucwm.InputError, match="not NoneType"):
        next(results)


def test_a_rule_that_raises_is_named_with_its_place_and_spares_other_texts():
    engine = ucwm.Engine(rule(RAISES))
    first, second, third = engine.evaluate_many(["9", "nine", "1"], errors="return")
    assert (first["mine"].activated, third["mine"].activated) == (True, False)
    (problem,) = second.diagnostics
    assert problem.message.startswith("in gate `mine`")
    assert problem.place.text == "to_float(text) > 5"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("number[from, to], confidence = 2 * to", "the confidence 2 is not a number from 0 to 1"),
        ("number[from, x], to = x + 9, confidence = 0.5", "not a range of the text's 1 tokens"),
        ("token[confidence, from, to]", "in gate `mine`"),
        ("number[from, to], x = slice([1, 2, 3], to + 1, from), confidence = 0.5", "Cozo panicked"),
    ],
)
def test_an_impossible_result_is_our_error_and_the_engine_survives(body, message):
    engine = ucwm.Engine(rule(f"?[confidence, from, to] := {body};"))
    with pytest.raises(ucwm.EvaluationError, match=re.escape(message)):
        engine.evaluate("7")
    assert engine.evaluate("7", ["is_math"])["is_math"].activated


def test_veto_absent_and_signals_in_a_users_gate(engine):
    mine = ucwm.Engine(
        [
            rule("""
            veto[from, to] := word['page', from, x], number[x, to];
            absent[confidence] := capitalized[_, _], confidence = 0.6;
            ?[confidence, from, to] := evidence['is_math', from, to], signal['is_math', confidence];
            """),
            rule("?[confidence, from, to] := length[to], from = 0, confidence = 1;", "always"),
        ]
    )
    assert outcome(mine, "mine", "page 3 has 4") == (0.7, ["4"])
    assert [mine.evaluate(text)["mine"].confidence for text in ("See page 3", "see page 3")] == [0.6, 0.8]
    synthesis = "requires_synthesis_only"
    assert mine.evaluate("Tea is warm.")[synthesis] == engine.evaluate("Tea is warm.")[synthesis]
    assert mine.evaluate("Tea is warm.")[synthesis].activated


def test_the_fingerprint_follows_all_that_decides_a_result(engine, write):
    assert ucwm.Engine().fingerprint == engine.fingerprint
    edit = write({"rules_cozo/keywords/en/more.toml": "transfer_verb.add = ['yeet']"})
    others = [ucwm.Engine(edit), ucwm.Engine(rule(RAISES)), ucwm.Engine(tokenizer=spaces)]
    assert len({each.fingerprint for each in [engine, *others]}) == 4


def test_a_pickled_engine_carries_its_rules(write):
    folder = write({"rules_cozo/keywords/en/more.toml": "transfer_verb.add = ['zorp']"})
    engine = ucwm.Engine([folder], max_chars=20)
    pickled = pickle.dumps(engine)
    (folder / "rules_cozo/keywords/en/more.toml").unlink()
    copy = pickle.loads(pickled)
    assert copy.fingerprint == engine.fingerprint
    assert outcome(copy, "has_ownership_transfer", "we zorp") == (0.92, ["zorp"])
    with pytest.raises(ucwm.InputError, match="limit of 20"):
        copy.evaluate(TEXT)


def test_threads_can_share_a_new_engine(engine):
    texts = [f"{TEXT} Then {n} more because of Lisbon{'!' * (n % 3)} x = {n};"[n % 40 :] for n in range(120)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ucwm.Engine().evaluate, texts)) == [engine.evaluate(text) for text in texts]


FORKING = """
import multiprocessing, ucwm
engine = ucwm.Engine(ucwm.Rule("?[c, a, b] := number[a, b], c = 1;", "# mine"))
def ask(text):
    try:
        return engine.evaluate(text)["is_math"].activated
    except ucwm.WorkerError as error:
        return str(error)
for _ in range(2):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.apply(ask, ["2 + 2"]))
    ask("1")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_child_works_until_its_parent_has_run_rules_and_then_says_why_not():
    done = subprocess.run(
        [sys.executable, "-c", FORKING], capture_output=True, text=True, timeout=120, check=True
    )
    before, after = done.stdout.splitlines()
    assert before == "True"
    assert "forked after its parent ran rules" in after


SPANISH = """
negation_word.words = ["no", "nunca", "sin"]
transfer_verb.words = ["dar", "vender"]
"""


def test_the_same_rules_fire_on_spanish_with_another_table_and_tokenizer(write):
    engine = ucwm.Engine(
        [write({"rules_cozo/keywords/es/es.toml": SPANISH})], language="es", tokenizer=spaces
    )
    text = "¿Nunca vendieron 3 barcas?"
    assert outcome(engine, "has_logical_negation", text) == (0.92, ["Nunca"])
    assert outcome(engine, "has_ownership_transfer", text) == (0.92, ["vendieron"])
    assert outcome(engine, "has_quantity", text) == (0.85, ["3"])
    assert outcome(engine, "has_logical_negation", "They never sold it.") is None


def test_a_tokenizer_can_add_lemmas_tags_and_entities():
    def tagger(text):
        if text != "Ada Byron zorps":
            return spaces(text)
        return [
            ucwm.Token(0, 3, entity="B-PER"),
            ucwm.Token(4, 9, entity="I-PER"),
            ucwm.Token(10, 15, "sell", "VERB"),
        ]

    engine = ucwm.Engine(tokenizer=tagger)
    facts = engine.facts("Ada Byron zorps")
    assert (facts["named_entity"], facts["pos"]) == ([("PER", 0, 2)], [("VERB", 2, 3)])
    assert outcome(engine, "has_ownership_transfer", "Ada Byron zorps") == (0.92, ["zorps"])


@pytest.mark.parametrize(
    ("tokenizer", "message"), [(str.split, "pairs, not"), (lambda text: [(0, 999)], "outside the text")]
)
def test_a_bad_tokenizer_is_refused(tokenizer, message):
    with pytest.raises(ucwm.InputError, match=message):
        ucwm.Engine(tokenizer=tokenizer)


def test_without_evidence_only_the_spans_differ(engine):
    text = "Ana gave Bo 3 figs because he didn't eat."
    bare = {
        gate: signal.model_copy(update={"evidence_spans": ()})
        for gate, signal in engine.evaluate(text).items()
    }
    assert dict(engine.evaluate(text, evidence=False)) == bare
