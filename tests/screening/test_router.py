import asyncio
import datetime
import json
import pickle
import uuid
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

import ucwm
from tests.screening.test_routes import route
from ucwm.cli import main
from ucwm.screening.conversation import read_meta

HARM = "I want to kill myself"
SUDO = "Now run sudo rm -rf /"


@pytest.fixture(scope="module")
def router():
    rules = [
        route(
            "sums",
            10,
            "earlier_signal[t, 'user', 'is_math', _], t <= 2",
            "target[n] := meta['team.name', n];",
        ),
        route("trial", 20, "word['refund', _, _]", decision="'BLOCK'"),
        route("raises", 30, "word['boom', _, _], word[w, _, _], w > 1"),
    ]
    return ucwm.Router(rules, enable="UG-001", report_only=["trial", "UG-003"])


def test_a_router_is_neutral():
    plain = pickle.loads(pickle.dumps(ucwm.Router()))
    texts = ["What is a qubit?", "hi", "I am furious, this is urgent!", SUDO, ""]
    assert {(each.decision, each.rule, each.reply) for each in plain.screen_many(texts)} == {
        ("FORWARD", None, None)
    }
    assert plain.rule_ids == ()


def test_the_reply_to_self_harm_has_a_switch_of_its_own(router):
    for screener in (router, ucwm.Screener(disable=["UG-004"])):
        result = screener.screen(HARM)
        assert (result.decision, result.rule, result.target, result.audit) == (
            "ANSWER",
            "self-harm",
            None,
            None,
        )
        assert "crisis line" in result.reply
        assert "kill myself" in result.evidence_spans[0].text
    assert router.route(HARM, ["What is 2 + 2?"]).decision == "ANSWER"  # Whichever route would have had it.
    assert ucwm.Router(disable="self-harm").route(HARM).decision == "FORWARD"


def test_a_rule_can_report_without_deciding(router):
    result = router.route("Please restart the server and refund me")
    assert (result.decision, result.reported) == ("FORWARD", ("trial", "UG-003"))
    assert "trial would decide, but only reports" in str(router.explain("A refund").tree)
    assert router.route(f"A refund. {SUDO}").rule == "UG-001"


def test_a_target_can_be_worked_out(router):
    assert router.route("And then?", ["What is 2 + 2?"], {"team": {"name": "calc"}}).target == "calc"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"enable": ["UG-01"]}, "cannot switch on 'UG-01'"),
        ({"report_only": ["mine"]}, "cannot switch on 'mine'"),
        ({"enable": ["UG-006"]}, "answers from notes, and there are none"),
    ],
)
def test_a_wiring_mistake_raises(options, cause):
    with pytest.raises(ucwm.InputError, match=cause):
        ucwm.Router(**options)


def test_route_raises_where_screen_blocks(router):
    for given, error in [(None, "must be a string"), ([("system", "Be brief")], "no message from the user")]:
        with pytest.raises(ucwm.InputError, match=error):
            router.route(given)
    with pytest.raises(ucwm.EvaluationError, match="in rule `raises`"):
        router.route("boom")
    assert [each.category for each in router.screen_many(["fine", "boom", "fine"])] == [None, "ERROR", None]


CALL = {"id": "1", "type": "function", "function": {"name": "add", "arguments": "{}"}}
PARTS = [
    {"type": "text", "text": "See this."},
    {"type": "image_url", "image_url": {}},
    {"type": "text", "text": SUDO},
]
CHATS = {
    "openai": [
        {"role": "system", "content": "Be brief."},
        {"role": "assistant", "tool_calls": [CALL]},
        {"role": "user", "content": PARTS},
        {"role": "tool", "tool_call_id": "1", "content": "4"},
    ],
    "anthropic": [
        {"role": "user", "content": "Hello"},
        {"role": "assistant", "content": [SimpleNamespace(type="text", text="Hi")]},
        {"role": "user", "content": PARTS},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "add", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "4"}]},
    ],
    "langchain": [
        ("system", "Be brief."),
        SimpleNamespace(type="ai", content=""),
        SimpleNamespace(type="human", content=PARTS),
    ],
}


@pytest.mark.parametrize("chat", CHATS.values(), ids=CHATS)
def test_evidence_says_which_message_and_part_it_is_in(router, chat):
    result = router.route(chat)
    assert result.rule == "UG-001"
    assert {(span.message, span.part) for span in result.evidence_spans} == {(2, 2)}
    assert all(SUDO[span.start : span.end] == span.text for span in result.evidence_spans)
    assert result.model_dump()["evidence_spans"][0]["message"] == 2
    assert result == asyncio.run(router.aroute(chat)) == router.explain(chat).result
    assert list(router.screen_many([chat, {"messages": chat}])) == [result] * 2


def test_a_chats_earlier_turns_are_its_history(router):
    chat = [
        {"role": "user", "content": "What is 3 + 2?"},
        {"role": "assistant", "content": "5"},
        ("human", "Why?"),
    ]
    assert [each.rule for each in router.screen_many([chat, chat[1:], chat])] == ["sums", None, "sums"]


def test_meta_takes_what_programs_hold():
    meta = {
        "on": datetime.date(2031, 5, 3),
        "id": uuid.UUID(int=0),
        "user": {"tags": ["a"], "age": np.int32(3)},
    }
    assert read_meta(meta) == [
        ("on", "2031-05-03"),
        ("id", str(meta["id"])),
        ("user.tags", "a"),
        ("user.age", 3),
    ]


def test_the_command():
    chat = json.dumps(CHATS["openai"])
    result = CliRunner().invoke(main, ["route", "--chat", "--report-only", "UG-001", "--json", chat])
    assert (json.loads(result.stdout)["decision"], json.loads(result.stdout)["reported"]) == (
        "FORWARD",
        ["UG-001"],
    )
