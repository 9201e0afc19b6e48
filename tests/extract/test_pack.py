import pickle

import pytest

import ucwm
from tests.support import rule
from ucwm.jobs.runtime import runtime_of
from ucwm.rules.folders import read_layers
from ucwm.workbench import workbench

TEXT = "An oak table, 2 figs and a fig leaf"


def test_a_record_has_values_and_spans_in_text_order(shop):
    table, figs = shop.extract(TEXT, "item")
    assert (table.kind, table.span.text, table.confidence) == ("item", "oak table", 0.7)
    assert table.fields == {"sku": "040", "price": 120, "count": None}
    assert figs.fields == {"sku": "012", "price": 2, "count": ucwm.Span(start=14, end=15, text="2")}
    assert repr(figs) == "<item '2 figs' sku='012' price=2 count='2'>"


def test_single_batched_plain_and_pickled_agree(shop, shop_rules):
    texts = [TEXT, "", "3 desk lamps", "nothing"]
    alone = [shop.extract(text, ["item"]) for text in texts]
    assert list(shop.extract_many(texts, ["item"])) == alone
    plain = pickle.loads(pickle.dumps(ucwm.Engine(shop_rules, optimise=False)))
    assert list(plain.extract_many(texts, ["item"])) == alone
    assert not runtime_of(plain).linker.optimise


def test_a_gate_reads_an_extractor(shop):
    assert shop.evaluate(TEXT, "is_dear")["is_dear"].evidence_spans[0].text == "oak table"
    assert not shop.evaluate("2 figs", "is_dear").activated


def test_an_explanation_proves_each_record_and_veto(shop):
    why = shop.explain("item", TEXT)
    assert list(why.records) == shop.extract(TEXT, "item")
    assert [step.span.text for step in why.tree.children] == ["oak table", "2 figs", "fig"]
    assert ("040", "oak table", 120) in [step.row for step in why.tree.walk()]
    nothing = shop.explain("extract/item", "A chair")
    assert not nothing.records
    assert any(step.kind == "failed" for step in nothing.tree.walk())


def test_an_unknown_extractor_is_named(shop):
    with pytest.raises(ucwm.InputError, match="unknown extractor 'itemm'; did you mean `item`"):
        shop.extract_many([], ["itemm"])


@pytest.mark.parametrize("now", ["tomorrow", 7])
def test_now_must_be_a_time(shop, now):
    with pytest.raises(ucwm.InputError, match="now must be a datetime"):
        shop.extract("x", "item", now=now)


def test_a_bad_row_fails_its_own_text_and_names_its_rule():
    bad = "?[confidence, from, to, n] := value[from, at, n], to = at + n, confidence = 0.9;"
    engine = ucwm.Engine(rule(bad, pack="extract"))
    good, failed = engine.extract_many(["0", "9"], "mine", errors="return")
    assert good[0].fields == {"n": 0}
    assert "in extractor `mine`: evidence [0, 10) is not a range" in str(failed)


@pytest.mark.parametrize(
    ("datalog", "cause"),
    [
        ("?[confidence, from] := number[from, _], confidence = 1;", "the head must be"),
        (
            "?[c, f, t, a, b] <- [[1, 0, 1, 2, 3]]; x[c] := found_mine[c, _, _, _, _];",
            "in a cycle: mine -> mine",
        ),
        (
            "?[c, f, t, a, b] := value[f, t, a], b = a, c = 1; ?[c, f, t, b, a] := value[f, t, a], b = a, c = 1;",
            "order",
        ),
    ],
)
def test_a_faulty_extractor_does_not_load(datalog, cause):
    with pytest.raises(ucwm.RuleError, match=cause):
        ucwm.Engine(rule(datalog, pack="extract"))


def test_examples_are_checked_field_by_field(shop_rules):
    wrong = ucwm.Rule(
        "?[confidence, from, to, n] := value[from, to, n], confidence = 0.9;",
        '# n\n\nNumbers.\n\n## Finds\n\n- "a 4" -> "4" {"n": 5}\n- "4" -> 4\n\n## Finds nothing\n\n- "4"',
        pack="extract",
    )
    bench = workbench(read_layers([shop_rules, wrong]), "en", ["gates", "extract"])
    for key in [("extract", "extract/item"), ("gates", "gates/is_dear")]:
        report = bench.test(key)
        assert (bench.inspect(key), report.failures, report.unreached, report.examples) == ([], [], [], 2)
    failures = [problem.message for problem, _ in bench.test(("extract", "extract/n")).failures]
    assert failures[0] == 'expected "4" {"n": 5}, but n found "4" {"n": 4}'
    assert "the words come first" in failures[1]
    assert failures[2].startswith("expected nothing")


def test_an_older_folder_keeps_a_name_that_a_shipped_extractor_has_since_taken():
    own = "?[confidence, from, to] := word['boss', from, to], confidence = 0.9;"
    engine = ucwm.Engine(ucwm.Rule(own, "# person\n\nFinds the boss.", pack="extract"))
    assert [each.span.text for each in engine.extract("Ana Lopez is the boss", "person")] == ["boss"]
