import pytest

from tests.rules.library import covered

BODY = "arithmetic[from, to]"


@pytest.mark.parametrize(
    ("text", "expression"),
    [
        ("what is 12 * (3 + 4)?", "12 * (3 + 4)"),
        ("Try ((1.5+2)*3)^2 first.", "((1.5+2)*3)^2"),
        ("It fits (that is 3 + 4).", "3 + 4"),
        ("what is -3 * -(2+1)", "-3 * -(2+1)"),
        ("Is 1,200 ÷ 8 a lot?", "1,200 ÷ 8"),
        ("twenty-one times six hundred and five", "twenty-one times six hundred and five"),
        ("I get 3 + the square root of 16.", "3 + the square root of 16"),
        ("How much is 20% of $85?", "20% of $85"),
        ("Work out sqrt(2) / 2", "sqrt(2) / 2"),
        ("what's 144/12?", "144/12"),
        ("Calculate 12 x 4 please", "12 x 4"),
        ("So 10 - 3 = 7.", "10 - 3"),
        ("Order AB-12345 came to 3 * 14.", "3 * 14"),
    ],
)
def test_whole_expression(text, expression):
    assert covered(BODY, text) == [expression]


@pytest.mark.parametrize(
    "text",
    [
        "what is 42?",
        "what is 112-4455667-1234567?",
        "what is AB-123-45?",
        "what is #12-345?",
        "what is 12/25/2031?",
        "2031-05-03",
        "2019-2020",
        "what is 555-0142?",
        "(555) 123-4567",
        "Ring +44 20 7946 0958.",
        "Open 9:00 - 17:00.",
        "Allow 3-5 days.",
        "We won 3-2.",
        "Some 60% of 500 voters agreed.",
        "Add 3/4 cup.",
        "The screen is 1920x1080.",
        "See https://example.org/?q=1+2",
        "Knock 3 times.",
    ],
)
def test_no_expression(text):
    assert covered(BODY, text) == []


def test_an_expression_past_the_limit_is_dropped_and_never_cut_short():
    longest = "1+" * 99 + "1"
    assert covered(BODY, longest) == [longest]
    assert covered(BODY, f"1+{longest}, then 2*3") == ["2*3"]
