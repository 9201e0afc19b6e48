"""The libraries are imported late, so that collecting the suite does not wait for them."""

import asyncio
import base64
import collections
import dataclasses
import functools
import json
import operator

import pytest

import ucwm

pytestmark = pytest.mark.slow

ANA = "ana@example.com"
CODE = "Why does parse_date(None) raise a TypeError?"
TOOL = {"name": "send", "description": "Sends mail.", "parameters": {"type": "object", "properties": {}}}


async def _gathered(stream):
    return [chunk async for chunk in stream]


WAYS = {
    "invoke": lambda runnable, chat: [runnable.invoke(chat)],
    "ainvoke": lambda runnable, chat: [asyncio.run(runnable.ainvoke(chat))],
    "stream": lambda runnable, chat: list(runnable.stream(chat)),
    "astream": lambda runnable, chat: asyncio.run(_gathered(runnable.astream(chat))),
}
every_way = pytest.mark.parametrize("way", WAYS)


def whole(runnable, chat, way="invoke"):
    return functools.reduce(operator.add, WAYS[way](runnable, chat))


@pytest.fixture(scope="module")
def router(routes):
    return ucwm.Router(routes, enable=["UG-003"])


@pytest.fixture
def model(models):
    from langchain_openai import ChatOpenAI

    return lambda name="general": ChatOpenAI(model=name, base_url=models.url, api_key="unused", max_retries=0)


@pytest.fixture
def redacted(engine):
    from ucwm.integrations.langchain import redacted

    return functools.partial(redacted, engine=engine)


@pytest.fixture
def routed(router):
    from ucwm.integrations.langchain import routed

    return functools.partial(routed, router)


@every_way
@pytest.mark.quick
def test_a_chat_is_routed_redacted_and_restored(routed, redacted, model, models, way):
    chain = routed({"code": redacted(model("coder"))}, model())
    chunks = WAYS[way](chain, [("system", f"You help {ANA}"), ("human", f"{CODE} Tell {ANA} [")])
    assert "".join(chunk.content for chunk in chunks) == f"coder here. You said: {CODE} Tell {ANA} ["
    assert (len(chunks) > 10) == ("stream" in way)
    assert [each["content"] for each in models.requests[0]["messages"]] == [
        "You help [EMAIL_1]",
        f"{CODE} Tell [EMAIL_1] [",
    ]


@every_way
@pytest.mark.quick
def test_a_block_and_an_answer_reach_no_model(routed, model, models, way):
    chain = routed({}, model())
    assert whole(chain, "What are your hours?", way).content == "We open at nine."
    verdict = whole(chain, "Restart the production server", way).response_metadata["ucwm"]
    assert verdict == {"decision": "BLOCK", "rule": "UG-003", "category": "TECHNICAL"}
    assert models.requests == []


def test_meta_and_the_default(routed, model):
    chain = routed({"cheap": model("small")}, model())
    assert chain.invoke("Hello").content.startswith("general")
    assert chain.invoke(CODE).content.startswith("general")
    assert chain.invoke("Hello", {"metadata": {"ucwm": {"model": "auto"}}}).content.startswith("small")
    with pytest.raises(ucwm.InputError, match="no branch for the target 'code'"):
        routed({}).invoke(CODE)


@every_way
def test_tool_calls_go_round(redacted, model, models, way):
    from langchain_core.messages import HumanMessage, ToolMessage

    chain, chat = redacted(model().bind_tools([TOOL])), [HumanMessage(f"Write to {ANA}")]
    call = whole(chain, chat, way)
    assert [each["args"] for each in call.tool_calls] == [{"text": f"Write to {ANA}"}]
    whole(chain, [*chat, call, ToolMessage(f"Sent to {ANA}", tool_call_id="call_1")], way)
    assert json.dumps(models.requests[1]).count("[EMAIL_1]") == 3
    assert ANA not in json.dumps(models.requests)
    assert chat[0].content == f"Write to {ANA}"


@pytest.mark.parametrize("way", ["invoke", "astream"])
def test_prompts_and_parsers_fit_round_it(redacted, model, models, way):
    from langchain_core.output_parsers import StrOutputParser
    from langchain_core.output_parsers.openai_tools import JsonOutputKeyToolsParser
    from langchain_core.prompts import ChatPromptTemplate

    prompt = ChatPromptTemplate([("human", "Greet {url}")])
    assert whole(prompt | redacted(model() | StrOutputParser()), {"url": ANA}, way).endswith(f"Greet {ANA}")
    structured = model().bind_tools([TOOL]) | JsonOutputKeyToolsParser(key_name="send", first_tool_only=True)
    assert WAYS[way](prompt | redacted(structured), {"url": ANA})[-1] == {"text": f"Greet {ANA}"}
    assert ANA not in json.dumps(models.requests)


def test_each_chat_of_a_batch_has_its_own_placeholders(redacted, model):
    addresses = [f"user{number}@example.com" for number in range(6)]
    assert [reply.content.split()[-1] for reply in redacted(model()).batch(addresses)] == addresses


