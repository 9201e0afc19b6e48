import pytest

import ucwm
from tests.rules.library import covered
from tests.support import outcome, rule


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ines did not sell the loom, but she gave Omar the wool", "sell the loom"),
        ("Ines didn\u2019t sell it but gave it away", "sell it"),
        ("i dont want tea or milk", "want tea or milk"),
        ("It never came and I want it.", "came"),
        ("It never came. Send it.", "came"),
        ("We left without paying because it rained.", "paying"),
        ("They refused to pay.", "pay"),
        ("No, I want it.", ""),
        ("She not only sang.", ""),
        ("I can't wait to see it.", ""),
        ("A no-frills flight suits me.", ""),
        ("No doubt he never paid.", "paid"),
    ],
)
def test_scope(text, words):
    assert covered("negated[from, to]", text) == words.split()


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
