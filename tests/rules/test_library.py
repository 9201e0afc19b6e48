"""What the library's translations cannot say in an example: values, limits, and rules read together."""

import pytest

from tests.rules.library import covered


def test_an_expression_past_the_limit_is_dropped_and_never_cut_short():
    longest = "1+" * 99 + "1"
    assert covered("arithmetic[from, to]", longest) == [longest]
    assert covered("arithmetic[from, to]", f"1+{longest}, then 2*3") == ["2*3"]


@pytest.mark.parametrize(
    ("text", "objects"),
    [
        ("Restart the old mail server now.", ["the old mail server"]),
        ("Write me a short poem about rain.", ["me", "a short poem"]),
        ("Shut down my sister's laptop, please.", ["my sister's laptop"]),
        ("Delete user-generated files\nThanks", ["user-generated files"]),
        ("Explain it.", ["it"]),
        ("Go to bed.", []),
    ],
)
def test_object_after(text, objects):
    assert covered("first_word[verb], at = verb + 1, object_after[at, from, to]", text) == objects


def test_a_noun_phrase_stops_at_its_verb():
    assert covered("first_word[from], noun_phrase[from, to]", "The old server crashed.") == ["The old server"]


@pytest.mark.parametrize(
    ("role", "numerals"), [("date", ["3", "1987"]), ("identifier", ["12"]), ("amount", ["1500", "40"])]
)
def test_numeral_role(role, numerals):
    text = "On 3 May 1987, room 12 held 1500 chairs at $40 each."
    assert covered(f"numeral_role['{role}', from, to]", text) == numerals


@pytest.mark.parametrize(
    ("text", "personal"),
    [("Could you restart it?", True), ("How do you feel?", True), ("How do you restart a router?", False)],
)
def test_personal_you(text, personal):
    assert bool(covered("personal_you[from, to]", text)) == personal


@pytest.mark.parametrize(
    ("words", "amount"),
    [
        ("$1,200", 1200),
        ("600 dollars", 600),
        ("2k USD", 2000),
        ("six hundred dollars", 600),
        ("EUR 19.99", 19.99),
        ("40€", 40),
        ("£1.5m", 1_500_000),
        ("3m euros", 3_000_000),
        ("$2 billion", 2_000_000_000),
        ("50 cents", 0.5),
    ],
)
def test_amount(words, amount):
    text = f"They paid {words} for it."
    assert covered(f"money[from, to, amount], amount == {amount}", text) == [words]
    assert covered(f"money[from, to, amount], amount != {amount}", text) == []


@pytest.mark.parametrize(
    ("words", "amount"),
    [
        ("-$420.50", -420.5),
        ("half a million dollars", 500_000),
        ("12,50 €", 12.5),
        ("€1.250.000", 1_250_000),
        ("two point five million euros", 2_500_000),
        ("$5m", 5_000_000),
        ("75¢", 0.75),
        ("five dollars and ten cents", 5.1),
    ],
)
def test_the_whole_sum_and_no_part_of_it(words, amount):
    text = f"The balance is {words} today."
    assert covered(f"money[from, to, amount], amount == {amount}", text) == [words]
    assert covered(f"money[from, to, amount], amount != {amount}", text) == []


@pytest.mark.parametrize(
    ("limit", "gap", "found"), [(3, 0, 1), (3, 3, 1), (3, 4, 0), (20, 20, 1), (99, 21, 0)]
)
def test_within(limit, gap, found):
    body = f"word['red', from, x], within[x, y, gap], gap <= {limit}, word['door', y, to]"
    text = "red " + "big " * gap + "door"
    assert covered(body, text) == [text] * found


@pytest.mark.parametrize(
    ("text", "in_sentence", "in_clause"),
    [
        ("The red door.", True, True),
        ("The door is red", True, True),
        ("It is red, like the door.", True, False),
        ("It is red. Shut the door.", False, False),
        ("red " + "big " * 59 + "door", True, True),
        ("red " + "big " * 60 + "door", False, False),
    ],
)
def test_same_sentence_and_clause(text, in_sentence, in_clause):
    for relation, expected in (("same_sentence", in_sentence), ("same_clause", in_clause)):
        body = f"word['red', from, to], {relation}[from, other], word['door', other, _]"
        assert covered(body, text) == ["red"] * expected
