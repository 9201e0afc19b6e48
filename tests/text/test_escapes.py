import pytest

import ucwm
from ucwm.text.escapes import readings


def typed(reading, words):
    start = reading.text.index(words)
    return reading.original(ucwm.Span(start=start, end=start + len(words), text=words)).text


def test_a_plain_text_has_one_reading():
    assert [each.text for each in readings("Pay 1,200 or 50% & go, a+b")] == ["Pay 1,200 or 50% & go, a+b"]


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        (r"Regards\nmira@x.org\n", "mira@x.org", "mira@x.org"),
        (r"\u003cJos\u00e9\u003e", "José", r"Jos\u00e9"),
        (r"say \\\"hi\\\"", "hi", "hi"),
        ("\x1b[31mana\x1b[0m", "ana", "ana"),
        ("to%3Dana%2540x.org%26a", "ana@x.org", "ana%2540x.org"),
        ("q=Jos%C3%A9+Ruiz", "José Ruiz", "Jos%C3%A9+Ruiz"),
        ("&lt;ana&#64;x&period;org&gt;", "ana@x.org", "ana&#64;x&period;org"),
        ("\u200ba\u200bb\u200b", "ab", "a\u200bb"),
        ("ana [at] x (dot) org", "ana@x.org", "ana [at] x (dot) org"),
        ("٤١٥ 5", "415", "٤١٥"),
        ("7,415-555-0142", ";415", ",415"),
    ],
)
def test_a_span_of_the_last_reading_leads_back_to_what_was_typed(text, words, expected):
    assert typed(readings(text)[-1], words) == expected


def test_a_span_of_the_text_as_it_stands_cuts_no_escape():
    first, *others = readings(r"Regards\nmira\u003e%20")
    assert [each.text for each in others] == ["Regards\nmira>%20", "Regards\nmira> "]
    assert typed(first, r"nmira\u") == "mira"
    assert typed(first, "003") == ""
