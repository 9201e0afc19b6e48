"""Keeping a translation true: confirming it, completing it, and finding what no example needs."""

import json

import pytest

import ucwm
from tests import support
from ucwm.authoring.confirming import confirmed
from ucwm.authoring.drift import check_tiers, check_translation
from ucwm.authoring.skeleton import completed
from ucwm.rules.folders import read_layers, shipped_languages
from ucwm.rules.rulebook import Rulebook
from ucwm.rules.stated import stated_values
from ucwm.rules.text_rules import TextRulebook
from ucwm.workbench import workbench

DATALOG = """fruit[from, to] := word['fig', from, to], not word['no', _, from], not capitalized[from, to];
veto[from, to] := word['fig', from, at], word['leaf', at, to];
?[confidence, from, to] := fruit[from, to], confidence = 0.9;
"""
ENGLISH = """# figs

Detects figs.

## Rules

- `fruit`: A fig that is there.
- `veto`: A fig leaf.

## Confidence

| Confidence | When |
|---|---|
| 0.9 | A fig is named. |

## Fires

- "a fig"

## Does not fire

- "no fig"
"""


def pair(datalog=DATALOG, english=ENGLISH):
    return Rulebook(read_layers(ucwm.Rule(datalog, english))[1:], ["gates"], []).pairs[0]


def problems(datalog, english):
    return [(each.code, each.message) for each in check_translation(pair(datalog, english))]


def test_a_change_of_meaning_or_of_english_is_reported_once_there_is_a_record():
    changed, record = DATALOG.replace("'no'", "'not'"), confirmed(pair())
    assert problems(changed, ENGLISH) == problems(DATALOG, record) == []
    assert problems(changed, record) == [
        ("unconfirmed", "the clauses of `fruit` have changed since they were confirmed with its sentence")
    ]
    assert problems(
        DATALOG, record.replace("A fig leaf.", "A banana.").replace("A fig is named.", "A banana.")
    ) == [
        ("unconfirmed", f"the English of `{name}` has changed since it was confirmed")
        for name in ("veto", "?")
    ]
    assert problems(changed, confirmed(pair(changed, record))) == []
    assert len(pair(english=record).translation.examples) == 2


def test_layout_names_and_order_are_no_change_of_meaning():
    same = DATALOG.replace(
        "word['fig', from, at], word['leaf', at, to]", "word['leaf', k, to], # Why.\n word['fig', from, k]"
    )
    assert problems(same, confirmed(pair())) == []


@pytest.mark.parametrize(
    "english",
    ["# figs", ENGLISH.replace("- `veto`: A fig leaf.\n", "").replace("| 0.9 | A fig is named. |", "")],
)
def test_a_skeleton_leaves_only_its_blanks_to_mend(english):
    fixed = pair(english=completed(pair(english=english), True, ["fires", "does not fire"]))
    assert {each.code for each in (*check_translation(fixed), *check_tiers(fixed))} == {"blank"}
    assert completed(fixed, True, ["fires", "does not fire"]) == fixed.english.text
    assert completed(pair(), True, ["fires"]) == ENGLISH


@pytest.mark.slow
def test_the_commands(write, monkeypatch):
    monkeypatch.chdir(write({"mine/rules_cozo/gates/figs.cozo": DATALOG}))

    def run(*arguments):
        return support.run("rules", *arguments, "--rules", "mine")

    assert (run("check", "--fix").exit_code, run("confirm").exit_code) == (0, 1)
    english = write({"mine/translations/gates/figs.md": ENGLISH}) / "mine/translations/gates/figs.md"
    assert run("confirm").exit_code == 0
    assert english.read_text().startswith(ENGLISH + "\n<!-- confirmed: fruit=")
    result = run("test", "--mutate", "--strict", "--json")
    (report,) = json.loads(result.stdout)["rules"]
    assert [(each["line"], each["column"]) for each in report["unneeded"]] == [(1, 68), (2, 1)]
    assert result.exit_code == 1


@pytest.mark.slow
def test_an_example_needs_every_negation_and_veto_of_the_shipped_gates():
    bench = workbench(read_layers(["@tasks"]), "en", ["gates"])
    tried = [(key, mutant) for key in bench.rules for mutant in bench.mutants(key) if mutant.is_negative]
    assert len(tried) > 50
    assert [
        f"{mutant.place}: {mutant.place.text}" for key, mutant in tried if bench.survives(key, mutant)
    ] == []


def has_several_tiers(pair, name, place):
    """A gate's clause that works out its confidence has a row for each that it can give."""
    clause = next(each for each in pair.script.rules[name] if each.place == place)
    values = stated_values(pair.script, name, clause).values
    return name == "?" and len(values) > 1 and all(map(pair.translation.tier, values))


@pytest.mark.parametrize("language", shipped_languages())
def test_every_shipped_clause_has_a_sentence_of_its_own(language):
    packs = ["gates", "extract", "screening", "claims"]
    files = [
        each for pair in TextRulebook(read_layers(["@tasks"]), packs, language).pairs for each in pair.files
    ]
    unsaid = [
        f"{place} {name}"
        for each in files
        for name in each.script.rules
        for place in each.clause_places(name)
        if not each.clause_sentence(name, place) and not has_several_tiers(each, name, place)
    ]
    assert unsaid == []
