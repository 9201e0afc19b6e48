"""Nothing is lost: not to other processes, a kill, a full disk or a damaged file."""

import contextlib
import json
import multiprocessing
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.claims import writer
from tests.claims.support import OTHER_URL, REASON, STRICT, URL, claim, refusal, state, verified
from ucwm import Rule
from ucwm.claims import Ledger, records
from ucwm.datalog import storage

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
DATABASE = Path(".ucwm/ledger.db")


@pytest.fixture(autouse=True)
def _children_import_this_checkout(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(HERE.parents[1]))


@contextlib.contextmanager
def writers(names, shared, rounds):
    """Processes that start writing at the same moment, each with the pipe that it acknowledges on."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([writer.__name__])
    start, started = context.Barrier(len(names)), []
    with contextlib.ExitStack() as stack:
        for name in names:
            ours, theirs = context.Pipe(duplex=False)
            with theirs:
                process = context.Process(
                    target=writer.write, args=(Path.cwd(), name, shared, rounds, start, theirs)
                )
                process.start()
            stack.enter_context(ours)
            stack.callback(process.kill)
            started.append((process, ours))
        yield started


def drain(pipe):
    with contextlib.suppress(EOFError):
        while True:
            yield pipe.recv()


def assert_whole(ledger, shared, acknowledged):
    """Every acknowledged command is there, and documents, history and the rules' facts all agree."""
    header, *lines = ledger.export().data
    claims = [line for line in lines if line["kind"] == "claim"]
    events = [line for line in lines if line["kind"] == "event"]
    evidence = claims[0]["evidence"]
    assert set(acknowledged) <= {*evidence, *(each["id"] for each in claims)}
    assert [event["tx"] for event in events] == list(range(1, header["tx"] + 1))
    assert [e["entity_id"] for e in events if e["event_kind"] == "concluded"] == [c["id"] for c in claims]
    assert [uri for event in events for uri in event["evidence"]] == evidence
    datalog = "?[id, detail] := target[id], edge[id, detail] or evidence[id, _, detail, _];"
    facts = Ledger(rules=[Rule(datalog, "# facts", pack="claims")]).rules_test("facts").data["matches"]
    assert {(fact["entity_id"], fact["detail"]) for fact in facts} == {
        *((each["id"], shared) for each in claims[1:]),
        *((shared, uri) for uri in evidence),
    }


def test_eight_processes_lose_no_acknowledged_command(ledger):
    shared = claim(ledger)
    with writers("abcdefgh", shared, rounds=5) as started:
        acknowledged = [each for _, pipe in started for each in drain(pipe)]
    assert len(set(acknowledged)) == 8 * 5 * 2
    assert_whole(ledger, shared, acknowledged)


def test_threads_can_share_one_ledger(ledger):
    shared = claim(ledger)
    uris = [f"https://example.org/{number}" for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda uri: ledger.dismiss(shared, uri), uris))
    assert_whole(ledger, shared, uris)


def test_a_kill_at_any_moment_leaves_a_whole_ledger(ledger):
    shared, chance, acknowledged = claim(ledger), random.Random(7), []
    journal, torn = Path(f"{DATABASE}-journal"), 0
    for number in range(16):
        with writers([f"w{number}"], shared, rounds=10**6) as [(process, pipe)]:
            acknowledged.append(pipe.recv())
            time.sleep(chance.uniform(0, 0.05))
            # Half of the kills wait for sqlite's journal, so as to fall in the middle of a write.
            while number % 2 and process.is_alive() and not journal.exists():
                pass
            process.kill()
            process.join()
            assert process.exitcode == -signal.SIGKILL
            acknowledged += drain(pipe)
        torn += journal.exists()
        assert_whole(ledger, shared, acknowledged)
    assert torn
    assert state(ledger, verified(ledger)) == ("verified",)


def test_a_refusal_leaves_the_file_as_it_was(ledger, configure):
    configure(STRICT)
    id = claim(ledger, depends_on=ledger.trust(claim(ledger), REASON).data["id"])
    before = DATABASE.read_bytes()
    refusal(ledger.conclude, "An ex:A.")
    refusal(ledger.define, "ex:A", "A thing.", kind_of="ex:B")
    refusal(ledger.dismiss, id, URL)
    refusal(ledger.lock, id)
    ledger.why(id)
    assert DATABASE.read_bytes() == before


