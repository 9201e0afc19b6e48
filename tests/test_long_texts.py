"""A text with very many facts is run in another way, which saves memory and must give the same answers."""

from unittest import mock

import pytest

from ucwm.batch import pipeline
from ucwm.datalog.optimiser import staging
from ucwm.datalog.plain import Plain
from ucwm.datalog.tables import TableStore
from ucwm.gates import ruleset
from ucwm.records import read_table, write_records

TEXT = (
    "Ana gave Bo 2 figs on 3 May; she didn't pay $5, so 5%,5%,1+1=2. Mail ana@example.org before noon!\n" * 3
)
CALLS = {
    "gates": lambda engine: engine.evaluate(TEXT),
    "confidences": lambda engine: engine.evaluate(TEXT, evidence=False),
    "batch": lambda engine: list(engine.evaluate_many([TEXT, "", "It is not 5 km."], ["has_quantity"])),
    "extract": lambda engine: engine.extract(TEXT, now="2031-05-07"),
    "find": lambda engine: engine.find('{value} "%"', TEXT),
    "explain": lambda engine: engine.explain("is_math", TEXT).tree,
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_stages_give_the_answer_of_one_query(engine, call):
    expected = call(engine)
    with (
        mock.patch.multiple(staging, _MAX_CELLS=0, _MAX_ROWS=10, _RUN=2),
        mock.patch.object(ruleset, "_MAX_LISTED_TOKENS", 0),
        mock.patch.object(Plain, "run", side_effect=AssertionError("a stage failed")),
        mock.patch.object(TableStore, "put", autospec=True, side_effect=TableStore.put) as put,
    ):
        assert call(engine) == expected
    assert put.called
    assert not put.call_args.args[0].run("::relations", {})


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet"])
def test_the_many_rows_of_one_text_are_written_in_parts(command, monkeypatch, name):
    write_records("in.jsonl", [{"text": "1, 2 or 3"}, {"text": "4, 5 or 6"}])
    command("find", "{value}", "in.jsonl", "-o", f"whole-{name}")
    monkeypatch.setattr(pipeline, "_ROWS_AT_ONCE", 2)
    command("find", "{value}", "in.jsonl", "-o", name)
    assert len(read_table(name).rows) == 6
    assert read_table(name).rows == read_table(f"whole-{name}").rows
