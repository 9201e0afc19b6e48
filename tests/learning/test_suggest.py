import json

import pytest

import ucwm
from ucwm.records import write_records

pytestmark = pytest.mark.slow

LABELLED = {
    "Refund me": True,
    "I want a refund": True,
    "Please reimburse me": True,
    "I was never reimbursed": True,
    "Reimburse the fare": True,
    "Your refund policy is fair": False,
    "I read the refund policies": False,
    "My firm reimburses travel": False,
    "Please call me": False,
}


@pytest.fixture
def suggest(command, write):
    write_records("in.csv", [{"text": text, "label": label} for text, label in LABELLED.items()])
    return lambda gate, *args: json.loads(
        command("rules", "suggest", gate, "in.csv", "--rules", "mine", "--json", "--top", 2, *args).stdout
    )["suggestions"]


def summary(found):
    return [
        (each["kind"], each["words"], each["keyword_class"], len(each["mends"]), each["breaks"])
        for each in found
    ]


def wrong():
    results = ucwm.Engine(["mine"]).evaluate_many(list(LABELLED), ["has_refund"])
    return [
        text
        for text, each in zip(LABELLED, results, strict=True)
        if each["has_refund"].activated != LABELLED[text]
    ]


def test_words_and_vetoes_do_what_they_promise(command, suggest):
    command("rules", "new", "has_refund", "--rules", "mine")
    assert summary(suggest("has_refund")) == [
        ("add", "reimburse", "has_refund_term", 3, ["My firm reimburses travel"]),
        ("veto", "refund policy", "has_refund_veto", 2, []),
    ]
    assert len(wrong()) == 5
    suggest("has_refund", "--apply", "1,2")
    assert wrong() == ["My firm reimburses travel"]
    assert command("rules", "check", "--strict", "--rules", "mine").exit_code == 0
    assert (
        "no suggestion '9'"
        in command("rules", "suggest", "has_refund", "in.csv", "--rules", "mine", "--apply", 9).stderr
    )


def test_a_gate_with_no_class_gets_a_clause(suggest, write):
    datalog = "?[confidence, from, to] := word['refund', from, to], confidence = 0.9  # No semicolon."
    write(
        {
            "mine/rules_cozo/gates/has_refund.cozo": datalog,
            "mine/translations/gates/has_refund.md": "# has_refund\n",
        }
    )
    assert summary(suggest("has_refund", "--apply", "all"))[0][:3] == ("add", "reimburse", "has_refund_added")
    assert wrong() == ["My firm reimburses travel"]


def test_a_shipped_gate_gets_words_for_its_classes(command, write):
    write(
        {"in.csv": "text,label\nShe yeeted him the keys,yes\nHe yeeted me a pen,yes\nShe likes the keys,no\n"}
    )
    done = command("rules", "suggest", "has_ownership_transfer", "in.csv", "--top", 1)
    assert "to transfer_verb. Mends misses: 2. Causes false alarms: 0." in done.stdout
