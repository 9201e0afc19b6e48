"""Words as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.tables import matches, read
from ucwm.text.typos import Speller


@pytest.mark.parametrize(
    ("entry", "same", "other"),
    [
        ("can't", "can't|cant|cannot|can not|Can’t", "can|canto"),
        ("cant pay", "can't pay|cannot pay", "can pay"),
        ("will not", "won't|wont", "will"),
        ("do not want", "don't want|dont want|didn't want|doesnt want|do not wanted", "do want"),
        ("do want", "did want", "dont want|don't want"),
        ("you will regret", "you'll regret|youll regret", "you regret"),
        ("you'll regret", "you will regret|youll regret", "you would regret"),
        ("you are not", "you're not|youre not|you aren't|you arent", "your not"),
        ("mean to", "meant to", "men to"),
        ("burn", "burnt", "burp"),
        ("i am", "I'm|im", "i|am"),
        ("we will see", "we'll see", "well see"),
        ("we're going", "we are going", "were going"),
        ("it's", "it is|it's", "its|it has"),
        ("i'll", "I will", "ill"),
        ("i will sue", "ill sue|I'll sue", "i sue"),
        ("it's been", "it has been|its been", "it is been"),
        ("it has a", "it has a", "it's a"),
        ("card is lost", "card's lost", "cards lost"),
        ("not work", "isn't working|doesnt work|not working", "is working"),
        ("going to leave", "gonna leave", "gonna"),
        ("driver's licence", "drivers licence|driver’s licence", "driver licence"),
        ("one's", "one's", "ones"),
        ("McDonald's", "mcdonalds", "mcdonald"),
        ("O'Brien", "obrien", "brien"),
        ("café", "cafe|CAFÉ|cafes|cafés", "caff"),
        ("naive", "naïve", "nave"),
        ("łódź", "Lodz", "lods"),
        ("мой", "мой", "мои"),
        ("credit card", "credit-card|credit‑cards|credit\r\ncard", "credit - card|credit--card|credit- card"),
        ("credit card", "credit \n card", "credit\n\ncard|credit\r\n \r\ncard"),
        ("credit-card", "credit card|credit-card", "credit"),
        ("state of the art", "state-of-the-art", "state-of-art"),
        ("to-do", "to-do", "to do"),
    ],
)
def test_one_entry_matches_each_way_to_write_it(entry, same, other):
    table = f'a.words = ["{entry}"]'
    assert [text for text in same.split("|") if text not in matches(text, table)] == []
    assert [text for text in other.split("|") if matches(text, table)] == []


def test_a_phrase_may_start_at_a_clitic():
    assert matches("I'd like it. It's broken", "a.exact = ['would like', 'is broken']") == [
        "'d like",
        "'s broken",
    ]


def test_a_literal_class_keeps_spellings_apart():
    table = (
        """[a]\nliteral = true\nwords = ["résumé", "expose", "can't", "log in"]\n[b]\nwords = ["resume"]"""
    )
    text = "Résumés resume exposé exposed cant cannot can’t log-in logged in"
    assert matches(text, table) == ["Résumés", "exposed", "can’t", "logged in"]


def test_accents_that_tell_two_words_apart_count_in_other_languages():
    assert matches("si sí cancion", "a.exact = ['sí', 'canción']", language="es") == ["sí", "cancion"]


def test_removing_an_entry_removes_each_spelling():
    shipped = """[a]\npublic = true\nexact = ["do not", "café", "credit-card", "fig"]"""
    users = """a.remove = ["don't", "cafe", "credit card"]"""
    assert matches("do not dont café credit-card fig", shipped, users) == ["fig"]


FUZZY = """
a = { fuzzy = true, words = ["refund", "card", "fee", "bank transfer", "zorbex", "zorbax", "trial"] }
b = { words = ["refund"] }
c = { include = ["a", "b"] }
"""


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        *((typo, "refund") for typo in ("refnud", "erfund", "refun", "refuund", "Refumd", "refudned")),
        ("crad", "card"),
        ("crads", "card"),
        ("bank trasnfers", "bank transfer"),
        ("bnak-transfer", "bank transfer"),
        ("refunds", None),
        ("zorbax", None),
    ],
)
def test_a_fuzzy_class_forgives_a_typo_and_says_of_what(text, entry):
    facts = read(text, FUZZY)
    ((start, end),) = set(facts.rows("keyword:a"))
    assert [facts.forgiven("keyword", (name, start, end)) for name in "ac"] == [entry, entry]
    assert bool(facts.rows("keyword:b")) == (text == "refunds")


@pytest.mark.parametrize("text", ["refnudd", "efe", "carb", "cvrd", "trail", "refuse"])
def test_two_typos_a_short_word_and_a_real_word_are_not_forgiven(text):
    assert matches(text, FUZZY) == []


@given(st.text("abc", min_size=4, max_size=8), st.sets(st.text("abc", min_size=5, max_size=8)))
def test_the_speller_finds_every_word_one_edit_away(typed, others):
    cuts = [(typed[:i], typed[i:]) for i in range(len(typed) + 1)]
    edits = {a + x + b[n:] for a, b in cuts for x in ("", *"abc") for n in (0, 1)}
    edits |= {a + b[1::-1] + b[2:] for a, b in cuts}
    edits = {word for word in edits if len(word) >= 5}
    assert Speller(edits | others).near(typed) == sorted(edits - {typed})
