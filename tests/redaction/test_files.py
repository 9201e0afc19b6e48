import json
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests import support
from ucwm.cli import options

ANA, SSN = "ana@example.com", "536221234"


@pytest.fixture
def redact(engine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(options.Loading, "engine", lambda loading: engine)
    return partial(support.run, "redact", "--batch")


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.csv", f'id,SSN,Text,text,,text\n1,{SSN},"Hi, {ANA}","a\nb",x,{ANA}\n', "utf-8"),
        ("a.csv", f"\ufeffExport for {ANA}\r\n\r\nid;ssn\r\n1;{SSN}\r\n2;\r\n", "utf-8"),
        ("a.csv", f"1,{ANA}\n2,é\n", "cp1252"),
        ("a.csv", "id,text\n", "utf-8"),
        ("a.tsv", f"ssn\tnote\r\n{SSN}\té\r\n", "utf-16"),
        ("a.txt", f"Dear {ANA}\n\n\nssn: {SSN}\n", "utf-8"),
        ("a.jsonl", f'{{"user":{{"ssn":"{SSN}","n":1.5}},"é":["{ANA}"]}}\n{{"other":null}}\n', "utf-8"),
        ("a.json", json.dumps([{"ssn": SSN}, ANA, [1]], indent=2) + "\n", "utf-8"),
        ("a.json", json.dumps({"users": [{"ssn": SSN}]}, indent=4) + "\n", "utf-8"),
        ("a.json", json.dumps([{"to": ANA}, {}]) + "\n", "utf-8"),
        ("a.json", "[]\n", "utf-8"),
    ],
)
def test_a_file_comes_back_as_it_was_saved(redact, write, name, content, encoding):
    folder = write({name: content.encode(encoding)})
    expected = content.replace(ANA, "[EMAIL]").replace(SSN, "[SSN]").encode(encoding)
    assert redact(name, "--encoding", encoding).stdout_bytes == expected
    assert redact(name, "--encoding", encoding, "-o", f"safe-{name}").exit_code == 0
    assert (folder / f"safe-{name}").read_bytes() == expected


def test_a_key_of_several_lines_is_hidden_whole(redact, write):
    body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n" * 3
    write({"a.txt": f"Before\n-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----\nAfter\n"})
    assert redact("a.txt").stdout == "Before\n[SECRET]\nAfter\n"


def test_columns_choose_what_is_redacted_and_nothing_is_dropped(redact, write):
    def record(to, kept=ANA):
        chat = [{"role": "user", "content": to}, {"role": "assistant", "content": to}]
        return {"user": {"text": to, "mail": kept}, "messages": chat, "Note": to, "note": to, "other": kept}

    write({"a.jsonl": json.dumps(record(ANA))})
    done = redact(
        "a.jsonl", "--column", "user.text", "--column", "messages", "--column", "note", "--numbered"
    )
    assert json.loads(done.stdout) == record("[EMAIL_1]")


def test_no_error_quotes_a_value(redact, write):
    folder = write({"a.csv": f"1,{ANA}\n2,{ANA},{ANA}\n3,x\n"})
    done = redact("a.csv", "--column", "txet", "-o", "b.csv")
    assert (done.exit_code, "no column `txet`" in done.stderr, (folder / "b.csv").exists()) == (
        1,
        True,
        False,
    )
    partly = redact("a.csv")
    assert (partly.exit_code, partly.stdout) == (1, "1,[EMAIL]\n3,x\n")
    assert ANA not in done.stderr + partly.stderr


def test_other_formats_and_several_files(redact, write):
    folder = write({"a.csv": f"id,ssn\n1,{SSN}\n", "b.json": json.dumps([ANA])})
    assert list(map(json.loads, redact("a.csv", "--batch", "b.json").stdout.splitlines())) == [
        {"file": "a.csv", "id": "1", "ssn": "[SSN]"},
        {"file": "b.json", "text": "[EMAIL]"},
    ]
    table = {"id": pa.array([1, 2], pa.int8()), "ssn": [int(SSN), None], "to": [[ANA], []]}
    pq.write_table(pa.table(table), folder / "c.parquet")
    redact("c.parquet", "-o", "d.parquet")
    assert pq.read_table(folder / "d.parquet") == pa.table(
        table | {"ssn": ["[SSN]", None], "to": [["[EMAIL]"], []]}
    )


@pytest.mark.slow
def test_workers_give_the_same_file(redact, write):
    content = "id,to\n" + "".join(f"{row},{ANA}\n" for row in range(1100))
    write({"a.csv": content})
    assert redact("a.csv", "--workers", "2", "-k", "email").stdout == content.replace(ANA, "[EMAIL]")
