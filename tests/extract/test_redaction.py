import asyncio
import pickle
import random

import pytest

import ucwm
from ucwm.extract.redaction import redacted


def span(text, words):
    return ucwm.Span(start=text.index(words), end=text.index(words) + len(words), text=words)


def test_any_extractor_or_gate_can_be_redacted(shop):
    assert shop.redact("Never 2 figs.", ["item", "has_logical_negation"]) == "[HAS_LOGICAL_NEGATION] [ITEM]."
    with pytest.raises(ucwm.InputError, match="unknown extractor or gate 'itemm'"):
        shop.redact("x", "itemm")


def test_overlaps_go_as_one_under_the_longest():
    text = "one two three four five"
    found = [("a", span(text, "one two")), ("b", span(text, "two three four")), ("c", span(text, "three"))]
    assert redacted(text, found) == "[B] five"


def test_placeholders_are_consistent_across_texts_and_never_clash(shop):
    names = ucwm.Placeholders()
    texts = ["A fig, [ITEM_1], an oak table, a fig", "The oak table or the desk lamp"]
    hidden = [shop.redact(text, "item", placeholders=names) for text in texts]
    assert hidden == ["A [ITEM_2], [ITEM_1], an [ITEM_3], a [ITEM_2]", "The [ITEM_3] or the [ITEM_4]"]
    later = pickle.loads(pickle.dumps(ucwm.Placeholders(names.originals)))
    assert [later.restore(text) for text in hidden] == texts


def test_a_stream_is_restored_however_it_is_cut():
    names = ucwm.Placeholders({"[EMAIL_1]": "[EMAIL_12]", "[EMAIL_12]": "b@x.org"})
    reply = "To [[EMAIL_1]], [EMAIL_12][EMAIL_2] and a[0] [EMAIL_1"
    rng = random.Random(0)

    async def gathered(chunks):
        async def source():
            for chunk in chunks:
                yield chunk

        return [piece async for piece in names.arestore_stream(source())]

    for _ in range(100):
        cuts = sorted(rng.sample(range(len(reply)), rng.randrange(len(reply))))
        chunks = [reply[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
        pieces = list(names.restore_stream(chunks))
        assert (
            "".join(pieces) == names.restore(reply) == "To [[EMAIL_12]], b@x.org[EMAIL_2] and a[0] [EMAIL_1"
        )
        assert asyncio.run(gathered(chunks)) == pieces


def test_a_stream_holds_back_only_what_may_be_a_placeholder():
    names = ucwm.Placeholders({"[EMAIL_1]": "a@x.org"})
    assert list(names.restore_stream(["a[0", "] is [EM", "AIL_1]", "!"])) == ["a[0", "] is ", "a@x.org", "!"]


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        ("sensitive[flag] <- [[true]];", "[BADGE] [EMAIL]"),
        ("sensitive[flag] <- [[false]];", "badge [EMAIL]"),
        ("sensitive[flag] := token['badge', _, _], flag = true;", "badge [EMAIL]"),
    ],
)
def test_an_extractor_that_declares_itself_sensitive_joins_the_defaults(write, declaration, expected):
    datalog = f"{declaration}\n?[confidence, from, to] := token['badge', from, to], confidence = 0.9;"
    folder = write({"rules_cozo/extract/badge.cozo": datalog, "translations/extract/badge.md": "# badge\n"})
    assert ucwm.Engine(folder).redact("badge ana@example.com") == expected
