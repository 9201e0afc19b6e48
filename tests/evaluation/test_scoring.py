import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

import ucwm
from ucwm.records import write_records


@pytest.fixture
def own(refunds):
    return ucwm.Engine(rules=[refunds()])


def counts(rate):
    return rate.count, rate.total


def test_rates_tiers_and_clauses(own, examples):
    report = ucwm.score(examples, engine=own)
    gate = report.gates["has_refund"]
    assert [*map(counts, (gate.recall, gate.true_negative_rate, gate.precision))] == [(3, 4), (2, 3), (3, 4)]
    assert report.balanced_accuracy == pytest.approx((3 / 4 + 2 / 3) / 2)
    assert [(tier.confidence, counts(tier.precision)) for tier in gate.tiers] == [
        (0.9, (2, 2)),
        (0.7, (1, 2)),
    ]
    # The vetoed text is no hit, the `or` is one clause, and a clause that never fires is listed.
    assert [(clause.place[-6:], counts(clause.precision), clause.alone) for clause in gate.clauses] == [
        ("cozo:3", (3, 4), 1),
        ("cozo:4", (2, 2), 0),
        ("cozo:5", (0, 0), 0),
    ]


def test_every_shipped_hit_belongs_to_a_clause(engine):
    texts = ["Ana gave Bo 2 figs in Rome because he never ate.", "Write a poem.", "Why is 2 + 2 more than 3?"]
    for gate_id in engine.gate_ids:
        for text in texts:
            gate = ucwm.score({"text": text, "gate": gate_id, "label": True}, engine=engine).gates[gate_id]
            assert any(clause.precision.total for clause in gate.clauses) == bool(gate.recall.count)


@pytest.mark.parametrize("format", ["jsonl", "csv", "tsv", "parquet"])
def test_every_format_scores_alike(own, examples, tmp_path, format):
    write_records(tmp_path / f"in.{format}", examples)
    assert ucwm.score(tmp_path / f"in.{format}", engine=own) == ucwm.score(examples, engine=own)


def test_labels_as_people_type_them(own, write):
    rows = [f"refund; Has_Refund ;{label}" for label in ["TRUE", "yes", "1", "1.0", " No", "0", "maybe", ""]]
    report = ucwm.score(write({"in.csv": "\n".join(["Text;Gate;Label", *rows])}) / "in.csv", engine=own)
    assert counts(report.gates["has_refund"].precision) == (4, 6)
    assert "row 7 (line 8): the label 'maybe' is not true or false" in report.bad_records[0]
    assert len(report.bad_records) == 2


def test_the_splits_part_the_texts(own):
    examples = [{"text": f"refund {n}", "gate": "has_refund", "label": True} for n in range(600)]
    held = sum(ucwm.is_held_out(example["text"]) for example in examples)
    for split, total in {"all": 600, "held-out": held, "tune": 600 - held}.items():
        gate = ucwm.score(examples, engine=own, split=split).gates["has_refund"]
        assert (gate.recall.total, gate.clauses[0].alone, gate.balanced_accuracy) == (total, total, None)


def test_misses_are_explained(own, examples):
    misses = ucwm.score(examples, engine=own, misses=True).gates["has_refund"].misses
    assert [(miss.text, miss.label) for miss in misses] == [(e["text"], e["label"]) for e in examples[3:5]]
    assert misses[0].explanation == str(own.explain("has_refund", "Reimburse me"))


def test_a_minimum_that_nothing_tests_is_not_met(own, examples):
    report = ucwm.score(examples[:1], engine=own)
    assert report.shortfalls(min_recall=1) == []
    assert report.shortfalls(min_tnr=0.1) == [
        "no text has the label that would measure the true-negative rate"
    ]


@pytest.mark.parametrize(
    ("args", "errors"),
    [
        (["--min-recall", "0.75", "--min-tnr", "0.6"], ""),
        (["--min-recall", "0.8"], "error: has_refund: recall 0.750 (3 of 4) is below 0.8\n"),
        (["--min-tnr", "0.7"], "error: has_refund: true-negative rate 0.667 (2 of 3) is below 0.7\n"),
    ],
)
def test_minimums_decide_the_exit_status(command, refunds, args, errors):
    result = command("eval", "labelled.jsonl", "--rules", refunds(), *args)
    assert (result.exit_code, result.stderr) == (int(bool(errors)), errors)
    assert "0.750 (0.30-0.95)" in result.stdout


def test_the_command_shows_each_miss_with_its_text(command, refunds):
    output = command("eval", "labelled.jsonl", "--rules", refunds(), "--misses").stdout
    assert "has_refund missed: labelled.jsonl, row 4\n  Reimburse me\n  ✗ has_refund does not fire" in output


def test_json_equals_the_report(command, refunds, own):
    printed = json.loads(command("eval", "labelled.jsonl", "--rules", refunds(), "--json").stdout)
    assert printed == {**ucwm.score("labelled.jsonl", engine=own).model_dump(mode="json"), "shortfalls": []}


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["labelled.jsonl"], "unknown gate `has_refund`"),
        (["labelled.jsonl", "-g", "is_math"], "no labelled text"),
        (["plain.txt"], "no column `gate`"),
        (["labelled.jsonl", "--html", "labelled.jsonl"], "does not end in .html"),
    ],
)
def test_bad_input_names_its_cause(command, write, args, cause):
    write({"plain.txt": "Hello"})
    result = command("eval", *args)
    assert result.exit_code
    assert cause in result.stderr


def test_the_page_stands_alone_and_keeps_text_as_text(command, refunds, examples):
    command("eval", "labelled.jsonl", "--rules", refunds(), "--misses", "--html", "report.html")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(Path("report.html").read_text("utf-8"))
    assert examples[4]["text"] in "".join(texts)
    assert not [tag for tag, attributes in tags if tag in ("script", "link") or "src" in attributes]
    recall, negatives, *_ = (float(attributes["cx"]) for tag, attributes in tags if tag == "circle")
    assert (recall, negatives) == pytest.approx((12 + 196 * 3 / 4, 12 + 196 * 2 / 3), abs=0.1)
