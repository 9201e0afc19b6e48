"""What loads, what does not, and what the message points at."""

import pytest

import ucwm
from tests.support import outcome, rule
from ucwm.diagnostics import Source
from ucwm.rules.folders import read_layers
from ucwm.rules.rulebook import Rulebook
from ucwm.rules.translation import read_translation
from ucwm.workbench import workbench

OK = "?[confidence, from, to] := number[from, to], confidence = 0.9"


def problems(*rules):
    with pytest.raises(ucwm.RuleError) as raised:
        ucwm.Engine(rules)
    return raised.value.diagnostics


# Each is one clause after a sound one: its code, the text under the carets, and part of the message or help.
WRONG = [
    ("a[x] := number[x, _] glued[x]", "syntax", "glued", "put `,` between conditions"),
    ("a[x] := number[x, _", "syntax", "[", "never closed"),
    ("a[x] := word[‘fig’, x, _]", "syntax", "‘", "straight single quotes"),
    ("a[1] := number[_, _]", "syntax", "1", "only variables"),
    ("a[x] := x = 0x8000000000000000", "syntax", "0x8000000000000000", "63 bits"),
    ("a[x] := x = '\\d'", "syntax", "'\\d'", "unknown escape"),
    ('a[x] := x = "a#b"', "syntax", '"a#b"', "single quotes"),
    ("a[nullable] := glued[nullable]", "syntax", "nullable", "rename it"),
    ("a[x] := glued[x], not x = 1", "syntax", "x = 1", "use `!=`"),
    (":put notes {x}", "impure", ":put", "writes"),
    ("::relations", "impure", "::relations", "system operations"),
    (":sleep 9", "impure", ":sleep", "not allowed"),
    (":limit 1", "impure", ":limit", "query options"),
    ("a[x] <~ CsvReader(url: 'file:///dev/null')", "impure", "<~ CsvReader", "file readers"),
    ("a[x] := *notes[x]", "impure", "*notes", "stored relations"),
    ("a[x] := x = $secret", "impure", "$secret", "parameters"),
    ("a[x] := x = now()", "impure", "now()", "no clock"),
    ("a[x] <- [[rand_int(0, 9)]]", "impure", "rand_int(0, 9)", "randomness"),
    ("a[choice_rand(x)] := glued[x]", "impure", "choice_rand", "randomness"),
    ("a[x] := x = " + "(" * 20_000 + "1" + ")" * 20_000, "too-large", "(", "nested more than 10"),
    ("a[x] := x = " + "1 + " * 20_000 + "1", "too-large", "a[x]", "500 conditions"),
    ("a[x] := " + "not " * 20_000 + "glued[x]", "too-large", "a[x]", "500 conditions"),
    ("a[x] := " + ", ".join(["glued[x] or line_start[x]"] * 9), "too-large", None, "multiply out"),
    ("a[x] := tokn['fig', x, _]", "unknown-relation", "tokn", "did you mean `token`?"),
    ("a[x] := keyword['emial', x, _]", "unknown-class", "'emial'", "did you mean `email`?"),
    ("a[c] := signal['is_maths', c]", "unknown-gate", "'is_maths'", "did you mean `is_math`?"),
    ("a[x] := word['Fig', x, _]", "never-matches", "'Fig'", "'fig'"),
    ("a[x] := word['thank you', x, _]", "never-matches", "'thank you'", "keyword class"),
    ("a[x] := glued[x], lenght('x') > 1", "unknown-function", "lenght('x')", "did you mean `length`?"),
    ("a[x] := number[x]", "arity", "number[x]", "write `number[from, to]`"),
    ("a[x] := glued[x]; a[x, y] := number[x, y]", "arity", "a[x, y]", "disagree"),
    ("a[start] := number[strat, _]", "unbound-variable", "start", "did you mean `strat`?"),
    ("a[y] := glued[x], y = z + 1", "unbound-variable", "z", "nothing gives `z` a value"),
    ("a[x] := glued[x], not number[y, _]", "unbound-variable", "not number[y, _]", "`_`"),
    ("a[x] := glued[x], not a[x]", "unstratified", "not a[x]", "its own negation"),
    ("a[count(x)] := a[x]", "unstratified", "a[x]", "aggregates over itself"),
    (
        "?[from, to, confidence] := number[from, to], confidence = 1",
        "wrong-head",
        "?[from, to, confidence]",
        "must be",
    ),
    ("veto[x] := glued[x]", "wrong-head", "veto[x]", "veto[from, to]"),
    ("?[confidence, from, to] := number[from, to], confidence = 92", "confidence", "92", "0 to 1"),
    ("absent[c] := c = if(true, 0.5, -0.5)", "confidence", "-0.5", "0 to 1"),
    ("a[c] := signal['mine', c]", "cycle", "signal['mine', c]", "mine -> mine"),
    ("é[x] := word['é', x, _], lowercase('a', 'b') == 'a'", "cozo", "lowercase('a', 'b') == 'a'", "argument"),
]


