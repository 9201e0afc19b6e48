import csv
import datetime
import decimal
import json
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests import support

MATH = "What is 2 + 2?"


@pytest.fixture
def batch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return partial(support.run, "batch")


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_each_line_holds_the_signals_of_its_text(batch, write, engine):
    texts = [MATH, "", "a\0b", "\ud800 or 3", "?[x] <- [[1]]; ::remove a"]
    write({"in.jsonl": "\n".join(json.dumps({"text": text, "id": [text]}) for text in texts)})
    result = batch("in.jsonl")
    assert (result.exit_code, result.stderr) == (0, "")
    assert lines(result) == [
        {
            "row": row,
            "text": text,
            "id": [text],
            "fingerprint": engine.fingerprint,
            "gates": json.loads(json.dumps(engine.evaluate(text).model_dump())),
        }
        for row, text in enumerate(texts, 1)
    ]


def test_standard_input_and_chosen_gates(batch):
    (line,) = lines(batch("-g", "is_math", input=f"{MATH}\n"))
    assert (line["text"], list(line["gates"])) == (MATH, ["is_math"])


def test_carried_fields_never_replace_ours(batch, write):
    write({"in.csv": "row,Body,text,gates\nr,café,t,g\n".encode("cp1252")})
    (line,) = lines(batch("in.csv", "--column", "body", "--encoding", "cp1252"))
    assert (line["row"], line["text"]) == (1, "café")
    assert (line["input_row"], line["input_text"], line["input_gates"]) == ("r", "t", "g")


def test_bad_records_are_reported_and_the_rest_run(batch, write):
    records = [b'{"text": "a"}', b"{", b'{"text": null}', b'{"text": "\xff"}']
    write({"in.jsonl": b"\n".join([*records, b'{"text": "%s"}' % (b"x" * 1_000_001), b'{"text": "z"}'])})
    result = batch("in.jsonl")
    assert (result.exit_code, [line["row"] for line in lines(result)]) == (1, [1, 6])
    causes = ["row 2: not a JSON", "row 3: `text` is null", "row 4: cannot decode", "1,000,000", "4 of 6"]
    for cause, message in zip(causes, result.stderr.splitlines(), strict=True):
        assert cause in message


def test_csv_is_flat_and_safe(batch, write, engine, tmp_path):
    write({"in.jsonl": '{"text": "=2+2", "is_math": "mine"}\n{"text": "Hi", "late": 1}'})
    result = batch("in.jsonl", "-o", "out.csv", "-g", "is_math", "--json")
    assert json.loads(result.stdout) == {"written": 2, "failed": 0, "fingerprint": engine.fingerprint}
    with open(tmp_path / "out.csv", newline="") as file:
        first, second = csv.DictReader(file)
    signal = engine.evaluate("=2+2")["is_math"]
    assert (first["text"], first["input_is_math"], first["is_math"]) == ("'=2+2", "mine", "true")
    assert float(first["is_math_confidence"]) == signal.confidence
    assert json.loads(first["is_math_spans"]) == [span.model_dump() for span in signal.evidence_spans]
    assert (second["is_math"], second["late"]) == ("false", "1")


def test_parquet_keeps_the_types_of_carried_columns(batch, tmp_path):
    table = pa.table(
        {
            "Text": [MATH, "Hi"],
            "at": pa.array([datetime.datetime(2020, 1, 2), None], pa.timestamp("ms", "UTC")),
            "price": [decimal.Decimal("1.50"), None],
            "raw": [b"\xff", b""],
            "row": pa.array([7, 8], pa.int8()),
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    assert batch("in.parquet", "-o", "out.parquet").exit_code == 0
    written = pq.read_table(tmp_path / "out.parquet")
    assert written.select(["text", "at", "price", "raw", "input_row"]).columns == table.columns
    assert written["is_math"].to_pylist() == [True, False]


def test_a_folder_names_the_file_of_each_row(batch, write):
    write({"in/b.csv": "text\nb\n", "in/a.txt": "a\n", "in/notes.md": "no"})
    rows = [(line["file"], line["row"], line["text"]) for line in lines(batch("in"))]
    assert rows == [("in/a.txt", 1, "a"), ("in/b.csv", 1, "b")]


def test_no_records_still_give_a_header(batch, write):
    folder = write({"in.csv": "text\n"})
    assert batch("in.csv", "-o", "out.csv", "-g", "is_math").exit_code == 0
    assert (
        folder / "out.csv"
    ).read_text() == "row,text,fingerprint,is_math,is_math_confidence,is_math_spans\n"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["in.csv", "--column", "body"], "no column `body`; there is `id`, `text`"),
        (["in.csv", "missing.csv"], "missing.csv: there is no such file"),
        (["in.csv", "-g", "is_maths"], "is_math`"),
        (["null.jsonl"], "1 of 1 records failed, so out.jsonl was not written"),
        (["out.jsonl"], "both input and output"),
        (["."], "would be read as input"),
        (["-", "--resume"], "a pipe cannot be read a second time"),
        (["in.csv", "--ray", "nowhere"], "neither a file nor a Ray address"),
    ],
)
def test_a_failed_run_leaves_the_old_output_and_nothing_else(batch, write, args, cause):
    files = {"in.csv": "id,text\n1,a\n", "null.jsonl": '{"text": null}', "out.jsonl": "good"}
    folder = write(files)
    result = batch(*args, "-o", "out.jsonl")
    assert result.exit_code == 1
    assert cause in result.stderr
    assert {path.name: path.read_text() for path in folder.iterdir()} == files
