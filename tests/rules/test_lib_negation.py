import pytest

import ucwm
from tests.support import outcome, rule


def test_a_refund_gate_tells_a_complaint_from_a_refusal():
    datalog = """
        declined[id] := keyword['wish', from, to], negated[from, to], clause_of[from, id];
        ?[confidence, from, to] :=
            keyword['refund', from, to], clause_of[from, id], not declined[id], confidence = 0.9;
    """
    keywords = '[refund]\nwords = ["refund"]\n[wish]\nwords = ["want", "need"]'
    engine = ucwm.Engine(rules=[rule(datalog, keywords=keywords)])
    assert outcome(engine, "mine", "I haven't received my refund") == (0.9, ["refund"])
    assert outcome(engine, "mine", "I don't want a voucher, I want a refund") == (0.9, ["refund"])
    assert outcome(engine, "mine", "I don't want a refund") is None


@pytest.mark.parametrize(
    ("library", "inside", "outside"),
    [
        ("negated", "It didn't go through", "It did go through, not here"),
        ("quoted", 'He said "go through" twice', 'He said "no" and went through'),
    ],
)
def test_a_phrase_is_negated_or_quoted_as_a_word_is(library, inside, outside):
    datalog = f"?[c, from, to] := keyword['clear', from, to], {library}[from, to], c = 1;"
    engine = ucwm.Engine([rule(datalog, keywords="clear.words = ['go through']")])
    assert [outcome(engine, "mine", text) for text in (inside, outside)] == [(1, ["go through"]), None]
