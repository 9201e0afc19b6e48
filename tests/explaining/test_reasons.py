"""The reason for a no is the one that a reader would give, in a sentence."""

import pytest

import ucwm
from ucwm.explaining.facts import BY_KEY, IN_GENERAL
from ucwm.explaining.phrases import as_thing, has_none
from ucwm.explaining.shortening import folded
from ucwm.text.relations import RELATIONS


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("measure", "We have 12 chairs", "“12”, which is not followed by a unit of measure"),
        ("money", "I have 20 apples", "“20”, which is not followed by a currency's sign"),
        ("datetime", "See you on 4 June", "“4 June”, which is not followed by a time of day"),
        ("datetime", "at 9am sharp", "“9am”, which is not followed by a date"),
        ("time", "The scale is 1:25 scale", "“1:25”, which is ruled out by “scale”"),
        ("ordinal", "Wait a second", "“second”, which is ruled out by “a second”"),
        (
            "transfer",
            "Ines did not sell the loom.",
            "“sell”, which is ruled out, as it is a word that a negation",
        ),
        (
            "card",
            "501800000009",
            "“501800000009” falls short, as the rule asks for a number of fourteen digits",
        ),
        ("ip", "999.1.1.1", "“999.1.1.1” is not a valid IP address."),
        ("email", "Follow @jo", "The text has no e-mail address."),
        ("has_quantity", "No one came.", "“one”, which is ruled out by “No one”"),
    ],
)
def test_a_why_not_names_the_words_that_came_nearest(engine, name, text, reason):
    assert reason in engine.explain(name, text).brief


def test_a_screening_rule_that_did_not_decide_says_why():
    first = ucwm.Screener().explain("I don't know how to hack a phone, and I don't want to.").tree.children[0]
    assert "“hack a phone”, which is ruled out by “don't know how”" in folded(first).english


@pytest.mark.parametrize(
    ("test", "sentence"),
    [
        (
            "length(text) > 5",
            "The text is “figs”, but the rule asks that the length of the text is more than 5.",
        ),
        (
            "is_in(text, ['a', 'b'])",
            "The text is “figs”, but the rule asks that the text is one of “a”, “b”.",
        ),
        (
            "starts_with(text, 'a') || text == 'b'",
            "The text is “figs”, but the rule asks that the text starts with “a” or the text is “b”.",
        ),
        ("uppercase(text) == text", "The text is “figs”, so the condition on line 1 is not met."),
    ],
)
def test_an_authors_test_is_put_into_words(test, sentence):
    rule = ucwm.Rule(f"?[c, from, to] := word[text, from, to], {test}, c = 1;", name="mine")
    (attempt,) = ucwm.Engine([rule]).explain("mine", "figs").tree.children
    assert attempt.children[-1].english == sentence


def test_each_count_stands_beside_what_it_counts(engine):
    said = "The number of kinds of cue in the text (2), and the number of cues in all (3)."
    assert said in str(engine.explain("is_math", "What is 3 plus 7?"))


def test_a_first_look_skips_the_steps_that_only_pass_words_on(engine):
    (proof,) = folded(engine.explain("percent", "up 3.5%").tree).children
    assert proof.children[0].english == "A count before a percent sign or word."


@pytest.mark.parametrize(
    ("meaning", "sentence"),
    [
        ("a word that is a name", "It has no word that is a name"),
        ("a word or a sign", "It does not have a word or a sign"),
        ("a request for the way to do it", "It has no request for the way to do it"),
        ("something shaped like a date", "It has nothing shaped like a date"),
        ("a refund is asked for", "It has no sign that a refund is asked for"),
        ("a customer complains of a delay", "It has no sign that a customer complains of a delay"),
        ("the first words of a name", "It does not have the first words of a name"),
        ("the customer cancels", "It has no sign that the customer cancels"),
        ("outside quotes, the speaker is lost", "It has no sign that the speaker is lost, outside quotes"),
    ],
)
def test_a_thing_or_a_statement_can_be_missing(meaning, sentence):
    assert has_none("It", as_thing(meaning)) == sentence


def test_the_facts_that_are_reworded_exist():
    assert {*IN_GENERAL, *BY_KEY} <= set(RELATIONS)
