"""New rules in a running server, and what it says of the rules that answer."""

import io
import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ucwm
from tests.server.running import (
    COMMAND,
    descendants,
    eventually,
    raw_request,
    serving,
    write_gate,
    write_rules,
)

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

HEADER = "Ucwm-Fingerprint"
ASKED = {"text": "A refund, please.", "gates": ["mine"]}
ENDLESS = "n[x] := x = 0; n[y] := n[x], y = x + 1; ?[c, from, to] := word[_, from, to], n[x], x < 0, c = 1;"


def confidence(server):
    return server.post("/v1/gates", **ASKED)["mine"]["confidence"]


def reload(server):
    before = server.metric("ucwm_reloads_total")
    server.process.send_signal(signal.SIGHUP)
    eventually(lambda: server.metric("ucwm_reloads_total") > before)


def holdings(server):
    """Its spawned processes, and its open files other than sockets of clients."""
    pid = server.process.pid
    spawned = [each for each in descendants(pid) if f"PPid:\t{pid}\n" in _status(each)]
    return len(spawned), sum("pipe" in os.path.realpath(each) for each in Path(f"/proc/{pid}/fd").iterdir())


def _status(pid):
    try:
        return Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return ""


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """A server with a token, its rule folder, and its log."""
    root = tmp_path_factory.mktemp("reloading")
    folder = write_gate(root / "mine", 0.5)
    with (
        (root / "log").open("w") as log,
        serving("--rules", folder, "--time-limit", 4, token="sesame", log=log) as server,
    ):
        yield server, folder, root / "log"


def test_under_load_no_request_fails_and_each_names_the_rules_that_answered(running):
    server, folder, _ = running
    stop, before, first = threading.Event(), holdings(server), descendants(server.process.pid)
    expected = {(200, server.client.get("/health").json()["fingerprint"], confidence(server))}

    def ask(_):
        seen = set()
        while not stop.wait(0.01):
            answer = server.send("/v1/gates", ASKED)
            seen.add((answer.status_code, answer.headers[HEADER], answer.json()["mine"]["confidence"]))
        return seen

    with ThreadPoolExecutor(4) as clients:
        answers = clients.map(ask, range(4))
        try:
            for value in (0.6, 0.7):
                write_gate(folder, value)
                reload(server)
                assert confidence(server) == value
                expected.add((200, ucwm.Engine(folder).fingerprint, value))
        finally:
            stop.set()
    assert set().union(*answers) == expected
    eventually(lambda: holdings(server) == before)
    assert sum(Path(f"/proc/{pid}").exists() for pid in first) == 1  # multiprocessing's resource tracker.


def test_a_request_in_flight_finishes_on_the_old_rules(running):
    server, folder, _ = running
    old = confidence(server)
    request = raw_request("/v1/gates", **ASKED | {"text": "A refund." + " " * 200_000})
    request = request.replace(b"Host:", b"Authorization: Bearer sesame\r\nConnection: close\r\nHost:")
    rest = io.BytesIO(request[-5000:])
    with server.connect(request[:-5000]) as slow:
        write_gate(folder, 0.8)
        server.process.send_signal(signal.SIGHUP)
        eventually(lambda: slow.send(rest.read(1)) and confidence(server) == 0.8)  # A body must keep coming.
        slow.sendall(rest.read())
        answer = slow.makefile("rb").read()
    assert json.loads(answer.partition(b"\r\n\r\n")[2])["mine"]["confidence"] == old


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("?[c, from, to] := wrod['refund', from, to], c = 1;", "unknown relation `wrod` at "),
        ("?[c, from, to] := word[w, from, to], c = to_float(w);", "in gate `mine`"),
        (ENDLESS, "limit"),
        (
            "big[x] <- [[int_range(900000000)]]; ?[c, from, to] := word[_, from, to], big[_], c = 1;",
            "loading the rules passed",
        ),
        (None, "does not exist"),
    ],
)
def test_broken_rules_leave_the_old_ones_serving(running, rule, cause):
    server, folder, log = running
    old = confidence(server)
    write_rules(folder, {"gates/mine.cozo": rule}) if rule else shutil.rmtree(folder)
    reload(server)
    health = server.client.get("/health")
    assert (health.status_code, health.json()["status"], confidence(server)) == (200, "degraded", old)
    assert cause in health.json()["detail"]
    assert cause.removesuffix(" at ") in json.loads(log.read_text().splitlines()[-1])["error"]
    assert server.client.get("/health", headers={"authorization": ""}).json()["detail"].endswith("the log")


def test_mended_rules_end_the_complaint_and_reach_every_route(running):
    server, folder, log = running
    write_gate(folder, 0.25)
    server.client.get("/playground/setup")
    reload(server)
    health = server.client.get("/health").json()
    assert (health["status"], confidence(server)) == ("ok", 0.25)
    assert json.loads(log.read_text().splitlines()[-1])["fingerprint"] == health["fingerprint"]
    assert all("c = 0.25" in server.client.get(path).text for path in ("/v1/rules", "/playground/setup"))


def test_every_response_has_the_fingerprint_of_its_own_rules(running):
    server, *_ = running
    engines = server.client.get("/health").json()["fingerprint"]
    others = [
        server.send("/v1/gates", {}),
        server.send("/v1/gates", ASKED, authorization=""),
        server.client.get("/x"),
    ]
    assert [(each.status_code, each.headers[HEADER]) for each in others] == [
        (n, engines) for n in (422, 401, 404)
    ]
    decided = [server.send(path, {"text": "Hello"}) for path in ("/v1/screen", "/v1/route")]
    assert [each.headers[HEADER] for each in decided] == [each.json()["fingerprint"] for each in decided]
    assert len({engines, *(each.headers[HEADER] for each in decided)}) == 3


def test_reload_follows_edits_tables_and_a_swapped_folder(tmp_path):
    table, link = tmp_path / "sure.csv", tmp_path / "current"
    table.write_text("level\n0.3\n")
    link.symlink_to(write_gate(tmp_path / "first", 0.1))
    with serving("--rules", link, "--table", f"sure={table}", "--reload") as server:
        (link / "notes.log").write_text("Not a rule.")
        (link / "rules_cozo/gates/.mine.cozo.swp").write_text("An editor's.")
        write_gate(link, "level, sure[level]")
        eventually(lambda: confidence(server) == 0.3)

        (tmp_path / "saved").write_text("level\n0.4\n")
        (tmp_path / "saved").replace(table)
        eventually(lambda: confidence(server) == 0.4)

        (tmp_path / "next").symlink_to(write_gate(tmp_path / "second", 0.9))
        (tmp_path / "next").replace(link)
        eventually(lambda: confidence(server) == 0.9)
        assert server.metric("ucwm_reloads_total") == 3


def test_closing_its_terminal_still_ends_it():
    terminal, inside = pty.openpty()
    with subprocess.Popen(
        [*COMMAND, "--port", "0", "--json"], stdout=subprocess.PIPE, stderr=inside
    ) as process:
        try:
            process.stdout.readline()
            os.close(inside)
            os.close(terminal)
            process.send_signal(signal.SIGHUP)
            assert process.wait(60) is not None
        finally:
            process.kill()
