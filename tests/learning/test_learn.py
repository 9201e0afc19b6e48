import csv
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas
import pytest

import ucwm
from ucwm.installing import install_line
from ucwm.records import read_table, write_records

pytestmark = pytest.mark.slow

TABLE = "rules_cozo/tables/intent_cues.csv"
UNSEEN = {
    "Was I billed twice for this invoice?": "billing",
    "The couirer lost my pacakge": "delivery",
    "Can I return it for a refund?": "returns",
    "My password won't reset": "account",
    "Penguins huddle through blizzards": None,
    "What is the capital of Peru?": None,
    "How do I boil an egg?": None,
    "I don't want a refund, just tell me where my parcel is.": "delivery",
    "No need to reset my password, just track my parcel.": "delivery",
    "I never got my refund": "returns",
}


def labels(folder, texts):
    return {
        text: each.label
        for text, each in zip(texts, ucwm.Engine([folder]).classify_many(texts, "intent"), strict=True)
    }


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


@pytest.fixture(scope="module")
def learnt(tmp_path_factory, tickets):
    folder = tmp_path_factory.mktemp("learnt")
    return folder, ucwm.learn("intent", tickets, folder)


@pytest.mark.quick
def test_it_labels_new_texts(learnt):
    folder, report = learnt
    assert labels(folder, list(UNSEEN)) == UNSEEN
    assert (report.kind, report.examples, report.held_out.accuracy.total, report.notes) == (
        "classifier",
        72,
        72,
        (),
    )
    # It gets every text that it has seen right, so this figure is of texts that it had not.
    assert 0.6 < report.held_out.accuracy.value < 0.95


def test_the_same_examples_in_any_order_give_the_same_folder(learnt, rows, tmp_path):
    ucwm.learn("intent", pandas.DataFrame(rows[::-1]), tmp_path)
    assert contents(tmp_path) == contents(learnt[0])


def test_max_cues_and_a_label_for_none(rows, tmp_path):
    report = ucwm.learn("intent", rows, tmp_path, max_cues=12, none="Account")
    sizes = Counter(row[0] for row in read_table(tmp_path / TABLE).rows)
    assert (sorted(sizes), max(sizes.values())) == (["billing", "delivery", "returns"], 12)
    assert any(cell.label is None and cell.answer is None for cell in report.held_out.matrix)
    assert labels(tmp_path, ["Reset my password", "An invoice"]) == {
        "Reset my password": None,
        "An invoice": "billing",
    }


def test_marks_and_edits_survive_a_spreadsheet_and_learning_again(rows, tmp_path):
    folder = tmp_path
    ucwm.learn("intent", rows, folder)
    cells = [
        ["" if c is None else str(c).replace(".", ",") for c in row]
        for row in read_table(folder / TABLE).rows
    ]
    cells = [[*row[:3], "Banned" if row[:2] == ["returns", "refund"] else ""] for row in cells]
    cells += [["delivery", "Drones", "5,5", "pinned"], ["", "courier", "", "ban"]]
    with open(folder / TABLE, "w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [["label:text", "cue:text", "weight:number", "mark:text"], *cells]
        )
    datalog, english = folder / "rules_cozo/classify/intent.cozo", folder / "translations/classify/intent.md"
    datalog.write_text(
        datalog.read_text().replace("[[", "[[9") + "veto[from, to] := word['parcel', from, to];\n"
    )
    mine = {"## Rules\n": "\n- `veto`: Mine.", "## Fires\n": '\n- "A drone" -> delivery\n'}
    for heading, text in mine.items():
        english.write_text(english.read_text("utf-8").replace(heading, heading + text), "utf-8")
    assert "returns" not in ucwm.Engine([folder]).classify("refund", "intent").scores

    ucwm.learn("intent", rows, folder)
    table = read_table(folder / TABLE).rows
    assert [row[3] for row in table if "courier" in row[1]] == ["banned"]
    assert [row[3] for row in table if row[0] == "returns" and "refund" in row[1]] == ["banned"]
    assert ["delivery", "Drones", 5.5, "pinned"] in table
    assert labels(folder, ["drones", "parcel"]) == {"drones": "delivery", "parcel": None}
    assert all(text.strip() in english.read_text("utf-8") for text in mine.values())


