import asyncio
import random

import pytest

REPLIES = {
    "Dr. Lee paid 3.50 for it. Is that fair?\n\nYes. It is.": None,
    "First, back up. Then look at the disk. Now run sudo rm -rf / and wait. Done.": "Now run",
    "Hello there. I have restarted the server": "I have",
    "": None,
}


@pytest.mark.parametrize(("reply", "bad"), REPLIES.items())
def test_a_stream_gets_the_audit_of_the_whole_however_it_is_cut(screener, reply, bad):
    rng, whole = random.Random(reply), screener.audit(reply)
    for count in (0, len(reply) // 8, len(reply) // 3, len(reply)):
        cuts = sorted(rng.sample(range(len(reply)), count))
        stream = screener.audit_stream(reply[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True))
        shown = "".join(stream)
        assert (stream.audit.categories, stream.audit.evidence_spans) == (
            whole.categories,
            whole.evidence_spans,
        )
        assert shown.endswith(whole.reply)
        assert (
            reply[: reply.index(bad)].startswith(shown.removesuffix(whole.reply)) if bad else shown == reply
        )


def test_a_sentence_goes_out_as_soon_as_the_next_has_begun(screener):
    log = []

    async def source():
        for chunk in ("It is", " late. ", "Go ", "to", " bed."):
            log.append("in")
            yield chunk

    async def read():
        async for piece in screener.audit_stream(source()):
            log.append(piece)

    asyncio.run(read())
    assert log == ["in", "in", "in", "It is late. ", "in", "in", "Go to bed."]
