"""Scoring and comparing classifiers, routes and extractors."""

import json
import re
from pathlib import Path

import pytest

import ucwm
from ucwm.classify.authoring import ClassifyPack
from ucwm.records import write_records

INTENTS = """\
text,label
A charge,billing
An invoice,Billing
A charge for a tracking number,billing
A parcel,delivery
A box,delivery
Tea,other
"""
ROUTE = """\
priority[value] <- [[650]];
target[label] := classified['intent', label, _];
?[decision, category, severity, from, to] :=
    label_evidence['intent', from, to], decision = 'FORWARD', category = null, severity = 0;
"""
SIZE = "?[confidence, from, to, value] := word['size', from, at], value[at, to, value], confidence = 0.9;"
SIZES = [
    {"text": "size 9", "kind": "size", "expected": [{"start": 5, "end": 6, "any_of": [8, 9.0]}]},
    {"text": "size 9 and a bit", "kind": "size", "expected": [{"text": "9", "fields": {"value": 9.5}}]},
    {"text": "number 7", "kind": "size", "expected": [{"text": "7"}]},
    {"text": "font size 12", "kind": "size", "expected": [], "complete": True},
    {"text": "file size 13", "kind": "size", "expected": []},
]


@pytest.fixture
def folder(write):
    def folder(name="mine", cues="", size=SIZE):
        files = ClassifyPack.scaffold("intent", "classify")
        files["rules_cozo/tables/intent_cues.csv"] += cues
        for pack, rule, datalog in (("screening", "desk", ROUTE), ("extract", "size", size)):
            files |= {
                f"rules_cozo/{pack}/{rule}.cozo": datalog,
                f"translations/{pack}/{rule}.md": f"# {rule}\n",
            }
        return write({"in.csv": INTENTS, **{f"{name}/{path}": text for path, text in files.items()}}) / name

    return folder


def test_a_classifier_and_its_route_score_alike(command, folder):
    score = ucwm.score("in.csv", engine=ucwm.Engine([folder()]), none="other").classifiers["intent"]
    assert (score.accuracy.count, score.accuracy.total) == (4, 6)
    assert {label: each.f1 for label, each in score.labels.items()} == {"billing": 0.8, "delivery": 0.5}
    assert [(c.label, c.answer, c.count) for c in score.confusions] == [
        ("billing", "delivery", 1),
        ("delivery", None, 1),
    ]
    assert ucwm.score("in.csv", engine=ucwm.Router(["mine"]), none="other").classifiers == {"routes": score}


def test_the_command_and_its_page(command, folder):
    folder(cues="<i>&,tea,,\n")
    done = command(
        "eval", "in.csv", "--rules", "mine", "--brief", "--min-accuracy", 0.6, "--html", "page.html"
    )
    assert (done.exit_code, done.stderr) == (1, "error: intent: accuracy 0.500 (3 of 6) is below 0.6\n")
    assert re.search(r"2 billing +\. +2 +1 +\. +\.\n", done.stdout)
    assert "    1 confused: delivery taken for (none)\n        A box\n" in done.stdout
    page = Path("page.html").read_text("utf-8")
    assert (page.count("<rect"), "<i>" in page) == (5, False)
    assert "<title>other taken for &lt;i&gt;&amp;: 1</title>" in page


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_an_extractor(command, folder, format):
    write_records(f"sizes.{format}", [{"complete": False} | each for each in SIZES])
    score = ucwm.score(f"sizes.{format}", engine=ucwm.Engine([folder()]), misses=True).extractors["size"]
    assert [(rate.count, rate.total) for rate in (score.recall, score.wrong, score.precision)] == [
        (1, 3),
        (1, 3),
        (0, 1),
    ]
    assert [(miss.kind, miss.text) for miss in score.misses] == [
        ("wrong", "size 9 and a bit"),
        ("missed", "number 7"),
        ("false alarm", "font size 12"),
    ]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"kind": "sise", "expected": []}, "did you mean `size`"),
        ({"kind": "size", "expected": [{"start": 0, "end": 99}]}, "within the text"),
        ({"kind": "size", "expected": "[oops"}, "cannot read `expected`"),
        ({"label": " "}, "`label` is empty"),
    ],
)
def test_a_bad_record_names_its_cause(folder, record, cause):
    with pytest.raises(ucwm.InputError, match=cause):
        ucwm.score({"text": "size 9", **record}, engine=ucwm.Engine([folder()]))


@pytest.mark.slow
def test_flips_of_labels_routes_and_records(command, folder, write):
    folder("old")
    folder("new", "delivery,box,,\n", SIZE + SIZE.replace("'size'", "'number'"))
    write({"more.txt": "number 7\nsize 9\n"})
    diff = ["rules", "diff", "in.csv", "more.txt", "--against", "old", "--rules", "new"]
    output = command(*diff, "-g", "intent,size").stdout
    assert (
        "intent changes, rightly ((none) -> delivery)\n  A box\n  added   weight +1 for delivery on 'box'"
        in output
    )
    assert (
        "size now finds (nothing -> 'number 7' {'value': 7})\n  number 7\n  added   new/rules_cozo/extract"
        in output
    )
    assert "Texts: 8. Flips: 2." in output
    (flip,) = json.loads(command(*diff, "--routes", "--json").stdout)["flips"]
    assert (flip["gate"], flip["old"], flip["new"], flip["label"]) == ("routes", None, "delivery", "delivery")


def test_a_text_that_is_labelled_for_several_gates_counts_once(command, refunds):
    gates = {"is_math": False, "has_refund": True, "is_code": False}
    write_records(
        "in.csv", [{"text": "Refund me", "gate": gate, "label": label} for gate, label in gates.items()]
    )
    output = command("rules", "diff", "in.csv", "--rules", refunds()).stdout
    assert output.endswith("Texts: 1. Flips: 1.\n  has_refund now fires, rightly: 1\n")


def test_a_gates_misses_are_grouped_by_cause(command, refunds, examples):
    more = [{"text": text, "gate": "has_refund", "label": True} for text in ("Pay me back", "No refund came")]
    write_records("in.csv", examples + more)
    output = command("eval", "in.csv", "--rules", refunds(), "--misses", "--brief").stdout
    assert "precision 0.750, F1 0.600." in output
    assert re.search(r"2 missed: line 3, missing: .*\n +Reimburse me\n +Pay me back\n", output)
    assert re.search(r"1 false alarm: line 3, .*\n.*\n +1 missed: a veto\n", output)
