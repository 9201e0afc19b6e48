import base64
import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ucwm

ANA, BO, CARD, SSN = "ana@example.com", "bo@example.com", 4111111111111111, 536221234


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"user": {"ssn": SSN, "age": 41}}, {"user": {"ssn": "[SSN]", "age": 41}}),
        ({"ssn": {"value": str(SSN)}, "count": SSN + 1}, {"ssn": {"value": "[SSN]"}, "count": SSN + 1}),
        ({"customerSSN": [float(SSN), None, True]}, {"customerSSN": ["[SSN]", None, True]}),
        ([{"label": "SSN", "value": SSN}], [{"label": "SSN", "value": "[SSN]"}]),
        ([("ssn", SSN)], [("ssn", "[SSN]")]),
        (
            {"id": ANA, "data": CARD, "user_id": ANA},
            {"id": "[EMAIL]", "data": "[CARD]", "user_id": "[EMAIL]"},
        ),
        ({ANA: 1, BO: 2, "[EMAIL]": 3}, {"[EMAIL] (2)": 1, "[EMAIL] (3)": 2, "[EMAIL]": 3}),
        ({"ssn": SSN, "note": f"Filed as {SSN}."}, {"ssn": "[SSN]", "note": "Filed as [SSN]."}),
        ({"ssn": f"{SSN}.0", "price": "5.0"}, {"ssn": "[SSN]", "price": "5.0"}),
        ({"db": {"password": "correct horse battery"}}, {"db": {"password": "[SECRET]"}}),
        ({"password": "password", "lastName": "quix"}, {"password": "[SECRET]", "lastName": "[PERSON]"}),
        ({"surname": "van der Berg", "full_name": "LI NA"}, {"surname": "[PERSON]", "full_name": "[PERSON]"}),
        ({"name": "smith", "Customer": "LI NA"}, {"name": "[PERSON]", "Customer": "[PERSON]"}),
        ({"createdBy": "garcia lopez", "name": "price"}, {"createdBy": "[PERSON]", "name": "price"}),
        (CARD, "[CARD]"),
        (None, None),
    ],
)
def test_a_value_comes_back_in_its_shape(engine, value, expected):
    before = copy.deepcopy(value)
    assert engine.redact(value) == expected
    assert value == before


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f'{{ "n":1.50,\n  "card" : {CARD}, "x": NaN }}', '{ "n":1.50,\n  "card" : "[CARD]", "x": NaN }'),
        (f'{{"ssn": {SSN}}}\n{{"to": "a\\n{ANA}"}}\n', '{"ssn": "[SSN]"}\n{"to": "a\\n[EMAIL]"}\n'),
        (json.dumps({"body": json.dumps({"ssn": SSN})}), json.dumps({"body": json.dumps({"ssn": "[SSN]"})})),
        (f'{{"to": "{ANA}", "to": "x"}}', '{"to": "[EMAIL]", "to": "x"}'),
        (f'[["ssn"], ["{SSN}"]]', '[["ssn"], ["[SSN]"]]'),
        (f'{{"cut short": "{ANA}', '{"cut short": "[EMAIL]'),
        ("[" * 40 + f'"{ANA}"' + "]" * 40, "[" * 40 + '"[EMAIL]"' + "]" * 40),
    ],
)
def test_json_in_a_text_stays_as_it_was_written(engine, text, expected):
    assert engine.redact(text) == expected


def test_a_text_file_is_read_and_a_picture_is_not(engine):
    def url(kind, content):
        return f"data:{kind};base64,{base64.b64encode(content).decode()}"

    picture = url("image/png", b"\x89PNG" * 400_000)
    assert engine.redact([picture, url("text/csv", f"é,{ANA}".encode("cp1252"))]) == [
        picture,
        url("text/csv", "é,[EMAIL]".encode("cp1252")),
    ]
    with pytest.raises(ucwm.InputError, match="text file cannot be read"):
        engine.redact(url("text/plain", ANA.encode("utf-16-le")))


def test_what_cannot_be_read_is_refused(engine):
    loop = []
    loop.append(loop)
    for value, cause in [
        (loop, "nested"),
        ({"a": object()}, "type object"),
        ([b"\xff"], "bytes"),
        (10**5000, "digits"),
    ]:
        with pytest.raises(ucwm.InputError, match=cause):
            engine.redact(value)


WORDS = st.sampled_from([ANA, f'"{BO}"\n', "é", "[EMAIL_1]", "", "{", "1e5"])
VALUES = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers(-9, 9),
    lambda inside: (
        st.lists(inside, max_size=3) | st.dictionaries(WORDS, inside, max_size=3) | inside.map(json.dumps)
    ),
    max_leaves=8,
)


@given(VALUES)
def test_any_value_is_hidden_and_restored(engine, value):
    names = ucwm.Placeholders()
    safe = engine.redact(value, "email", placeholders=names)
    assert "@" not in json.dumps(safe)
    assert names.restore(safe) == value


def test_json_in_a_text_keeps_the_marks_that_it_escaped(engine):
    text = r'{"to": "\u003coda@example.net\u003e a\/b"}'
    assert engine.redact(text) == r'{"to": "\u003c[EMAIL]\u003e a\/b"}'
