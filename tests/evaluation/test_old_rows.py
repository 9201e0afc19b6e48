import json

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("saved", ["out.jsonl", "out.csv", "out.parquet"])
def test_a_row_is_explained_by_the_rules_that_labelled_it(command, refunds, write, saved):
    write({"in.jsonl": '{"text": null}\n{"text": "=my refund"}\n{"text": "Hello"}'})
    rules = refunds()
    command("batch", "in.jsonl", "--rules", rules, "-o", saved)
    frozen = json.loads(command("rules", "freeze", "frozen", "--rules", rules, "--json").stdout)
    refunds(words=["reimburse"])

    again = ["explain", "has_refund", "--from", saved, "--row", 2, "--json", "--rules"]
    refused = command(*again, rules)
    assert refused.exit_code == 1
    assert f"its fingerprint is {frozen['fingerprint']}" in refused.stderr
    direct = command("explain", "has_refund", "=my refund", "--json", "--rules", "frozen")
    assert command(*again, "frozen").stdout == direct.stdout
    assert json.loads(direct.stdout)["signal"]["confidence"] == 0.9


@pytest.mark.quick
def test_rows_of_several_files(command, write):
    write({"in/a.txt": "Hello", "in/b.txt": "2 + 2"})
    command("batch", "in", "-o", "out.jsonl")
    explain = ["explain", "is_math", "--from", "out.jsonl", "--row"]
    assert "--source in/a.txt" in command(*explain, 1).stderr
    assert "has no row 2" in command(*explain, 2).stderr
    assert (
        command(*explain, 1, "--source", "in/b.txt").stdout == command("explain", "is_math", "2 + 2").stdout
    )


def test_freezing_never_overwrites(command, refunds):
    result = command("rules", "freeze", refunds())
    assert result.exit_code == 1
    assert "not empty" in result.stderr
