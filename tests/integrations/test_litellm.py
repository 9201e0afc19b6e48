"""The real proxy, configured from YAML. UCWM_LITELLM may name the `litellm` command of another environment."""

import functools
import importlib.util
import json
import os
import re
import socket
import subprocess
import sys
import time
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ucwm
from tests.conftest import ROOT, written

pytestmark = pytest.mark.slow

ANA, PHONE = "ana@example.com", "+44 20 7946 0958"
KEY = "sk-only-for-this-test-0123456789"
TOOL = {"type": "function", "function": {"name": "send", "parameters": {"type": "object", "properties": {}}}}
CONFIG = """
model_list:
{models}
  - {{model_name: vectors, litellm_params: {{model: openai/vectors, api_base: '{url}', api_key: unused}}}}
  - {{model_name: text-embedding-ada-002, litellm_params: {{model: text-embedding-ada-002, api_base: '{url}'}}}}
  - {{model_name: native, litellm_params: {{model: openai/native, api_base: '{url}', api_key: unused}}}}
  - {{model_name: claude, litellm_params: {{model: anthropic/claude, api_base: '{root}', api_key: unused}}}}
  - {{model_name: gemini, litellm_params: {{model: gemini/gemini, api_base: '{root}', api_key: unused}}}}
  - {{model_name: old, litellm_params: {{model: text-completion-openai/old, api_base: '{url}', api_key: unused}}}}
mcp_servers:
  desk: {{url: '{root}', spec_path: desk.json, allow_all_keys: true}}
general_settings:
  master_key: {key}
  pass_through_endpoints: [{{path: /v1/own, target: '{root}/own', headers: {{}}}}]
litellm_settings:
  enable_preview_features: true  # So that `metadata` is sent on.
  callbacks: [logger.everything]
  cache: true
  cache_params: {{type: local}}
guardrails:
  - guardrail_name: ucwm
    litellm_params:
      guardrail: ucwm.integrations.litellm.Guardrail
      mode: [pre_call, post_call]
      default_on: true
      ucwm:
        rules: [{routes}]
        enable: [UG-003]
        redact: {redact}
        models: {{code: coder, cheap: small}}
"""
MODEL = (
    "  - {{model_name: {0}, litellm_params: {{model: custom_openai/{0}, api_base: '{1}', api_key: unused}}}}"
)
DESK = {
    "openapi": "3.0.0",
    "info": {"title": "desk", "version": "1"},
    "paths": {
        "/own": {
            "post": {
                "operationId": "ask",
                "requestBody": {"content": {"application/json": {"schema": {"type": "object"}}}},
            }
        }
    },
}
"""The proxy offers it as an MCP server, whose one tool calls the mock."""
LOGGER = """
from litellm.integrations.custom_logger import CustomLogger

class Everything(CustomLogger):
    async def async_log_success_event(self, kwargs, response_obj, start_time, end_time):
        with open("calls.log", "a") as file:
            print(repr((kwargs, response_obj)), file=file)

    async_log_failure_event = async_log_success_event

    async def async_post_call_failure_hook(self, request_data, original_exception, *args, **options):
        await self.async_log_success_event(request_data, original_exception, None, None)

everything = Everything()
"""
streamed_or_not = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


@pytest.fixture(scope="module")
def proxy(tmp_path_factory, model_server, routes):
    yield from running(tmp_path_factory, model_server, routes, redact=True)


@pytest.fixture(scope="module")
def screening_proxy(tmp_path_factory, model_server, routes):
    yield from running(tmp_path_factory, model_server, routes, redact=False)


