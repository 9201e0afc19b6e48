import pytest

from tests.rules.library import covered


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("date", "Due 3 May 2031, or May 4th, 2031.", ["3 May 2031", "May 4th, 2031"]),
        ("date", "From 2031-05-03 to 5/6/31 or 07.05.2031.", ["2031-05-03", "5/6/31", "07.05.2031"]),
        ("date", "the 3rd of june, not March 2030", ["3rd of june", "March 2030"]),
        ("date", "These 3 may fail in version 1.2.10.", []),
        ("time", "At 6am, 6:30 p.m., 18:45 or five o'clock", ["6am", "6:30 p.m.", "18:45", "five o'clock"]),
        ("time", "Mix 3:1 for 6 amps.", []),
        ("list_marker", "1. Mix it. 2. Bake it\n  b) Eat", ["1.", "2.", "b)"]),
        ("list_marker", "I have 2. Then 3.5 more.", []),
        ("unit", "5 kg, two miles and $3", ["kg", "miles", "$"]),
    ],
)
def test_class(name, text, words):
    assert covered(f"keyword['{name}', from, to]", text) == words
