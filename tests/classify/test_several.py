import csv

import numpy
import pytest

import ucwm
from tests.support import json_lines
from ucwm.evaluation.labels import as_labels


@pytest.fixture
def several(folder):
    return folder(datalog="several_labels[flag] <- [[true]];")


def test_every_label_that_reaches_the_threshold_holds_with_its_proof(several):
    engine = ucwm.Engine([several])
    texts = ["I was charged, and need a tracking number", "The parcel and the charge", "A receipt"]
    expected = [("delivery", "billing"), ("delivery",), ()]
    assert [engine.classify(text, "intent").labels for text in texts] == expected
    assert [(each.label, each.labels) for each in engine.classify_many(texts, "intent")] == [
        (next(iter(each), None), each) for each in expected
    ]
    why = engine.explain("intent", texts[0])
    assert why.tree.english == "intent gives delivery and billing."
    assert [step.span.text for step in why.tree.children[2:]] == ["tracking number", "charged"]
    assert "billing scores 0.5, which is 0.5 short" in str(engine.explain("intent", texts[1]))


def test_a_classifier_of_one_label_lists_just_that(folder):
    result = ucwm.Engine([folder()]).classify("I was charged, and need a tracking number", "intent")
    assert result.labels == ("delivery",)


@pytest.mark.parametrize(
    "cell",
    [["a", " b c"], numpy.array(["a", "b c"]), '["a", "b c"]', "['a', 'b c']", "['a' 'b c']", "[a, b c]", "a,b c",
     "a; b c;", "a | b c | a", "a\r\nb c"],
)  # fmt: skip
def test_a_list_is_read_as_people_write_one(cell):
    assert as_labels(cell) == ("a", "b c")


def test_batches_and_scores_have_all_labels(several, command):
    rows = [
        ("A charge and a tracking number", "billing; Delivery"),
        ("A charge", "billing, delivery"),
        ("A parcel", ""),
        ("Tea", ""),
    ]
    with open("in.csv", "w", newline="") as file:
        csv.writer(file).writerows([("text", "want"), *rows])
    command("classify", "intent", "--batch", "in.csv", "--rules", several, "-o", "out.jsonl")
    given = [row["labels"] for row in json_lines("out.jsonl")]
    assert given == [["delivery", "billing"], ["billing"], ["delivery"], []]

    engine = ucwm.Engine([several])
    score = ucwm.score("in.csv", engine=engine, classifier="intent", label="want", misses=True).classifiers[
        "intent"
    ]
    assert (score.accuracy.count, score.accuracy.total, score.micro_f1) == (2, 4, 6 / 8)
    assert [miss.cause for miss in score.misses] == [
        "billing, delivery taken for billing",
        "(none) taken for delivery",
    ]
    with pytest.raises(ucwm.InputError, match="unknown option `clasifier`"):
        ucwm.score("in.csv", engine=engine, clasifier="intent")