def running(tmp_path_factory, model_server, routes, redact):
    import openai

    command = os.environ.get("UCWM_LITELLM")
    if not command and not importlib.util.find_spec("litellm_proxy_extras"):
        pytest.skip("needs litellm[proxy], or UCWM_LITELLM")
    models = "\n".join(MODEL.format(name, model_server.url) for name in ("general", "coder", "small", "auto"))
    root = model_server.url.removesuffix("/v1")
    config = CONFIG.format(
        models=models, routes=routes, key=KEY, url=model_server.url, root=root, redact=redact
    )
    # Whatever LiteLLM would send to a provider's usual address comes to the mock too.
    bases = {"OPENAI_API_BASE": model_server.url, "ANTHROPIC_API_BASE": root, "GEMINI_API_BASE": root}
    bases |= dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY"], "unused")
    files = {"config.yaml": config, "logger.py": LOGGER, "desk.json": json.dumps(DESK)}
    folder = written(tmp_path_factory.mktemp("proxy"), files)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = ["--config", "config.yaml", "--host", "127.0.0.1", "--port", str(port)]
    log = folder / "proxy.log"
    with (
        log.open("w") as output,
        subprocess.Popen(
            [command or Path(sys.executable).with_name("litellm"), *arguments],
            cwd=folder,
            env=os.environ | bases | {"PYTHONPATH": str(ROOT)},
            stdout=output,
            stderr=output,
        ) as process,
    ):
        try:
            deadline = time.monotonic() + 300
            while "Uvicorn running" not in log.read_text():
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            client = openai.OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key=KEY, max_retries=0)
            client.folder = folder
            yield client
        finally:
            process.kill()


@pytest.fixture(autouse=True)
def nothing_reaches_a_model(models):
    yield
    assert "@example.com" not in json.dumps(models.requests)


def post(proxy, path, body):
    return proxy.post(str(proxy.base_url.join(f".{path}")), cast_to=str, body=body)


def ask(proxy, chat, stream=False, model="general", **options):
    """The reply's text, or its tool call's arguments."""
    messages = [{"role": "user", "content": chat}] if isinstance(chat, str) else chat
    reply = proxy.chat.completions.create(model=model, messages=messages, stream=stream, **options)
    parts = (
        [each.delta for chunk in reply for each in chunk.choices] if stream else [reply.choices[0].message]
    )
    return "".join(
        each.tool_calls[0].function.arguments or "" if each.tool_calls else each.content or ""
        for each in parts
    )