def test_what_one_text_says_of_a_person_is_not_learnt(rows, tmp_path):
    private = "Tell Mrs Baker or zoltan at 42 Quince Lane, or rose.fig@plum.org, about 4111 and the walrus"
    more = [{"text": text, "label": "billing"} for text in (private, f"{private}!", private.upper())]
    ucwm.learn("intent", rows + more, tmp_path, max_cues=500)
    cues = " ".join(row[1] for row in read_table(tmp_path / TABLE).rows).split()
    assert {"baker", "zoltan", "42", "quince", "lane", "rise", "fig", "plum", "4111"}.isdisjoint(cues)
    assert "Baker" not in (tmp_path / "translations/classify/intent.md").read_text("utf-8")


def test_what_redaction_hides_stays_out_unless_it_is_asked_for(rows, write):
    sensitive = "sensitive[flag] <- [[true]]; ?[c, from, to] := word['walrus', from, to], c = 1;"
    root = write(
        {"mine/rules_cozo/extract/pet.cozo": sensitive, "mine/translations/extract/pet.md": "# pet\n\nIt."}
    )
    private = "quillon.brask@plumtree.org, Mrs Hilda Vantongeren, 17 Wexcombe Road or the walrus"
    more = [
        {"text": f"{verb} {private}", "label": "contact"}
        for verb in ("Notify", "Please notify", "Now notify")
    ]
    found = []
    for redact in (True, False):
        ucwm.learn("intent", rows[::4] + more, root / "mine", redact=redact)
        written = " ".join(path.read_text("utf-8") for path in (root / "mine").rglob("intent*")).lower()
        found.append(
            [each for each in ("quillon", "plumtree", "vantongeren", "wexcombe", "walrus") if each in written]
        )
        text = (
            "notify" if redact else f"notify {private}"
        )  # Once they are cues, those words share the weight.
        assert labels(root / "mine", [text]) == {text: "contact"}
    assert (found[0], len(found[1])) == ([], 5)


def test_a_label_that_the_background_touches_is_still_learnt_and_a_negated_cue_is_its_own(tmp_path):
    asked = {
        "weather": [
            "Will it be windy today?",
            "Is it going to snow?",
            "Will it rain this afternoon?",
            "Is it windy?",
        ],
        "cancel": ["Cancel my order", "Please cancel it", "Cancel the order now", "I want to cancel"],
        "keep": ["Don't cancel my order", "Please do not cancel it", "No need to cancel", "Keep my order"],
    }
    ucwm.learn(
        "intent", [{"text": text, "label": label} for label in asked for text in asked[label]], tmp_path
    )
    unseen = {
        "Will it be windy this afternoon?": "weather",
        "I don't want to cancel": "keep",
        "cancel, please": "cancel",
    }
    assert labels(tmp_path, list(unseen)) == unseen


def test_in_german_a_compound_counts_by_its_parts_and_the_background_is_german(tmp_path):
    asked = {
        "wetter": [
            "Wie wird das Wetter?",
            "Zeig den Wetterbericht",
            "Wie ist die Wetterlage?",
            "Gibt es Regen?",
        ],
        "geld": [
            "Wie ist mein Kontostand?",
            "Zeig mein Girokonto",
            "Was ist auf dem Konto?",
            "Wie viel Geld habe ich?",
        ],
    }
    rows = [{"text": text, "label": label} for label in asked for text in asked[label]]
    ucwm.learn("intent", rows, tmp_path, language="de")
    unseen = {
        "Die Wetteraussichten": "wetter",
        "Mein Sparkonto": "geld",
        "Wie ist die Hauptstadt gebaut?": None,
    }
    results = ucwm.Engine([tmp_path], "de").classify_many(list(unseen), "intent")
    assert [each.label for each in results] == list(unseen.values())


