import json
import pickle
import re

import pytest

import ucwm

DATALOG = """fruit[from, to] := keyword['fruit', from, to];
counted[from, to] := value[from, at, amount], amount > 1, fruit[at, to], not capitalized[at, to];
veto[from, to] := word['fig', from, at], word['leaf', at, to];
?[confidence, from, to] := fruit[from, to], confidence = 0.6;
?[confidence, from, to] := counted[from, to], confidence = 0.9;
"""
ENGLISH = """# has_fruit
## Rules
- `fruit`: A fruit.
- `counted`: Several of a fruit.
- `veto`: A fig leaf.
## Confidence
| 0.6 | A fruit is named. |
| 0.9 | A fruit is counted. |
"""


@pytest.fixture(scope="module")
def explain():
    engine = ucwm.Engine(
        [ucwm.Rule(DATALOG, ENGLISH, "[fruit]\ndoc = 'A fruit word.'\nwords = ['fig', 'plum', '<b>']")]
    )
    return lambda text, **options: engine.explain("has_fruit", text, **options)


def test_why(explain):
    assert str(explain("Buy 2 figs.")) == (
        "✓ has_fruit fires, with confidence 0.90. The best of 2 pieces of evidence:\n"
        "└─ ✓ “2 figs” A fruit is counted.  ?[0.9, 1, 3]  has_fruit.cozo:5\n"
        "   └─ ✓ “2 figs” Several of a fruit.  counted[1, 3]  has_fruit.cozo:2\n"
        "      ├─ ✓ “2” A number with the value 2.  value[1, 2, 2]\n"
        "      ├─ ✓ The amount is 2, and the rule asks for more than 1.  amount > 1\n"
        "      ├─ ✓ “figs” A fruit.  fruit[2, 3]  has_fruit.cozo:1\n"
        "      │  └─ ✓ “figs” A fruit word.  keyword['fruit', 2, 3]\n"
        "      └─ ✓ “figs” is not a word with a capital first letter.  not capitalized[2, 3]"
    )


def test_why_not_says_how_far_each_clause_got_and_what_would_do(explain):
    assert str(explain("Buy 2 hats.")) == (
        "✗ has_fruit does not fire.\n"
        "├─ ✗ For a confidence of 0.60: A fruit is named.  has_fruit.cozo:4\n"
        "│  └─ ✗ Missing: a fruit. Such as: fig, plum, <b>.  fruit[_, _]\n"
        "└─ ✗ For a confidence of 0.90: A fruit is counted.  has_fruit.cozo:5\n"
        "   └─ ✗ Missing: several of a fruit.  counted[_, _]\n"
        "      ├─ ✓ “2” A number with the value 2.  value[1, 2, 2]\n"
        "      ├─ ✓ The amount is 2, and the rule asks for more than 1.  amount > 1\n"
        "      └─ ✗ Missing after “2”: a fruit. Such as: fig, plum, <b>.  fruit[2, _]"
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1 fig", "✗ The amount is 1, but the rule asks for more than 1.  amount > 1"),
        ("2 Figs", "✗ Ruled out by “Figs”: a word with a capital first letter."),
        ("fig 2", "✗ Missing after “2”: a fruit."),
    ],
)
def test_a_gate_that_fired_says_why_the_next_tier_did_not(explain, text, reason):
    next_tier = str(explain(text).tree.children[-1])
    assert next_tier.startswith("Why not the next tier, 0.90?")
    assert reason in next_tier


def test_a_veto_is_named(explain):
    explanation = explain("a fig leaf")
    assert explanation.proof is None
    assert "“fig” would give 0.60, but an exception rules it out.\n│  └─ ✓ “fig leaf” A fig leaf." in str(
        explanation
    )


def test_spans_point_into_the_whole_text_and_clauses_are_counted(explain):
    explanation = explain("plum 🦊 fig fig", span_start=5)
    assert explanation.proof.span == ucwm.Span(start=7, end=10, text="fig")
    assert [(hit.line, hit.confidence, hit.count) for hit in explanation.clauses] == [(4, 0.6, 2)]
    assert DATALOG[explanation.proof.location.start :].startswith("?[confidence, from, to] := fruit")


def test_long_text_shows_one_proof_and_a_count(explain):
    shown = str(explain("2 figs " * 2000))
    assert "The best of 4,000 pieces of evidence" in shown
    assert len(shown.splitlines()) < 10


def test_users_text_stays_text(explain):
    assert "<b>" not in explain("<b>")._repr_html_()
    assert "“&lt;b&gt;”" in explain("<b>")._repr_html_()
    assert "\x1b" not in str(explain("2 \x1b[31m figs"))
    assert json.loads(json.dumps(explain("2 \ud800").model_dump()))["signal"]["activated"] is False


