"""`ucwm gates`, `explain` and `facts`."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import run

TEXT = "Ana didn’t sell [bold]2 figs[/bold] :fox_face:"


def test_json_equals_the_library_from_an_argument_a_file_or_a_pipe(engine, write):
    folder = write({"bom.txt": f"\ufeff{TEXT}", "wide.txt": TEXT.encode("utf-16")})
    for result in (
        run("gates", "--json", TEXT),
        run("gates", "--json", input=TEXT),
        run("gates", "--json", "--file", folder / "bom.txt"),
        run("gates", "--json", "--file", folder / "wide.txt", "--encoding", "utf-16"),
    ):
        assert json.loads(result.stdout) == engine.evaluate(TEXT).model_dump()


def test_the_table_shows_the_text_as_text_with_its_evidence_highlighted():
    lines = run("gates", f"{TEXT}\x1b[2J", "-g", "is_code,has_logical_negation").stdout.splitlines()
    assert lines[0] == f"{TEXT}\ufffd[2J"
    assert ["has_logical_negation", "yes", "0.92", "“didn’t”"] in [line.split() for line in lines]
    coloured = run(
        "gates", "I never go", "-g", "has_logical_negation", env={"FORCE_COLOR": "1", "NO_COLOR": None}
    ).stdout
    assert coloured.startswith("I \x1b[1;4;33mnever\x1b[0m go")


def test_explain_and_facts_equal_the_library(engine):
    why = engine.explain("is_math", TEXT)
    assert run("explain", "is_math", TEXT, "--full").stdout.split() == f"{why.brief} {why}".split()
    assert why.changes[0].english in run("explain", "is_math", TEXT, "--changes").stdout
    assert json.loads(run("explain", "is_math", TEXT, "--json").stdout) == engine.explain(
        "is_math", TEXT
    ).model_dump(mode="json")
    assert json.loads(run("facts", TEXT, "--json").stdout) == json.loads(json.dumps(engine.facts(TEXT)))
    assert "value=2000→2" in run("facts", "2k").stdout
    assert (
        "any_token" in run("facts", "2k").stdout,
        "any_token" in run("facts", "2k", "--private").stdout,
    ) == (False, True)


def test_a_files_name_in_place_of_a_text_is_pointed_out(write):
    notes = write({"notes.txt": "2 figs"}) / "notes.txt"
    assert "to read that file, give --file" in run("facts", notes).stderr
    assert run("facts", f"See {notes}. " * 100).stderr == ""


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["gates", "x", "--gate", "is_maths"], None, "did you mean `is_math`?"),
        (["explain", "maths", "x"], None, "did you mean `is_math`?"),
        (["explain", "UG-001", "x"], None, "`ucwm screen --explain TEXT`"),
        (["explain", "screening/ug-002", "x"], None, "is a screening rule"),
        (["explain", "zzzzqq", "x"], None, "`ucwm rules list` names them"),
        (["find", "order {value}", "see order 7"], None, "give it as --text"),
        (["explain", "wants_refund", "x"], None, "needs its folder, as --rules DIR"),
        (["gates", "x", "--span-end", "5"], None, "outside the text"),
        (["gates"], b"caf\xe9", "cannot decode standard input"),
        (["gates"], "x" * 1_000_001, "over the limit of 1,000,000"),
        (["gates", "x", "--encoding", "hex"], None, "not a text encoding"),
        (["gates", "x", "--file", "y"], None, "not both"),
        (["facts", "--file", "missing.txt"], None, "missing.txt"),
        (["gates", "x", "--rules", "missing"], None, "'missing' does not exist"),
    ],
    ids=range(14),
)
def test_bad_input_names_its_cause(arguments, stdin, message):
    result = run(*arguments, input=stdin)
    assert (result.exit_code > 0, result.stdout) == (True, "")
    assert message in result.stderr


def test_json_has_null_for_an_infinite_value(write):
    datalog = "?[confidence, from, to] := number[from, to], x = 1 / 0, confidence = 0.9;"
    folder = write({"rules_cozo/gates/g.cozo": datalog, "translations/gates/g.md": "# g"})
    tree = json.loads(run("explain", "g", "1", "--json", "--rules", str(folder)).stdout)["tree"]
    assert tree["children"][0]["bindings"]["x"] is None


def test_output_is_utf_8_whatever_the_locale():
    command = [sys.executable, "-m", "ucwm", "explain", "is_math", "2"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True, check=True
    )
    assert "✓ is_math fires" in done.stdout.decode("utf-8")
