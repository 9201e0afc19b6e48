import gzip
import io
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ucwm.errors import InputError
from ucwm.records import carry, find_files, lines, open_records

CLEAN = [(1, "Añ, b", {"id": "1"}), (2, "c", {"id": "2"})]


@pytest.fixture
def read(write):
    def read(name, content, columns=("text",), **options):
        with open_records(write({name: content}) / name, columns, **options) as records:
            return [(r.row, r.error or r.values[columns[0]], r.others) for r in records]

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n1,"Añ, b"\n2,c\n'),
        ("a.CSV", '\ufeffid,TEXT\r\n1,"Añ, b"\r\n2,c'),
        ("a.csv", 'id,text\r1,"Añ, b"\r2,c\r'),
        ("a.csv", "id;Text\n1;Añ, b\n2;c\n"),
        ("a.csv", "sep=;\nid;text\n1;Añ, b\n2;c\n"),
        ("a.csv", 'id, text\n1, "Añ, b"\n2, c\n'),
        ("a.csv", 'Export,\n,\n\nid,text,,\n1,"Añ, b",,\n,,,\n\n2,c,,\n'),
        ("a.csv", "id\ttext\n1\tAñ, b\n2\tc\n"),
        ("a.tsv", "id\ttext\n1\tAñ, b\n2\tc\n"),
        ("a.csv.gz", gzip.compress('id,text\n1,"Añ, b"\n2,c\n'.encode(), mtime=0)),
        ("a.jsonl", '\ufeff{"id": "1", "text": "Añ, b"}\r\n\n \n{"Text": "c", "id": "2"}'),
    ],
)
def test_files_as_people_save_them(read, name, content):
    assert read(name, content) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding(read, encoding):
    assert read("a.csv", 'id,text\n1,"Añ, b"\n2,c\n'.encode(encoding), encoding=encoding) == CLEAN


def test_parquet(tmp_path):
    pq.write_table(pa.table({"id": ["1", "2"], "Text": ["Añ, b", "c"]}), tmp_path / "a.parquet")
    with open_records(tmp_path / "a.parquet") as records:
        assert [(r.row, r.text("text"), r.others) for r in records] == CLEAN


def test_only_line_ends_part_lines_of_text(read):
    assert read("a.txt", " a\u2028b\0\r\n\nc\x0cd") == [(1, " a\u2028b\0", {}), (2, "c\x0cd", {})]


def test_standard_input_stays_open(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a\nb\n")))
    with open_records("-") as records:
        assert [record.text("text") for record in records] == ["a", "b"]
    assert not sys.stdin.closed


def test_one_column_keeps_its_commas_and_its_empty_texts(read):
    assert [text for _, text, _ in read("a.csv", 'Title\n\ntext\na, b\n""\n"c\nd"\n')] == ["a, b", "", "c\nd"]


def test_plain_tsv_keeps_its_quotes(read):
    content = 'text\tid\n"Go," he said\t1\n"open\t2\nend\t3\n'
    assert [text for _, text, _ in read("a.tsv", content)] == ['"Go," he said', '"open', "end"]


def test_blank_and_repeated_headings_keep_their_cells(read):
    assert read("a.csv", ",a,text,a\n1,2,t,3\n") == [(1, "t", {"column_1": "1", "a": "2", "a_4": "3"})]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,text\n1,a\n2,b,c\n3,z\n", "2 cells and this row 3"),
        ("a.csv", "id,text\n1,a\n2\n3,z\n", "2 cells and this row 1"),
        ("a.csv", 'id,text\n1,a\n2,"b\n3,z\n', "quote is unclosed"),
        ("a.csv", 'id,text\n1,a\n2,"b\n3,"z"\n', "quote is unclosed"),
        ("a.csv", b"id,text\n1,a\n2,\xe9\n3,z\n", "cannot decode byte 0xe9"),
        ("a.txt", b"a\n\xe9\nz\n", "cannot decode byte 0xe9"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n{"text": "z"}', "not a JSON object"),
        ("a.jsonl", '{"text": "a"}\n[1]\n{"text": "z"}', "not a JSON object"),
        ("a.jsonl", '{"text": "a"}\n{"body": ""}\n{"text": "z"}', "no column `text`; there is `body`"),
        ("a.jsonl", '{"text": "a"}\n{"x": ' + "[" * 60 + "]" * 60 + '}\n{"text": "z"}', "nested over"),
        ("a.jsonl", '{"text": "a"}\n' + "[" * 100_000 + '\n{"text": "z"}', "nested over"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_record_spares_the_others(read, name, content, cause):
    first, bad, last = read(name, content)
    assert (first[:2], bad[0], last[:2]) == ((1, "a"), 2, (3, "z"))
    assert cause in bad[1]


def test_a_line_over_the_limit_is_passed_over(read, monkeypatch):
    monkeypatch.setattr(lines, "MAX_RECORD_CHARS", 10)
    texts = [text for _, text, _ in read("a.txt", "x" * 35 + "\nz\n")]
    assert texts == ["the line is over the limit of 10 characters", "z"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id;body\n1;a\n", "no column `text`; there is `id`, `body`"),
        ("a.csv", "id,type,body\n1,text,a\n2,text,b\n", "no column `text`"),
        ("a.csv", "Text,TEXT\na,b\n", "more than one column"),
        ("a.jsonl", '{"body": "a"}\n', "no column `text`"),
        ("a.json", '[\n{"text": "a"},\n{"text": "b"},\n]', "row 1: not a JSON object"),
        ("a.txt", "a\nb".encode("utf-16"), "--encoding utf-16"),
        ("a.parquet", "text", "as Parquet"),
        ("a.csv.gz", gzip.compress(b"text\na\n", mtime=0)[:-9], "cannot read"),
        ("a.xlsx", "PK", "--format"),
        ("a", '{"text": "a"}\n', "--format jsonl or --format text"),
    ],
)
def test_a_bad_file_names_its_cause(read, name, content, cause):
    with pytest.raises(InputError, match=name) as error:
        read(name, content)
    assert cause in str(error.value)


def test_a_record_knows_its_place_and_refuses_what_is_not_text(write):
    with open_records(write({"a.jsonl": '\n{"text": 5}'}) / "a.jsonl") as records:
        (record,) = records
    assert record.place.endswith("a.jsonl, row 1 (line 2)")
    with pytest.raises(InputError, match="`text` is 5, not text"):
        record.text("text")


def test_folders_give_their_record_files_in_order(write):
    folder = write(dict.fromkeys(["b.csv", "a/c.txt", "notes.md", ".git/d.txt", "_meta.json"], ""))
    assert find_files([folder]) == [folder / "a/c.txt", folder / "b.csv"]


def test_carried_fields_make_way():
    carried = carry({"row": 1, "input_row": 2, "id": 3}, {"row"})
    assert carried == {"input_input_row": 1, "input_row": 2, "id": 3}
