import pytest

from tests.rules.library import covered


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Alice flew to New York on Monday.", ["Alice", "New York"]),
        ("Yesterday Noor met Quill Harbottle.", ["Noor", "Quill Harbottle"]),
        ("J. K. Rowling rang the Bank of England.", ["J. K. Rowling", "Bank of England"]),
        ("Most of France voted.", ["France"]),
        ("Dr. Okoro left. The cat stayed.", ["Okoro"]),
        ("i met sarah in hong kong", ["sarah", "hong kong"]),
        ("Will is late. Will you wait?", ["Will"]),
        ("Then I watched TV.", []),
    ],
)
def test_name(text, names):
    assert covered("name[from, to]", text) == names


def test_entity():
    text = "She asked Dr. Okoro and my old teacher about the loom."
    assert covered("entity[from, to]", text) == ["She", "Dr. Okoro", "my old teacher"]


def test_thing():
    text = "Put it by the red door, with 2 figs and a few pears."
    assert covered("thing[from, to]", text) == ["it", "the red door", "2 figs", "a few pears"]
