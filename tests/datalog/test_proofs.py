"""An independent checker replays proofs. It trusts plain Cozo and the rule's file, and nothing of ours."""

import json
import random
import re

import pytest

import ucwm
from tests import generated
from tests.datalog.support import linked, reader
from tests.support import rule
from ucwm.datalog.proofs import Prover

AGGREGATES = {"min": min, "max": max, "count": len}


class Checker:
    def __init__(self, script, facts):
        self.script, self.facts = script, facts

    def check(self, step):
        name, row = step["relation"].rpartition(".")[2], step["row"]
        assert not step["omitted"] or step["kind"] == "aggregate"
        if step["kind"] == "fact":
            assert tuple(row) in self.facts[name]
        elif step["kind"] == "absent":
            assert not any(
                all(a in (None, b) for a, b in zip(row, real, strict=True)) for real in self.rows(name, row)
            )
        elif step["kind"] == "rule":
            self.follows(step, name, row)
        else:
            assert row in self.rows(name, row)
            self.aggregates(step, row)
        for child in step["children"]:
            if child["kind"] != "test":
                self.check(child)

    def rows(self, name, row):
        return (
            self.facts[name]
            if name in self.facts
            else generated.plain_rows(self.script, name, len(row), self.facts)
        )

    def clause(self, step):
        assert self.script[: step["location"]["start"]].count("\n") + 1 == step["location"]["line"]
        return self.script[step["location"]["start"] : step["location"]["end"]]

    def follows(self, step, name, row):
        """The clause as written must derive the row from the step's premises and bindings alone."""
        head, body = self.clause(step).split(":=")
        assert head.startswith(f"{name}[")
        tables = {read: [] for read in re.findall(r"(\w+)\[", body)}
        for child in step["children"]:
            if child["kind"] not in ("test", "absent"):
                tables[child["relation"].rpartition(".")[2]].append(child["row"])
        widths = {read: len(args.split(",")) for read, args in re.findall(r"(\w+)\[([^\]]*)\]", body)}
        for read in {*re.findall(r"not \(?(\w+)\[", body), *(["first_word"] * ("not (" in body))}:
            tables[read] = [
                list(each) for each in self.rows(read, [None] * widths[read])
            ]  # A negation needs all rows.
        script = "".join(
            f"{read}[{', '.join(f'c{i}' for i in range(widths[read]))}] <- {generated.literal(rows)};"
            for read, rows in tables.items()
        )
        columns = re.sub(r"\w+\((\w+)\)", r"\1", head[head.index("[") :])
        bound = "".join(f"{var} = {generated.literal(value)}, " for var, value in step["bindings"].items())
        assert generated.plain_cozo(f"{script} ?{columns} := {bound}{body};", None) == [row]

    def aggregates(self, step, row):
        head = re.search(r"\[(.*?)\]", self.clause(step))[1].split(", ")
        for column, written in enumerate(head):
            values = [child["row"][column] for child in step["children"] if child["kind"] == "rule"]
            if values and "(" in written:
                assert AGGREGATES[written.partition("(")[0]](values) + step["omitted"] == row[column]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(100, 102))
def test_generated_proofs_replay(seed):
    scripts, rules = generated.gates(seed, 20)
    engine, rng = ucwm.Engine(rules), random.Random(seed)
    proofs = 0
    for text in [generated.text(rng) for _ in range(8)]:
        facts = engine.facts(text)
        for name, script in scripts.items():
            explanation = engine.explain(name, text)
            assert explanation.signal == engine.evaluate(text, [name])[name]
            if explanation.signal.activated:
                proof = json.loads(explanation.proof.model_dump_json())
                assert proof["row"][0] == explanation.signal.confidence
                Checker(script, facts).check(proof)
                proofs += 1
            else:
                assert explanation.tree.children
                assert not any(step.holds for step in explanation.tree.children)
            for step in explanation.tree.walk():
                assert not step.span or text[step.span.start : step.span.end] == step.span.text
    assert proofs > 30


def test_the_checker_refuses_a_forged_proof():
    script = "?[confidence, from, to] := number[from, x], capitalized[x, to], confidence = 0.9;"
    engine = ucwm.Engine(rule(script))
    proof = engine.explain("mine", "2 Figs").proof.model_dump(mode="json")
    Checker(script, engine.facts("2 Figs")).check(proof)
    for forged, text in [(proof, "2 figs"), (proof | {"children": proof["children"][:1]}, "2 Figs")]:
        with pytest.raises(AssertionError):
            Checker(script, engine.facts(text)).check(forged)


def test_recursion_gets_a_proof_of_least_height():
    engine = ucwm.Engine(
        rule("""
        edge[a, b] := number[a, _], number[b, _];
        path[a, b] := path[a, x], path[x, b];
        path[a, b] := edge[a, b];
        ?[confidence, from, to] := path[from, to], from == 0, to == 6, confidence = 0.9;
        """)
    )
    proof = engine.explain("mine", "1 2 3 4 5 6 7").proof
    assert [step.datalog for step in proof.walk() if step.kind == "rule"] == [
        "?[0.9, 0, 6]",
        "path[0, 6]",
        "edge[0, 6]",
    ]


def test_a_very_deep_proof_is_cut_short_and_says_so():
    engine = ucwm.Engine(
        rule("""
        reach[to] := number[0, to];
        reach[to] := reach[from], number[from, to];
        ?[confidence, from, to] := length[to], reach[to], from = 0, confidence = 0.9;
        """)
    )
    explanation = engine.explain("mine", "1 " * 1500)
    assert "more not shown" in str(explanation)
    assert json.loads(explanation.model_dump_json())["signal"]["activated"]


def test_proving_one_row_gathers_little_however_long_the_text():
    program = linked(
        mine="""
        numerals[count(from)] := numeral[from, _];
        numeral[from, to] := number[from, to];
        has_fruit[flag] := keyword['fruit', _, _], flag = true;
        ?[from, to] := numeral[from, x], keyword['fruit', x, to], has_fruit[_], numerals[n], n > 1;
        """
    )
    facts = reader(program.selectors()).read("2 figs " * 500)
    proof = Prover(program, ["mine.?"]).prove("mine.?", [(600, 602), (601, 603)], facts)
    assert proof.rows("mine.?") == [(600, 602)]
    assert sum(map(len, proof.instances.values())) < 20
    assert len(proof.support("mine.numerals", (500,))) + proof.omitted("mine.numerals", (500,)) == 500
