import datetime
import json
import pickle

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ucwm.errors import InputError
from ucwm.records import Reading, open_records, write_records, writing
from ucwm.records.cells import as_cell, from_cell

FORMATS = ["jsonl", "csv", "tsv", "parquet"]


def read(path):
    with open_records(path, reading=Reading(quoting="double")) as records:
        return [{**record.values, **record.others} for record in records]


@pytest.mark.parametrize("format", FORMATS)
@given(texts=st.lists(st.text("a\"',;\t\r\n\0=-1 é"), max_size=4))
def test_what_is_written_is_read_back(tmp_path, format, texts):
    path = tmp_path / f"out.{format}"
    write_records(path, [{"id": "x", "text": text} for text in texts], ["id", "text"])
    restore = from_cell if format.endswith("sv") else str
    assert [restore(row["text"]) for row in read(path)] == texts


@pytest.mark.parametrize("format", FORMATS)
def test_a_late_field_is_kept(tmp_path, monkeypatch, format):
    monkeypatch.setattr(writing, "_PIECE_ROWS", 1)
    write_records(tmp_path / f"out.{format}", [{"text": "a"}, {"late": "x", "text": "b"}])
    first, second = read(tmp_path / f"out.{format}")
    assert not first.get("late")
    assert second == {"text": "b", "late": "x"}


@pytest.mark.parametrize("piece_rows", [1, 10])
@pytest.mark.parametrize(
    ("values", "stored"),
    [
        ([1, 2.5], [1.0, 2.5]),
        ([None, 1], [None, 1]),
        ([1, "x"], ["1", "x"]),
        ([2**60 + 1, 0.5], [str(2**60 + 1), "0.5"]),
        ([2**70, 1], [str(2**70), "1"]),
        ([{"a": 1}, {"b": 2}], [{"a": 1, "b": None}, {"a": None, "b": 2}]),
        ([{}, {}], ["{}", "{}"]),
        ([[1], "x"], ["[1]", "x"]),
        (["a\ud800", "b"], ["a\ufffd", "b"]),
    ],
)
def test_parquet_columns_widen_to_hold_every_value(tmp_path, monkeypatch, piece_rows, values, stored):
    monkeypatch.setattr(writing, "_PIECE_ROWS", piece_rows)
    write_records(tmp_path / "out.parquet", [{"v": value} for value in values])
    assert pq.read_table(tmp_path / "out.parquet")["v"].to_pylist() == stored


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", " =1", "'=1"])
def test_formulas_are_guarded(tmp_path, text):
    write_records(tmp_path / "out.csv", [{"text": text, "=name": -1.5}])
    assert read(tmp_path / "out.csv") == [{"text": f"'{text}", "'=name": "-1.5"}]


def test_numbers_and_prose_are_not_guarded():
    texts = ["-5", "+1.5", "-1e-5", "-5%", "-1,234.50", "-$5", "+44 (20) 7946-0000", "-", "a=b", "'tis"]
    assert list(map(as_cell, texts)) == texts


def test_our_own_output_is_not_guarded_twice(tmp_path):
    rows = [{"row": "1", "text": text, "fingerprint": "f", "@to": "=1"} for text in ["@ana", "- milk", "'=1"]]
    write_records(tmp_path / "once.csv", rows)
    assert read(tmp_path / "once.csv") == rows


def test_nanoseconds_are_carried_whole(tmp_path):
    counts = [1_000_000_123, 2_000, None]
    kinds = {"time": pa.time64("ns"), "at": pa.timestamp("ns", "+01:00"), "took": pa.duration("ns")}
    columns = {name: pa.array(counts, kind) for name, kind in kinds.items()}
    columns["all"] = pa.array([[{"t": n}] for n in counts], pa.list_(pa.struct({"t": pa.timestamp("ns")})))
    columns["map"] = pa.array([[("k", n)] for n in counts], pa.map_(pa.string(), pa.time64("ns")))
    pq.write_table(pa.table({"text": list("abc"), **columns}), tmp_path / "in.parquet")
    with open_records(tmp_path / "in.parquet") as records:
        rows = pickle.loads(pickle.dumps([record.others for record in records]))
    assert [rows[0][name] for name in kinds] == [
        "00:00:01.000000123",
        "1970-01-01T01:00:01.000000123+01:00",
        "0:00:01.000000123",
    ]
    written = pa.ipc.open_stream(writing.encode("parquet", rows, types=records.types)).read_all()
    assert written.equals(pq.read_table(tmp_path / "in.parquet").drop_columns("text"))


def test_json_is_strict(tmp_path):
    row = {"text": "\ud800", "n": [float("nan")], "on": datetime.date(2020, 1, 2), "raw": b"\xff"}
    write_records(tmp_path / "out.jsonl", [row])
    written = json.loads((tmp_path / "out.jsonl").read_text())
    assert written == {"text": "\ud800", "n": [None], "on": "2020-01-02", "raw": "/w=="}


@pytest.mark.parametrize("format", FORMATS)
def test_a_failure_leaves_the_old_file(tmp_path, format):
    def rows():
        yield {"text": "a"}
        raise KeyboardInterrupt

    path = tmp_path / f"out.{format}"
    path.write_text("good")
    with pytest.raises(KeyboardInterrupt):
        write_records(path, rows())
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "good")


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "out.csv"
    path.touch(0o600)
    write_records(path, [{"text": "a"}])
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("name", "cause"), [("out.xlsx", "end its name in"), ("no/out.csv", "no folder")])
def test_an_impossible_output(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_records(tmp_path / name, [])
