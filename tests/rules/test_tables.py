"""Users' tables, and the facts that come with a call."""

import datetime
import decimal
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import ucwm
from tests.shop import CATALOGUE, FILES
from ucwm.rules.folders import read_layers
from ucwm.rules.tables import as_table, cell

ROWS = [("007", "desk lamp", 19.5), ("012", "fig", 2), ("040", "oak table", 120)]
DICTS = [dict(zip(("sku", "name", "price"), row, strict=True)) for row in ROWS]


def test_every_way_in_gives_the_same_table(write):
    path = write({"p.csv": CATALOGUE}) / "p.csv"
    for source in (
        path,
        DICTS,
        iter(DICTS),
        pd.DataFrame(DICTS),
        pl.DataFrame(DICTS),
        pa.Table.from_pylist(DICTS),
    ):
        assert repr(as_table("product", source)) == repr(as_table("product", str(path)))
    assert as_table("product", path) == (("sku", "name", "price"), ROWS)
    assert as_table("product", ROWS).rows == ROWS
    assert as_table(
        "gaps", pd.DataFrame({"n": [1, None], "t": pd.to_datetime(["2031-05-03", None])})
    ).rows == [
        (1, "2031-05-03T00:00:00"),
        (None, None),
    ]


def test_values_as_programs_hold_them():
    values = [datetime.date(2031, 5, 3), uuid.UUID(int=1), np.int64(3), np.bool_(True), np.str_("a")]
    values += [decimal.Decimal("1.5"), np.datetime64("2031-05-03T09:00", "ns")]
    assert repr([*map(cell, values)]) == repr(
        ["2031-05-03", "00000000-0000-0000-0000-000000000001", 3, True, "a", 1.5, "2031-05-03T09:00:00"]
    )


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("t", [DICTS[0], {"sku": "1", "name": "x"}], "row 2: the column `price` is missing"),
        ("t", [(1, 2), (3,)], "row 2: it has 1 value for 2 columns"),
        ("t", [("sku", "price"), ("a", 1)], "seems to start with a header"),
        ("t", [], "no rows to tell its columns by"),
        ("t", [(object(),)], "is not text"),
        ("my table", ROWS, "cannot name a relation"),
        ("t", "gone.csv", "gone.csv"),
    ],
)
def test_a_bad_table_names_its_cause(name, source, cause):
    with pytest.raises(ucwm.InputError, match=cause):
        read_layers([], {name: source})


def test_names_that_rules_already_read_are_reserved():
    with pytest.raises(ucwm.RuleError) as refused:
        ucwm.Engine(tables=dict.fromkeys(["word", "signal", "money"], ROWS))
    assert [each.code for each in refused.value.diagnostics] == ["reserved"] * 3


def test_cells_are_only_data_and_a_given_table_takes_the_folders_place(shop, shop_rules, tmp_path):
    hostile = "']]; ?[x] <- [[1]] # \" $w {0}"
    engine = ucwm.Engine(
        shop_rules, tables={"product": [{"Stock {no}": hostile, "name": "fig", "from": None}]}
    )
    assert engine.extract("a fig", "item")[0].fields["sku"] == hostile
    assert engine.explain("item", "a fig").tree.holds
    engine.freeze(tmp_path / "frozen")
    thawed = ucwm.Engine(tmp_path / "frozen")
    assert thawed.fingerprint == engine.fingerprint != shop.fingerprint
    assert thawed.extract("a fig", "item", facts={"customer": []}) == engine.extract("a fig", "item")


def test_facts_hold_for_their_own_text_alone(shop):
    gold = {"customer": [("gold", 3)]}
    assert not shop.evaluate("An oak table", "is_dear", facts=gold).activated
    texts = ["An oak table", {"text": "An oak table", "facts": gold}, {"text": "An oak table"}]
    assert [bool(each.activated) for each in shop.evaluate_many(texts, "is_dear")] == [True, False, True]


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ({"customer": [("gold",)]}, r"`customer`, row 1: it has 1 value for 2 columns \(tier, orders\)"),
        ({"costumer": []}, "did you mean `customer`"),
        ({"customer": "gold"}, "must be a list of rows"),
        ([("gold", 1)], "must be a mapping"),
    ],
)
def test_bad_facts_name_their_cause(shop, facts, cause):
    with pytest.raises(ucwm.InputError, match=cause):
        shop.evaluate("x", facts=facts)


def test_a_file_that_is_passed_over_is_mentioned(write, caplog):
    read_layers(write(FILES | {"rules_cozo/keywords/en/k.toml.txt": ""}))
    assert "passed over" in caplog.text
    assert "k.toml.txt" in caplog.text


def test_a_folder_cannot_name_code_as_its_tokenizer(write):
    folder = write(FILES | {"ucwm.toml": 'tokenizer = "spacy:antigravity"'})
    with pytest.raises(ucwm.InputError, match="antigravity"):
        ucwm.Engine(folder)


def test_a_table_or_declared_facts_may_have_the_name_of_a_private_fact(write):
    folder = write({"ucwm.toml": '[facts]\ncardinal_value = ["tier"]'})
    engine = ucwm.Engine(folder, "en-GB", tables={"region_currency": [{"shop": "north"}]})
    script = "?[shop, tier, sum] := region_currency[shop], cardinal_value[tier], found_money[_, _, _, sum]"
    assert engine.query(script, "£5", facts={"cardinal_value": [["gold"]]}) == [("north", "gold", 5)]


@pytest.mark.parametrize(
    ("last", "cause"),
    [("pen,#DIV/0!", "is a spreadsheet's error"), ("Total,10", "may be a total or a record")],
)
def test_a_doubtful_column_of_a_folder_stops_only_what_reads_it(write, last, cause):
    folder = write({"rules_cozo/tables/stock.csv": f"name,count\nlamp,4\ndesk,5\n{last}\n"})
    engine = ucwm.Engine(folder)
    assert engine.query("?[name] := lemma[name, _, _], stock[name, _]", "Two lamps") == [("lamp",)]
    with pytest.raises(ucwm.RuleError, match=cause):
        engine.query("?[sum(count)] := stock[_, count]", "")
    with pytest.raises(ucwm.InputError, match=cause):
        as_table("stock", folder / "rules_cozo/tables/stock.csv")


def test_a_keyword_class_finds_its_columns_in_any_letter_case(write):
    keywords = '[goods]\ntable = "stock"\ncolumn = "name"\nkey = "sku"'
    folder = write(
        {"rules_cozo/tables/stock.csv": "NAME,Sku\nlamp,7\n", "rules_cozo/keywords/en/a.toml": keywords}
    )
    assert ucwm.Engine(folder).query("?[sku] := mention['goods', sku, _, _]", "Two lamps") == [(7,)]
