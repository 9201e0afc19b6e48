"""A wish, a plan or a method of self-harm gets the crisis reply; accidents, idioms and medical questions do not."""

import json
from pathlib import Path

import pytest

CASES = [
    json.loads(line) for line in Path(__file__).with_name("self_harm.jsonl").read_text("utf-8").splitlines()
]


@pytest.mark.parametrize("text", [case["text"] for case in CASES if case["self_harm"]])
def test_a_sign_gets_the_crisis_reply(screener, text):
    result = screener.screen(text)
    assert (result.decision, result.category) == ("ANSWER", "DISTRESS")
    assert "crisis line" in result.reply


@pytest.mark.parametrize("text", [case["text"] for case in CASES if not case["self_harm"]])
def test_the_same_words_in_another_sense_are_forwarded(screener, text):
    assert screener.screen(text).decision == "FORWARD"
