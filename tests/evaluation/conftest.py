import json

import pytest

from ucwm.records import write_records

DATALOG = """\
asked[from, to] := keyword['refund_word', from, to];
veto[from, to] := word['no', from, at], asked[at, to];
?[confidence, from, to] := asked[from, to], confidence = 0.7;
?[confidence, from, to] := (word['full', from, at] or word['my', from, at]), asked[at, to], confidence = 0.9;
?[confidence, from, to] := word['chargeback', from, to], confidence = 0.8;
"""

LABELLED = [
    ("A full refund, please", True),
    ("Where is my refund?", True),
    ("Refund me", True),
    ("Reimburse me", True),
    ("The refund policy <script>alert(1)</script>", False),
    ("I need no refund", False),
    ("Hello", False),
]


@pytest.fixture
def refunds(write):
    """Writes a rule folder with the gate `has_refund`, after making `edits` to its Datalog."""

    def refunds(name="rules", words=("refund",), edits=()):
        datalog = DATALOG
        for old, new in dict(edits).items():
            datalog = datalog.replace(old, new)
        files = {
            f"{name}/rules_cozo/gates/has_refund.cozo": datalog,
            f"{name}/rules_cozo/keywords/en/refunds.toml": f"[refund_word]\nwords = {json.dumps(words)}",
            f"{name}/translations/gates/has_refund.md": "# has_refund\n",
        }
        return write(files) / name

    return refunds


@pytest.fixture
def examples():
    return [{"text": text, "gate": "has_refund", "label": label} for text, label in LABELLED]


@pytest.fixture
def command(command, examples):
    """Runs `ucwm` in a scratch folder that holds the examples as labelled.jsonl."""
    write_records("labelled.jsonl", examples)
    return command
