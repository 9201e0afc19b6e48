import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ucwm
from ucwm.integrations.payloads import hidden, restored

ANA, CARD = "ana@example.com", 4111111111111111
ORIGINALS = {"[EMAIL_1]": ANA, "[NAME_1]": 'Bo "B" Li'}


def hide(engine, payload):
    return hidden(payload, engine, None, ucwm.Placeholders())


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
    ],
)
def test_every_text_is_redacted_in_a_copy(engine, message):
    before = copy.deepcopy(message)
    assert json.dumps(hide(engine, message)) == json.dumps(before).replace(ANA, "[EMAIL_1]")
    assert message == before


def test_media_and_ids_stay(engine):
    parts = [
        {"type": "image_url", "image_url": {"url": "https://example.com/cat.png"}},
        {"type": "input_image", "image_url": "https://example.com/cat.png"},
        {"type": "image", "source": {"type": "base64", "data": str(CARD)}},
        {"type": "tool_result", "tool_use_id": str(CARD), "index": CARD},
    ]
    assert hide(engine, parts) == parts


def test_arguments_stay_json(engine):
    call = {"arguments": json.dumps({"body": f"Hello\n{ANA}", "card": CARD, "copies": 2})}
    assert json.loads(hide(engine, call)["arguments"]) == {
        "body": "Hello\n[EMAIL_1]",
        "card": "[CARD_1]",
        "copies": 2,
    }


def test_a_placeholder_that_a_later_message_spells_out_is_not_given_out(engine):
    assert hide(engine, [ANA, "What is [EMAIL_1]?"]) == ["[EMAIL_2]", "What is [EMAIL_1]?"]


def test_a_text_that_cannot_be_redacted_raises():
    with pytest.raises(ucwm.InputError, match="limit"):
        hide(ucwm.Engine(max_chars=10), ["short", ANA])


WORDS = st.lists(st.sampled_from([*ORIGINALS, "[", "[EMA", "]", "[EMAIL_2]", " x"]), max_size=6).map("".join)


@given(st.tuples(WORDS, WORDS), st.randoms())
def test_interleaved_streams_are_restored_however_they_are_cut(texts, random):
    placeholders = ucwm.Placeholders(ORIGINALS)
    left, chunks = [texts[0], texts[1], json.dumps(texts[0])], []
    while any(left):
        index, size = random.randrange(3), random.randint(0, 8)
        piece, left[index] = left[index][:size], left[index][size:]
        chunks.append({"choices": [{"index": index, "arguments" if index == 2 else "content": piece}]})
    out = [chunk["choices"][0] for chunk in restored(chunks, placeholders)]
    joined = ["".join(c.get("content", c.get("arguments")) for c in out if c["index"] == i) for i in range(3)]
    assert len(out) == len(chunks)
    assert [*joined[:2], json.loads(joined[2])] == [placeholders.restore(each) for each in (*texts, texts[0])]


def test_a_chunk_waits_only_for_what_may_be_a_placeholder():
    chunks = iter(["To ", "[EMA", "IL_1] now", "."])
    stream = restored(chunks, ucwm.Placeholders(ORIGINALS))
    assert [next(stream), next(stream), next(stream)] == ["To ", "", f"{ANA} now"]
    assert list(chunks) == ["."]
