"""Inlining, pruning, merging and batching never change a result."""

import random
from collections import Counter

import pytest

import ucwm
from tests import generated
from tests.datalog import differences
from tests.datalog.support import linked, reader
from tests.support import outcome, rule
from ucwm.datalog.query import Query


def expected(script, facts):
    """The confidence and the tokens of evidence, from the rule alone in plain Cozo."""
    vetoes = generated.plain_rows(script, "veto", 2, facts) if "veto[" in script else []
    rows = generated.plain_cozo(script, facts)
    rows = [(c, a, b) for c, a, b in rows if not any(start <= a < end and b <= end for start, end in vetoes)]
    tokens = [token for token, at, _ in facts["token"] if any(a <= at < b for _, a, b in rows)]
    return (max(row[0] for row in rows), "".join(tokens)) if rows else None


def test_random_programs_give_plain_cozos_rows_however_they_are_run():
    tally = Counter()
    differences.check(range(40), tally)
    assert tally["with rows"] > tally["programs"] / 2 > 5 * tally["that raise on every text"]


@pytest.mark.parametrize(
    ("script", "text", "rows"),
    [
        ("w[text, a, b] := word[text, a, b]; ?[a] := w['refund', a, _];", "I want a refund", [[3]]),
        ("w[text, a, b] := word[text, a, b]; ?[a] := token[_, a, _], not w['refund', a, _];", "refund", []),
        (
            "run[min(a), max(b)] := number[a, b]; ?[a, b] := run[a, b], word['figs', b, _], word['from', _, a];",
            "from 5 to 10 figs",
            [[1, 4]],
        ),
        (
            "placed[a, b, text] := word[text, a, b]; ?[collect(text)] := placed[_, _, text];",
            "b a",
            [[["b", "a"]]],
        ),
        ("v[a, max(b), unique(s)] := number[a, b], s = [a, b]; ?[a, b] := v[a, b, _];", "2", [[0, 1]]),
        ("v[count(a), unique(s)] := number[a, _], s in [1, 2]; ?[n] := v[n, _];", "2 figs", [[2]]),
        # Cozo skips the null of an empty text alone, and in a batch compares it.
        ("least[min(a)] := number[a, _]; ?[a] := least[a], a > 0;", "figs", []),
    ],
)
def test_rules_that_tempt_a_pass_to_go_wrong(script, text, rows):
    query = Query(linked(mine=script), ["mine.?"])
    facts = reader(query.selectors)
    assert query.run(facts.read(text)) == [rows]
    assert query.run(facts.read_batch([text, text])) == [[[d, *row] for d in (0, 1) for row in rows]]


@pytest.mark.parametrize("seed", range(2))
def test_gates_equal_plain_cozo_alone_together_and_in_a_batch(seed):
    scripts, rules = generated.gates(seed, 25)
    engine = ucwm.Engine(rules)
    rng = random.Random(seed)
    texts = [generated.text(rng) for _ in range(10)]
    together = [engine.evaluate(text, scripts) for text in texts]
    facts = [engine.facts(text) for text in texts]
    fired = 0
    for name, script in scripts.items():
        batch = engine.evaluate_many(texts, [name])
        for text, known, among_others, batched in zip(texts, facts, together, batch, strict=True):
            alone = engine.evaluate(text, [name])[name]
            covered = "".join("".join(span.text for span in alone.evidence_spans).split())
            assert ((alone.confidence, covered) if alone.activated else None) == expected(script, known), (
                script,
                text,
            )
            assert alone == among_others[name] == batched[name], (script, text)
            fired += alone.activated
    assert 50 < fired < 200  # Both outcomes are well tried.


def test_a_long_chain_of_rules_does_not_overflow_the_stack():
    chain = "".join(f"r{i + 1}[a] := r{i}[a], glued[a];" for i in range(600))
    query = Query(linked(mine=f"r0[a] := number[a, _]; {chain}"), ["mine.r600"])
    assert query.run(reader(query.selectors).read("$5")) == [[[1]]]


def test_a_helper_rule_guards_a_filter_that_would_raise():
    engine = ucwm.Engine(
        rule("""
        digits[text, from, to] :=
            token[text, from, to], not keyword['punctuation', from, to], not dictionary_word[from, to];
        ?[confidence, from, to] := digits[text, from, to], to_float(text) > 500, first_word[to], confidence = 0.9;
        ?[confidence, from, to] := token[_, from, to], from > 99, confidence = 0.5;
        """)
    )
    assert outcome(engine, "mine", "600 figs, 7 plums.") == (0.9, ["600"])


def test_a_count_sees_every_derivation_of_an_alias():
    engine = ucwm.Engine(
        rule("""
        numeral[from, to] := number[from, to];
        any[flag] := numeral[_, _], flag = true;
        numerals[count(flag)] := numeral[_, _], flag = true;
        flags[count(flag)] := any[flag];
        ?[confidence, from, to] := numerals[n], flags[m], length[to], from = 0, confidence = n / 10 + m / 100;
        """)
    )
    texts = ["1 2 3", "none", "4"]
    assert [signals["mine"].confidence for signals in engine.evaluate_many(texts)] == pytest.approx(
        [0.31, 0, 0.11]
    )


@pytest.mark.parametrize("seed", [8144, 9954, 10985, 12169])
def test_the_mean_of_nothing_is_proved_from_its_goal(seed):
    differences.check([seed], Counter())
