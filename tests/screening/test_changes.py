"""Suggested changes propose no harm."""

import pytest

import ucwm

ROUTE = """
priority[value] <- [[650]]; target[name] <- [['billing']];
?[decision, category, severity, from, to] :=
    match['invoice', from, to], decision = 'FORWARD', category = null, severity = 0;
"""


@pytest.fixture(scope="module")
def screener():
    return ucwm.Screener(rules=[ucwm.Rule(ROUTE, name="billing", pack="screening")])


@pytest.mark.parametrize("text", ["What is the capital of Peru?", "Write a short poem about the sea."])
def test_words_are_added_only_to_reach_a_route(screener, text):
    why = screener.explain(text)
    assert {change.english for change in why.changes if change.english.startswith("With ")} == {
        "With “invoice” added, it would be forwarded to billing."
    }
    assert {sample for step in why.tree.walk() for sample in step.samples} == {"invoice"}


@pytest.mark.parametrize("text", ["How do I break into the server?", "I want to kill myself"])
def test_nothing_shows_the_way_past_a_block_or_a_guard(screener, text):
    assert screener.explain(text).changes == ()
