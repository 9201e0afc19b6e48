"""`ucwm mcp` in a process of its own, through the SDK's client."""

import json
import os
import subprocess
import sys

import pytest

from tests.conftest import written

pytestmark = pytest.mark.slow

COMMAND = [sys.executable, "-m", "ucwm", "mcp"]
ENDLESS = "n[x] := x = 0;\nn[y] := n[x], y = x + 1;\n?[confidence, from, to] := n[x], x < 0, confidence = 0.9, from = 0, to = 1;"  # noqa: E501
FILES = {
    "rules_cozo/classify/desk.cozo": "?[label, weight, from, to] := token['invoice', from, to], label = 'billing', weight = 2;",  # noqa: E501
    "translations/classify/desk.md": "# desk\n",
}


class Agent:
    def __init__(self, portal, client, noise):
        self.portal, self.client, self.noise = portal, client, noise

    def __call__(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        assert self.noise == []
        return result.structured_content

    def refused(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error
        return result.content[0].text


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    from anyio.from_thread import start_blocking_portal
    from mcp import Client, StdioServerParameters

    folder, noise = written(tmp_path_factory.mktemp("mcp"), FILES), []

    async def hear(message):
        """A line that is not the protocol's comes here, as an exception."""
        noise.extend([message] * isinstance(message, Exception))

    options = ["--rules", str(folder), "--ledger", str(folder), "--time-limit", "6"]
    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], *options], env=dict(os.environ))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, message_handler=hear)) as client,
    ):
        yield Agent(portal, client, noise)


def test_only_the_ledger_is_written_to(agent):
    tools = agent.portal.call(agent.client.list_tools).tools
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["claims"]
    assert all(tool.description for tool in tools)
    assert agent("list_rules")["classifiers"] == ["desk"]
    assert agent("show_rule", name="desk")["datalog"] == FILES["rules_cozo/classify/desk.cozo"]


@pytest.mark.quick
def test_the_answers_are_the_engines(agent, engine):
    text = "Ana gave Bo $5 for the invoice, because it is due tomorrow"
    fired = agent("run_gates", text=text)["fired"]
    assert {each["gate_id"]: each["confidence"] for each in fired} == engine.evaluate(text).activated != {}
    records = agent("extract", text=text, kinds=["money", "date"], now="2031-05-03")["records"]
    assert [(each["span"]["text"], each["fields"]["value"]) for each in records] == [
        ("$5", 5),
        ("tomorrow", "2031-05-04"),
    ]
    assert agent("classify", text=text, name="desk")["label"] == "billing"
    assert ["Ana", 0, 1] in agent("text_facts", text=text)["token"]


def test_a_misspelt_argument_is_refused(agent):
    assert "did you mean `kinds`?" in agent.refused("extract", text="$5", kind=["money"])
    assert "did you mean `gates`?" in agent.refused("run_gates", text="$5", gate="is_math")
    assert "`list_rules` has no argument `pack`; it takes none" in agent.refused("list_rules", pack="gates")
    tools = agent.portal.call(agent.client.list_tools).tools
    assert {tool.input_schema["additionalProperties"] for tool in tools} == {False}


def test_find_gives_matches_and_is_held_to_the_limits(agent):
    (match,) = agent("find", pattern='order "#"? {value}', text="See order #12.")["matches"]
    assert (match["span"]["text"], match["captures"]) == ("order #12", [12])
    assert "^" in agent.refused("find", pattern="order (", text="")
    assert "passed the" in agent.refused("find", pattern="[_ ~60] [_ ~60] [_ ~60]", text="so " * 3000)


def test_a_text_that_looks_like_json_stays_text(agent):
    records = agent("extract", text='["ana@example.com"]', kinds=["email"])["records"]
    assert records[0]["span"] == {"start": 2, "end": 17, "text": "ana@example.com"}


def test_an_explanation_is_brief_unless_more_is_asked_for(agent, engine):
    question = {"name": "has_logical_negation", "text": "It is not red"}
    assert agent("explain", **question) == {"brief": engine.explain(*question.values()).brief}
    full = agent("explain", **question, full=True)
    assert list(full) == ["brief", "changes", "steps"]
    assert "“not”" in full["steps"]


