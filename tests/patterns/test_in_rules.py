"""Patterns as their users meet them: in `find`, in errors, in explanations and in the authoring tools."""

import json

import pytest

import ucwm
from tests.generated import plain_cozo
from tests.support import outcome, rule, run
from ucwm.rules.folders import read_layers
from ucwm.workbench import workbench

KEYWORDS = """
[drug]
doc = "A medicine."
words = ["aspirin", "Vitamin C"]
[dose_unit]
spellings = { mg = ["milligram"] }
words = ["puff"]
"""
CANCELS = "?[c, from, to] := match['!not cancel ~3 (plan | subscription) now?', from, to], c = 0.9;"


@pytest.fixture(scope="module")
def mine():
    return ucwm.Engine([rule(CANCELS, "cancels", KEYWORDS)])


def found(engine, pattern, text):
    hits = engine.find(pattern, text)
    return [(each.span.text, *(getattr(value, "text", value) for value in each.captures)) for each in hits]


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (
            "{@drug} {value} {@dose_unit}?",
            "VITAMIN  c 5 milligrams",
            [("VITAMIN  c 5 milligrams", "vitamin c", 5, "mg")],
        ),
        (
            "{@drug} {value} {@dose_unit}?",
            "aspirin 2 Puffs, aspirin 3",
            [("aspirin 2 Puffs", "aspirin", 2, "puffs"), ("aspirin 3", "aspirin", 3, None)],
        ),
        ("pay [{found_money: currency value}] [now]?", "I paid €5.", [("paid €5", "€5", "EUR", 5, None)]),
        ("don't go", "Do not go. Dont go. Do go.", [("Do not go",), ("Dont go",)]),
        ('"go"', "Go, going, gone", [("Go",)]),
        ("cancel ~3 plan", "Cancel it. My plan stays.", []),
        ('it "." my', "Cancel it. My plan stays.", [("it. My",)]),
        ("very+", "very " * 21, [(" ".join(["very"] * 20),)] * 2),
        ("नमस्ते {word}", "नमस्ते Ana", [("नमस्ते Ana", "ana")]),
        ("end !_", "end the end", [("end",)]),
        ("fig", "", []),
    ],
)
def test_find(mine, pattern, text, expected):
    assert found(mine, pattern, text) == expected


@pytest.mark.parametrize(
    ("pattern", "code", "at", "advice"),
    [
        ("a (b | c", "pattern", "(", "`)`"),
        ("a b]", "pattern", "]", '"]"'),
        ("a* b", "pattern", "*", "(x+)?"),
        ("don't , b", "pattern", ",", '","'),
        ("order_id", "pattern", "_", "@name"),
        ("a |", "pattern", "|", "x?"),
        ("a? ~2", "pattern", "a? ~2", "always"),
        ("a (b?)+", "pattern", "b?", "always"),
        ("a {value}+", "pattern", "{value}", "[x+]"),
        ("a {name}", "pattern", "{name}", "[<name>]"),
        ("a {found_money: valeu}", "pattern", "{found_money: valeu}", "`value`"),
        ("a <sentence_of>", "pattern", "<sentence_of>", "from, to"),
        ("a @drgu", "unknown-class", "@drgu", "`drug`"),
        ("a <numbr>", "unknown-relation", "<numbr>", "`number`"),
        ("a ~61 b", "too-large", "~61", "rule"),
        ("(a+ b)+", "too-large", "(a+ b)+", "rule"),
        ("(" * 11 + "a" + ")" * 11, "too-large", "(", "rule"),
    ],
)
def test_a_bad_pattern_is_marked_inside_its_string(mine, pattern, code, at, advice):
    written = pattern.replace("'", "\\'")
    script = f"?[from] := match['{written}', from, _{', _' * pattern.count('{')}]"
    for ask in (lambda: mine.find(pattern, "a"), lambda: mine.query(script, "a")):
        with pytest.raises(ucwm.RuleError) as raised:
            ask()
        (problem,) = raised.value.diagnostics
        assert (problem.code, problem.place.text, advice in problem.help) == (code, at, True)


