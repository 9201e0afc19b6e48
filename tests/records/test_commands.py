"""The reader, as the commands use it."""

import csv
import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support import run


def test_a_blank_example_is_reported_and_not_scored(write):
    folder = write({"a.csv": "text,gate,label\n,is_math,1\nWhat is 2 + 2?,is_math,1\nHello,is_math,0\n"})
    result = run("eval", folder / "a.csv", "--json")
    assert (result.exit_code, json.loads(result.stdout)["gates"]["is_math"]["recall"]["total"]) == (1, 1)
    assert "row 1 (line 2): `text` is empty" in result.stderr


def test_two_runs_leave_one_guard(write):
    folder = write({"0.csv": 'text,phone,delta\n@ana no,+44 20 7946 0000,"-1,234.50"\n=1+1,-,-5%\n'})
    for turn in (1, 2):
        run("batch", folder / f"{turn - 1}.csv", "-g", "is_math", "-o", folder / f"{turn}.csv")
        rows = csv.DictReader((folder / f"{turn}.csv").read_text().splitlines())
        assert [(row["text"], row["phone"], row["delta"]) for row in rows] == [
            ("'@ana no", "+44 20 7946 0000", "-1,234.50"),
            ("'=1+1", "-", "-5%"),
        ]


@pytest.mark.slow
def test_nanoseconds_need_no_pandas(tmp_path, write):
    pq.write_table(pa.table({"text": ["a"], "at": pa.array([1], pa.timestamp("ns"))}), tmp_path / "a.parquet")
    absent = write({"absent/pandas.py": "raise ImportError"}) / "absent"
    script = "import sys; sys.path.insert(0, sys.argv.pop(1)); from ucwm.cli import main; main()"
    command = [sys.executable, "-c", script, absent, "batch", tmp_path / "a.parquet", "-g", "is_math"]
    assert json.loads(subprocess.check_output(command))["at"] == "1970-01-01T00:00:00.000000001"