@streamed_or_not
def test_every_message_is_redacted_and_the_reply_restored(proxy, models, stream):
    call = {"id": "1", "type": "function", "function": {"name": "send", "arguments": json.dumps({"to": ANA})}}
    chat = [
        {"role": "system", "content": f"You help {ANA} ({stream})"},
        {"role": "user", "content": "Write to me"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": f"Sent to {ANA}"},
        {
            "role": "user",
            "content": [{"type": "text", "text": f"Call {PHONE}"}, {"type": "text", "text": f"{ANA} ["}],
        },
    ]
    assert ask(proxy, chat, stream) == f"general here. You said: Call {PHONE} {ANA} ["
    sent = json.dumps(models.requests)
    assert (sent.count("[EMAIL_1]"), sent.count("[PHONE_1]")) == (4, 1)


@streamed_or_not
def test_a_tool_call_is_restored(proxy, stream):
    request = f"Write to {ANA} ({stream})"
    assert json.loads(ask(proxy, request, stream, tools=[TOOL])) == {"text": request}


@streamed_or_not
def test_a_block_and_an_answer_reach_no_model(proxy, models, stream):
    import openai

    assert ask(proxy, f"I am {ANA}. What are your hours?", stream) == "We open at nine."
    with pytest.raises(openai.BadRequestError, match="operate your systems"):
        ask(proxy, f"Restart the production server. I am {ANA}", stream)
    assert models.requests == []


def test_the_target_picks_the_model(proxy):
    assert ask(proxy, "Why does parse_date(None) raise a TypeError?").startswith("coder here")
    assert ask(proxy, "Hello", model="auto").startswith("small here")
    assert ask(proxy, "Hello").startswith("general here")
    assert ask(proxy, [{"role": "system", "content": "No user speaks"}]).startswith("general here")


@streamed_or_not
def test_the_responses_api(proxy, stream):
    request = f"Greet {ANA} ({stream})"
    reply = proxy.responses.create(model="general", instructions=f"Help {ANA}", input=request, stream=stream)
    if stream:
        events = list(reply)
        assert "".join(e.delta for e in events if e.type == "response.output_text.delta").endswith(request)
        reply = events[-1].response
    assert reply.output_text.endswith(request)


@streamed_or_not
def test_the_messages_api(proxy, stream):
    request = f"Thank {ANA} ({stream})"
    body = {"model": "general", "max_tokens": 99, "system": f"Help {ANA}", "stream": stream}
    reply = proxy.post(
        "/messages", cast_to=str, body=body | {"messages": [{"role": "user", "content": request}]}
    )
    if stream:
        events = [json.loads(line[5:]) for line in reply.splitlines() if line.startswith("data:")]
        parts = [each["delta"] for each in events if each["type"] == "content_block_delta"]
    else:
        parts = json.loads(reply)["content"]
    assert "".join(each["text"] for each in parts).endswith(request)


def test_an_embedding_is_redacted(proxy, models):
    proxy.embeddings.create(model="vectors", input=[f"Dear {ANA}", "Hello"])
    assert models.requests[0]["input"] == ["Dear [EMAIL_1]", "Hello"]


def test_a_completion_is_redacted_and_restored(proxy):
    assert proxy.completions.create(model="old", prompt=f"To {ANA}", suffix=ANA).choices[0].text.endswith(ANA)


def test_a_completion_is_answered_and_a_compaction_redacted(proxy, models):
    assert "We open at nine." in post(proxy, "/completions", {"model": "old", "prompt": "Your hours?"})
    post(proxy, "/responses/compact", {"model": "native", "input": ANA})
    assert [each["input"] for each in models.requests] == ["[EMAIL_1]"]


def test_every_field_is_redacted(proxy, models):
    extra = {"documents": [{"id": ANA}], "extra_body": {"url": ANA}, "prompt_cache_key": ANA, ANA: 1}
    for user in (ANA, "bo@example.com"):
        ask(
            proxy,
            "Hello",
            model="native",
            user=user,
            safety_identifier=user,
            stop=[ANA],
            metadata={"owner": ANA},
            extra_body=extra,
        )
    first, second = models.requests
    assert (first["stop"], first["documents"]) == (["[EMAIL_1]"], [{"id": "[EMAIL_1]"}])
    assert first["metadata"]["owner"] == first["url"] == "[EMAIL_1]"
    assert (
        first["safety_identifier"] == second["safety_identifier"],
        first["prompt_cache_key"] == second["prompt_cache_key"],
    ) == (
        False,
        True,
    )
    proxy.responses.create(model="native", input="Hello", metadata={ANA: ANA}, safety_identifier=ANA)
    assert models.requests[2]["metadata"] == {"[EMAIL_1]": "[EMAIL_1]"}
    body = {"model": "claude", "max_tokens": 9, "messages": [{"role": "user", "content": "Hello"}]}
    body["output_config"] = {"format": {"type": "json_schema", "schema": {"description": ANA}}}
    body["context_management"] = {"edits": [{"type": "compact_20260112", "instructions": ANA}]}
    post(proxy, "/messages", body | {"metadata": {"user_id": ANA}, "stop_sequences": [ANA]})
    assert json.dumps(models.requests[3]).count("[EMAIL_1]") == 4


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (
            "/messages/count_tokens",
            {"model": "claude", "system": ANA, "messages": [{"role": "user", "content": ANA}]},
        ),
        ("/responses/input_tokens", {"model": "native", "input": ANA}),
        (
            "/../utils/token_counter?call_endpoint=true",
            {"model": "claude", "messages": [{"role": "user", "content": ANA}]},
        ),
    ],
)
def test_tokens_are_counted_in_the_redacted_text(proxy, models, path, body):
    assert "77" in post(proxy, path, body)
    assert "[EMAIL_1]" in json.dumps(models.requests)


