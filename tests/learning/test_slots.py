import csv
import json
import shutil
from pathlib import Path

import pytest

import ucwm
from ucwm.evaluation.slots import read_slots
from ucwm.records import Record, read_table

ASSISTANT = Path(__file__).parents[2] / "examples/assistant"
TABLE = "rules_cozo/tables/intent_slots_cues.csv"
TRIP = (("Oslo", "city"), ("Friday", "day"))


def slots(folder, text, name="intent_slots"):
    return [(each.span.text, each.fields["label"]) for each in ucwm.Engine([folder]).extract(text, [name])]


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    folder = shutil.copytree(ASSISTANT, tmp_path_factory.mktemp("learnt") / "assistant")
    return folder, ucwm.learn("intent", folder / "examples.csv", folder)


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "To Oslo on Friday",
         "spans": [{"start": 11, "end": 17, "label": "day"}, {"start": 2, "end": 8, "label": "city"}]},
        {"text": "To Oslo on Friday", "entities": [[3, 7, "city"], [11, 17, "day"]]},
        {"text": "To Oslo on Friday", "Spans": "[{'start': 3, 'end': 7, 'entity': 'city'}, (11, 17, 'day')]"},
        {"text": 'To [Oslo](city:OSL) on [Friday]{"entity": "day", "role": "out"}', "spans": ""},
    ],
)  # fmt: skip
def test_spans_are_read_as_tools_write_them(fields):
    text, found = read_slots(Record.of("in", 1, None, fields, ["text"]), fields["text"])
    assert (text, tuple((text[start:end], label) for start, end, label in found)) == (
        "To Oslo on Friday",
        TRIP,
    )


def test_links_and_code_are_no_slots():
    text = "See [this](https://example.org), [that](docs/a.md) or row[i](x)"
    assert read_slots(Record.of("in", 1, None, {}, []), text) == (text, ())


@pytest.mark.slow
def test_intents_and_slots_come_of_one_file_and_the_folder_passes(assistant, command):
    folder, report = assistant
    assert (report.kind, report.slots.kind, report.slots.name, report.notes) == (
        "classifier",
        "extractor",
        "intent_slots",
        (),
    )
    assert 0.6 < report.slots.held_out.micro_f1 < 1
    assert slots(folder, "Can I get 9 goulashes at 4 pm?") == [
        ("9", "quantity"),
        ("goulashes", "dish"),
        ("4 pm", "hour"),
    ]
    assert {"<date>", "<number>", "<intent book_table>"} <= {
        row[2] for row in read_table(folder / TABLE).rows
    }
    for step in ("check", "test"):
        done = command("rules", step, "--strict", "--rules", folder)
        assert done.exit_code == 0, done.output
    engine = ucwm.Engine([folder])
    assert engine.redact("A table for nine", ["intent_slots"]) == "A table for [INTENT_SLOTS]"
    report = ucwm.score(folder / "examples.csv", engine=engine)
    assert min(report.classifiers["intent"].micro_f1, report.extractors["intent_slots"].f1) > 0.95


@pytest.mark.slow
def test_a_proof_lists_the_cues_which_add_up_to_the_score(assistant):
    (proof,) = ucwm.Engine([assistant[0]]).explain("intent_slots", "A table for nine").tree.children
    weights = [float(step.english.split()[0]) for step in proof.children if step.english[0] in "+-"]
    assert proof.english.startswith(f"As guests it scores {round(sum(weights), 3):g}, ")
    assert [step.span.text for step in proof.children if step.row and step.row[:2] == ("for", "before")] == [
        "for"
    ]


@pytest.mark.slow
def test_a_cue_can_be_pinned_or_banned_and_a_clause_added(assistant, tmp_path):
    folder = shutil.copytree(assistant[0], tmp_path / "mine")
    with open(folder / TABLE, "a", newline="") as file:
        csv.writer(file).writerows(
            [["dish", "whole", "toad in the hole", 40, "pinned"], ["", "", "<number>", "", "banned"]]
        )
    assert ("Toad in the hole", "dish") in slots(folder, "Toad in the hole, if you would")
    datalog = folder / "rules_cozo/extract/intent_slots.cozo"
    datalog.write_text(
        datalog.read_text() + "found[cue, from, to] := word['pm', from, to], cue = '<mine>';\n"
    )

    ucwm.learn("intent", folder / "examples.csv", folder)
    table = read_table(folder / TABLE).rows
    assert [row[4] for row in table if row[2] == "<number>"] == ["banned"]
    assert "hour" in {row[0] for row in table if row[2] == "<mine>"}
    assert ("Toad in the hole", "dish") in slots(folder, "Toad in the hole, if you would")


@pytest.mark.slow
def test_a_table_is_a_cue_and_bad_offsets_are_reported_by_row(command, write):
    herbs = ["sage", "dill", "mint", "basil", "thyme", "cress", "chives", "fennel", "lovage"]
    others = ["shoes", "soap", "string", "nails", "glue", "paper", "tape", "paint"]
    rows = [{"text": f"buy {each} now", "spans": [[4, 4 + len(each), "herb"]]} for each in herbs[:-1]]
    rows += [{"text": f"buy {each} now", "spans": []} for each in others]
    rows += [{"text": "buy sorrel", "spans": [span]} for span in ([4, 40, "herb"], [4, 7, "herb"])]
    write(
        {
            "in.jsonl": "\n".join(map(json.dumps, rows)),
            "mine/rules_cozo/tables/herb.csv": "\n".join(["name", *herbs]),
        }
    )
    done = command("learn", "herbs", "in.jsonl", "--rules", "mine")
    assert "Learnt the extractor herbs from 16 examples" in done.stdout
    assert "row 17: the span 4-40 is outside the text" in done.stderr
    assert "row 18: the span 4-7 cuts a word" in done.stderr
    assert [slots("mine", f"buy {each} now", "herbs") for each in ("lovage", "chalk")] == [
        [("lovage", "herb")],
        [],
    ]


@pytest.mark.slow
def test_a_slot_of_names_is_learnt_without_the_names(tmp_path):
    names = [
        "Maria Kowalski",
        "David Okafor",
        "Susan Lindqvist",
        "Peter Nakamura",
        "Laura Esposito",
        "Zhivko Brankov",
    ]
    frames = ["Send it to {} today", "Please call {} back", "Forward this to {}"]
    rows = [{"text": frame.format(f"[{name}](who)")} for name in names for frame in frames]
    ucwm.learn("callee", rows, tmp_path)
    written = " ".join(path.read_text("utf-8") for path in tmp_path.rglob("*.*")).lower()
    assert not [word for name in names for word in name.lower().split() if word in written]
    assert slots(tmp_path, "Please call Ingrid Vance back", "callee") == [("Ingrid Vance", "who")]
    assert '"Xxxxx X' in (tmp_path / "translations/extract/callee.md").read_text()


@pytest.mark.parametrize("offsets", [(7, 12), (7.0, 12.0), ("7", "12")])
def test_offsets_are_whole_numbers_however_they_were_saved(offsets):
    record = Record.of("examples", 1, None, {"spans": [[*offsets, "city"]]}, [])
    assert read_slots(record, "fly to Paris") == ("fly to Paris", ((7, 12, "city"),))
