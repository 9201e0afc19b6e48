"""Learning into a folder that has been learnt before."""

import csv
import os
import shutil
from pathlib import Path

import pytest

import ucwm
from tests.support import json_lines
from ucwm.learning.folder import Draft
from ucwm.learning.rule import LearntRule
from ucwm.records import read_table
from ucwm.rules.pending import write_together

FORMAT_1 = Path(__file__).with_name("format_1")
TABLE, ENGLISH = "rules_cozo/tables/intent_cues.csv", "translations/classify/intent.md"
REFUSAL = "I don't want a refund, just tell me where my parcel is."


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "old")


def test_a_folder_of_the_first_release_answers_as_it_did():
    engine = ucwm.Engine([FORMAT_1])
    for row in json_lines(FORMAT_1 / "answers.jsonl"):
        result, signals = (
            engine.classify(row["text"], "intent"),
            engine.evaluate(row["text"], ["is_delivery"]),
        )
        assert (result.label, result.scores) == (row["label"], row["scores"])
        assert signals["is_delivery"].activated == row["is_delivery"]


@pytest.mark.slow
def test_it_can_be_learnt_again_and_then_reads_negation(old, rows, command):
    ucwm.learn("intent", rows, old, route=True)
    ucwm.learn("is_delivery", [{**row, "label": row["label"] == "delivery"} for row in rows], old)
    assert ucwm.Router([old]).route(REFUSAL).target == "delivery"
    assert not ucwm.Engine([old]).evaluate("Don't track the parcel", ["is_delivery"])["is_delivery"].activated
    for path in (ENGLISH, "translations/gates/is_delivery.md"):
        english = (old / path).read_text("utf-8")
        assert [
            english.count(each) for each in ("learnt from", "As learnt", "`found`", "36 ", "above this")
        ] == [1, 1, 1, 0, 0]
    for step in ("check", "test"):
        done = command("rules", step, "--strict", "--rules", old)
        assert done.exit_code == 0, done.output


@pytest.mark.slow
def test_a_persons_columns_and_english_stay(old, rows):
    header, *cells = csv.reader((old / TABLE).read_text().splitlines())
    notes = {"invoice": "007", "username": "ask =Ana, first"}
    with open(old / TABLE, "w", newline="") as file:
        csv.writer(file).writerows([["Note", *header], *([notes.get(row[1], ""), *row] for row in cells)])
    rows = [row for row in rows if "username" not in row["text"]]
    ucwm.learn("intent", rows, old)
    mine = {
        "Gives whichever": "Sorts our tickets. It gives whichever",
        "What the table says": "What our spreadsheet says",
        "  2. The words of": "  2. Put simply, the words of",
        "## Fires\n": '## Why\n\nBecause.\n\n## Fires\n\nSome of ours:\n\n- "An invoice" -> billing\n',
    }
    english = (old / ENGLISH).read_text("utf-8")
    for theirs, ours in mine.items():
        assert theirs in english
        english = english.replace(theirs, ours)
    (old / ENGLISH).write_text(f'{english}- "Hello there"\n', "utf-8")

    ucwm.learn("intent", rows[1:], old)
    english = (old / ENGLISH).read_text("utf-8")
    assert [
        english.count(each.strip()) for each in (*mine.values(), '- "Hello there"', "`weighs`", "whichever")
    ] == [1] * 7
    table = read_table(old / TABLE)
    assert (table.columns[0], {row[2]: row[0] for row in table.rows if row[0]}) == ("Note", notes)
    assert ucwm.Engine([old]).classify("An invoice", "intent").label == "billing"


@pytest.mark.parametrize("renames", range(4))
def test_a_writer_that_is_killed_leaves_the_old_rule_or_the_new(old, monkeypatch, renames):
    datalog = "rules_cozo/classify/intent.cozo"
    new = {
        datalog: (old / datalog).read_text().replace("[[0.5]]", "[[7]]"),
        TABLE: "label,cue,weight,mark\nnew,invoice,9,\n",
        ENGLISH: (old / ENGLISH).read_text("utf-8"),
    }
    left, replace = iter(range(renames)), os.replace

    def replace_or_die(*paths):
        if next(left, None) is None:
            raise KeyboardInterrupt
        replace(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_or_die)
        with pytest.raises(KeyboardInterrupt):
            write_together(old, new)
    why = ucwm.Engine([old]).explain("intent", "invoice")
    assert (why.result.label, why.threshold) == (("new", 7) if renames else ("billing", 0.5))
    write_together(old, {})
    assert ((old / TABLE).read_text() == new[TABLE], [*old.glob(".*")]) == (bool(renames), [])


def test_an_unfinished_write_names_no_file_outside_the_rules(old):
    (old / ".ucwm-pending.json").write_text('{"format": 1, "texts": {"rules_cozo/../../x.md": ""}}')
    with pytest.raises(ucwm.InputError, match="is damaged"):
        ucwm.Engine([old])


def test_a_rule_of_a_later_format_is_not_learnt_over(old):
    (rule,) = old.glob("rules_cozo/classify/*.cozo")
    rule.write_text(f"# learnt: 0, format 1000\n{rule.read_text()}")
    with pytest.raises(ucwm.InputError, match="a later release of ucwm learnt"):
        LearntRule(Draft(old, None), rule.stem, "classify")
