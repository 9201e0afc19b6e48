import pytest

from tests.rules.library import covered


@pytest.mark.parametrize(
    "text", ["You walked?", "where is it", "what's the time", "can you swim", "do we stay", "is tea warm"]
)
def test_questions(text):
    assert covered("question[from, to]", f"It rained. {text}") == [text]


@pytest.mark.parametrize(
    "text",
    ["What a day!", "When it rains, we stay.", "Do the dishes.", "Does not fit.", "See example.org/a?b=1"],
)
def test_statements(text):
    assert covered("question[from, to]", text) == []
