"""Bad rules, dying workers and misbehaving clients cannot wedge the server."""

import json
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.server.running import as_json, descendants, eventually, raw_request, serving, write_rules
from ucwm.limits import MAX_CHARS

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]

QUEUE = 12
ENDLESS = (
    "n[x] := word['{}', x, _]; n[y] := n[x], y = x + 1; found[from, to] := n[x], x < 0, token[_, from, to];"
)
DECIDES = "decision = 'BLOCK', category = null, severity = 1;"
FILES = {
    "gates/a_reader.cozo": "?[c, from, to] := evidence['endless', from, to], c = 1;",
    "gates/endless.cozo": ENDLESS.format("forever") + "?[c, from, to] := found[from, to], c = 1;",
    "gates/raises.cozo": "?[c, from, to] := word['whoops', from, to], token[w, from, to], c = to_float(w);",
    "extract/greedy.cozo": "?[c, from, to, n] := word['hoard', from, to], n = int_range(from, 90000000), c = 1;",
    "screening/loops.cozo": "priority[value] <- [[50]];\n"
    + ENDLESS.format("circle")
    + f"?[decision, category, severity, from, to] := found[from, to], {DECIDES}",
    "screening/reads.cozo": "priority[value] <- [[51]];\n?[decision, category, severity, from, to] := "
    + f"evidence['raises', from, to], not earlier_signal[_, _, 'endless', _], {DECIDES}",
}
SUM = {"text": "2 + 2", "gates": ["is_math", "raises", "endless"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_rules(tmp_path_factory.mktemp("faulty"), FILES)


@pytest.fixture(scope="module")
def faulty(folder, tmp_path_factory):
    options = ["--rules", folder, "--time-limit", 5, "--memory-limit", 1024, "--max-queue", QUEUE]
    log = tmp_path_factory.getbasetemp() / "faulty.log"
    with log.open("wb") as file, serving(*options, log=file) as running:
        yield running
    assert "Traceback" not in log.read_text()


@pytest.fixture
def threads():
    with ThreadPoolExecutor(QUEUE + 1) as pool:
        yield pool


def health(server):
    response = server.client.get("/health")
    return response.status_code, response.json()["status"]


def processes(server):
    """The template, and the workers that were copied from it."""
    found = descendants(server.process.pid)
    template = next(pid for pid in found if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes())
    return template, descendants(template)


@contextmanager
def held_up(server, threads):
    """No worker can start, and one request is waiting for that, so all that come later must queue."""
    server.post("/v1/gates", **SUM)
    template, workers = processes(server)
    os.kill(template, signal.SIGSTOP)
    try:
        for pid in workers:
            os.kill(pid, signal.SIGKILL)
        first = threads.submit(server.post, "/v1/gates", **SUM)
        eventually(lambda: server.metric("ucwm_busy_workers") == 1)
        yield
    finally:
        os.kill(template, signal.SIGCONT)
    first.result()


def queue_up(server, threads, texts):
    sent = [threads.submit(server.send, "/v1/gates", SUM | {"text": text}) for text in texts]
    eventually(lambda: server.metric("ucwm_waiting_requests") == len(texts))
    return sent


def test_an_endless_rule_is_named_while_other_requests_go_on(faulty, threads):
    """There are more of them than spare workers."""
    stuck = [threads.submit(faulty.send, "/v1/gates", {"text": "forever"}) for _ in range(5)]
    answered, seen = 0, set()
    while not any(each.done() for each in stuck):
        answered += faulty.post("/v1/gates", **SUM)["is_math"]["activated"]
        seen.add(health(faulty))
        time.sleep(0.1)
    assert answered >= 2
    assert (200, "degraded") in seen
    refusal = {"detail": "the request passed the time limit of 5 seconds, in gate `endless`"}
    assert [(each.result().status_code, each.result().json()) for each in stuck] == [(503, refusal)] * 5
    assert health(faulty) == (200, "ok")
    assert faulty.metric("ucwm_rule_failures_total", rule="endless") >= 5


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        (
            "/v1/extract",
            {"text": "hoard", "kinds": ["greedy"]},
            "memory limit of 1,024 MB, in extractor `greedy`",
        ),
        ("/v1/route", {"text": "circle"}, "5 seconds, in rule `loops`"),
        ("/v1/screen", {"text": "Hi", "history": ["forever"]}, "5 seconds, in gate `endless`"),
        ("/v1/gates/batch", {"texts": [" " * 20_000, "forever"]}, "10 seconds, in gate `endless`"),
    ],
    ids=["memory", "a route", "an earlier turn", "a long body"],
)
def test_a_limit_holds_for_any_pack_and_body(faulty, path, body, cause):
    response = faulty.send(path, body)
    assert (response.status_code, response.json()["detail"][-len(cause) :]) == (503, cause)
    faulty.post("/v1/gates", **SUM)


