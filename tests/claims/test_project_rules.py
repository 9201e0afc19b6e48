"""Projects' own rules, and the translations' examples, through the tools that every pack shares."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.claims.support import REASON, claim, refusal, refusing_rule, warned
from ucwm.claims import Ledger
from ucwm.claims.relations import INPUTS
from ucwm.claims.severities import SHIPPED
from ucwm.cli import main
from ucwm.rules.folders import read_layers
from ucwm.workbench import workbench

UNSURE = """
unsure[id] := target[id], claim[id, _, confidence], is_null(confidence);
?[entity_id, detail] := unsure[entity_id], detail = 'no confidence';
"""
ENGLISH = "# mine\n\nFinds it.\n\n## Rules\n\n- `unsure`: It has none.\n\n## How to satisfy it\n\nGive one.\n"
INSTALLED = Path(".ucwm/rules_cozo/claims/mine.cozo")


@pytest.fixture
def add(ledger, write):
    def add(datalog=UNSURE, name="mine", english=ENGLISH, **options):
        folder = write({f"{name}.cozo": datalog} | ({f"{name}.md": english} if english else {}))
        return ledger.rules_add(folder / f"{name}.cozo", **options)

    return add


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_translation_agrees_with_its_rule_and_its_examples_hold(name):
    bench, key = workbench(read_layers([]), "en", ["claims"]), ("claims", f"claims/{name}")
    report = bench.test(key)
    assert report.examples
    assert [*bench.inspect(key), *bench.compile(key), *report.failures, *report.unreached] == []


@pytest.mark.slow
def test_a_new_rule_passes_check_and_test_until_an_example_is_wrong(ledger):
    def rules(*args):
        result = CliRunner().invoke(main, ["rules", *args, "--rules", ".ucwm", "--json"])
        return result.exit_code, json.loads(result.stdout)

    rules("new", "mine", "--pack", "claims")
    assert rules("check", "--strict") == (0, {"ok": True, "rules": 1, "problems": []})
    assert warned(ledger.trust(claim(ledger), "Too old.")) == ["mine"]

    def report():
        return workbench(read_layers(".ucwm"), "en", ["claims"]).test(("claims", "claims/mine"))

    assert (report().examples, report().failures, report().unreached) == (1, [], [])
    INSTALLED.write_text(INSTALLED.read_text().replace("< 20", "< 5"))
    [(failure, _)] = report().failures
    assert failure.message == "expected mine to warn, and not to pass it"
    assert "It is cold." in failure.place.text


def test_a_project_rule_warns_until_it_is_made_strict(ledger, add, configure):
    old = claim(ledger)
    assert add().data["source"] == "project"
    assert [warned(ledger.conclude("x")), warned(ledger.conclude("x", confidence=0))] == [["mine"], []]
    assert old in [match["entity_id"] for match in ledger.rules_test("mine").data["matches"]]
    [proof] = ledger.why(old).data["applicable_rules"]["mine"]["proofs"]
    assert proof["children"][0]["english"] == "It has none."
    configure('[rules]\nstrict = ["mine"]')
    assert refusing_rule(ledger.trust, old, REASON) == "mine"
    assert refusal(ledger.conclude, "x").remediation == [
        {"command": "ucwm dont explain mine", "description": "Give one."}
    ]


def test_only_findings_about_the_target_count(ledger, add):
    claim(ledger)
    add("?[id, detail] := claim[id, detail, _], detail == 'It holds.';")
    assert warned(ledger.conclude("Another.")) == []


def test_an_edit_applies_on_the_next_command(ledger, add):
    add()
    claim(ledger)
    INSTALLED.write_text(UNSURE.replace("no confidence", "edited"))
    assert [warning["message"] for warning in ledger.conclude("x").warnings] == ["edited"]


def test_a_rule_folder_can_be_laid_over_a_project(ledger, write, dont):
    write({"more/rules_cozo/claims/mine.cozo": UNSURE, "more/translations/claims/mine.md": ENGLISH})
    assert [warning["rule_name"] for warning in dont("conclude x --rules more")[1]["warnings"]] == ["mine"]
    ledger.rules_add("more/rules_cozo/claims/mine.cozo")
    assert warned(Ledger().conclude("x")) == ["mine"]


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        (
            {"datalog": "?[id, detail] := targt[id], detail = 'x';"},
            "rule-compile-error",
            "did you mean `target`?",
        ),
        ({"datalog": "?[id] := target[id];"}, "rule-compile-error", "?[entity_id, detail]"),
        (
            {"datalog": "?[id, document] := *entities[id, document];"},
            "rule-compile-error",
            "stored relations",
        ),
        ({"datalog": b"\xff"}, "rule-compile-error", "can't decode"),
        ({"name": "lockable"}, "cannot-shadow-shipped-rule", "`lockable`"),
        ({"english": None}, "rule-doc-missing", "mine.md"),
    ],
)
def test_a_rule_that_is_refused_is_not_added(ledger, add, options, code, cause):
    error = refusal(add, **options)
    assert error.code == code
    assert cause in error.message
    assert len(ledger.rules_list().data) == len(SHIPPED)


@pytest.mark.parametrize(
    "datalog",
    [
        "?[id, detail] := target[id",
        "?[id, detail] := target[id], detail = to_float(id);",
        "?[id, detail] := target[id], detail = slice([id, id, id], 2, 1);",
    ],
    ids=["does not parse", "raises", "panics"],
)
def test_a_broken_rule_stops_commands_until_it_is_replaced(ledger, add, datalog):
    add()
    INSTALLED.write_text(datalog)
    error = refusal(ledger.conclude, "x")
    assert error.code == "rule-compile-error"
    assert "mine" in error.message
    assert refusal(add).code == "rule-already-exists"
    add(force=True)
    assert ledger.list().data == []


def test_a_shipped_rule_cannot_be_replaced_by_hand(ledger, write):
    datalog = "# @replaces lockable\n?[id, detail] <- [];"
    write(
        {
            ".ucwm/rules_cozo/claims/lockable.cozo": datalog,
            ".ucwm/translations/claims/lockable.md": "# lockable",
        }
    )
    assert refusal(ledger.list).code == "cannot-shadow-shipped-rule"


def test_every_public_relation_is_documented():
    page = (Path(__file__).parents[2] / "docs/claims.md").read_text()
    assert [each.name for each in INPUTS if f"`{each.name}[{', '.join(each.columns)}]`" not in page] == []
