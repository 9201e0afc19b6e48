import pytest

from tests.rules.library import covered


@pytest.mark.parametrize(
    ("text", "objects"),
    [
        ("Restart the old mail server now.", ["the old mail server"]),
        ("Write me a short poem about rain.", ["me", "a short poem"]),
        ("Shut down my sister's laptop, please.", ["my sister's laptop"]),
        ("Delete user-generated files\nThanks", ["user-generated files"]),
        ("Explain it.", ["it"]),
        ("Go to bed.", []),
    ],
)
def test_object_after(text, objects):
    assert covered("first_word[verb], at = verb + 1, object_after[at, from, to]", text) == objects


def test_a_noun_phrase_stops_at_its_verb():
    assert covered("first_word[from], noun_phrase[from, to]", "The old server crashed.") == ["The old server"]


@pytest.mark.parametrize(
    ("role", "numerals"), [("date", ["3", "1987"]), ("identifier", ["12"]), ("amount", ["1500", "40"])]
)
def test_numeral_role(role, numerals):
    text = "On 3 May 1987, room 12 held 1500 chairs at $40 each."
    assert covered(f"numeral_role['{role}', from, to]", text) == numerals


@pytest.mark.parametrize(
    ("text", "personal"),
    [("Could you restart it?", True), ("How do you feel?", True), ("How do you restart a router?", False)],
)
def test_personal_you(text, personal):
    assert bool(covered("personal_you[from, to]", text)) == personal