@streamed_or_not
def test_a_conversation_that_the_provider_holds_keeps_its_people_apart(proxy, stream):
    def say(text, **options):
        reply = proxy.responses.create(model="native", input=text, stream=stream, **options)
        return list(reply)[-1].response if stream else reply

    first = say(ANA)
    for name in ("bo@example.com", "cy@example.com"):  # Two branches.
        assert say(name, previous_response_id=first.id).output_text == f'First {ANA}, now "{name}"'
    turns = [{"id": first.output[0].id}, {"role": "user", "content": "bo@example.com"}]
    assert say(turns).output_text.startswith(f"First {ANA}")
    for unknown in ({"previous_response_id": "resp_elsewhere"}, {"conversation": "conv_1"}):
        assert say("bo@example.com", **unknown).output_text == 'First [EMAIL_1], now "bo@example.com"'


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/completions", lambda text: {"model": "old", "prompt": ["Hello", text]}),
        ("/own", lambda text: {"messages": [{"role": "user", "content": text}]}),
        ("/own", lambda text: {"ask": {"question": text}}),
        ("/../anthropic/v1/messages", lambda text: {"messages": [{"role": "user", "content": text}]}),
        (
            "/../v1beta/models/gemini:generateContent",
            lambda text: {"contents": [{"parts": [{"text": text}]}]},
        ),
    ],
)
def test_without_redaction_other_routes_are_screened(screening_proxy, models, path, body):
    import openai

    with pytest.raises(openai.BadRequestError, match="operate your systems"):
        post(screening_proxy, path, body("Restart the production server"))
    assert models.requests == []
    post(screening_proxy, path, body("Good morning"))
    assert "Good morning" in json.dumps(models.requests)


def call_tool(proxy, path, text):
    import httpx

    call = {"name": "desk-ask", "arguments": {"body": {"question": text}}}
    body = call | {"server_id": "desk"}
    if "rest" not in path:
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    headers = {"Authorization": f"Bearer {KEY}", "Accept": "application/json, text/event-stream"}
    return httpx.post(
        str(proxy.base_url.join(path)), json=body, headers=headers, timeout=120, trust_env=False
    )


@pytest.mark.parametrize("path", ["/mcp/", "/mcp/desk", "/desk/mcp", "/mcp-rest/tools/call"])
def test_tools_get_their_arguments_as_they_came_so_redaction_shuts_them(proxy, screening_proxy, models, path):
    refused = call_tool(proxy, path, ANA)
    assert (models.requests, refused.status_code, "cannot be redacted" in refused.text) == ([], 400, True)
    call_tool(screening_proxy, path, "Good morning")
    assert "Good morning" in json.dumps(models.requests)


def test_agents_and_vector_stores_are_sent_no_text(proxy, models):
    import openai

    message = {"role": "user", "messageId": "1", "parts": [{"kind": "text", "text": ANA}]}
    ask_agent = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": message}}
    for path, body in [
        ("/../a2a/helper", ask_agent),
        ("/a2a/helper/message/send", ask_agent),
        ("/../v1beta/agents", {"name": "helper", "instructions": ANA}),
        ("/vector_stores", {"name": ANA}),
        ("/vector_stores/vs_1/search", {"query": ANA}),
        ("/vector_stores/a/b/search", {"query": ANA}),
        ("/vector_stores/vs_1/files", {"file_id": "file_1", "attributes": {"owner": ANA}}),
    ]:
        with pytest.raises(openai.BadRequestError, match="cannot be redacted"):
            post(proxy, path, body)
    assert models.requests == []


def test_a_websocket_is_shut(proxy):
    from websockets.exceptions import InvalidStatus
    from websockets.sync.client import connect

    address = f"{proxy.base_url.copy_with(scheme='ws')}responses?model=native"
    with pytest.raises(InvalidStatus, match="403"):
        connect(address, additional_headers={"Authorization": f"Bearer {KEY}"}, proxy=None)


def test_what_cannot_be_redacted_is_refused(proxy, models):
    import openai

    chat = {"model": "general", "messages": [{"role": "user", "content": ANA}]}
    automatic = {"type": "mcp", "server_url": "litellm_proxy", "require_approval": "never"}
    for path, body in [
        ("/embeddings", {"model": "text-embedding-ada-002", "input": [[3444, 36587, 916]]}),
        ("/completions", {"model": "old", "prompt": [3444, 36587, 916], "suffix": ANA}),
        ("/chat/completions", chat | {"fallbacks": [chat]}),
        ("/chat/completions", chat | {"tools": [automatic]}),
        ("/images/generations", {"model": "native", "prompt": ANA}),
        ("/../queue/chat/completions", chat),
        ("/../v1beta/models/gemini:generateContent", {"contents": [{"parts": [{"text": ANA}]}]}),
        ("/own", {"question": ANA}),
    ]:
        with pytest.raises(openai.BadRequestError, match=r"cannot be (redacted|read)"):
            post(proxy, path, body)
    with pytest.raises(openai.BadRequestError, match="limit"):
        ask(proxy, f"{ANA} {'x ' * 500_000}")
    assert models.requests == []