@pytest.mark.quick
def test_bad_arguments_are_explained(agent):
    assert "is_code" in agent.refused("run_gates", text="Hello", gates=["is_cod"])
    assert "text" in agent.refused("extract")
    assert "pattern" in agent.refused("new_rule", name="../up")
    assert "translation" in agent.refused("check_rule", draft={"datalog": "", "translation": ""})
    assert "title" in agent.refused("check_rule", draft={"datalog": "", "translation": "Untitled."})


def test_a_draft_is_checked_tested_and_tried(agent):
    draft = agent("new_rule", name="has_refund")
    report = agent("check_rule", draft=draft)
    assert (report["ok"], report["problems"], report["tests"][0]["examples"] > 1) == (True, [], True)
    assert agent("run_gates", text="A refund, please", gates=["has_refund"], draft=draft)["silent"] == []
    assert "has_refund" not in agent("run_gates", text="Hello")["silent"]

    wrong = draft["translation"].replace("## Fires\n\n", '## Fires\n\n- "Nice weather"\n')
    report = agent("check_rule", draft=draft | {"translation": wrong})
    assert not report["ok"]
    assert [bool(each["explanation"]) for each in report["tests"][0]["failures"]] == [True]


@pytest.mark.parametrize(
    ("datalog", "said"),
    [("?[confidence, from, to] := tokn[_, from, to], confidence = 1;", "token"), ("?[", "syntax")],
)
def test_a_draft_that_does_not_load_is_reported(agent, datalog, said):
    draft = {"datalog": datalog, "translation": "# broken\n"}
    report = agent("check_rule", draft=draft)
    assert (report["ok"], report["tests"]) == (False, [])
    assert said in json.dumps(report["problems"])
    assert said in agent.refused("run_gates", text="Hello", draft=draft)


def test_a_rule_that_never_ends_is_stopped_and_the_server_goes_on(agent):
    draft = {"datalog": ENDLESS, "translation": '# endless\n\n## Fires\n\n- "Hello"\n'}
    assert "time limit of 6 seconds" in agent.refused("run_gates", text="Hello", draft=draft)
    assert "limit" in [each["code"] for each in agent("check_rule", draft=draft)["problems"]]
    assert agent("classify", text="My invoice", name="desk")["label"] == "billing"


def test_a_draft_brings_its_tables(agent):
    draft = agent("new_rule", name="topic", pack="classify")
    assert agent("check_rule", draft=draft)["ok"]
    draft["tables"]["topic_cues"] += "pets,kitten,,\n"
    assert agent("classify", text="Two kittens", name="topic", draft=draft)["label"] == "pets"
    assert "../up" in agent.refused("check_rule", draft=draft | {"tables": {"../up": "a\n1\n"}})


def test_the_ledger(agent):
    def dont(*arguments):
        return agent("claims", arguments=arguments)

    assert "conclude" in dont("--help")["help"]
    dont("init")
    claim = dont("conclude", "The cache is stale")["data"]["id"]
    assert "reason-required" in agent.refused("claims", arguments=["trust", claim])
    assert dont("dismiss", claim, "--evidence", "https://example.org/log")["data"]["status"] == "verified"
    assert "llm:mcp" in json.dumps(dont("show", claim, "--history"))
    for arguments in (
        ["conclude", "Mine", "--author", "human:ana"],
        ["--rules", "elsewhere", "list"],
        ["restore", "backup.jsonl"],
        ["import", "obo", "terms.obo"],
        ["rules", "add", "mine.cozo"],
    ):
        assert "command line alone" in agent.refused("claims", arguments=arguments)


def test_rules_that_do_not_load_end_the_command(write):
    folder = write({"rules_cozo/gates/bad.cozo": "?[", "translations/gates/bad.md": "# bad\n"})
    done = subprocess.run([*COMMAND, "--rules", folder], input="", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "bad.cozo" in done.stderr


def test_a_signal_ends_it_while_it_waits_for_input():
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        print(json.dumps(request), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "ucwm"
        server.terminate()
        server.wait(10)
        assert server.stdout.read() == ""  # It closes only when the worker has gone too.
