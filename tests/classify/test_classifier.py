import csv
import json
import pickle
import random
from pathlib import Path

import pandas
import pytest

import ucwm
from tests.support import rule


@pytest.fixture
def own(folder):
    return ucwm.Engine([folder()])


def constant(rows, more=""):
    datalog = f"?[label, weight, from, to] <- {rows}; {more}"
    return ucwm.Engine([rule(datalog, pack="classify")]).classify("one two", "mine")


def test_labels_scores_and_evidence(own):
    for text, label, scores, evidence in [
        ("Charged twice, charged again", "billing", {"billing": 1}, ["Charged"]),
        ("My parcels are late", "delivery", {"delivery": 1.7, "billing": -0.5}, ["parcels", "late"]),
        ("No trakcing numbers", "delivery", {"delivery": 2}, ["trakcing numbers"]),
        ("An invoice or a receipt", None, {"billing": 0.3}, []),
        ("", None, {}, []),
    ]:
        result = own.classify(text, "intent")
        assert (result.label, list(result.scores.items())) == (label, list(scores.items()))
        assert [span.text for span in result.evidence_spans] == evidence


def test_a_tie_goes_to_the_label_that_sorts_first():
    assert constant("[['b', 1, 0, 1], ['a', 1, 1, 2]]").label == "a"


def test_without_a_threshold_a_label_needs_more_than_nothing():
    assert constant("[[7, 0.1, 0, 0]]").label == "7"
    assert constant("[['a', 1, 0, 1], ['a', -1, 1, 2]]").label is None


def test_a_sum_that_is_just_the_threshold_reaches_it():
    assert constant("[['a', 0.1, 0, 1], ['a', 0.7, 1, 2]]", "threshold[least] <- [[0.8]];").label == "a"


@pytest.mark.parametrize(
    ("rows", "more", "cause"),
    [
        ("[[null, 1, 0, 1]]", "", "null is not a label"),
        ("[['a', 'much', 0, 1]]", "", "in classifier `mine`"),
        ("[['a', 1, 0, 9]]", "", "in classifier `mine`"),
        ("[['a', 1, 0, 1]]", "threshold[least] <- [['high']];", "is not a number"),
    ],
)
def test_a_bad_row_names_its_rule(rows, more, cause):
    with pytest.raises(ucwm.RuleError, match=cause):
        constant(rows, more)


def test_a_veto_takes_the_weight_away(folder):
    own = ucwm.Engine([folder(datalog="veto[from, to] := word['no', from, at], word['charge', at, to];")])
    assert own.classify("At no charge", "intent").scores == {}
    assert "“charge” would count, but an exception rules it out." in str(
        own.explain("intent", "At no charge")
    )


def test_plain_single_batched_and_explained_agree(folder):
    own, plain = ucwm.Engine([folder()]), ucwm.Engine([folder()], optimise=False)
    chance, words = (
        random.Random(0),
        ["charge", "invoices", "receipt", "parcel", "late", "tracking", "number", "tea"],
    )
    texts = [" ".join(chance.choices(words, k=chance.randrange(6))) for _ in range(40)]
    expected = [plain.classify(text, "intent") for text in texts]
    assert {each.label for each in expected} == {"billing", "delivery", None}
    assert [own.classify(text, "intent") for text in texts] == expected
    assert list(pickle.loads(pickle.dumps(own)).classify_many(texts, "intent")) == expected
    for text, result in zip(texts[:10], expected, strict=False):
        votes = own.explain("intent", text).votes
        sums = {label: sum(each.weight for each in votes if each.label == label) for label in result.scores}
        assert sums == pytest.approx(result.scores)


def test_the_explanation(own):
    why = own.explain("intent", "Why charge for a late pracel?")
    assert str(why).splitlines()[:7] == [
        "✓ intent gives delivery.",
        "├─ ✓ delivery scores 1.7, and the threshold is 1.",
        "│  ├─ “pracel” +1",
        "│  └─ “late” +0.7",
        "├─ ✗ billing scores 0.5, and loses by 1.2, mostly on “pracel”, “late”.",
        "│  ├─ “charge” +1",
        "│  └─ “pracel” -0.5",
    ]
    assert "It is taken as a typo of “parcel”." in str(why)
    assert "0.3 short of the threshold, 1." in str(own.explain("intent", "It is late"))
    assert "Missing: a cue in the text" in str(own.explain("intent", "Tea"))


def test_gates_and_routes_read_the_label(folder):
    gate = rule(
        "?[confidence, from, to] := classified['intent', 'billing', _], "
        "label_evidence['intent', from, to], confidence = 1;"
    )
    route = rule(
        "priority[value] <- [[650]]; target[label] := classified['intent', label, _];"
        "?[decision, category, severity, from, to] := "
        "label_evidence['intent', from, to], decision = 'FORWARD', category = null, severity = 0;",
        pack="screening",
    )
    router = ucwm.Router([folder(), route])
    assert [router.route(text).target for text in ("A charge", "A parcel", "Tea")] == [
        "billing",
        "delivery",
        None,
    ]
    results = ucwm.Engine([folder(), gate]).evaluate_many(["A charge", "A parcel"], ["mine"])
    assert [each["mine"].activated for each in results] == [True, False]


def test_a_data_frame(own):
    labelled = ucwm.add_labels(pandas.DataFrame({"text": ["A parcel", "Tea"]}), "intent", engine=own)
    assert (labelled["label"][0], labelled["score"][0], labelled["label"].isna()[1]) == ("delivery", 1, True)


def test_the_command(command, folder, write):
    folder()
    write({"in.csv": "text,label\nA parcel,x\nTea,y\n"})
    assert command("classify", "intent", "A parcel", "--rules", "mine").stdout.split()[:3] == [
        "delivery",
        "1",
        "delivery",
    ]
    assert (
        json.loads(command("classify", "intent", "Tea", "--rules", "mine", "--json").stdout)["label"] is None
    )
    command("classify", "intent", "--batch", "in.csv", "--rules", "mine", "-o", "out.csv")
    rows = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert [(row["input_label"], row["label"], row["score"]) for row in rows] == [
        ("x", "delivery", "1.0"),
        ("y", "", ""),
    ]
    assert "did you mean `intent`" in command("classify", "intnet", "Tea", "--rules", "mine").stderr


@pytest.mark.slow
def test_the_scaffold_passes_and_a_wrong_example_says_why(command):
    command("rules", "new", "my-topic", "--pack", "classify", "--rules", "mine")
    for step in ("check", "test"):
        assert command("rules", step, "--strict", "--rules", "mine").exit_code == 0
    english = Path("mine/translations/classify/my-topic.md")
    english.write_text(
        english.read_text().replace("-> billing", '-> "delivery"').replace("score of 1", "score of 2")
    )
    assert "another threshold" in command("rules", "check", "--rules", "mine").output
    failed = command("rules", "test", "--rules", "mine").output
    assert "expected 'delivery', but my-topic gave 'billing'" in failed
    assert "delivery scores 0, as no words count for it." in failed