@pytest.mark.parametrize(
    ("atom", "message"),
    [("match['a {value}', x, _]", "fills 3 arguments, not 2"), ("match[x, _, _]", "takes a pattern first")],
)
def test_a_pattern_needs_its_arguments(engine, atom, message):
    with pytest.raises(ucwm.RuleError, match=message):
        engine.query(f"?[x] := {atom}", "a")


def test_a_users_own_names_come_first(engine):
    assert engine.query("match[a, b] := number[a, b]; ?[a] := match[a, _]", "x 1") == [(1,)]
    assert ucwm.Engine(tables={"longest": [{"n": 7}]}).query("?[n] := longest[n]", "x") == [(7,)]
    script = "keyword[a] := glued[a]; sentence_of[a] := glued[a]; ?[a] := match['_ @weekday', a, _]"
    assert engine.query(script, "on Monday") == [(0,)]


def test_a_pattern_can_be_negated_bound_and_recursive(engine):
    assert engine.query("?[a] := number[a, b], not match['a? kg', b, _]", "1 kg 2 g") == [(2,)]
    script = "list[a, b] := match['<number> (\",\" <list>)?', a, b]; ?[a, b] := longest['<list>', a, b]"
    assert engine.query(script, "1, 2, 3 or 4") == [(0, 5), (6, 7)]


def test_existence_needs_no_flag_and_a_record_no_last_columns(engine):
    script = "?[a] := found_money[_, a], number[_, _], not question[_, _], not match['no way', _, _]"
    assert [engine.query(script, text) for text in ("Pay $5.", "Pay $5?", "No way, $5.")] == [[(1,)], [], []]
    assert engine.query("?[count(a)] := word['x', a, _], number[_, _]", "x 1 2") == [
        (2,)
    ]  # As in plain Cozo.


def linked_script(pattern, text):
    mine = rule(f"?[c, from, to] := match['{pattern}', from, to], c = 0.9;")
    bench = workbench(read_layers([mine]), "en", ["gates"])
    return bench.packs["gates"].script(bench.rules["gates", "gates/mine"], text)


def test_the_linked_script_is_plain_short_and_starts_from_the_rarest_piece():
    optional = " ".join(f"w{letter}?" for letter in "abcdefghijklmnop")
    script = linked_script(f"the {optional} refund", "the wb wo refund")
    assert plain_cozo(script, None) == [["mine", 0.9, [[0, 4]]]]
    assert script.count(":=") < 3 * 16
    first = next(
        line for line in linked_script("the _ refund", "x").splitlines() if "match" in line.split(":=")[0]
    )
    assert first.index("'refund'") < first.index("'the'")


def test_a_proof_shows_one_step_with_the_words_of_each_piece(mine):
    (step,) = mine.explain("cancels", "Please cancel my old plan now").proof.children
    pieces = [(each.datalog, each.span and each.span.text) for each in step.children]
    assert pieces == [
        ("!not", "cancel"),
        ("cancel", "cancel"),
        ("~3", "my old"),
        ("plan", "plan"),
        ("now", "now"),
    ]


@pytest.mark.parametrize(
    ("text", "piece", "words"),
    [
        ("Keep my plan", "cancel", None),
        ("Please cancel my visit", "plan | subscription", "my"),
        ("Cancel the very last old plan", "plan | subscription", "plan"),
        ("Do not cancel the plan", "!not", "not"),
    ],
)
def test_why_not_names_the_piece_that_failed_and_where(mine, text, piece, words):
    (step,) = (each for each in mine.explain("cancels", text).tree.walk() if each.kind == "failed")
    assert (CANCELS[step.location.start : step.location.end], step.span and step.span.text) == (piece, words)


def test_coverage_and_mutation_see_the_pieces(write):
    english = '# cancels\n\nIt.\n\n## Fires\n\n- "cancel my plan"\n\n## Does not fire\n\n- "my plan"\n- "cancel now"\n'
    folder = write({"rules_cozo/gates/cancels.cozo": CANCELS, "translations/gates/cancels.md": english})
    (report,) = json.loads(run("rules", "test", "--mutate", "--json", "--rules", folder).stdout)["rules"]
    marked = {
        kind: [CANCELS[each["column"] - 1 :][: each["length"]] for each in report[kind]]
        for kind in ("unreached", "unneeded")
    }
    assert marked == {"unreached": ["subscription", "now?"], "unneeded": ["!not", "subscription", "now?"]}


