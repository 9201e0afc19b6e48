import pytest

from tests.support import outcome

GATE = "is_code"


@pytest.mark.parametrize(
    "code",
    [
        "def f(x):\r\n    return x",
        "class Shape:\n    pass",
        "for item in items:\n    pass",
        "from os import path",
        "mov eax, 1",
        "FROM python:3.11",
        'puts "Hello"',
        "return a + b",
        "const n = 1;",
        "function add(a, b) { }",
        "public static void main",
        "#include <stdio.h>",
        "fn main() {}",
        "func main() {}",
        "while (i < n) { }",
        "SELECT a\nFROM t",
        "select * from t",
        "rm -rf build",
        "git push",
        "<p>Hi</p>",
        '{"id": 7}',
        "h1 { color: red; }",
        "```\nhello\n```",
        '  File "a.py", line 3',
        "at com.shop.Cart.add(Cart.java:42)",
        "IF stock < 5 THEN reorder",
        "for i = 1 to n do",
    ],
)
def test_syntax(engine, code):
    assert outcome(engine, GATE, code)[0] == 0.95


@pytest.mark.parametrize(
    ("text", "confidence", "spans"),
    [
        ("It raised a KeyError again.", 0.95, ["KeyError"]),
        ("Why is parse_date slow?", 0.85, ["parse_date"]),
        ("Rename getUserName in app.py.", 0.85, ["getUserName", "app.py"]),
        ("Try `len` here.", 0.85, ["`len`"]),
        ("I am learning SQL.", 0.80, ["SQL"]),
        ("The method takes an array.", 0.70, ["method", "array"]),
        ("retries = 3", 0.70, ["retries = 3"]),
    ],
)
def test_tiers_and_spans(engine, text, confidence, spans):
    assert outcome(engine, GATE, text) == (confidence, spans)


@pytest.mark.parametrize(
    "text",
    [
        "The class will return after lunch.",
        "One class follows another class.",
        "Select a seat from the map.",
        "We import coffee from Java.",
        "Let x = 5.",
        "List the name(s).",
        "I sold my iPhone on eBay.",
        "Write to jo_smith@example.org.",
    ],
)
def test_silent(engine, text):
    assert outcome(engine, GATE, text) is None


def test_clear_above_doubtful(engine):
    assert outcome(engine, GATE, "import os")[0] > outcome(engine, GATE, "The script has a bug.")[0]
