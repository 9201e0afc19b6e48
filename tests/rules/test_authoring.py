"""`ucwm rules`, as an author uses it."""

import json
import sys
from functools import partial

import pytest

from tests import generated, support
from ucwm.datalog.query import Query
from ucwm.rules.folders import read_layers
from ucwm.workbench import workbench

pytestmark = pytest.mark.slow

ENGLISH = """# {name}

Detects numerals.

## Rules

- `numeral`: A numeral.

## Confidence

| Confidence | When |
|---|---|
| 0.90 | There is a numeral. |

## Fires

- "It is 7." -> 0.9

## Does not fire

* “None.”
"""
DATALOG = "numeral[from, to] := number[from, to];\n?[confidence, from, to] := numeral[from, to], confidence = 0.9;\n"


run = partial(support.run, "rules")


def pair(name, datalog=DATALOG, english=ENGLISH):
    return {
        f"rules_cozo/gates/{name}.cozo": datalog,
        f"translations/gates/{name}.md": english.replace("{name}", name),
    }


def codes_by_rule(result):
    found = {}
    for problem in json.loads(result.stdout)["problems"]:
        found.setdefault(problem["file"].rpartition("/")[2].partition(".")[0], []).append(problem["code"])
    return found


def test_the_shipped_rules_have_no_problem():
    result = run("check", "--strict", "--json", "--time-limit", 60)
    assert (result.exit_code, json.loads(result.stdout)["problems"]) == (0, [])


def test_the_shipped_rules_pass_their_examples_and_every_clause_is_reached():
    result = run("test", "--strict", "--json", "--time-limit", 60)
    reports = json.loads(result.stdout)["rules"]
    assert (result.exit_code, [each for each in reports if each["failures"] or each["unreached"]]) == (0, [])
    assert {f"UG-00{number}" for number in range(1, 8)} <= {
        each["name"] for each in reports if each["examples"]
    }


def test_new_rules_pass_and_are_never_overwritten(tmp_path):
    for pack in ("gates", "lib", "screening", "claims"):
        assert run("new", f"has_{pack}", "--pack", pack, "--rules", tmp_path).exit_code == 0
    assert run("check", "--strict", "--rules", tmp_path).stdout == "4 rules: 0 errors, 0 warnings\n"
    assert "0 failed, 0 clauses not reached" in run("test", "--strict", "--rules", tmp_path).stdout
    for name, message in [
        ("has_gates", "already exists"),
        ("is_math", "@replaces"),
        ("../x", "cannot be a rule's name"),
    ]:
        result = run("new", name, "--rules", tmp_path)
        assert (result.exit_code, message in result.stderr) == (1, True)


def test_check_finds_drift_beside_other_errors(write):
    folder = write(
        pair("sound")
        | pair("renamed", DATALOG.replace("numeral", "figure"))
        | pair("retuned", DATALOG.replace("0.9", "0.8"))
        | pair("retitled", english=ENGLISH.replace("{name}", "other"))
        | pair("unquoted", english=f"{ENGLISH}- Nothing here.\n")
        | pair("broken", DATALOG.replace("number[", "numbr["))
    )
    result = run("check", "--json", "--rules", folder)
    assert result.exit_code == 1
    assert codes_by_rule(result) == {
        "renamed": ["drift", "drift"],
        "retuned": ["drift", "drift"],
        "retitled": ["drift"],
        "unquoted": ["example"],
        "broken": ["unknown-relation"],
    }


@pytest.fixture
def warnings_of(write):
    def warnings_of(bodies):
        files = {}
        for name, body in bodies.items():
            files |= pair(name, DATALOG.replace("number[from, to]", body))
        result = run("check", "--json", "--rules", write(files))
        return result, codes_by_rule(result)

    return warnings_of