def test_the_folders_tokenizer_splits_the_examples(rows, tmp_path, monkeypatch):
    def by_spaces(text):
        return [each.span() for each in re.finditer(r"\S+", text)]

    monkeypatch.setattr("ucwm.text.spacy_tokens.named_tokenizer", lambda name: by_spaces)
    (tmp_path / "ucwm.toml").write_text('tokenizer = "spacy:any"')
    more = [{"text": text, "label": "mail"} for text in ("by e-post", "an e-post", "e-post it")]
    ucwm.learn("intent", rows[::4] + more, tmp_path)
    assert next(row[1] for row in read_table(tmp_path / TABLE).rows if row[0] == "mail") == "e-post"


def test_lists_in_a_spreadsheet_give_several_labels(command, rows):
    pairs = zip(rows[::3], rows[20::3] + rows[:20:3], strict=False)
    both = [{"text": f"{a['text']}. {b['text']}", "label": f"{a['label']}; {b['label']}"} for a, b in pairs]
    write_records("in.csv", [*rows, *both, {"text": "Good morning", "label": ""}])
    assert "is read as lists" in command("learn", "intent", "in.csv", "--rules", "mine", "--route").stderr
    text = "Where is my parcel? The courier has no tracking. And my password won't reset"
    result = ucwm.Engine(["mine"]).classify(text, "intent")
    assert (sorted(result.labels), ucwm.Router(["mine"]).route(text).target) == (
        ["account", "delivery"],
        result.label,
    )
    for step in ("check", "test"):
        assert command("rules", step, "--strict", "--rules", "mine").exit_code == 0


def test_labels_and_cues_are_data_and_the_folder_passes(command, rows):
    odd = {
        "billing": "=1+1",
        "delivery": 'it\'s "x"]; ?[a] <- [[1]]\n## Fires',
        "returns": "007",
        "account": "<b>账户</b>",
    }
    examples = [
        {"text": f"{row['text']} {'=' * (row['label'] == 'billing')}", "intent": odd[row["label"]]}
        for row in rows
    ]
    write_records("in.jsonl", examples)
    done = command("learn", "intent", "in.jsonl", "--label", "intent", "--rules", "mine", "--route", "--json")
    assert len(json.loads(done.stdout)["files"]) == 6
    assert labels("mine", list(UNSEEN)) == {text: odd.get(label) for text, label in UNSEEN.items()}
    assert ucwm.Router(["mine"]).route("A = sign").target == "=1+1"
    cells = [cell for row in csv.reader(Path("mine", TABLE).read_text("utf-8").splitlines()) for cell in row]
    assert "'=" in cells
    assert not [cell for cell in cells if cell.startswith("=")]
    assert "<b>" not in Path("mine/translations/classify/intent.md").read_text("utf-8")
    for step in ("check", "test"):
        assert command("rules", step, "--strict", "--rules", "mine").exit_code == 0


def test_yes_and_no_give_a_gate(command, rows):
    write_records(
        "in.csv", [{"text": r["text"], "label": "Yes" if r["label"] == "delivery" else "no"} for r in rows]
    )
    assert (
        "Learnt the gate is_delivery" in command("learn", "is_delivery", "in.csv", "--rules", "mine").stdout
    )
    on_topic = {text: label == "delivery" for text, label in UNSEEN.items() if label}
    results = ucwm.Engine(["mine"]).evaluate_many(list(on_topic), ["is_delivery"])
    assert [each["is_delivery"].activated for each in results] == list(on_topic.values())
    for step in (["rules", "check", "--strict"], ["rules", "test", "--strict"], ["eval", "in.csv"]):
        assert command(*step, "--rules", "mine").exit_code == 0


