import datetime
import json

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ucwm.errors import InputError
from ucwm.records import open_records, write_records, writing
from ucwm.records.cells import as_cell, from_cell

FORMATS = ["jsonl", "csv", "tsv", "parquet"]


def read(path):
    with open_records(path) as records:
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
    assert [as_cell(text) for text in ["-5", "+1.5", "a=b", "'tis"]] == ["-5", "+1.5", "a=b", "'tis"]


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
