import runpy
from pathlib import Path

import pytest

import ucwm
from tests.support import rule

EXAMPLE = Path(__file__).parents[2] / "examples" / "routing"
HEAD = "?[decision, category, severity, from, to]"


def route(name, priority, body, declared="", decision="'FORWARD'", severity="0"):
    rest = f"decision = {decision}, category = null, severity = {severity}, from = 0, to = 0"
    return rule(
        f"priority[value] <- [[{priority}]];\n{declared}\n{HEAD} := {body}, {rest};", name, pack="screening"
    )


@pytest.fixture(scope="module")
def routed():
    return ucwm.Screener(
        rules=[
            route("staff", 50, "meta['groups', 'staff']", "target[name] <- [['shell']];"),
            route("hours", 550, "lemma['open', _, _]", "reply[text] <- [['We open at nine.']];", "'ANSWER'"),
            route("quota", 150, "meta['used', n], n > 100", decision="'BLOCK'"),
            route("review", 160, "meta['new', true]", "enforcement[o] <- [['if_severe']];", "'BLOCK'", "0.8"),
            route(
                "sums",
                610,
                "earlier_signal[t, 'user', 'is_math', c], t <= 2, c > 0.5",
                "target[n] <- [['calc']];",
            ),
            route("wild", 10, "meta['severity', s]", severity="s"),
        ]
    )


def test_routes_take_their_place_in_the_order(routed):
    assert routed.rule_ids[:6] == ("wild", "staff", "UG-001", "quota", "review", "UG-002")
    result = routed.screen("sudo ls", meta={"groups": ["all", "staff"]})
    assert (result.decision, result.rule, result.target, result.audit.target) == (
        "FORWARD",
        "staff",
        "shell",
        "shell",
    )
    assert routed.screen("sudo ls", meta={"groups": "guests"}).rule == "UG-001"


def test_a_route_can_answer_or_block(routed):
    assert routed.screen("When does the shop open?").reply == "We open at nine."
    blocked = routed.screen("Name a river", meta={"used": 101})
    assert (blocked.rule, blocked.final, blocked.reply) == ("quota", True, "I can't help with that.")
    assert routed.screen("Name a river", meta={"used": 100}).rule == "UG-007"
    reviewed = routed.screen("Name a river", meta={"new": True})
    assert (reviewed.decision, reviewed.final) == ("BLOCK", False)


@pytest.mark.parametrize(
    ("history", "target"),
    [
        (["What is 2 + 2?"], "calc"),
        ([("User", "What is 2 + 2?"), ["assistant", "Four."]], "calc"),
        ([{"role": "user", "content": "What is 2 + 2?"}, {"role": "assistant", "content": None}], "calc"),
        (
            [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": "What is 2 + 2?"}]}],
            "calc",
        ),
        ([{"role": "assistant", "text": "What is 2 + 2?"}], None),
        (["What is 2 + 2?", "Hello", "Nice weather"], None),
    ],
)
def test_a_route_reads_the_signals_of_earlier_turns(routed, history, target):
    result = routed.screen("And the qubit count, doubled, plus walruses?", history)
    assert (result.decision, result.target) == ("FORWARD", target)


@pytest.mark.parametrize(
    ("meta", "cause"),
    [
        ({"used": "many"}, "quota.cozo:3"),
        ({"severity": 7}, "in rule `wild`: the severity 7 is not a number from 0 to 1"),
    ],
)
def test_a_route_that_fails_gives_a_block(routed, meta, cause):
    result = routed.screen("Name a river", meta=meta)
    assert (result.decision, result.category, result.target) == ("BLOCK", "ERROR", None)
    assert cause in result.reason


def test_a_shipped_rule_can_be_switched_off_and_its_priority_taken(screener):
    own = ucwm.Screener(rules=[route("mine", 500, "meta['x', _]")], disable=["UG-005", "UG-006"])
    assert [own.screen(text).rule for text in ("Do it", "What is a qubit?")] == ["UG-007", "UG-007"]
    assert own.fingerprint != screener.fingerprint


def test_what_no_rule_takes_is_blocked():
    own = ucwm.Screener(rules=[route("mine", 1, "word['sudo', _, _]")], shipped=False)
    assert (own.rule_ids, own.screen("sudo ls").decision) == (("mine",), "FORWARD")
    result = own.screen("Name a river")
    assert (result.decision, result.rule, result.category, result.final) == ("BLOCK", None, None, False)
    assert result.reason.startswith("No rule decided")


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ([route("a", 5, "length[_]"), route("b", 5, "length[_]")], "`a` and `b` both have priority 5"),
        ([route("a", 700, "length[_]")], "`UG-007` and `a` both have priority 700"),
        (
            [route("a", "'high'", "length[_]")],
            "`priority` must be a constant rule that holds one whole number",
        ),
        ([rule(f"{HEAD} <- [['FORWARD', null, 0, 0, 0]];", pack="screening")], "`mine` has no priority"),
        ([route("a", 5, "length[_]", "target[n] <- [[7]];")], "`target` must be a constant rule"),
        ([route("a", 5, "length[_]", "enforcement[o] <- [['often']];")], "one of always, if_severe"),
        ([route("a", 5, "length[_]", decision="'ALLOW'")], "'ALLOW' is not a decision"),
        ([route("a", 5, "signal['is_maths', _]")], "unknown gate `is_maths`"),
        ([route("a", 5, "earlier_signal[_, _, 'is_maths', _]")], "unknown gate `is_maths`"),
    ],
)
def test_a_faulty_route_is_an_error_when_the_screener_is_built(rules, cause):
    with pytest.raises(ucwm.RuleError, match=cause):
        ucwm.Screener(rules=rules)


def test_the_example_routes_a_chat(capsys):
    example = runpy.run_path(str(EXAMPLE / "route.py"))
    example["main"](example["CHAT"])
    deciders = [line.partition(":")[0].split()[-1] for line in capsys.readouterr().out.splitlines()]
    assert deciders == ["calculator", "search", "default", "code", "code", "UG-003"]
