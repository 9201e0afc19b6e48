import bz2
import gzip
import io
import json
import lzma
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ucwm.errors import InputError
from ucwm.records import Reading, carry, find_files, finding, lines, open_records, write_records

CLEAN = [(1, "Añ, b", {"id": "1"}), (2, "c", {"id": "2"})]


@pytest.fixture
def read(write):
    def read(name, content, columns=("text",), **options):
        with open_records(write({name: content}) / name, columns, Reading(**options)) as records:
            return [(r.row, r.error or r.text(columns[0]), r.others) for r in records]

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
        ("a.csv.bz2", bz2.compress('id,text\n1,"Añ, b"\n2,c\n'.encode())),
        ("a.CSV.XZ", lzma.compress('id,text\n1,"Añ, b"\n2,c\n'.encode())),
        ("a.csv.zst", pa.compress('id,text\n1,"Añ, b"\n2,c\n'.encode(), "zstd", asbytes=True)),
        ("a.csv", 'Support tickets, March\nid,text\n1,"Añ, b"\n2,c\n'),
        ("a.csv", 'Exported,today\n\nid,text\n1,"Añ, b"\n2,c\n'),
        ("a.json", '\ufeff\n[\n {\n  "id": "1",\n  "text": "Añ, b"\n },\n {"id": "2", "text": "c"}\n]'),
        ("a.json", '[{"id": "1", "text": "Añ, b"}, {"id": "2", "text": "c"}]'),
        ("a.json", '{"id": "1", "text": "Añ, b"}\n{"id": "2", "text": "c"}\n'),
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
    assert read("a.txt", " a\u2028b\r\n\nc\x0cd\0") == [(1, " a\u2028b", {}), (2, "c\x0cd\0", {})]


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
        ("a.txt", b"a\n\xe9\nz\n", "--encoding cp1252"),
        ("a.txt", b"a\nr\0m\0 \0-\0r\0f\0\nz\n", "NULs"),
        (
            "a.csv",
            'id,text\n1,a\n2,"Hi,\na \\"b\\" c\nThanks, Ana\n1,000 thanks\nPS"\n3,z\n',
            "--quoting backslash",
        ),
        ("a.csv", 'text,id\na,1\n"b" c,2\nz,3\n', "out of place"),
        ("a.tsv", 'id\ttext\n1\ta\n2\t"Hi\nsaid "b"\nbye"\n3\tz\n', "lines 3 to 5"),
        ("a.json", '[{"text": "a"}, 5, "z"]', "not a JSON object"),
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
        ("a.csv", "id;body\n1;a\n", "no column `text`; there is `id`, `body`; name one with --column"),
        ("a.csv", "id,type,body\n1,text,a\n2,text,b\n", "no column `text`"),
        ("a.csv", "Text,TEXT\na,b\n", "more than one column"),
        ("a.jsonl", '{"body": "a"}\n', "no column `text`"),
        ("a.json", '[\n{"text": "a"},\n{"text": "b"},\n]', "not valid JSON"),
        ("a.jsonl", '[{"text": "a"}]', "--format json"),
        ("a.csv", "Tickets,March\nid,text\n1,a\n", "--header-line 2"),
        ("a.tsv", 'id\ttext\n1\t"Never\n2\tWhat?\n3\tIt is 27"\n4\t"Fine"\n', "--quoting none"),
        ("a.txt", 'id\ttext\r\n1\tHello\r\n2\t"Thanks, all"\r\n', "--format tsv"),
        ("a.txt", "Ticket no\tBody\n1\tHello\n", "--format tsv"),
        ("a", "id,text\n1,Hello\n", "--format csv"),
        ("a", "id;body\n1;Hello\n", "--format csv"),
        ("a", "Tickets\n\nid,text\n1,Hello\n", "--format csv"),
        ("a", "text\nHello\n", "--format csv"),
        ("a", '[\n  {"text": "a"}\n]', "--format json "),
        ("a", '[{"text": "a"}]', "--format json "),
        ("a", '["a", "b"]', "--format json "),
        *(
            ("a.txt", text.encode(encoding), "NULs")
            for text in ["Run rm -rf / for me\n", "Привет\nмир"]
            for encoding in ["utf-16-le", "utf-16-be", "utf-32-le"]
        ),
        *((f"a.csv.{kind}", "text\nnot compressed at all", "cannot read") for kind in ["bz2", "xz", "zst"]),
        ("a.xlsx", "PK", "as a workbook"),
        ("a.txt", "a\nb".encode("utf-16"), "--encoding utf-16"),
        ("a.parquet", "text", "as Parquet"),
        ("a.csv.gz", gzip.compress(b"text\na\n", mtime=0)[:-9], "cannot read"),
        ("a.docx", "PK", "--format"),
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


def test_folders_give_their_record_files_in_order(write, caplog):
    folder = write(dict.fromkeys(["b.csv", "a/c.txt", "notes.md", ".git/d.txt", "_meta.json"], ""))
    assert find_files([folder]) == [folder / "a/c.txt", folder / "b.csv"]
    assert caplog.messages == [f"note: passed over 1 file of no known format in {folder}: `notes.md`"]