def test_each_clause_can_have_a_sentence():
    datalog = "fruit[from, to] := match['fig', from, to]; fruit[from, to] := match['plum', from, to];"
    english = "# mine\n\nIt.\n\n## Rules\n\n- `fruit`: A fruit.\n  1. A fig.\n  2. A plum.\n"
    mine = ucwm.Rule(f"{datalog} ?[c, from, to] := fruit[from, to], c = 0.9;", english)
    assert ucwm.Engine([mine]).explain("mine", "a plum").proof.children[0].english == "A plum."
    bench = workbench(read_layers([mine._replace(translation=english + "  3. A pear.\n")]), "en", ["gates"])
    assert "has 2 clauses, but its list has 3" in bench.inspect(("gates", "gates/mine"))[0].message


@pytest.mark.slow
def test_new_rules_from_patterns_pass_as_they_are_and_after_a_change(tmp_path):
    patterns = {
        "gates": "!not (cancel | stop) ~3 @product <found_date>?",
        "extract": '{@drug} {value} [@unit] (daily | "x" <glued> {value})?',
        "lib": "very+ _ <name>",
        "screening": "pay {found_money}",
    }
    for pack, pattern in patterns.items():
        assert (
            run(
                "rules", "new", f"my_{pack}", "--pack", pack, "--pattern", pattern, "--rules", tmp_path
            ).exit_code
            == 0
        )
    assert run("rules", "check", "--strict", "--rules", tmp_path).exit_code == 0
    assert run("rules", "test", "--strict", "--rules", tmp_path).exit_code == 0
    (tmp_path / "rules_cozo/gates/my_gates.cozo").write_text(
        "?[c, from, to] := match['@product', from, to], c = 0.5;"
    )
    assert run("rules", "check", "--strict", "--rules", tmp_path).exit_code == 0
    assert outcome(ucwm.Engine(tmp_path), "my_gates", "two products") == (0.5, ["products"])
    slip = run("rules", "new", "other", "--pattern", "@weekdya", "--rules", tmp_path)
    assert (slip.exit_code, "did you mean `weekday`?" in slip.stderr) == (1, True)


def test_the_command_shows_matches_in_files_and_pipes(write):
    notes = write({"notes.csv": 'id,text\n1,no order\n2,"See \x1b[2J\norder 7, ok"\n'}) / "notes.csv"
    assert run("find", "order {value}", notes).stdout == f"{notes}:2: See �[2J [order 7], ok  -> 7\n"
    assert run("find", "[fig]", input="a\nb figs\n").stdout == '2: b [figs]  -> "figs"\n'
    row = json.loads(run("find", "order {value}", notes, "--json").stdout)
    assert (row["id"], row["span"]["text"], row["captures"]) == ("2", "order 7", [7])


def test_tags_that_the_tokenizer_does_not_give_are_an_error(write):
    datalog = "?[c, from, to] := pos['NOUN', from, to], c = 0.9;"
    folder = write(
        {"rules_cozo/gates/nouns.cozo": datalog, "translations/gates/nouns.md": "# nouns\n\nIt.\n"}
    )
    for tokenizer in (None, lambda text: [(0, len(text))]):
        with pytest.raises(ucwm.EvaluationError, match="tokenizer gives no such facts"):
            ucwm.Engine(folder, tokenizer=tokenizer).evaluate("figs")
    tagging = ucwm.Engine(folder, tokenizer=lambda text: [ucwm.Token(0, len(text), pos="NOUN")])
    assert outcome(tagging, "nouns", "figs") == (0.9, ["figs"])
    checked = run("rules", "check", "--rules", folder)
    assert (checked.exit_code, "error[tokenizer]" in checked.output) == (1, True)
