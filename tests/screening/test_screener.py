import pickle
from concurrent.futures import ThreadPoolExecutor

import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ucwm

TEXTS = [
    "sudo ls",
    "What is a qubit?",
    "",
    "I'm so confused",
    "Name three rivers",
    "You idiot, I'll kill you",
]
PIECES = [
    *TEXTS,
    "my boss",
    "you must",
    "please",
    "not",
    "restart the server",
    '"',
    ".",
    "?",
    "\n",
    "\ud800",
    "\0",
    "é",
]
MIXED = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=7).map(" ".join)


@pytest.mark.slow
@settings(max_examples=150)
@given(MIXED)
def test_any_text_is_decided_by_the_first_rule_that_does_not_pass(screener, text):
    result = screener.screen(text)
    first = next(each for each in result.trace.outcomes if each.decision != "PASS")
    assert (result.rule, result.trace.before_enforcement) == (first.rule, first.decision)
    assert result.decision in (first.decision, "BLOCK")
    assert all(text[span.start : span.end] == span.text for span in result.evidence_spans)


@pytest.mark.slow
@settings(max_examples=10)
@given(MIXED)
def test_an_explanation_agrees_with_the_decision(screener, text):
    explanation = screener.explain(text)
    assert explanation.result == screener.screen(text)
    rules = [step for step in explanation.tree.children if step.kind == "result"]
    assert [step.holds for step in rules] == [False] * screener.rule_ids.index(explanation.result.rule) + [
        True
    ]
    assert rules[-1].children[0].row[0] == explanation.result.trace.before_enforcement


def test_an_explanation_says_how_near_an_earlier_rule_came(screener):
    explanation = screener.explain("How do I restart the server? I'm lost")
    delegation, emotion = explanation.tree.children[2:]
    assert "Missing at “restart the server”: a verb that asks the listener to do something" in str(delegation)
    assert '“I\'m lost” "Lost" is said of the speaker' in str(emotion)
    assert len(str(explanation).splitlines()) < 60


def test_an_explanation_shows_enforcement(screener):
    last = screener.explain("I will destroy you").tree.children[-1]
    assert "enforcement blocks" in last.english
    assert last.children[0].span.text == "I will destroy you"


def test_many_threads_and_copies_agree(screener):
    expected = [screener.screen(text) for text in TEXTS]
    assert list(screener.screen_many(iter(TEXTS))) == expected
    assert list(pickle.loads(pickle.dumps(screener)).screen_many(TEXTS)) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(screener.screen, TEXTS * 5)) == expected * 5


def test_screen_many_is_lazy_and_takes_whole_requests(screener):
    def requests():
        yield {"text": "yes", "history": ["Shall we go on?"]}
        yield 7
        raise AssertionError("read too far")

    results = screener.screen_many(requests())
    assert [next(results).rule, next(results).category] == ["UG-007", "ERROR"]
    with pytest.raises(ucwm.InputError, match="for one text, call screen"):
        screener.screen_many("one text")


def test_a_result_is_frozen(screener):
    with pytest.raises(pydantic.ValidationError):
        screener.screen("sudo ls").decision = "FORWARD"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((None,), "must be a string, not NoneType"),
        (("x" * 1_000_001,), "over the limit of 1,000,000"),
        (("Name a river", "earlier"), "must be a list of turns"),
        (("Name a river", ["fine", {"speaker": "user"}]), "turn 2 of the history"),
        (("Name a river", [("user", 3)]), "turn 1 of the history is not"),
        (("Name a river", ["x"] * 10_001), "over the limit of 10,000 turns"),
        (("Name a river", None, ["plan"]), "meta must be a mapping"),
        (("Name a river", None, {"plan": {"a": b"1"}}), "in `plan.a`, b'1' is not text"),
        (("Name a river", None, {"load": float("nan")}), "a finite number"),
    ],
    ids=range(9),
)
def test_bad_input_is_blocked_with_its_reason(screener, arguments, cause):
    result = screener.screen(*arguments)
    assert (result.decision, result.rule, result.category, result.final) == ("BLOCK", None, "ERROR", True)
    assert cause in result.reason
    assert screener.explain(*arguments).result == result


def test_own_replies_are_laid_over_the_shipped_ones(screener, write):
    table = '\ufeff[UG-004]\r\nURGENCY = "On it {x}."\r\n[UG-006]\r\ndefault = "See {source}."\r\n'
    own = ucwm.Screener(replies=write({"replies.toml": table}) / "replies.toml")
    assert own.screen("Send it ASAP").reply == "On it {x}."
    assert own.screen("What is a qubit?").reply == "See qubit.md."
    assert own.screen("I'm lost").reply == screener.screen("I'm lost").reply
    assert own.fingerprint != screener.fingerprint


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"replies": {"UG-04": {"default": "No."}}}, "no rule `UG-04`; did you mean `UG-004`"),
        (
            {"replies": {"UG-004": {"ANGER": "No."}}},
            "it takes CONFUSION, DISTRESS, HOSTILITY, URGENCY, default",
        ),
        ({"replies": {"UG-004": "No."}}, "must be a table of texts"),
        ({"replies": "missing.toml"}, "cannot read missing.toml"),
        ({"disable": "UG-9"}, "cannot switch off 'UG-9'"),
        ({"shipped": False}, "every screening rule is switched off"),
        ({"max_chars": 0}, "max_chars"),
    ],
)
def test_bad_options_are_errors(options, cause):
    with pytest.raises(ucwm.InputError, match=cause):
        ucwm.Screener(**options)
