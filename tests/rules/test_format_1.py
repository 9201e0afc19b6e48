"""A rule folder of format 1, which uses each part of the format. It is never edited: it must keep loading."""

from pathlib import Path

import pytest
from click.testing import CliRunner

import ucwm
from tests.support import outcome
from ucwm.cli import main

FOLDER = Path(__file__).with_name("format_1")


@pytest.mark.slow
def test_it_passes_its_checks_and_examples():
    checked, tested = (
        CliRunner().invoke(main, ["rules", verb, "--rules", str(FOLDER)]) for verb in ("check", "test")
    )
    assert checked.stdout == "3 rules: 0 errors, 0 warnings\n", checked.output
    assert tested.stdout == "3 rules, 7 examples: 0 failed, 0 clauses not reached\n", tested.output


def test_its_edits_reach_the_shipped_rules():
    engine = ucwm.Engine(rules=[FOLDER])
    assert outcome(engine, "has_ownership_transfer", "I zapped over the files.") == (0.92, ["zapped over"])
    assert outcome(engine, "has_ownership_transfer", "She passed the salt.") is None
    assert engine.facts("two myriad")["value"] == [(0, 2, 20_000)]
    assert engine.evaluate("Hello")["has_big_order"].confidence == 0.6


def test_a_folder_frozen_by_the_first_release_keeps_its_spellings_and_gets_the_shared_rules(write, tmp_path):
    folder = write(
        {
            "old/ucwm.toml": "format = 1\nfrozen_layers = 1\n",
            "old/rules_cozo/gates/no.cozo": "?[c, from, to] := keyword['no', from, to], c = 0.9;",
            "old/translations/gates/no.md": "# no",
            "old/rules_cozo/keywords/en/no.toml": '[no]\nwords = ["isn\'t"]',
        }
    )
    old = ucwm.Engine(folder / "old")
    old.freeze(tmp_path / "again")
    for engine in (old, ucwm.Engine(tmp_path / "again")):
        assert [bool(engine.evaluate(text).activated) for text in ("It isn't", "It is not")] == [True, False]
