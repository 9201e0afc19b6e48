import asyncio
import json
import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ucwm

ANA = "ana@example.com"
NAMES = ucwm.Placeholders({"[EMAIL_1]": ANA, "[BIRTH_DATE_1]": "3 May", "[ADDRESS_1]": '1 "A" Road\nLeeds'})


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
    ("reply", "expected"),
    [
        (r"I wrote to \[EMAIL_1\].", f"I wrote to {ANA}."),
        (r"[email_1] [EMAIL\_1] [Email 1] [ EMAIL-1 ] [**EMAIL_1**] 【EMAIL_1】", " ".join([ANA] * 6)),
        ("[Birth Date 1], /?on=%5BBIRTH_DATE_1%5D", "3 May, /?on=3%20May"),
        (r"C:\Users\[EMAIL_1]\notes", rf"C:\Users\{ANA}\notes"),
        (r"[EMAIL_10] [EMAIL] EMAIL_1 \[x\] 50%", r"[EMAIL_10] [EMAIL] EMAIL_1 \[x\] 50%"),
        ('{"to": "[ADDRESS_1]"}', json.dumps({"to": '1 "A" Road\nLeeds'})),
    ],
)
def test_an_altered_placeholder_is_restored(reply, expected):
    assert NAMES.restore(reply) == "".join(NAMES.restore_stream(reply)) == expected


PIECES = [
    "[",
    "]",
    "\\",
    "%",
    "5",
    "B",
    "%5D",
    "%5B",
    "EMAIL",
    "email",
    "_",
    "1",
    " ",
    "[EMAIL_1]",
    "EMAIL_1",
    "x",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12), st.integers(1, 5))
def test_a_stream_gives_what_the_whole_does(pieces, size):
    reply = "".join(pieces)
    chunks = [reply[at : at + size] for at in range(0, len(reply), size)]
    assert "".join(NAMES.restore_stream(chunks)) == NAMES.restore(reply)


def test_what_a_text_spells_in_another_form_is_not_given_out(engine):
    names = ucwm.Placeholders()
    assert engine.redact(f"row[email_1] = {ANA}", "email", placeholders=names) == "row[email_1] = [EMAIL_2]"
    assert names.restore("row[email_1]") == "row[email_1]"


def test_originals_the_wrong_way_round_are_not_quoted():
    with pytest.raises(ucwm.InputError, match="must be a placeholder") as raised:
        ucwm.Placeholders({ANA: "[EMAIL_1]"})
    assert ANA not in str(raised.value)
