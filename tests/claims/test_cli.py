"""The envelope, the exit statuses, and what people see."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import ucwm
from tests.claims.support import REASON, URL, claim, verified

COMMON = {"envelope_version", "cli_version", "ok", "envelope_kind", "data", "warnings", "meta"}


@pytest.mark.parametrize(
    ("command", "kind", "writes"),
    [
        ("conclude x", "claim", True),
        ("define ex:B --doc x --label y --kind-of ex:A --related-to ex:A", "term", True),
        ("trust {id} -r wrong --atom 0", "claim", True),
        ("dismiss {id} -e doi:1 --atom 0", "claim", True),
        ("ignore ex:A -r unused", "term", True),
        ("atom define {id} --text x", "claim", True),
        ("hypothesis add {id} --text x", "claim", True),
        ("import obo go.obo", "empty", True),
        ("show ex:A --history", "term", False),
        ("why {id}", "why", False),
        ("list --all --status unverified", "claims", False),
        ("list --kind terms", "term_list", False),
        ("export", "claims", False),
        ("rules list", "rule", False),
        ("rules show lockable", "rule", False),
        ("rules test lockable", "rule_result", False),
        ("explain lockable", "rule", False),
    ],
)
def test_every_command_prints_an_envelope_or_readable_text(ledger, write, dont, cli, command, kind, writes):
    write({"go.obo": "[Term]\nid: GO:1"})
    ledger.define("ex:A", "A thing.")
    status, envelope = dont(command.format(id=claim(ledger, atoms="A part.")))
    assert (status, envelope.keys()) == (0, COMMON | {"hints"})
    assert [envelope[key] for key in ("ok", "envelope_kind", "envelope_version", "cli_version")] == [
        *[True, kind, "0.2", ucwm.__version__]
    ]
    assert envelope["meta"].pop("duration_ms") >= 0
    assert envelope["meta"] == {"tx": 3 if writes else None, "request_id": None}
    if command.startswith("ignore"):
        ledger.reopen("ex:A")
    readable = cli(command.format(id=claim(ledger, atoms="A part.")))
    assert (readable.exit_code, bool(readable.stdout), "envelope_kind" in readable.stdout) == (0, True, False)


@pytest.mark.parametrize(
    "command",
    [
        *(
            "",
            "frobnicate",
            "atom",
            "conclude",
            "conclude a b",
            "conclude x --nope",
            "conclude x --confidence high",
        ),
        *(
            "conclude x -a robot:1",
            "list -a human:",
            "conclude x --depends-on 'no curie'",
            "define claim:x --doc y",
        ),
        *(
            "define ex:A",
            "list --status stale",
            "import owl x.owl",
            "import obo missing.obo",
            "list --rules nowhere",
        ),
        "conclude \udcff",
    ],
)
def test_a_usage_error_is_an_envelope_too(ledger, dont, command):
    status, envelope = dont(command)
    assert (status, envelope.keys(), envelope["ok"], envelope["envelope_kind"]) == (2, COMMON, False, "error")
    error = envelope["data"]
    assert error.keys() == {"code", "message", "rule_name", "entity_id", "unmet_clauses", "remediation"}
    assert (error["code"], error["remediation"][0].keys()) == ("usage", {"command", "description"})


def test_without_a_project_the_remedy_is_init(dont):
    status, envelope = dont("list")
    assert (status, envelope["data"]["code"]) == (3, "config-missing")
    assert envelope["data"]["remediation"][0]["command"] == "ucwm dont init"
    assert list(Path().iterdir()) == []


def test_a_fault_of_ours_is_an_envelope_too(ledger, dont, monkeypatch):
    monkeypatch.setattr("ucwm.claims.ledger.exported", lambda records: 1 / 0)
    status, envelope = dont("export")
    assert (status, envelope["data"]["code"]) == (4, "internal")


def test_help_is_help(cli):
    assert "--depends-on REF" in cli("conclude --help").stdout
    assert "Usage: ucwm dont" in cli("-h").stdout
    assert cli("").stdout == cli("-h").stdout


def test_a_refusal_goes_to_standard_error_with_its_fix(ledger, cli):
    result = cli(f"dismiss {claim(ledger, 'An ex:A.')} -e {URL}")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.splitlines() == [
        "error[rule-not-met]: `unresolved-terms` refuses `dismiss`: ex:A does not resolve to a term",
        "fix: ucwm dont define ex:A --doc TEXT  # Define ex:A, or import a vocabulary that has it.",
        "fix: ucwm dont explain unresolved-terms  # Read the rule.",
    ]


def test_users_text_cannot_steer_the_terminal(ledger, cli):
    id = claim(ledger, "[bold]a\x1b[2J\nb")
    assert cli("list").stdout == f"{id}  unverified  [bold]a\ufffd[2J b\n"


def test_why_draws_the_chain(ledger, cli):
    base = claim(ledger)
    top = verified(ledger, depends_on=base)
    ledger.trust(base, REASON)
    shown = cli(f"why {top}").stdout
    assert f"      {top}  It holds.\n    → {base}  It holds.\n" in shown
    assert f"✓ “{base}” is “doubted”." in shown


def test_export_is_json_lines(ledger, cli):
    verified(ledger, "Line\u2028breaks\nstay inside.")
    assert [json.loads(line) for line in cli("export").stdout.splitlines()] == ledger.export().data


def test_the_ledger_is_imported_only_when_it_is_used():
    code = "import sys, ucwm; assert 'ucwm.claims' not in sys.modules; ucwm.claims.Ledger"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