def test_a_learnt_folder_runs_without_the_extra(learnt):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['sklearn', 'scipy', 'onnxruntime'])); import ucwm;"
        "print(ucwm.Engine([sys.argv[1]]).classify('an invoice', 'intent').label); ucwm.learn('a', [], 'b')"
    )
    done = subprocess.run([sys.executable, "-c", script, learnt[0]], capture_output=True, text=True)
    assert done.stdout == "billing\n"
    assert install_line("learn") in done.stderr


def test_a_teacher_brings_words_and_labels_the_rest(rows, tmp_path):
    few, rest = rows[::3], [{"text": row["text"]} for at, row in enumerate(rows) if at % 3]
    unseen = [row for at, row in enumerate(rows) if at % 3]
    stages, accuracy = set(), []
    for folder, options in {"alone": {}, "taught": {"teacher": True, "unlabelled": rest}}.items():
        ucwm.learn("intent", few, tmp_path / folder, progress=lambda stage, *_: stages.add(stage), **options)
        accuracy.append(
            ucwm.score(unseen, engine=ucwm.Engine([tmp_path / folder])).classifiers["intent"].accuracy.value
        )
    assert accuracy[1] > accuracy[0] + 0.1
    assert labels(tmp_path / "taught", ["freight"]) == {"freight": "delivery"}
    assert "Embedding texts" in stages


def test_with_a_teacher_a_name_for_each_label_is_enough(rows, tmp_path):
    names = [{"label": name} for name in ("billing", "delivery", "returns", "account")]
    report = ucwm.learn(
        "intent", names, tmp_path, teacher=True, unlabelled=[{"text": r["text"]} for r in rows]
    )
    assert report.held_out.accuracy.total == 0
    assert ucwm.score(rows, engine=ucwm.Engine([tmp_path])).classifiers["intent"].accuracy.value > 0.7


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", [], "no labelled examples"),
        ("text,label\n", [], "no labelled examples"),
        ("text,label\na,x\nb,X\n", [], "every example has the label 'X'"),
        ("text,label\na,é\nb,e\u0301\n", [], "learning needs two labels"),
        ("text,label\na,yes\nb,1\n", [], "learning needs two labels"),
        ("text,label\na,x\nb,y\nc,z\n", [], "most labels have only one example"),
        ("text,label\na,x\na,y\n", [], "'a' is 'x' in in.csv, row 1 (line 2) and 'y' in"),
        ("text,kind\na,x\n", [], "no column `label`"),
        ("text,label\na,x\nb,y\n", ["--none", "z"], "no example has the label 'z'"),
        ("text,label\n", ["--unlabelled", "in.csv"], "need a teacher"),
        ("text,label\n.,x\n..,x\n;,y\n:,y\n", [], "no word tells these labels apart"),
        ("text,label\na,x\nb,x\nc,y\nd,y\n", ["--teacher", "."], "cannot get the teacher `.`"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(command, write, text, options, cause):
    write({"in.csv": text})
    result = command("learn", "intent", "in.csv", "--rules", "mine", *options)
    assert (result.exit_code, Path("mine").exists()) == (1, False)
    assert cause in result.stderr


def test_what_is_odd_is_said(command, write):
    good = "red apple,fruit\ngreen apple,Fruit\nripe apple,fruit\nred car,vehicle\nfast car,vehicle\n"
    write({"in.csv": f"text,label\n{good}a violin,music\na van,vehicle\na van,fruit\nunsure,\n,fruit\n"})
    result = command("learn", "intent", "in.csv", "--rules", "mine")
    assert result.exit_code == 0
    for note in (
        "`text` is empty",
        "no label: 1",
        "'Fruit' and 'fruit'",
        "'a van' is 'vehicle'",
        "measured: 'music'",
    ):
        assert note in result.stderr


def test_a_hand_written_rule_is_never_overwritten(command, tickets):
    command("rules", "new", "intent", "--pack", "classify", "--rules", "mine")
    before = contents(Path("mine"))
    assert "is in the way" in command("learn", "intent", tickets, "--rules", "mine").stderr
    assert "cannot name a rule" in command("learn", "../x", tickets, "--rules", "mine").stderr
    assert contents(Path("mine")) == before