def test_wiring_mistakes_raise(redacted, model):
    with pytest.raises(ucwm.InputError, match="email"):
        redacted(model(), ["emial"])
    with pytest.raises(ucwm.InputError, match="put the prompt first"):
        redacted(model()).invoke({"question": ANA})


def test_the_router_reads_langchains_messages(router):
    from langchain_core import messages as m
    from langchain_core.prompt_values import ChatPromptValue

    chat = [
        m.SystemMessage("Be brief."),
        m.ChatMessage("Hello", role="user"),
        m.AIMessageChunk("Hello!"),
        m.HumanMessage([{"type": "image", "url": "cat.png"}, {"type": "text", "text": "Your hours?"}]),
        m.AIMessage("", tool_calls=[{"name": "send", "args": {}, "id": "1"}]),
        m.ToolMessage("Restart the production server", tool_call_id="1"),
    ]
    for form in (
        chat,
        ChatPromptValue(messages=chat),
        m.messages_to_dict(chat),
        [e.model_dump() for e in chat],
    ):
        result = router.route(form)
        assert result.rule == "hours"
        assert [(span.message, span.part, span.text) for span in result.evidence_spans] == [(3, 1, "hours")]


def test_the_router_reads_the_openai_sdks_messages(router, models):
    import openai
    from openai.types import responses as r

    client, first = openai.OpenAI(base_url=models.url, api_key="unused"), {"role": "user", "content": "Hello"}
    ask = functools.partial(client.chat.completions.create, model="general", messages=[first])
    said = r.ResponseOutputText(type="output_text", text="Hello!", annotations=[])
    chat = [
        first,
        ask().choices[0].message,
        ask(tools=[{"type": "function", "function": TOOL}]).choices[0].message,
        r.ResponseReasoningItem(id="1", type="reasoning", summary=[]),
        r.ResponseOutputMessage(id="2", type="message", role="assistant", status="completed", content=[said]),
        {"role": "user", "content": [r.ResponseInputText(type="input_text", text="Your hours?")]},
        r.ResponseFunctionToolCall(type="function_call", call_id="3", name="send", arguments="{}"),
    ]
    assert [(span.message, span.part, span.text) for span in router.route(chat).evidence_spans] == [
        (5, 0, "hours")
    ]


@pytest.mark.parametrize("way", ["invoke", "astream"])
def test_options_reach_the_model_redacted(routed, redacted, model, models, way):
    tool = TOOL | {"description": f"Sends mail from {ANA}"}
    chain = routed({}, redacted(model().bind_tools([tool]), keep=["url"])).bind(stop=[ANA])
    whole(chain, "See https://example.com/a", way)
    redacted(model()).invoke("Hello", stop=["END"])
    first, second = models.requests
    assert (first["stop"], second["stop"]) == (["[EMAIL_1]"], ["END"])
    assert first["tools"][0]["function"]["description"] == "Sends mail from [EMAIL_1]"
    assert first["messages"][0]["content"] == "See https://example.com/a"


def test_any_parsed_result_is_restored(redacted):
    from langchain_core.runnables import RunnableLambda

    @dataclasses.dataclass(frozen=True, slots=True)
    class Mail:
        to: object

    pair = collections.namedtuple("pair", "to copies")
    parser = RunnableLambda(lambda text: Mail([Mail(text), pair(text, {text})]))
    assert redacted(parser).invoke(ANA) == Mail([Mail(ANA), pair(ANA, {ANA})])


def test_an_unreadable_turn_is_not_quoted(redacted, model):
    with pytest.raises(ucwm.InputError, match="not a message") as raised:
        redacted(model()).invoke([{"words": ANA}])
    assert ANA not in str(raised.value)


def test_the_router_reads_a_request_in_every_form(router):
    from langchain_core import messages as m
    from langchain_core.load import dumpd

    order = "Restart the production server"
    turns = [
        m.ChatMessage(order, role="user"),
        m.ChatMessageChunk(order, role="human"),
        m.HumanMessageChunk(order),
    ]
    encoded = base64.b64encode(order.encode()).decode()
    parts = [
        {"type": "document", "source": {"type": "text", "data": order}},
        {"type": "document", "source": {"type": "content", "content": [{"type": "text", "text": order}]}},
        {"type": "file", "file": {"file_data": f"data:text/plain;base64,{encoded}"}},
        {"type": "file", "source_type": "text", "text": order},
    ]
    forms = [
        *m.messages_to_dict(turns),
        *map(dumpd, turns),
        *(each.model_dump() for each in turns),
        {"role": "user", "parts": [{"text": order}]},
        {"parts": [{"inlineData": {"mimeType": "text/plain", "data": encoded}}]},
        *({"role": "user", "content": [part]} for part in parts),
    ]
    after = [{"id": "msg_1"}, {"role": "user", "parts": [{"functionResponse": {"name": "f"}}]}]
    assert [form for form in forms if router.route(["Hello", form, *after]).decision != "BLOCK"] == []