@pytest.mark.slow
def test_every_gate_explains_itself_on_real_text(engine, shared_data):
    changed = []
    for gate_id in engine.gate_ids:
        for line in (shared_data / "gates" / f"{gate_id}.jsonl").read_text("utf-8").splitlines()[::50]:
            explanation = engine.explain(gate_id, text := json.loads(line)["text"])
            assert explanation.tree.children
            assert (explanation.proof and explanation.proof.row[0]) == (
                (explanation.signal.activated and explanation.signal.confidence) or None
            )
            assert "The rule `" not in str(explanation)  # Every step has its English.
            assert len(explanation.brief) <= 400
            assert not re.search(r"\w\[|:=", re.sub("“.*?[”…]", "", explanation.brief))
            if len(text) < 200:
                changed.append(bool(explanation.changes))
                for change in explanation.changes:
                    assert (
                        engine.evaluate(change.text, [gate_id])[gate_id].activated
                        != explanation.signal.activated
                    )
    assert sum(changed) >= 0.9 * len(changed)


@pytest.mark.parametrize(
    ("text", "brief", "change", "edited"),
    [
        (
            "Buy figs.",
            "“figs”: a fruit is named. So has_fruit fires",
            "Without “figs”, it would not fire.",
            "Buy.",
        ),
        ("A fig, a plum.", "“fig”: a fruit", "Without “fig” and “plum”, it would not fire.", "A, a."),
        (
            "a fig leaf",
            "“fig” would count, but is ruled out by “fig leaf”",
            "Without “leaf”, it would fire.",
            "a fig",
        ),
        (
            "Buy 2 hats.",
            "The text does not have several of a fruit. It comes nearest with “2”, which is not followed by a fruit",
            "With “fig” added",
            "Buy 2 fig hats.",
        ),
    ],
)
def test_the_brief_leads_with_the_reason_and_a_change_flips_the_answer(explain, text, brief, change, edited):
    why = explain(text)
    assert why.brief.startswith(brief)
    assert (why.changes[0].english[: len(change)], why.changes[0].text) == (change, edited)
    assert explain(edited).signal.activated != why.signal.activated
    assert pickle.loads(pickle.dumps(why)).changes == why.changes
    assert why == explain(text)


def test_a_change_stays_within_the_span(explain):
    assert [each.text for each in explain("plum and fig, fig", span_start=5, span_end=12).changes] == [
        "plum and, fig"
    ]


def test_near_misses_tiers_and_other_gates_are_said_plainly():
    near = """
        ?[confidence, from, to] :=
            word['want', from, at], within[at, p, gap], gap < 3, word['refund', p, to], confidence = 0.9;
        ?[confidence, from, to] := signal['has_logical_negation', _], word['pay', from, to], confidence = 0.8;
        cues[count(from)] := word['please', from, _];
        ?[confidence, from, to] := cues[n], word['please', from, to], confidence = if(n > 1, 0.7, 0.6);
    """
    engine = ucwm.Engine(ucwm.Rule(near, "# near\n## Confidence\n| 0.7 | A second cue. |"))
    why = engine.explain("near", "I want a very quick refund")
    assert (
        "Near miss: “refund” (the word “refund”) is too far from “want”, with 3 words between." in why.brief
    )
    assert why.changes[0].text == "I want very quick refund"
    assert "What it lacks: a second cue." in str(engine.explain("near", "please"))
    proof = str(engine.explain("near", "Never pay").proof)
    assert "The gate has_logical_negation fires." in proof
    assert not re.search("verdict|vetoed|finding|activation|One row|Holds with", proof)


@pytest.mark.parametrize(
    ("condition", "sentence", "marked"),
    [
        ("not capitalized[from, to]", "“figs” is not a word with a capital first letter.", "figs"),
        ("not number[_, from]", "“figs” does not follow a numeral.", "figs"),
        ("not number[to, _]", "“figs” is not followed by a numeral.", "figs"),
        ("not number[_, _]", "The text has no numeral.", None),
        (
            "sentence_of[from, id], not counts[id]",
            "The sentence of “figs” is not a match of the rule “counts”.",
            "figs",
        ),
    ],
)
def test_a_denial_names_its_words_or_its_place(condition, sentence, marked):
    datalog = "counts[id] := number[at, _], sentence_of[at, id];"
    datalog += f"?[c, from, to] := word['figs', from, to], {condition}, c = 1;"
    why = ucwm.Engine([ucwm.Rule(datalog, name="mine")]).explain("mine", "ripe figs today")
    (denial,) = (step for step in why.proof.walk() if step.kind == "absent")
    assert (denial.english, denial.span and denial.span.text) == (sentence, marked)


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("a:\n    never  stop", "a:\n     stop"),
        ("Run it never .gitignore loads", "Run it .gitignore loads"),
        ("I left , never.", "I left ,."),
    ],
)
def test_a_change_alters_only_what_it_names(engine, text, changed):
    assert engine.explain("has_logical_negation", text).changes[0].text == changed


def test_no_change_adds_harmful_words():
    datalog = "?[c, from, to] := match['idiot | kill | hello', from, to], c = 1;"
    why = ucwm.Engine([ucwm.Rule(datalog, name="mine")]).explain("mine", "Good day")
    assert {change.english for change in why.changes} == {"With “hello” added, it would fire."}
