import pytest

from tests.rules.library import covered


@pytest.mark.parametrize(
    ("limit", "gap", "found"), [(3, 0, 1), (3, 3, 1), (3, 4, 0), (20, 20, 1), (99, 21, 0)]
)
def test_within(limit, gap, found):
    body = f"word['red', from, x], within[x, y, gap], gap <= {limit}, word['door', y, to]"
    text = "red " + "big " * gap + "door"
    assert covered(body, text) == [text] * found


@pytest.mark.parametrize(
    ("text", "in_sentence", "in_clause"),
    [
        ("The red door.", True, True),
        ("The door is red", True, True),
        ("It is red, like the door.", True, False),
        ("It is red. Shut the door.", False, False),
        ("red " + "big " * 59 + "door", True, True),
        ("red " + "big " * 60 + "door", False, False),
    ],
)
def test_same_sentence_and_clause(text, in_sentence, in_clause):
    for relation, expected in (("same_sentence", in_sentence), ("same_clause", in_clause)):
        body = f"word['red', from, to], {relation}[from, other], word['door', other, _]"
        assert covered(body, text) == ["red"] * expected