def test_every_problem_is_reported_at_once_each_at_its_place():
    found = problems(
        *(rule(f"{OK};\n{row[0]};".replace("mine", f"r{i}"), f"r{i}") for i, row in enumerate(WRONG))
    )
    for i, (clause, code, at, said) in enumerate(WRONG):
        own = [each for each in found if each.place.source.path.endswith(f"/r{i}.cozo")]
        assert [each.code for each in own] == [code], clause[:80]
        at = at and at.replace("mine", f"r{i}")
        assert (own[0].place.line, at or own[0].place.text) == (2, own[0].place.text), clause[:80]
        assert said.replace("mine", f"r{i}") in f"{own[0].message} {own[0].help}", clause[:80]


def test_a_faulty_table_is_not_blamed_again_where_its_classes_are_used():
    datalog = "?[confidence, from, to] := keyword['a', from, to], keyword['b', from, to], confidence = 0.9;"
    with pytest.raises(ucwm.RuleError) as raised:
        ucwm.Engine(rule(datalog, keywords="b.words = ['x']\n[a]\nwords = [fig]"))
    assert [each.code for each in raised.value.diagnostics] == ["table"]


def test_a_message_reads_like_a_compilers():
    (problem,) = problems(
        rule("# Refunds.\n?[confidence, from, to] :=\n    tokn['refund', from, to], confidence = 0.9;")
    )
    assert str(problem) == (
        "error[unknown-relation]: unknown relation `tokn`\n"
        " --> rules_cozo/gates/mine.cozo:3:5\n"
        "  |\n"
        "3 |     tokn['refund', from, to], confidence = 0.9;\n"
        "  |     ^^^^\n"
        "help: did you mean `token`?"
    )


def test_each_broken_clause_of_a_file_is_reported():
    assert [each.place.line for each in problems(rule(f"a[x] := ;\n{OK};\nb[x] = 1;"))] == [1, 3]


def test_the_rest_of_cozos_read_only_syntax_loads():
    engine = ucwm.Engine(
        rule("""
        /* a comment; with 'a quote */ sizes[name, size] <- [["fig", 0b10], ['it\\'s', 1_0], ['#;', -1.5e0],]
        ?[confidence, from, to] := sizes[name, size], word[name, from, to], !(size < 0) && size % 2 == 0,  # ;
            not not glued[to], confidence = size / 4,
        ?[confidence, from, to] := (number[from, to], from > 5) or (length[to], from = 0, false), confidence = 1
        """)
    )
    assert outcome(engine, "mine", "a fig.") == (0.5, ["fig"])


def pair(name, datalog=OK, pack="gates", folder=""):
    return {
        f"{folder}rules_cozo/{pack}/{name}.cozo": datalog,
        f"{folder}translations/{pack}/{name}.md": f"# {name}",
    }


def test_a_rule_without_its_sibling_does_not_load(write):
    (problem,) = problems(write({"rules_cozo/gates/lonely.cozo": OK}))
    assert (problem.code, "translations/gates/lonely.md" in problem.help) == ("missing-sibling", True)


def test_a_shipped_gate_is_replaced_only_explicitly(write):
    assert "# @replaces is_code" in problems(write(pair("is_code")))[0].help
    engine = ucwm.Engine(write(pair("is_code", f"# @replaces is_code\n{OK}")))
    assert outcome(engine, "is_code", "7") == (0.9, ["7"])
    assert len(engine.gate_ids) == 17
    assert "replaces no rule" in problems(rule(f"# @replaces is_code\n{OK}"))[0].message


def test_users_names_shadow_the_librarys_for_their_rules_alone(engine):
    mine = ucwm.Engine(
        [
            rule("entity[from, to] := number[from, to];", "entities", pack="lib"),
            rule("?[confidence, from, to] := entity[from, to], confidence = 0.9;", "a"),
            rule("number[a, b] := capitalized[a, b]; ?[c, from, to] := number[from, to], c = 0.9;", "b"),
            rule(
                "?[c, from, to] := keyword['third_person', from, to], c = 0.9;",
                "c",
                "third_person.words = ['fig']",
            ),
        ]
    )
    text = "She gave Bo 2 figs."
    assert [outcome(mine, name, text)[1] for name in "abc"] == [["2"], ["She", "Bo"], ["figs"]]
    assert mine.evaluate(text, engine.gate_ids) == engine.evaluate(text)


