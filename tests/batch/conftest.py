import json

import pytest

import ucwm

SENTENCES = ["What is {} + 2?", "Ana gave Bo {} figs because he asked.", "Nothing here, number {}.", "día {}"]


@pytest.fixture
def corpus(tmp_path):
    """Writes a JSON Lines file of distinct texts, and returns its path."""

    def corpus(rows, name="in.jsonl", bad=()):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        with path.open("w") as file:
            for row in range(1, rows + 1):
                text = None if row in bad else SENTENCES[row % len(SENTENCES)].format(row)
                print(json.dumps({"id": row, "text": text}), file=file)
        return path

    return corpus


@pytest.fixture
def own_rules(write):
    datalog = "?[confidence, from, to] := keyword['refund_word', from, to], confidence = 0.9;"
    files = {
        "own/rules_cozo/gates/has_refund.cozo": datalog,
        "own/rules_cozo/keywords/en/refunds.toml": '[refund_word]\nwords = ["refund"]',
        "own/translations/gates/has_refund.md": "# has_refund\n",
    }
    return write(files) / "own"


@pytest.fixture
def own_engine(own_rules):
    return ucwm.Engine(rules=[own_rules])