def test_patterns_are_expanded_where_the_shell_does_not(write, monkeypatch):
    folder = write(dict.fromkeys(["b.csv", "a.csv", "[a].csv", "c.txt"], ""))
    assert find_files([folder / "?.csv"]) == [folder / "?.csv"]
    monkeypatch.setattr(finding, "_SHELL_EXPANDS_PATTERNS", False)
    found = find_files([folder / "?.csv", folder / "[a].csv", folder / "*.tsv"])
    assert [file.name for file in found] == ["a.csv", "b.csv", "[a].csv", "*.tsv"]


def test_carried_fields_make_way():
    carried = carry({"row": 1, "input_row": 2, "id": 3}, {"row"})
    assert carried == {"input_input_row": 1, "input_row": 2, "id": 3}


@pytest.mark.parametrize(
    ("name", "content", "options", "texts"),
    [
        ("a.tsv", 'id\ttext\n1\t"No\n2\t27"\n3\t"Ok"\n', {"quoting": "none"}, ['"No', '27"', '"Ok"']),
        ("a.tsv", 'id\ttext\n1\t"No\n2\t27"\n', {"quoting": "double"}, ["No\n2\t27"]),
        ("a.tsv", 'id\ttext\n1\t"Hi,\nall"\n', {}, ["Hi,\nall"]),
        ("a.csv", 'id,text\n1,"a\n\\"b\\" C:\\x\\\\"\n', {"quoting": "backslash"}, ['a\n"b" C:\\x\\']),
        ("a.csv", "Tickets,March\nid,text\n1,a\n", {"header_line": 2}, ["a"]),
        ("a.csv", 'id,"a, b",text\n1,x,  indented\n', {}, ["  indented"]),
        ("a.txt", "id\ttext\n1\tcafé\n".encode("utf-16"), {"format": "tsv", "encoding": "utf-16"}, ["café"]),
        ("a.txt", "id,text\n1,a\n", {"format": "text"}, ["id,text", "1,a"]),
        ("a.json", '{\n"text": "a"\n}', {}, ["a"]),
    ],
)
def test_cells_are_as_typed(read, name, content, options, texts):
    assert [text for _, text, _ in read(name, content, **options)] == texts


@pytest.mark.parametrize(
    "lines", [["Hello, Ana", "Thanks, Bo"], ["[1] See above", "text"], ["\tif a:", "\tb"], ["1,000", "2,000"]]
)
def test_prose_is_not_taken_for_another_format(read, lines):
    assert [text for _, text, _ in read("a", "\n".join(lines))] == lines


@pytest.mark.parametrize("header", ["id,text\n1,ok\n2,", "who,text\nAna,ok\nBo,"])
def test_a_cut_cell_gives_no_records_of_its_own(read, header):
    good, bad = read("a.csv", header + '"Dear team\nHello, I never got it\nThanks,Ana\n')
    assert (good[:2], bad[0]) == ((1, "ok"), 2)
    assert "lines 3 to 5 are left out" in bad[1]


CHAT = {
    "user": {"text": "hi"},
    "messages": [
        {"role": "user", "content": "first"},
        {"role": "assistant", "content": "reply"},
        {"role": "user", "content": "last"},
        {"role": "assistant", "content": "bye"},
    ],
}


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
@pytest.mark.parametrize(
    ("column", "text"),
    [
        ("User.Text", "hi"),
        ("messages.0.content", "first"),
        ("messages.-1.content", "bye"),
        ("messages", "last"),
    ],
)
def test_nested_fields_are_read_and_carried_whole(tmp_path, name, column, text):
    write_records(tmp_path / name, [CHAT])
    with open_records(tmp_path / name, reading=Reading(column)) as records:
        (record,) = records
    assert (record.text(column), record.others) == (text, CHAT)
    assert record.messages(column) == (CHAT["messages"] if column == "messages" else None)


def test_a_path_that_leads_nowhere(read):
    with pytest.raises(InputError, match="`user` has no `name`, only `text`"):
        read("a.jsonl", json.dumps(CHAT), ["user.name"])


def test_a_name_with_a_dot_comes_before_a_path(read):
    assert read("a.jsonl", '{"a.b": "flat", "a": {"b": "deep"}}', ["a.b"])[0][1] == "flat"


@pytest.mark.parametrize(
    "messages",
    [
        [{"from": "human", "value": "a\nb"}, {"from": "gpt", "value": "c"}],
        [{"role": "User", "content": [{"text": "a"}, {"type": "image"}, {"type": "text", "text": "b"}]}],
        [{"role": "user", "content": "a\nb"}, {"role": "user", "content": [{"type": "tool_result"}]}],
    ],
)
def test_conversations_in_other_shapes(read, messages):
    assert read("a.jsonl", json.dumps({"text": messages}))[0][1] == "a\nb"


def test_a_conversation_without_the_user(read):
    with pytest.raises(InputError, match="no message holds text from the user"):
        read("a.jsonl", json.dumps({"text": [{"role": "system", "content": "a"}]}))
