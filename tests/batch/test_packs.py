"""Every pack goes through the one runner."""

import csv
import json
import signal
import subprocess
import sys
import time

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import ucwm
from tests import support

TICKETS = 'id,text,facts\na,2 figs and an oak table,\nb,Nothing,\nc,An oak table,"{""customer"": [[""gold"", 1]]}"\n'
ENDLESS = {
    "endless/rules_cozo/gates/spins.cozo": """
        n[x] := word['spin', _, _], x = 0;
        n[y] := n[x], y = x + 1;
        ?[confidence, from, to] := n[x], x < 0, from = 0, to = 1, confidence = 0.5;
    """,
    "endless/translations/gates/spins.md": "# spins\n",
}


@pytest.fixture
def run(write, monkeypatch, shop_rules):
    monkeypatch.chdir(write({"in.csv": TICKETS, **ENDLESS}))
    return lambda *args: support.run(*args, "--rules", shop_rules)


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_extractions_are_a_row_each_or_nested(run):
    assert run("extract", "--batch", "in.csv", "-k", "item", "-o", "out.csv").exit_code == 0
    with open("out.csv", newline="") as file:
        rows = [(row["id"], row["words"], row["sku"], row["count"]) for row in csv.DictReader(file)]
    assert rows == [("a", "2 figs", "012", "2"), ("a", "oak table", "040", ""), ("c", "oak table", "040", "")]
    nested = lines(run("extract", "--batch", "in.csv", "-k", "item", "--nested"))
    assert [[each["fields"]["price"] for each in row["records"]] for row in nested] == [[2, 120], [], [120]]


def test_a_record_brings_its_own_facts(run):
    rows = lines(run("batch", "in.csv", "-g", "is_dear"))
    assert [row["gates"]["is_dear"]["activated"] for row in rows] == [True, False, False]


@pytest.mark.parametrize(
    ("make", "rows"),
    [
        (pd.DataFrame, lambda t: t.to_dict("records")),
        (pl.DataFrame, pl.DataFrame.to_dicts),
        (pa.table, pa.Table.to_pylist),
    ],
    ids=["pandas", "polars", "arrow"],
)
def test_frames(shop, make, rows):
    table = make({"text": ["2 figs and an oak table", None, "No", "A fig"], "kind": [1, 2, 3, 4]})
    found = rows(ucwm.add_extractions(table, engine=shop, kinds=["item"]))
    assert [(row["input_kind"], row["sku"], row["price"]) for row in found] == [
        (1, "012", 2),
        (1, "040", 120),
        (4, "012", 2),
    ]
    assert len(ucwm.add_extractions(table, engine=shop, kinds=["item"], nested=True)) == 4
    gated = rows(ucwm.add_gates(table, engine=shop, gates=["is_dear"]))
    assert gated[0]["is_dear_spans"] == [{"start": 14, "end": 23, "text": "oak table"}]
    assert [row["is_dear"] for row in gated[2:]] == [False, False]


@pytest.mark.slow
def test_screening_has_workers_and_every_format(run):
    alone = lines(run("screen", "--batch", "in.csv"))
    assert (
        run("screen", "--batch", "in.csv", "--workers", "2", "--resume", "-o", "out.parquet").exit_code == 0
    )
    assert pq.read_table("out.parquet").to_pylist() == alone


@pytest.mark.slow
def test_a_time_limit_names_the_row_and_goes_on(run, write):
    write({"in.txt": "one\nspin\nthree\n"})
    result = run("batch", "in.txt", "--rules", "endless", "-g", "spins", "--time-limit", "3")
    assert [row["row"] for row in lines(result)] == [1, 3]
    assert "in.txt, row 2: the rules passed the time limit of 3 seconds" in result.stderr
    assert result.exit_code == 1


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_command_inside_cozo(run, number):
    # The command says when it is about to enter Cozo.
    script = (
        "from ucwm.datalog.database import Database as D; import ucwm.cli; run = D.run\n"
        "D.run = lambda *given: (print(flush=True), run(*given))[1]; ucwm.cli.main()"
    )
    command = [sys.executable, "-c", script, "gates", "--rules", "endless", "-g", "spins", "spin"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            time.sleep(0.5)
            process.send_signal(number)
            assert (process.wait(30), process.stderr.read()) == (130, b"Interrupted.\n")
        finally:
            process.kill()
