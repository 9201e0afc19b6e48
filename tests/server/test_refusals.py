"""Bad requests get a 4xx that names the cause."""

import http.client
import json
import re
from urllib.parse import urlsplit

import pytest

from ucwm.limits import MAX_BATCH_TEXTS, MAX_BODY_BYTES, MAX_CHARS

pytestmark = pytest.mark.slow

DEEP = '{"text": "' + "a " * 15_000 + '", "history": ' + "[" * 700 + "]" * 700 + "}"
BAD = {
    "no body": ("/v1/gates", "", 422, "must be a JSON object"),
    "a list": ("/v1/gates", [], 422, "must be a JSON object"),
    "cut short": ("/v1/gates", '{"text": ', 422, "not JSON"),
    "not UTF-8": ("/v1/gates", b'{"text": "caf\xe9"}', 400, "utf-8"),
    "endless nesting": ("/v1/gates", "[" * 100_000, 400, "recursion"),
    "deep nesting": ("/v1/screen", DEEP, 422, "nested too deeply|turn 1"),
    "no text": ("/v1/gates", {}, 422, "text: Field required"),
    "a number": ("/v1/gates", {"text": 5}, 422, "text: Input should be a valid string"),
    "misspelt field": ("/v1/gates", {"text": "", "gate": []}, 422, "gate: Extra inputs"),
    "misspelt gate": ("/v1/gates", {"text": "", "gates": ["is_mth"]}, 422, "did you mean `is_math`"),
    "span": ("/v1/gates", {"text": "abc", "span_end": 10**30}, 422, "outside the text"),
    "too long": ("/v1/gates", {"text": "a" * (MAX_CHARS + 1)}, 422, "over the limit"),
    "one too long": (
        "/v1/gates/batch",
        {"texts": ["", "a" * (MAX_CHARS + 1)]},
        422,
        "texts.1: .* over the limit",
    ),
    "one not text": (
        "/v1/gates/batch",
        {"texts": ["", None]},
        422,
        "texts.1: Input should be a valid string",
    ),
    "too many": ("/v1/gates/batch", {"texts": [""] * (MAX_BATCH_TEXTS + 1)}, 422, "at most 10000"),
    "unknown gate": ("/v1/explain", {"text": "", "gate_id": "\ud83d"}, 422, "unknown gate"),
    "history": ("/v1/screen", {"text": "", "history": [5]}, 422, "turn 1"),
    "meta": ("/v1/screen", {"text": "", "meta": {"a": [*range(10_001)]}}, 422, "meta is over the limit"),
    "no request": ("/v1/route", {}, 422, "either `text` or `messages`"),
    "two requests": ("/v1/screen", {"text": "", "messages": []}, 422, "either `text` or `messages`"),
    "no user": ("/v1/route", {"messages": [{"role": "system"}]}, 422, "no message from the user"),
    "unknown kind": ("/v1/extract/batch", {"texts": [], "kinds": ["zzz"]}, 422, "unknown extractor 'zzz'"),
    "no kinds": ("/v1/redact", {"text": "", "kinds": []}, 422, "nothing would be redacted"),
    "nothing to redact by": ("/v1/redact", {"text": "", "kinds": ["zzz"]}, 422, "unknown extractor or gate"),
    "placeholder": ("/v1/redact", {"text": "", "originals": {"a": "b"}}, 422, "placeholder"),
    "unknown classifier": ("/v1/classify", {"text": "", "name": "zzz"}, 422, "unknown classifier"),
    "now": ("/v1/extract", {"text": "", "now": "soon"}, 422, "now must be"),
    "undeclared facts": ("/v1/gates", {"text": "", "facts": {"plan": []}}, 422, "plan"),
    "one without text": ("/v1/gates/batch", {"texts": ["", {}]}, 422, "texts.1.text: Field required"),
    "one bad now": ("/v1/gates/batch", {"texts": ["", {"text": "", "now": "x"}]}, 422, "texts.1: now must"),
    "no route": ("/v1/gate", {}, 404, "Not Found"),
    "wrong method": ("/v1/rules", {}, 405, "Not Allowed"),
}


@pytest.mark.parametrize(("path", "body", "status", "cause"), BAD.values(), ids=BAD)
def test_a_bad_body_is_named(server, path, body, status, cause):
    response = server.send(path, body)
    assert response.status_code == status, response.text
    assert re.search(cause, response.json()["detail"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_body_may_be_saved_by_any_editor(server, encoding):
    body = '{\r\n"text": "café: 2 + 2"\r\n}\r\n'.encode(encoding)
    response = server.send("/v1/gates", body, **{"content-type": "Application/JSON; charset=utf-8"})
    assert response.json() == server.post("/v1/gates", text="café: 2 + 2")


def test_a_form_is_refused(server):
    response = server.client.post("/v1/gates", data={"text": "2 + 2"})
    assert (response.status_code, "application/json" in response.json()["detail"]) == (415, True)


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused_before_its_end(server, chunked):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60)
    connection.putrequest("POST", "/v1/gates")
    connection.putheader("Content-Type", "application/json")
    connection.putheader(*(("Transfer-Encoding", "chunked") if chunked else ("Content-Length", 10**10)))
    connection.endheaders(b"%x\r\n" % 10**9 + b" " * (MAX_BODY_BYTES + 1) if chunked else b"{")
    response = connection.getresponse()
    assert (response.status, "over the limit" in json.load(response)["detail"]) == (413, True)
    connection.close()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "LOCALHOST:8000", "origin": "http://localhost:8000"}, 200),
        ({"host": "other.example"}, 403),
        ({"host": "localhost.other.example"}, 403),
        ({"host": "other.example", "origin": "http://other.example"}, 403),
        ({"host": "["}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"host": "localhost:8000", "origin": "http://localhost:3000"}, 403),
        ({"origin": "null"}, 403),
    ],
    ids=str,
)
def test_other_sites_are_refused(server, headers, status):
    assert server.send("/v1/gates", {"text": ""}, **headers).status_code == status
    assert server.client.get("/", headers=headers).status_code == status


def test_endless_headers_are_cut_off(server):
    with server.connect(b"GET /health HTTP/1.1\r\nHost: localhost\r\n") as connection:
        rest = b"Padding: " + b"a" * 2_000_000 + b"\r\n\r\n"
        with pytest.raises(ConnectionError):
            connection.sendall(rest) or connection.recv(100)


def test_an_allowed_host_is_served(shared_server):
    headers = {"host": "gates.example", "origin": "https://gates.example"}
    assert shared_server.send("/v1/gates", {"text": ""}, **headers).status_code == 200
    assert "--allow-host" in shared_server.client.get("/", headers={"host": "other.example"}).json()["detail"]