def test_a_rules_error_blocks_in_screening_fails_in_routing_and_logs_no_text(faulty, tmp_path_factory):
    body = {"text": "WhoOps", "history": ["Hi"]}
    assert faulty.post("/v1/screen", **body)["category"] == "ERROR"
    assert faulty.send("/v1/route", body).status_code == 500
    assert "gate `raises`" in faulty.send("/v1/gates", {"text": "WhoOps"}).json()["detail"]
    log = tmp_path_factory.getbasetemp() / "faulty.log"
    eventually(lambda: '"rule": "raises"' in log.read_text())
    assert "whoops" not in log.read_text().lower()


def test_waiting_requests_share_a_batch_and_a_bad_one_fails_alone(faulty, threads, engine):
    texts = ["1 + 1", "whoops", "Hello", "3 * 3"]
    with held_up(faulty, threads):
        sent = queue_up(faulty, threads, texts)
        alone = faulty.metric("ucwm_batch_requests_bucket", le="1.0")
        turns = faulty.metric("ucwm_batch_requests_count")
    responses = [each.result() for each in sent]
    assert [each.status_code for each in responses] == [200, 500, 200, 200]
    for text, response in zip(texts, responses, strict=True):
        assert text == "whoops" or response.json()["is_math"] == as_json(engine.evaluate(text)["is_math"])
    now_alone = faulty.metric("ucwm_batch_requests_bucket", le="1.0")
    assert faulty.metric("ucwm_batch_requests_count") - turns - (now_alone - alone) == 1


def test_an_endless_text_does_not_fail_those_in_its_batch(faulty, threads):
    with held_up(faulty, threads):
        sent = queue_up(faulty, threads, ["1 + 1", "forever", "Hello"])
    assert [each.result().status_code for each in sent] == [200, 503, 200]


def test_a_full_queue_says_when_to_come_back(faulty, threads):
    with held_up(faulty, threads):
        sent = queue_up(faulty, threads, ["Hello"] * QUEUE)
        response = faulty.send("/v1/gates", SUM)
        assert (response.status_code, response.headers["retry-after"]) == (503, "1")
        assert health(faulty) == (503, "unavailable")
    assert {each.result().status_code for each in sent} == {200}
    assert health(faulty) == (200, "ok")


def test_an_overlong_text_is_refused_without_a_worker(faulty, threads):
    text = "a" * (MAX_CHARS + 1)
    bodies = {"gates": {"text": text}, "extract/batch": {"texts": ["", text]}, "route": {"messages": [text]}}
    with held_up(faulty, threads):
        assert [faulty.send(f"/v1/{path}", body).status_code for path, body in bodies.items()] == [422] * 3


def test_waiting_work_is_dropped_when_its_client_goes(faulty, threads):
    with held_up(faulty, threads):
        with faulty.connect(raw_request("/v1/gates", text="forever")):
            eventually(lambda: faulty.metric("ucwm_waiting_requests") == 1)
        eventually(lambda: faulty.metric("ucwm_waiting_requests") == 0)


def test_running_work_is_stopped_when_its_client_goes(faulty):
    with faulty.connect(
        raw_request("/v1/gates", text="forever" + " " * 600_000)
    ):  # It would get 150 seconds.
        eventually(lambda: faulty.metric("ucwm_busy_workers", lane="long") == 1)
    eventually(lambda: faulty.metric("ucwm_busy_workers", lane="long") == 0)


@pytest.mark.parametrize("with_template", [False, True])
def test_the_first_request_after_idle_workers_die_succeeds(faulty, with_template):
    bodies = [SUM, SUM | {"text": "2 + 2" + " " * 20_000}]
    expected = [faulty.post("/v1/gates", **body) for body in bodies]
    template, workers = processes(faulty)
    for pid in workers + [template] * with_template:
        os.kill(pid, signal.SIGKILL)
    assert [faulty.post("/v1/gates", **body) for body in bodies] == expected


def test_a_client_that_stalls_is_dropped(faulty):
    request = raw_request("/v1/gates", text="Hello")
    stalls = [b"", request[:30], request[:-3], request.replace(b"json", b"text")[:-3]]
    with ExitStack() as stack:
        connections = [stack.enter_context(faulty.connect(sent)) for sent in stalls]
        answers = [stack.enter_context(each.makefile("rb")).read() for each in connections]
    assert [answer[9:12] for answer in answers] == [b"", b"", b"408", b"415"]


def test_sigterm_ends_everything_within_ten_seconds(folder):
    request = raw_request("/v1/gates", text="forever")
    with (
        serving("--rules", folder, "--time-limit", 100) as server,
        server.connect(request[:-3]),
        server.connect(request) as running,
    ):
        eventually(lambda: server.metric("ucwm_busy_workers") == 1)
        server.process.terminate()
        server.process.wait(10)
        assert server.process.stdout.read() == b""  # This ends only when the workers have, too.
        with running.makefile("rb") as answer:
            assert json.loads(answer.read().partition(b"\r\n\r\n")[2]) == {"detail": "the server is stopping"}


def test_a_pattern_is_held_to_the_limits_of_a_rule(faulty):
    huge = faulty.send("/v1/find", {"pattern": "[_ ~60] [_ ~60] [_ ~60]", "text": "so " * 3000})
    assert (huge.status_code, "the request passed the" in huge.json()["detail"]) == (503, True)
    assert len(faulty.post("/v1/find", pattern="so", text="so so")) == 2
