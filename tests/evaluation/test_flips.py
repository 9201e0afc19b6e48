import json

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def flips(command, refunds):
    """The flips from the fixture's gate to an edited one, each with its causes."""

    def flips(*args, **changes):
        old, new = refunds("old"), refunds("new", **changes)
        result = command("rules", "diff", "labelled.jsonl", "--against", old, "--rules", new, "--json", *args)
        return [
            (flip["text"], flip["old"], flip["new"], [(c["kind"], c["what"][:26]) for c in flip["causes"]])
            for flip in json.loads(result.stdout)["flips"]
        ]

    return flips


def test_the_same_rules_flip_nothing(flips):
    assert flips(edits={"asked": "wanted"}) == []


@pytest.mark.quick
def test_a_new_keyword(flips):
    causes = [("added", "keyword 'Reimburse' of `re"), ("fires", "?[confidence, from, to] :=")]
    assert flips(words=["refund", "reimburse"]) == [("Reimburse me", None, 0.7, causes)]


def test_a_new_veto_is_blamed_and_an_idle_edit_is_not(flips):
    added = "veto[from, to] := asked[from, at], word['policy', at, to];\nveto["
    ((text, old, new, causes),) = flips(edits={"veto[": added, "chargeback": "dispute"})
    assert (text[:17], old, new) == ("The refund policy", 0.7, None)
    assert causes == [("added", "veto[from, to] := asked[fr"), ("fired", "?[confidence, from, to] :=")]


def test_a_removed_veto(flips):
    ((text, _, new, causes),) = flips(edits={"veto[": "# veto["})
    assert (text, new, causes[0]) == ("I need no refund", 0.7, ("removed", "veto[from, to] := word['no"))


def test_confidences_count_only_when_asked(flips):
    assert flips(edits={"0.9": "0.95"}) == []
    assert [flip[1:3] for flip in flips("--confidence", edits={"0.9": "0.95"})] == [(0.9, 0.95)] * 2


def test_a_new_gate_against_the_shipped_rules(command, refunds):
    refunds()
    output = command("rules", "diff", "labelled.jsonl", "--rules", "rules").stdout
    assert "row 3: has_refund now fires, rightly (no -> 0.70)\n  Refund me\n" in output
    assert "fires   rules/rules_cozo/gates/has_refund.cozo:3 ?[confidence, from, to] := asked" in output
    assert output.endswith(
        "Flips: 4.\n  has_refund now fires, rightly: 3\n  has_refund now fires, wrongly: 1\n"
    )


def test_a_bad_record_is_reported(command, refunds, write):
    write({"bad.jsonl": '{"text": 1}\n{"text": "refund"}'})
    result = command("rules", "diff", "bad.jsonl", "--against", refunds())
    assert (result.exit_code, result.stderr) == (1, "error: bad.jsonl, row 1: `text` is 1, not text\n")
    assert "row 2: has_refund no longer fires (0.70 -> no)" in result.stdout
