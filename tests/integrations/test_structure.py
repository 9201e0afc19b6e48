import base64
import copy
import json

import pytest

import ucwm
from ucwm.integrations.structure import Request
from ucwm.jobs.runtime import runtime_of
from ucwm.redaction.redactor import Asked, Redactor

ANA, CARD = "ana@example.com", 4111111111111111


def hide(engine, payload):
    return Redactor(runtime_of(engine)).redact(
        Asked({"messages": payload}, ucwm.Placeholders(), place=Request())
    )["messages"]


@pytest.mark.parametrize(
    "message",
    [
        {"role": "system", "content": f"The customer is {ANA}"},
        {"role": "user", "content": ["Hello", ANA, {"type": "text", "text": ANA}]},
        {"role": "assistant", "refusal": ANA, "reasoning_content": ANA},
        {"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": ANA}]}]},
        {"role": "user", "content": [{"type": "document", "source": {"type": "text", "data": ANA}}]},
        {"role": "user", "content": [{"type": "file", "file": {"filename": f"from {ANA}"}}]},
        {"role": "user", "content": [{"type": "not_yet_invented", "words": {"deep": [ANA]}}]},
        {"role": "assistant", "content": [{"type": "tool_use", "input": {"id": ANA, ANA: {"url": ANA}}}]},
        {"role": "assistant", "tool_calls": [{"function": {"arguments": f'{{"cut short": "{ANA}'}}]},
        {"type": "function_call_output", "output": ANA},
        {"role": "tool", "content": "", "artifact": ANA, "signature": ANA, ANA: 1},
        {"role": "tool", "content": json.dumps({"id": ANA, "rows": [{"url": ANA, "note": f"a\n{ANA}"}]})},
        {"role": "tool", "content": [{"id": ANA, "data": ANA, "type": "customer", "role": ANA}]},
        {"type": "function_call_output", "output": {"customer_id": ANA, ANA: 1}},
        {
            "role": "user",
            "parts": [{"text": ANA}, {"functionResponse": {"name": "f", "response": {"id": ANA}}}],
        },
        {
            "role": "user",
            "content": [{"toolResult": {"toolUseId": "1", "content": [{"json": {"url": ANA}}]}}],
        },
        {"role": "assistant", "content": [{"type": "thinking", "thinking": ANA}]},
    ],
)
def test_every_text_is_redacted_in_a_copy(engine, message):
    before = copy.deepcopy(message)
    assert json.dumps(hide(engine, [message])[0]) == json.dumps(before).replace(ANA, "[EMAIL_1]")
    assert message == before


def test_media_and_ids_stay(engine):
    parts = [
        {"type": "image_url", "image_url": {"url": "https://example.com/cat.png"}},
        {"type": "input_image", "image_url": "https://example.com/cat.png"},
        {"type": "image", "source": {"type": "base64", "data": "iVBO" * 300_000}},
        {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "iVBO" * 300_000}},
        {"file_data": {"file_uri": "https://example.com/a.pdf", "mime_type": "application/pdf"}},
        {"type": "thinking", "thinking": "See https://example.com", "signature": "abc"},
        {"id": "msg_1"},
        {"type": "tool_result", "tool_use_id": str(CARD), "index": CARD},
    ]
    assert hide(engine, parts) == parts


def test_arguments_stay_json(engine):
    call = {
        "type": "function_call",
        "arguments": json.dumps({"body": f"Hello\n{ANA}", "card": CARD, "copies": 2}),
    }
    assert json.loads(hide(engine, [call])[0]["arguments"]) == {
        "body": "Hello\n[EMAIL_1]",
        "card": "[CARD_1]",
        "copies": 2,
    }


def test_a_placeholder_that_a_later_message_spells_out_is_not_given_out(engine):
    assert hide(engine, [ANA, "What is [EMAIL_1]?"]) == ["[EMAIL_2]", "What is [EMAIL_1]?"]


def test_a_text_that_cannot_be_redacted_raises():
    with pytest.raises(ucwm.InputError, match="limit"):
        hide(ucwm.Engine(max_chars=10), ["short", ANA])


def test_tools_keep_their_structure(engine):
    def tools(to):
        properties = {
            "pattern": {
                "type": "string",
                "description": f"Such as {to}",
                "pattern": "^https://example.com/.*$",
            },
            "password": {"type": "string", "description": "Of the account", "maxLength": CARD},
            "to": {"enum": ["Jordan", "Mark", "Sarah", to], "title": "Michael"},
        }
        schema = {"$schema": "https://json-schema.org/schema", "properties": properties, "required": ["to"]}
        return [
            {"type": "function", "function": {"name": "Sarah", "parameters": schema}},
            {"type": "web_search", "name": "search", "allowed_domains": ["www.example.com"]},
            {
                "type": "mcp",
                "server_url": "https://example.com/mcp",
                "headers": {"Authorization": "Bearer a1b2c3d4e5f6"},
            },
        ]

    asked = Asked({"tools": tools(ANA), "seed": CARD}, place=Request())
    assert Redactor(runtime_of(engine)).redact(asked) == {"tools": tools("[EMAIL]"), "seed": CARD}


def test_data_under_the_name_of_structure_is_redacted(engine):
    given = {"type": "function_call_output", "output": CARD, "parameters": {"ssn": 536221234}}
    assert hide(engine, [given]) == [given | {"output": "[CARD_1]", "parameters": {"ssn": "[SSN_1]"}}]


def test_a_text_file_and_a_speaker_are_redacted(engine):
    def chat(name, text):
        encoded = base64.b64encode(text.encode()).decode()
        parts = [{"type": "file", "file": {"file_data": encoded}}, {"inlineData": {"data": encoded}}]
        return [{"role": "user", "name": name, "content": parts}]

    assert hide(engine, chat(ANA, f"To {ANA}")) == chat("EMAIL_1", "To [EMAIL_1]")


def test_words_that_were_restored_stay_hidden_when_they_come_back(engine):
    chat = [
        {"role": "user", "content": "My SSN is 536221234"},
        {"role": "assistant", "content": "536221234, noted"},
    ]
    assert hide(engine, chat)[1]["content"] == "[SSN_1], noted"