def test_a_failed_write_names_its_cause_and_stores_nothing(ledger):
    claim(ledger)
    before, size = ledger.export().data, DATABASE.stat().st_size
    result = subprocess.run(
        [sys.executable, "-B", "-m", "ucwm", "dont", "conclude", "long " * 10_000, "--json"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )
    error = json.loads(result.stdout)["data"]
    assert (result.returncode, error["code"]) == (4, "internal")
    assert "the write failed, and nothing was stored: disk I/O error" in error["message"]
    assert ledger.export().data == before


@pytest.mark.parametrize("statement", ["begin; select count(*) from cozo", "begin exclusive"])
def test_another_programs_lock_is_reported_and_not_swallowed(ledger, statement):
    holder = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.executescript(sys.argv[2]); print(); input()"
    command = [sys.executable, "-u", "-c", holder, DATABASE, statement]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        error = refusal(ledger.conclude, "It holds.")
        other.communicate(b"\n")
    assert (error.code, error.exit_status) == ("db-locked", 3)
    assert "database is locked" in error.message
    assert ledger.list().data == []


def test_a_command_waits_only_so_long_for_another(ledger, monkeypatch):
    monkeypatch.setattr(storage, "LOCK_SECONDS", 0.05)
    with storage.locked(DATABASE):
        assert refusal(ledger.list).code == "db-locked"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "the file is empty"),
        (lambda data: b"not sqlite " * 500, "file is not a database"),
        (lambda data: data[: len(data) // 2], "malformed"),
        (lambda data: data[:4096] + b"\xff" * (len(data) - 4096), "malformed"),
        (lambda data: data.replace(b'"entity_kind":', b'"entity_kind";'), "a record is malformed"),
    ],
)
def test_a_damaged_database_is_named_and_left_alone(ledger, dont, damage, cause):
    id = verified(ledger)
    DATABASE.write_bytes(damaged := damage(DATABASE.read_bytes()))
    for command in (f"show {id}", "list", f"dismiss {id} -e {OTHER_URL}"):
        status, envelope = dont(command)
        assert (status, envelope["data"]["code"]) == (4, "internal")
        assert str(DATABASE) in envelope["data"]["message"]
        assert cause in envelope["data"]["message"]
    assert DATABASE.read_bytes() == damaged


def test_records_that_cozo_panics_on_are_reported_too(ledger):
    claim(ledger)
    with contextlib.closing(sqlite3.connect(DATABASE)) as database, database:
        database.execute("update cozo set v = substr(v, 1, 12) where instr(v, cast('entity_kind' as blob))")
    assert "cannot use the database" in refusal(ledger.list).message


def test_a_missing_database_is_not_started_afresh_in_silence(ledger):
    DATABASE.unlink()
    assert refusal(ledger.list).message.endswith("has no ledger.db")
    assert not DATABASE.exists()
    ledger.init()
    assert ledger.list().data == []


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as later_release:
        later_release.setattr(records, "FORMAT", 2)
        Ledger(tmp_path).init()
    error = refusal(Ledger(tmp_path).conclude, "It holds.")
    assert (error.code, error.exit_status) == ("config-invalid", 3)
    assert "has format 2, and this release of ucwm reads format 1" in error.message


def test_a_ledger_of_format_1_still_opens(tmp_path):
    shutil.copytree(HERE / "format_1", tmp_path / ".ucwm")
    ledger = Ledger(tmp_path)
    exported = [json.loads(line) for line in (HERE / "format_1/export.jsonl").read_text().splitlines()]
    assert ledger.export().data == exported
    locked, stale, waiting = (view["id"] for view in ledger.list().data)
    assert [state(ledger, id) for id in (locked, stale, waiting)] == [
        ("locked",),
        ("verified", "stale"),
        ("unverified", "unresolved-term"),
    ]
    ledger.define("ops:Queue", "Where jobs wait.")
    ledger.dismiss(waiting, URL)
    ledger.trust("ops:Queue", REASON)
    assert state(ledger, waiting) == ("verified", "stale")
