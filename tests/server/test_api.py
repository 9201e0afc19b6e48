"""The public routes give what the library gives."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

import ucwm
from tests.server.running import ROOT, as_json
from ucwm.cli import main

pytestmark = pytest.mark.slow

TEXTS = [
    "",
    "🎉🎉 Alice gave Bob 2 apples.",
    "What is 12 * 7?\r\n",
    "<script>alert(1)</script>",
    "2 \ud83d + 2\0",
]
LONG = "Alice gave Bob 2 apples because he asked. "


@pytest.mark.parametrize("text", TEXTS, ids=ascii)
@pytest.mark.quick
def test_gates_equal_the_librarys(server, engine, text):
    assert server.post("/v1/gates", text=text) == as_json(engine.evaluate(text))


def test_gates_equal_the_commands(server):
    printed = CliRunner().invoke(main, ["gates", TEXTS[1], "--json"]).stdout
    assert server.post("/v1/gates", text=TEXTS[1]) == json.loads(printed)


@pytest.mark.quick
def test_options_reach_the_engine(server, engine):
    text = "2 + 2. She left, or 3 + 3."
    options = {
        "gates": ["has_coreference", "is_math"],
        "context": "Ann came.",
        "span_start": 7,
        "span_end": 15,
    }
    answer = server.post("/v1/gates", text=text, **options)
    assert answer == as_json(engine.evaluate(text, **options))
    assert [signal["activated"] for signal in answer.values()] == [True, False]


@pytest.mark.parametrize("texts", [[], TEXTS, [*TEXTS, LONG * 500]], ids=["none", "short", "in a worker"])
@pytest.mark.quick
def test_a_batch_is_each_text_in_order(server, engine, texts):
    gates = ["is_math", "has_ownership_transfer"]
    expected = [as_json(engine.evaluate(text, gates)) for text in texts]
    assert server.post("/v1/gates/batch", texts=texts, gates=gates) == expected


@pytest.mark.parametrize("text", TEXTS, ids=ascii)
@pytest.mark.quick
def test_explanations_equal_the_librarys(server, engine, text):
    assert server.post("/v1/explain", gate_id="is_math", text=text) == as_json(
        engine.explain("is_math", text)
    )


def test_changes_come_on_request(server, engine):
    changes = server.post("/v1/explain", name="is_math", text="What is 12 * 7?", changes=True)["changes"]
    assert changes
    assert changes == [*map(as_json, engine.explain("is_math", "What is 12 * 7?").changes)]


@pytest.mark.quick
def test_screening_equals_the_librarys(server):
    screener = ucwm.Screener()
    requests = [{"text": text} for text in [*TEXTS, "sudo rm -rf /", "What is a qubit?", "Fix it"]]
    requests.append({"text": "Fix it", "history": [{"role": "user", "content": "x = "}], "meta": {"plan": 1}})
    answers = [server.post("/v1/screen", **request) for request in requests]
    assert answers == [as_json(screener.screen(**request)) for request in requests]
    assert {answer["decision"] for answer in answers} == {"BLOCK", "ANSWER", "FORWARD"}


@pytest.mark.quick
def test_rules_and_health_describe_what_is_loaded(server, engine):
    rules = server.client.get("/v1/rules").json()
    assert {rule["name"] for rule in rules if rule["pack"] == "gates"} == set(engine.gate_ids)
    health = {"status": "ok", "version": ucwm.__version__, "fingerprint": engine.fingerprint}
    assert server.client.get("/health").json() == health

    sources = {rule["file"]: rule["datalog"] for rule in rules}
    steps = ucwm.Explanation(
        **server.post("/v1/explain", gate_id="has_ownership_transfer", text=LONG)
    ).tree.walk()
    for step in (step for step in steps if step.kind == "rule"):
        written = sources[step.location.file][step.location.start : step.location.end]
        assert ":=" in written or f"match['{written}'" in step.datalog


@pytest.mark.quick
def test_openapi_has_the_documented_routes_alone(server):
    schema = server.client.get("/openapi.json").json()
    page = (ROOT / "docs/server.md").read_text("utf-8")
    assert {*schema["paths"], "/openapi.json"} == {*re.findall(r"`(?:POST|GET) (/\S+)`", page)}
    assert list(schema["components"]["schemas"]["GateSignal"]["properties"]) == list(
        ucwm.GateSignal.model_fields
    )


def test_users_rules_and_notes_are_served(shared_server):
    for text in ("A refund, please.", f"{LONG * 500} A refund, please."):
        signal = shared_server.post("/v1/gates", text=text, gates=["has_refund"])["has_refund"]
        assert [span["text"] for span in signal["evidence_spans"]] == ["refund"]
    assert shared_server.post("/v1/screen", text="Are returns free?")["source"] == "returns.md"
    assert [r["name"] for r in shared_server.client.get("/v1/rules").json() if not r["shipped"]] == [
        "has_refund"
    ]


def test_an_infinite_value_is_null_because_json_has_none(shared_server):
    proof = shared_server.post("/v1/explain", gate_id="has_refund", text="refund")["tree"]["children"][0]
    assert proof["bindings"]["ratio"] is None


def test_long_texts_do_not_hold_up_short_ones(server, engine):
    """If they shared a queue, no short one would get through."""
    text, expected, answered = LONG * 1500, as_json(engine.evaluate("2 + 2")), 0
    with ThreadPoolExecutor(4) as pool:
        long = [pool.submit(server.post, "/v1/gates", text=text) for _ in range(4)]
        while not any(each.done() for each in long):
            assert server.post("/v1/gates", text="2 + 2") == expected
            answered += 1
    assert answered >= 10
    assert [each.result() for each in long] == [as_json(engine.evaluate(text))] * 4