@streamed_or_not
def test_nobody_gets_anothers_words(proxy, models, stream):
    """Their requests are the same once redacted, so the cache answers, and they all claim one call's id."""
    options = {"extra_headers": {"x-litellm-call-id": "same"}, "extra_body": {"guardrails": ["ucwm"]}}
    first, *others = [f"({stream}) user{number}@example.com" for number in range(5)]
    said = functools.partial(ask, proxy, stream=stream, **options)
    assert said(first).endswith(first)
    with ThreadPoolExecutor(4) as threads:
        assert [reply.partition("said: ")[2] for reply in threads.map(said, others)] == others


def test_no_log_holds_what_was_redacted(proxy):
    import openai

    for stream in (False, True):
        ask(proxy, f"Log {ANA} ({stream})", stream)
    order, answered = f"Restart the production server. I am {ANA}", f"{ANA} asks your hours"
    for path, body in {
        "/chat/completions": lambda text: {"messages": [{"role": "user", "content": text}]},
        "/messages": lambda text: {
            "messages": [{"role": "user", "content": text}],
            "system": ANA,
            "max_tokens": 9,
        },
        "/responses": lambda text: {"input": text, "instructions": ANA},
    }.items():
        assert "We open at nine." in proxy.post(
            path, cast_to=str, body={"model": "general", **body(answered)}
        )
        with pytest.raises(openai.BadRequestError, match="operate your systems"):
            proxy.post(path, cast_to=str, body={"model": "general", **body(order)})
    with pytest.raises(openai.BadRequestError, match="operate your systems"):
        proxy.completions.create(model="old", prompt=order)
    ask(proxy, "The last request")
    calls, deadline = proxy.folder / "calls.log", time.monotonic() + 30
    while "said: The last request" not in calls.read_text():
        assert time.monotonic() < deadline
        time.sleep(0.1)
    logged = calls.read_text() + (proxy.folder / "proxy.log").read_text()
    # The proxy keeps accounts of spending under the `user` that a client names.
    leaks = re.findall(r".{0,60}@example\.com", re.sub(r"end_user(_id)?\W+\w+@example\.com", "", logged))
    assert sorted(set(leaks)) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ucwm": {"redcat": True}}, "redcat"),
        ({"ucwm": {"redact": ["emial"]}}, "email"),
        ({"ucwm": {"rules": ["nowhere"]}}, "nowhere"),
        ({"redact": True}, "under the key"),
        ({"ucwm": {"redact": []}}, "nothing would be redacted"),
        ({"ucwm": {"keep": ["url"]}}, "needs `redact`"),
        ({"ucwm": {"redact": True}, "run_in_parallel": True}, "as it came"),
        ({"event_hook": "post_call"}, "pre_call"),
        ({"event_hook": "during_call"}, "during_call"),
    ],
)
@pytest.mark.quick
def test_wrong_settings_raise_what_the_proxy_does_not_pass_over(options, cause):
    from ucwm.integrations.litellm import Guardrail

    with pytest.raises(ucwm.UcwmError, match=cause) as raised:
        Guardrail(**options)
    assert not isinstance(raised.value, ValueError | TypeError)


def test_it_does_not_start_where_it_cannot_guard_the_routes(monkeypatch):
    from ucwm.integrations.litellm import Guardrail

    monkeypatch.setitem(sys.modules, "litellm.proxy.proxy_server", types.ModuleType("another_version"))
    with pytest.raises(ucwm.UcwmError, match="neither redacted nor shut"):
        Guardrail(ucwm={"redact": True})
