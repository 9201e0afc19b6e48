import pytest

from tests.rules.library import covered


@pytest.mark.parametrize("marks", ['""', "''", "“”", "\u2018\u2019", "«»", "「」"])
def test_any_marks(marks):
    assert covered("quotation[from, to]", f"She said {marks[0]}don't go{marks[1]} twice.") == ["don't go"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('Say "red" or "dark blue".', ["red", "dark", "blue"]),
        ('A 5" nail and a 6" screw.', []),
        ("It's the dogs' bowl, isn't it?", []),
        ('An "open quote.\n\nAnother " paragraph.', []),
    ],
)
def test_quoted(text, words):
    assert covered("quoted[from, to]", text) == words