def test_two_libraries_with_one_name_are_ambiguous_only_if_it_is_read():
    libraries = [rule("part[a, b] := number[a, b];", name, pack="lib") for name in ("one", "two")]
    assert ucwm.Engine(libraries).gate_ids
    assert problems(*libraries, rule("?[c, a, b] := part[a, b], c = 1;"))[0].code == "ambiguous"


def test_keyword_edits_reach_the_shipped_gates(write):
    engine = ucwm.Engine(
        write({"rules_cozo/keywords/en/x.toml": "[transfer_verb]\nadd = ['zorp']\nremove = ['sell']"})
    )
    assert outcome(engine, "has_ownership_transfer", "They zorp.") == (0.92, ["zorp"])
    assert outcome(engine, "has_ownership_transfer", "They sold.") is None


def test_files_as_people_save_them(write):
    clean = ucwm.Engine(write(pair("mine", f"{OK};\n", folder="a/")) / "a")
    files = {
        "b/Rules_Cozo/Gates/mine.COZO": f"\ufeff{OK};\r\n",
        "b/Translations/gates/Mine.MD": "\ufeff# mine\r\n",
        "b/Rules_Cozo/Gates/._mine.cozo": b"\x00\xff",
        "b/ucwm.toml": "format = 1",
    }
    assert ucwm.Engine(write(files) / "b").fingerprint == clean.fingerprint


def test_a_pasted_heading_still_names_its_section():
    translation = read_translation(Source("a.md", '# a\n\n##\u00a0Does\u00a0not  Fire:\n- "x"'))
    assert [example.section for example in translation.examples] == ["does not fire"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": ""}, "it has no rules_cozo/"),
        ({"rules_cozo/mine.cozo": OK}, "is in no rule pack"),
        ({"rules_cozo/gate/mine.cozo": OK}, "did you mean `rules_cozo/gates`"),
        ({"rules_cozo/keywords/words.toml": ""}, "is in no language's folder"),
        (pair("mine", OK.encode("utf-16")), "save it as UTF-8"),
        (pair("mine", "#" * 1_000_001), "over the limit of 1,000,000 bytes"),
        (pair("my gate"), "cannot be a rule's name"),
        (pair("activation", pack="engine"), "cannot be added to or replaced"),
        (pair("mine") | {"ucwm.toml": "format = 2"}, "has format 2, and this release of ucwm reads format 1"),
        ({"ucwm.toml": 'langauge = "de"'}, "unknown key `langauge` .did you mean `language`"),
        ({"ucwm.toml": 'uses = "@tasks"'}, "`uses` cannot be '@tasks': it should be a list"),
        ({"ucwm.toml": 'frozen_layers = "1"'}, "`frozen_layers` cannot be '1'"),
        ({"ucwm.toml": 'facts.plan = ["a", "a"]'}, "list its columns, each once"),
        ({"ucwm.toml": 'facts."my plan" = ["a"]'}, "cannot name a relation"),
        ({"ucwm.toml": "writing.ordinal_dot = true"}, "did you mean `writing.ordinal_dots`"),
        ({"ucwm.toml": "writing.ordinal_dots = 1"}, "`writing.ordinal_dots` cannot be 1"),
        ({"ucwm.toml": 'writing.elisions = ["l\'"]'}, "with no apostrophe"),
    ],
)
def test_a_bad_folder_names_its_cause(write, files, message):
    with pytest.raises(ucwm.UcwmError, match=message):
        ucwm.Engine([write(files)])


def test_checking_a_draft_links_only_the_shipped_rules_that_it_reads(write, monkeypatch):
    linked, unit = set(), Rulebook.unit

    def noted(rulebook, pair, *arguments, **options):
        linked.add(pair.name)
        return unit(rulebook, pair, *arguments, **options)

    monkeypatch.setattr(Rulebook, "unit", noted)
    folder = write(pair("mine", f"{OK}, not a[from]\na[x] := glued[x], not a[x]"))
    problems = workbench(read_layers([folder]), "en", ["gates"]).load_problems()
    assert [problem.code for problem in problems] == ["unstratified"]
    assert "mine" in linked
    assert "is_math" not in linked


@pytest.mark.slow
def test_a_frozen_folder_loads_to_the_same_rules(tmp_path):
    engine = ucwm.Engine([rule(OK, keywords="transfer_verb.add = ['zorp']")])
    engine.freeze(tmp_path)
    assert ucwm.Engine([tmp_path]).fingerprint == engine.fingerprint
    with pytest.raises(ucwm.InputError, match="not empty"):
        engine.freeze(tmp_path)
