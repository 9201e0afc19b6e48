"""What a language adds to the rules, and which rules are then in force."""

import json

import pytest
from click.testing import CliRunner

import ucwm
from tests.conftest import written
from tests.support import outcome
from ucwm.cli import main

FILES = {
    "ucwm.toml": 'language = "nl"',
    "rules_cozo/keywords/nl/words.toml": 'negation_word.words = ["niet", "geen"]\nbarely.words = ["amper"]',
    "rules_cozo/gates/has_logical_negation.nl.cozo": "?[c, from, to] := match['@barely', from, to], c = 0.65;",
    "translations/gates/has_logical_negation.nl.md": (
        "# has_logical_negation\n\nDutch.\n\n## Confidence\n\n| 0.65 | A word for hardly. |\n\n"
        '## Fires\n\n- "Dat is niet waar" -> 0.92\n- "amper" -> 0.65\n\n## Does not fire\n\n- "Dat is waar"\n'
    ),
    "rules_cozo/keywords/en/fruit.toml": 'fruit.words = ["fig"]',
    "rules_cozo/gates/has_fruit.cozo": "?[c, from, to] := match['@fruit', from, to], c = 0.9;",
    "translations/gates/has_fruit.md": "# has_fruit\n\nFruit.\n",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return written(tmp_path_factory.mktemp("dutch"), FILES)


@pytest.fixture(scope="module")
def dutch(folder):
    return ucwm.Engine(folder)


def test_a_language_adds_clauses_and_sentences_to_a_shared_rule(dutch, folder):
    assert outcome(dutch, "has_logical_negation", "Dat is niet waar") == (0.92, ["niet"])
    assert dutch.explain("has_logical_negation", "amper").proof.english == "A word for hardly."
    english = ucwm.Engine(folder, language="en")
    assert outcome(english, "has_logical_negation", "amper") is None
    assert outcome(english, "has_fruit", "figs") == (0.9, ["figs"])


def test_a_rule_with_no_words_is_not_in_force(dutch):
    assert "has_logical_negation" in dutch.gate_ids
    assert {"has_fruit", "has_causal_relation", "has_temporal_relation"}.isdisjoint(dutch.evaluate("omdat"))
    assert dutch.redact("Mail ana@example.org", ["email"]) == "Mail [EMAIL]"
    for ask in (
        lambda: dutch.evaluate("x", ["has_fruit"]),
        lambda: dutch.explain("has_causal_relation", "x"),
        lambda: dutch.query("?[n] := length[n], not signal['has_causal_relation', _]", "x"),
    ):
        with pytest.raises(ucwm.UcwmError, match="not in force: it has no words in the language 'nl'"):
            ask()


@pytest.mark.slow
def test_a_frozen_folder_keeps_its_language(dutch, tmp_path):
    dutch.freeze(tmp_path)
    assert ucwm.Engine(tmp_path).fingerprint == dutch.fingerprint


@pytest.mark.slow
def test_the_tools_list_check_and_test_a_language(folder):
    def run(*args):
        return CliRunner().invoke(main, ["rules", *args, "--rules", str(folder), "--json"])

    in_force = {each["name"]: each["in_force"] for each in json.loads(run("list").stdout)}
    assert (in_force["has_logical_negation"], in_force["has_fruit"]) == (True, False)
    assert json.loads(run("check").stdout)["problems"] == []
    (report,) = json.loads(run("test").stdout)["rules"]
    assert (report["examples"], report["failures"], report["unreached"]) == (3, [], [])
