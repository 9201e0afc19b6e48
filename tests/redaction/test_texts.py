import string

import pytest

import ucwm
from ucwm.redaction.redactor import Finding, replaced


def test_any_extractor_or_gate_can_be_redacted(shop):
    assert shop.redact("Never 2 figs.", ["item", "has_logical_negation"]) == "[HAS_LOGICAL_NEGATION] [ITEM]."
    with pytest.raises(ucwm.InputError, match="unknown extractor or gate 'itemm'"):
        shop.redact("x", "itemm")


def test_overlaps_go_as_one_under_the_longest():
    text = "one two three four five"
    found = [Finding(0, 7, "A"), Finding(4, 18, "B"), Finding(8, 13, "C")]
    assert replaced(text, found) == "[B] five"


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        ("sensitive[flag] <- [[true]];", "[BADGE] [EMAIL]"),
        ("sensitive[flag] <- [[false]];", "badge [EMAIL]"),
        ("sensitive[flag] := token['badge', _, _], flag = true;", "badge [EMAIL]"),
    ],
)
def test_an_extractor_that_declares_itself_sensitive_joins_the_defaults(write, declaration, expected):
    datalog = f"{declaration}\n?[confidence, from, to] := token['badge', from, to], confidence = 0.9;"
    folder = write({"rules_cozo/extract/badge.cozo": datalog, "translations/extract/badge.md": "# badge\n"})
    assert ucwm.Engine(folder).redact("badge ana@example.com") == expected


@pytest.mark.parametrize(
    ("host", "shown"), [("db.example.com/x", "[URL]"), ("localhost/x", "localhost/x"), ("/x", "/x")]
)
def test_the_password_of_a_database_url_is_one_secret(engine, host, shown):
    passwords = ["s3cret", "p%40ss%2Fw0rd", "p@ss/w0rd", "$ecret", "mysecretpassword", "{s3}cret"]
    passwords += [f"s3{mark}cret" for mark in string.punctuation] + ["1234/cret", "12?cret"]
    redacted = {each: engine.redact(f"Use postgres://app:{each}@{host} now") for each in passwords}
    assert redacted == dict.fromkeys(passwords, f"Use postgres://app:[SECRET]@{shown} now")


@pytest.mark.parametrize("scheme", ["amqp", "https"])
@pytest.mark.parametrize("host", ["mq.example.com", "mq:5672"])
def test_a_password_that_starts_as_a_port_would_is_hidden(engine, scheme, host):
    redacted = [engine.redact(f"{scheme}://app:4417{mark}cret@{host}") for mark in string.punctuation]
    assert [text for text in redacted if "4417" in text or "cret" in text] == []


def test_keep_leaves_kinds_out(engine):
    text = "ana@example.com, https://example.com/a"
    assert engine.redact(text, keep="url") == "[EMAIL], https://example.com/a"
    assert engine.redact(text, ["email", "url"], keep=["extract/url"]) == "[EMAIL], https://example.com/a"
    with pytest.raises(ucwm.InputError, match="unknown extractor or gate 'urll'"):
        engine.redact(text, keep=["urll"])


@pytest.mark.parametrize(("kinds", "keep"), [([], None), (iter(()), None), (["email"], ["email"])])
def test_no_kinds_is_an_error(engine, kinds, keep):
    with pytest.raises(ucwm.InputError, match="nothing would be redacted"):
        engine.redact("ana@example.com", kinds, keep=keep)


def test_no_error_quotes_the_text():
    datalog = "?[confidence, from, to] := token[word, from, to], confidence = word;"
    engine = ucwm.Engine(ucwm.Rule(datalog, "# broken", pack="extract"))
    with pytest.raises(ucwm.UcwmError, match="hunter"):
        engine.extract("hunter", "broken")
    with pytest.raises(ucwm.UcwmError, match="`broken` failed") as raised:
        engine.redact("hunter", "broken")
    assert "hunter" not in f"{raised.value} {raised.value.__context__}"