def test_check_warns_of_quadratic_joins_and_not_of_linear_ones(warnings_of):
    quadratic = {
        "unrelated": "number[from, to], capitalized[at, _]",
        "late_binding": "number[from, to], glued[next], next = to + 1",
        "inequality": "number[from, to], capitalized[at, _], at > to",
        "self_join": "word[text, from, to], word[text, _, _]",
        "same_sentence": "number[from, to], sentence_of[from, id], sentence_of[at, id], glued[at]",
    }
    linear = {
        "existence": "number[from, to], capitalized[_, _]",
        "adjacent": "number[from, x], capitalized[x, to], number[_, from]",
        "early_binding": "number[from, to], next in int_range(to, to + 5), glued[next]",
        "one_row": "length[n], signal['is_math', _], number[from, to], to < n",
    }
    result, found = warnings_of(quadratic | linear)
    assert (result.exit_code, found) == (0, {name: ["quadratic"] for name in quadratic})


def test_check_warns_of_what_is_unused_private_or_unbound(warnings_of):
    _, found = warnings_of(
        {
            "spare": "number[from, to]; spare[x] := glued[x]",
            "private": "keyword['third_person', from, to]",
            "lonely": "number[from, to], not capitalized[from, too]",
        }
    )
    assert found == {"spare": ["drift", "unused"], "private": ["private"], "lonely": ["lonely-variable"]}


def test_check_maps_a_run_time_error_to_its_condition(warnings_of):
    result, _ = warnings_of({"raises": "token[text, from, to], to_float(text) > 5"})
    (problem,) = json.loads(result.stdout)["problems"]
    assert (problem["code"], problem["line"], problem["column"]) == ("cozo", 1, 45)


@pytest.mark.quick
def test_test_explains_failures_and_lists_unreached_clauses(write):
    datalog = DATALOG.replace("number[from, to]", "number[from, to] or keyword['url', from, to]")
    result = run("test", "--rules", write(pair("mine", datalog, f'{ENGLISH}- "Just 8."\n')))
    assert result.exit_code == 1
    assert "expected mine not to fire, but it fired, with confidence 0.9" in result.stdout
    assert "“8” A numeral." in result.stdout
    assert "add an example for the branch `numeral[from, to] := keyword['url', from, to];`" in result.stdout
    assert result.stdout.endswith("1 rule, 3 examples: 1 failed, 1 clause not reached\n")


@pytest.mark.parametrize("command", ["check", "test"])
def test_a_rule_that_never_ends_is_named_and_the_others_still_run(write, command):
    endless = f"{DATALOG}numeral[from, to] := numeral[from, x], to = x + 1;"
    result = run(command, "--time-limit", 3, "--rules", write(pair("endless", endless) | pair("sound")))
    assert (result.exit_code, result.stdout.count("error[")) == (1, 1)
    assert "`endless` passed the time limit of 3 seconds" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("2 rules")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_rule_that_eats_memory_is_named(warnings_of):
    result, found = warnings_of(
        {"greedy": "number[from, to], x in int_range(900000000)", "sound": "number[from, to]"}
    )
    assert found == {"greedy": ["limit"]}
    assert "`greedy` passed the memory limit of 2,048 MB" in result.stdout


def test_the_linked_script_runs_in_plain_cozo():
    script = run(
        "show", "has_ownership_transfer", "--linked", "--text", "Ana gave Bo's dog 'two' figs\\"
    ).stdout
    ((gate, confidence, spans),) = generated.plain_cozo(script, None)
    assert (gate, confidence >= 0.92, [1, 2] in spans) == ("has_ownership_transfer", True, True)


@pytest.mark.quick
def test_list_and_show(write):
    folder = write(pair("mine"))
    listed = json.loads(run("list", "--json", "--pack", "gates", "--rules", folder).stdout)
    assert [(each["name"], each["summary"]) for each in listed[17:]] == [("mine", "Detects numerals.")]
    shown = run("show", "mine", "--rules", folder).stdout
    assert DATALOG in shown
    assert "Detects numerals." in shown
    assert "did you mean `is_math`?" in run("show", "is_maths").stderr


def test_a_difference_from_plain_cozo_is_reported_as_our_bug(shop_rules, monkeypatch):
    run = Query.run
    bench = workbench(read_layers(shop_rules), "en", ["gates"])
    monkeypatch.setattr(
        Query,
        "run",
        lambda self, facts, *rest: [[] if facts.documents else rows for rows in run(self, facts, *rest)],
    )
    ((problem, _),) = bench.test(("gates", "gates/is_dear")).failures
    assert (problem.code, "but batched it gives" in problem.message) == ("our-bug", True)
