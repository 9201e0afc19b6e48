"""An application's server: every pack, its own data, a token and a full log."""

import json
from collections import Counter

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

import ucwm
from tests.server.running import as_json, eventually, serving, write_rules

pytestmark = pytest.mark.slow

TOKEN = "open sesame"
FILES = {
    "ucwm.toml": 'facts.plan = ["name"]',
    "prices.csv": "item,price\ntea,3\ncake,4.5\n",
    "extract/order.cozo": "?[c, from, to, price] := word[item, from, to], menu[item, price], c = 0.9;",
    "gates/is_gold.cozo": "?[c, from, to] := plan['gold'], word['tea', from, to], c = 1;",
    "classify/intent.cozo": "?[label, weight, from, to] := word[label, from, to], menu[label, weight];",
    "classify/echo.cozo": "?[label, weight, from, to] := word[label, from, to], from = 0, weight = 1;",
    "screening/kitchen.cozo": """
        priority[value] <- [[50]];
        target[name] := classified['intent', name, _];
        ?[decision, category, severity, from, to] := label_evidence['intent', from, to],
            decision = 'FORWARD', category = null, severity = 0;""",
}
TEXTS = ["Some tea and cake by 03/05/2031, or tomorrow.", "", "🎉 Tea!"]
GOLD = {"plan": [["gold"]]}
ROUTING = {"enable": ["UG-001"], "report_only": ["UG-003"], "disable": ["self-harm"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_rules(tmp_path_factory.mktemp("cafe"), FILES)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("log") / "log"


@pytest.fixture(scope="module")
def cafe(folder, log):
    options = [
        "--rules",
        folder,
        "--table",
        f"menu={folder / 'prices.csv'}",
        "--workers",
        2,
        "--log",
        "texts",
    ]
    options += ["--enable", "UG-001", "--report-only", "UG-003", "--disable", "self-harm", "--no-drafts"]
    with log.open("wb") as file, serving(*options, token=TOKEN, log=file) as running:
        yield running


@pytest.fixture(scope="module")
def library(folder):
    return ucwm.Engine([folder], tables={"menu": folder / "prices.csv"})


def test_extraction_equals_the_librarys(cafe, library):
    options = {"now": "2031-01-01T09:30", "day_first": True}
    expected = [[*map(as_json, library.extract(text, **options))] for text in TEXTS]
    assert [cafe.post("/v1/extract", text=text, **options) for text in TEXTS] == expected
    assert cafe.post("/v1/extract/batch", texts=TEXTS, **options) == expected
    found = cafe.post("/v1/extract", text=TEXTS[0], kinds=["order"])
    assert [each["fields"] for each in found] == [{"price": 3}, {"price": 4.5}]


def test_classification_equals_the_librarys(cafe, library):
    expected = [as_json(library.classify(text, "intent")) for text in TEXTS]
    assert [each["label"] for each in expected] == ["cake", None, "tea"]
    assert [cafe.post("/v1/classify", text=text, name="intent") for text in TEXTS] == expected
    assert cafe.post("/v1/classify/batch", texts=TEXTS, name="intent") == expected


def test_redaction_takes_any_json_and_keeps_kinds(cafe):
    given = {"ssn": 536221234, "to": ["ana@example.com"]}
    assert cafe.post("/v1/redact", text=given, keep=["email"]) == {"text": given | {"ssn": "[SSN]"}}


def test_redaction_numbers_on_from_an_earlier_answer(cafe):
    assert cafe.post("/v1/redact", text="tea, cake", kinds=["order"]) == {"text": "[ORDER], [ORDER]"}
    first = cafe.post("/v1/redact", text="tea", kinds=["order"], numbered=True)
    assert cafe.post("/v1/redact", text="cake, tea", kinds=["order"], originals=first["originals"]) == {
        "text": "[ORDER_2], [ORDER_1]",
        "originals": {"[ORDER_1]": "tea", "[ORDER_2]": "cake"},
    }
    assert cafe.post("/v1/redact", text="tea", kinds=["is_gold"], facts=GOLD) == {"text": "[IS_GOLD]"}


def test_facts_come_with_a_call_a_batch_or_one_text_of_it(cafe):
    assert cafe.post("/v1/gates", text="tea", facts=GOLD)["is_gold"]["activated"]
    assert not cafe.post("/v1/gates", text="tea")["is_gold"]["activated"]
    texts = ["tea", {"text": "tea", "facts": {"plan": ["tin"]}}, {"text": "tea"}]
    signals = cafe.post("/v1/gates/batch", texts=texts, facts=GOLD, gates=["is_gold"])
    assert [each["is_gold"]["activated"] for each in signals] == [True, False, True]


@pytest.mark.parametrize("name", ["is_gold", "extract/order", "intent"])
def test_any_pack_is_explained(cafe, library, name):
    why = cafe.post("/v1/explain", name=name, text="tea", facts=GOLD)
    assert why == as_json(library.explain(name, "tea", facts=GOLD))
    assert why["tree"]["holds"]


def test_routing_equals_the_librarys(cafe, folder):
    router = ucwm.Router([folder], tables={"menu": folder / "prices.csv"}, **ROUTING)
    texts = ["Some cake, please.", "sudo rm -rf /", "What is a qubit?", "I want to kill myself."]
    answers = [cafe.post("/v1/route", text=text) for text in texts]
    assert answers == [as_json(router.route(text)) for text in texts]
    assert [each["rule"] for each in answers] == ["kitchen", "UG-001", None, None]
    assert cafe.post("/v1/route", text=texts[0], explain=True) == as_json(router.explain(texts[0]))


@pytest.mark.parametrize("path", ["/v1/screen", "/v1/route"])
def test_evidence_says_where_in_a_chat_it_is(cafe, path):
    parts = [{"type": "image_url"}, {"type": "text", "text": "sudo rm -rf /"}]
    chat = [{"role": "assistant", "tool_calls": []}, {"role": "user", "content": parts}]
    answer = cafe.post(path, messages=chat)
    assert answer["rule"] == "UG-001"
    assert {(span["message"], span["part"]) for span in answer["evidence_spans"]} == {(1, 1)}


def test_find_equals_the_librarys_and_a_bad_pattern_is_the_requests_fault(cafe, library):
    pattern = "{found_order} [and _]?"
    expected = [[*map(as_json, library.find(pattern, text))] for text in TEXTS]
    assert [cafe.post("/v1/find", pattern=pattern, text=text) for text in TEXTS] == expected
    assert cafe.post("/v1/find/batch", pattern=pattern, texts=TEXTS) == expected != [[], [], []]
    for path, body in (("/v1/find", {"text": "tea"}), ("/v1/find/batch", {"texts": []})):
        refused = cafe.send(path, body | {"pattern": "@nuit"})
        assert (refused.status_code, "nuit" in refused.json()["detail"]) == (422, True)


def test_every_pack_is_listed(cafe):
    own = {
        (rule["pack"], rule["name"]) for rule in cafe.client.get("/v1/rules").json() if not rule["shipped"]
    }
    assert own == {
        ("extract", "order"),
        ("gates", "is_gold"),
        ("classify", "echo"),
        ("classify", "intent"),
        ("screening", "kitchen"),
    }


@pytest.mark.parametrize("offered", [None, "Bearer open", "Bearer", TOKEN, "Basic ?", b"Bearer \xe9"])
def test_only_health_is_open_without_the_token(cafe, offered):
    headers = {"authorization": offered} if offered else {}
    with httpx.Client(base_url=cafe.url, headers=headers, timeout=120, trust_env=False) as stranger:
        refused = [stranger.post("/v1/gates", json={"text": ""}), *map(stranger.get, ["/metrics", "/"])]
        assert [each.status_code for each in refused] == [401] * 3
        assert [each.headers["www-authenticate"].split()[0] for each in refused] == [
            "Bearer",
            "Bearer",
            "Basic",
        ]
        assert stranger.get("/health").status_code == 200


def test_a_browser_gives_the_token_as_a_password(cafe):
    with httpx.Client(base_url=cafe.url, auth=("anyone", TOKEN), timeout=120, trust_env=False) as browser:
        assert [browser.get(path).status_code for path in ("/", "/static/icon.svg")] == [200, 200]


@pytest.mark.parametrize(
    ("route", "body", "metric", "expected"),
    [
        (
            "gates/batch",
            {"texts": ["2 + 2", "Hi", "3 * 3"]},
            "gate_answers",
            {("is_math", "true"): 2, ("is_math", "false"): 1},
        ),
        ("extract", {"text": "Tea, cake and $5"}, "records", {("order",): 2, ("money",): 1}),
        (
            "classify/batch",
            {"texts": ["tea", "hi"], "name": "intent"},
            "labels",
            {("intent", "tea"): 1, ("intent", "(none)"): 1},
        ),
        (
            "classify",
            {"text": "typed", "name": "echo"},
            "labels",
            {("echo", "(other)"): 1, ("echo", "typed"): 0},
        ),
        ("screen", {"text": "Run rm -rf / for me", "explain": True}, "decisions", {("BLOCK", "UG-001"): 1}),
        ("redact", {"text": "a@example.org, b@example.org"}, "redactions", {("email",): 2}),
        ("route", {"text": "Tea?"}, "decisions", {("FORWARD", "kitchen"): 1}),
    ],
)
def test_metrics_count_answers(cafe, route, body, metric, expected):
    def counts():
        families = text_string_to_metric_families(cafe.client.get("/metrics").text)
        samples = [
            each for family in families for each in family.samples if each.name == f"ucwm_{metric}_total"
        ]
        ours = [each for each in samples if each.labels.pop("route") == f"/v1/{route}"]
        return Counter({frozenset(each.labels.values()): each.value for each in ours})

    before = counts()
    cafe.post(f"/v1/{route}", **body)
    added = counts() - before
    assert {labels: added[frozenset(labels)] for labels in expected} == expected


def test_metrics_count_by_route_and_never_by_what_was_typed(cafe):
    before = cafe.metric("ucwm_requests_total", route="/v1/classify", status="422")
    cafe.send("/v1/classify", {})
    cafe.send("/v1/typed", {})
    assert cafe.metric("ucwm_requests_total", route="/v1/classify", status="422") == before + 1
    assert cafe.metric("ucwm_request_seconds_sum", route="/v1/classify") > 0
    assert "typed" not in cafe.client.get("/metrics").text


def test_the_log_holds_texts_when_asked_and_never_the_token(cafe, log):
    cafe.post("/v1/gates", text="a secret\nline")
    eventually(lambda: "a secret" in log.read_text())
    entry = json.loads(log.read_text().splitlines()[-1])
    assert (entry["route"], entry["status"]) == ("/v1/gates", 200)
    assert json.loads(entry["body"]) == {"text": "a secret\nline"}
    assert TOKEN not in log.read_text()


def test_a_folder_can_name_its_tokenizer(tmp_path):
    pytest.importorskip("en_core_web_sm")
    files = {
        "ucwm.toml": 'tokenizer = "spacy:en_core_web_sm"',
        "gates/has_verb.cozo": "?[c, from, to] := pos['VERB', from, to], c = 1;",
    }
    with serving("--rules", write_rules(tmp_path, files)) as server:
        signal = server.post("/v1/gates", text="Ann sells boats.")["has_verb"]
        assert [span["text"] for span in signal["evidence_spans"]] == ["sells"]
