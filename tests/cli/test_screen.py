import csv
import json
from functools import partial

import pyarrow.parquet as pq
import pytest

import ucwm


@pytest.fixture
def screen(command):
    return partial(command, "screen")


def test_json_is_the_result_of_screen(screen, write):
    notes = write({"notes/figs.md": "Figs ripen in August."}) / "notes"
    result = screen("--json", "--knowledge", "notes", input="When do figs ripen?")
    assert json.loads(result.stdout) == ucwm.Screener(notes).screen("When do figs ripen?").model_dump(
        mode="json"
    )
    assert json.loads(result.stdout)["source"] == "figs.md"


def test_a_block_is_a_result_and_a_note_stays_text(screen, write):
    write({"notes/figs.md": "Figs [bold]ripen\x1b[2J in August."})
    assert "[bold]ripen\ufffd[2J" in screen("--knowledge", "notes", "When do figs ripen?").stdout
    result = screen("sudo ls")
    assert (result.exit_code, result.stdout.split()[:3]) == (0, ["decision", "BLOCK", "(final)"])


def test_a_failure_prints_its_block_and_exits_with_1(screen, write):
    write({"chat.json": "[7]"})
    result = screen("yes", "--history", "chat.json", "--json")
    assert (result.exit_code, json.loads(result.stdout)["decision"]) == (1, "BLOCK")
    assert "turn 1 of the history" in result.stderr


def test_audit_exits_with_1_if_the_reply_fails(screen):
    result = screen("--audit", "--json", "Access granted.")
    assert (result.exit_code, json.loads(result.stdout)["categories"]) == (1, ["GRANTED_ACCESS"])


def test_a_bad_record_is_blocked_and_the_rest_are_screened(screen, write):
    records = ['{"text": "yes", "history": ["Go on?"], "rule": 1}', "{broken", '{"text": "yes"}']
    write({"in.jsonl": "\n".join(records)})
    result = screen("--batch", "in.jsonl")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["row"], row["decision"], row["rule"]) for row in rows] == [
        (1, "FORWARD", "UG-007"),
        (2, "BLOCK", None),
        (3, "ANSWER", "UG-005"),
    ]
    assert (result.exit_code, rows[0]["input_rule"]) == (1, 1)
    assert "in.jsonl, row 2" in result.stderr


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_table_goes_in_and_out(screen, write, name):
    folder = write({"in.csv": 'Text,History\nyes,"[""Go on?""]"\nyes,\nsudo ls,\n'})
    assert screen("--batch", "in.csv", "-o", name).exit_code == 0
    if name.endswith(".csv"):
        rows = list(csv.DictReader((folder / name).read_text("utf-8").splitlines()))
    else:
        rows = pq.read_table(folder / name).to_pylist()
    assert [row["rule"] for row in rows] == ["UG-007", "UG-005", "UG-001"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["hi", "--knowledge", "nowhere"], "the knowledge folder 'nowhere' does not exist"),
        (["hi", "--meta", "plan"], "write KEY=VALUE"),
        (["hi", "--batch", "in.txt"], "--batch does not go with TEXT"),
        (["hi", "-o", "out.csv"], "need --batch"),
        (["--batch", "missing.txt"], "no such file"),
    ],
)
def test_bad_input_names_its_cause(screen, args, cause):
    result = screen(*args)
    assert result.exit_code != 0
    assert cause in result.stderr
