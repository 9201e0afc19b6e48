"""A ledger can be read where it cannot be written, and comes back whole from its export."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.claims.support import REASON, URL, claim, refusal, state, verified
from ucwm.claims import Ledger, records
from ucwm.datalog import storage

OLD = Path(__file__).with_name("format_1")
EXPORT = (OLD / "export.jsonl").read_text()
NOBODY = 65534


def stored(folder):
    with storage.opened(folder / ".ucwm/ledger.db") as store:
        tables = [records._CREATED, records._WAITING, *records.TABLES.values()]
        return [store.scan(table) for table in tables]


def test_a_restored_ledger_is_the_original(ledger, tmp_path):
    shutil.copytree(OLD, tmp_path / "old/.ucwm")
    ledger.restore(OLD / "export.jsonl")
    assert ledger.export().data == Ledger(tmp_path / "old").export().data
    assert stored(tmp_path) == stored(tmp_path / "old")
    assert ledger.define("ops:Queue", "Where jobs wait.").tx == 17
    assert refusal(ledger.restore, OLD / "export.jsonl").code == "already-initialised"


@pytest.mark.parametrize(("flag", "encoding"), [("", "utf-8"), ("--json", "utf-8-sig"), ("", "utf-16")])
def test_a_round_trip_through_the_command_line(ledger, cli, tmp_path, monkeypatch, flag, encoding):
    first = verified(ledger, "Añ\n\u2028 holds.")
    second = verified(ledger, depends_on=first, confidence=0.1)
    ledger.trust(first, REASON)
    before = cli("export").stdout
    Path("backup").write_text(cli(f"export {flag}").stdout, encoding, newline="\r\n")
    monkeypatch.setenv("UCWM_DIR", str(tmp_path / "new"))
    cli("init")
    done = cli(f"restore backup --encoding {encoding}")
    assert done.stdout == "claims: 2, terms: 0, imported terms: 0, events: 5\n"
    assert cli("export").stdout == before
    assert state(Ledger(), second) == ("verified", "stale")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "does not start as an export"),
        (EXPORT.replace('"format": 1', '"format": 2'), "has format 2"),
        (EXPORT[:-30], "row 21: not a JSON object"),
        ("".join(EXPORT.splitlines(True)[:12]), "cut short"),
        (EXPORT.replace('"confidence": 0.9', '"confidence": NaN'), "not from 0 to 1"),
        (EXPORT + EXPORT.splitlines()[1], "there twice"),
        (EXPORT.replace('"status": "locked"', '"status": "done"'), "status"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_damaged_export_restores_nothing(ledger, write, text, cause):
    assert cause in refusal(ledger.restore, write({"backup": text}) / "backup").message
    assert ledger.export().data == [{"kind": "ledger", "format": 1, "tx": 0}]


def test_an_export_that_lost_its_last_event_is_refused(ledger, tmp_path):
    ledger.dismiss(verified(ledger), "doi:10.1/a")
    Path("backup").write_text("\n".join(map(json.dumps, ledger.export().data[:-1])))
    (other := Ledger(tmp_path / "other")).init()
    assert "2 events for 3 transactions" in refusal(other.restore, "backup").message


def test_a_read_only_ledger_can_be_read(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # Another user cannot reach into pytest's.
        (ledger := Ledger(folder)).init()
        id = claim(ledger)
        reads = [ledger.list, ledger.export, lambda: ledger.why(id)]
        before = [read().data for read in reads]
        for path in [Path(folder), *Path(folder).rglob("*")]:
            path.chmod(0o555)
        user = os.geteuid()
        os.seteuid(user or NOBODY)  # Nothing is read-only to root.
        try:
            after, error = [read().data for read in reads], refusal(ledger.dismiss, id, URL)
        finally:
            os.seteuid(user)
        assert after == before
        assert (error.code, "is read-only" in error.message) == ("db-locked", True)
