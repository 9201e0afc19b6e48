import json

from hypothesis import given
from hypothesis import strategies as st

import ucwm
from ucwm.integrations.replies import restored

ANA = "ana@example.com"
ORIGINALS = {"[EMAIL_1]": ANA, "[NAME_1]": 'Bo "B" Li'}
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


def test_thinking_keeps_the_placeholders_that_its_signature_covers():
    thinking = {"type": "thinking", "thinking": "To [EMAIL_1]", "signature": "abc"}
    (reply,) = restored([[thinking, {"type": "text", "text": "[EMAIL_1]"}]], ucwm.Placeholders(ORIGINALS))
    assert reply == [thinking, {"type": "text", "text": ANA}]


def test_a_whole_text_that_is_repeated_loses_nothing_to_the_next():
    events = [{"type": "response.output_text.done", "text": "50% ["}] * 2
    assert list(restored(events, ucwm.Placeholders(ORIGINALS))) == events
