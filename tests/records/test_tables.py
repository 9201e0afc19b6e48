import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ucwm.errors import InputError
from ucwm.records import open_records, read_table, typed_records

CLEAN = (["sku", "name", "price"], [["007", "Pen, red", 1.5], ["12", "Ink", 1200], ["13", None, None]])


@pytest.mark.parametrize(
    "text",
    [
        'sku,name,price\n007,"Pen, red",1.50\n12,Ink,1200\n13,,\n',
        '\ufeffsku, name, price\r\n007, "Pen, red", 1.50\r\n\r\n12, Ink, 1200\r\n13, , ',
        "sku;name;price\n007;Pen, red;1,50\n12;Ink;1.200\n13;;\n",
        "sku;name;price\n007;Pen, red;1.50\n12;Ink;1200\n13;;\n",
        "Catalogue, March\nsku\tname\tprice\n007\tPen, red\t1.50\n12\tInk\t1200\n13\t\t\n",
        ',Catalogue,,\n,,,\n,sku,name,price\n,007,"Pen, red",1.50\n,12,Ink,1200\n,13,,\n',
        'Catalogue\nsku,name,price,\n007,"Pen, red",1.50,\n12,Ink,1200,\n13,,,\n',
        'sku:text,name,price : Number\n007,"Pen, red",1.50\n12,Ink,"1,200"\n13,,\n',
    ],
)
def test_tables_as_people_save_them(write, text):
    assert read_table("t.csv", text=text) == read_table(write({"t.csv": text}) / "t.csv") == CLEAN


@pytest.mark.parametrize(
    ("heading", "cells", "values"),
    [
        ("v", ["1", "-2", " 0.10 ", "1e-05"], [1, -2, 0.1, 0.00001]),
        ("v", ["1", "1\xa0200"], [1, 1200]),
        ("v", ["1", "02"], None),
        ("v", ["1", "+4420"], None),
        ("v", ["1", "12E3"], None),
        ("v", ["1", "555 123"], None),
        ("v", ["1", "n/a", "-", "NaN"], [1, None, None, None]),
        ("v", ["NA", "-"], None),
        ("v", ["NA", "EU", "5"], None),
        ("v", ["$3.25", "$1250", "-$4", "$-5", "($6)", "7"], [3.25, 1250, -4, -5, -6, 7]),
        ("v", ["3 €", "1 200 €"], [3, 1200]),
        ("v", ["$3", "€4"], None),
        ("v", ["$3", "R$4"], None),
        ("v", ["３．２５", "−4", "(5)", "6-"], [3.25, -4, -5, -6]),
        ("v", ["(1)", "(212)"], None),
        ("v", ["００７", "1"], None),
        ("v", ["5 mg", "10 mg"], None),
        ("v", ["12%", "5%"], None),
        ("v", ["12A", "5"], None),
        ("dose_mg", ["5 mg", "10mg"], [5, 10]),
        ("dose (mg)", ["5 mg", "1 g"], None),
        ("pct", ["12%", "5.5 %"], [12, 5.5]),
        ("v:number", ["5 mg", "10 mg"], [5, 10]),
        ("v", [" ink ", "cafe\u0301"], ["ink", "café"]),
        ("v:text", [" ink ", "cafe\u0301"], None),
        ("v:text", ["$3", "$4"], None),
        ("v", ["nan", "inf"], None),
        ("v", ["1", "١٢"], None),
        ("v", ["1", "9" * 20], None),
        ("v", ["1", "0.12345678901234567890"], None),
        ("v:text", ["1", "2.50"], None),
        ("v:number", ["007", "+4", ".5", "1 000"], [7, 4, 0.5, 1000]),
        ("v:number", ['"12,50"', "3"], [12.5, 3]),
    ],
)
def test_a_column_is_numeric_only_if_nothing_is_lost(heading, cells, values):
    table = read_table("t", text="\n".join([f"k,{heading}", *(f"x,{cell}" for cell in cells)]))
    assert table.columns == ["k", heading.partition(":")[0]]
    assert [repr(value) for _, value in table.rows] == list(map(repr, values or cells))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a;b\nx;1.250\n", "line 2: `1.250` in the column `b` may be 1.25 or 1250"),
        ("a;b\nx;5\ny;1,250\n", "line 3: `1,250` in the column `b` may be 1250 or 1.25"),
        ('a,b\nx,"12,50"\n', "head the column `b:number` or `b:text`"),
        ("a,b:number\nx,1\ny,free\n", "line 3: `free` in the column `b` is not a number"),
        ("a;b\nx;1,5\ny;2,5\nz;3.5\n", "line 4: `3.5` in the column `b` has another decimal mark"),
        ("a,b:number\nx,$1\ny,€2\n", "line 2: `$1` in the column `b` is not a number"),
        ("a,b\nx,1.250 €\n", "may be 1.25 or 1250"),
        ("a;b\nx;1.250 €\n", "line 2: `1.250 €` in the column `b` may be 1.25 or 1250"),
        ("a,b:number\nx," + "9" * 30, "too many digits"),
        ("a,b\nx,1\n\ny\n", "line 4: the header has 2 cells and this row 1"),
        ("a,b\nx,y,z\np,q,r\n", "line 2: the header has 2 cells and this row 3"),
        ("a,b,a:text\n1,2,3\n", "line 1: two columns are named `a`"),
        ("a,,c\n1,2,3\n", "line 1: the header has no name for column 2"),
        ("a,\nx,y\np,q\n", "the header has no name for column 2"),
        ("Cities, March\nname,city\nAna,Rome\n", "may be line 1 or line 2"),
        ("\n", "a table needs a header"),
    ],
)
def test_a_bad_table_names_its_cause(text, cause):
    with pytest.raises(InputError, match=r"t\.csv") as error:
        read_table("t.csv", text=text)
    assert cause in str(error.value)


def test_a_header_alone_and_a_single_column():
    assert read_table("t.csv", text="a,b\n") == (["a", "b"], [])
    assert read_table("t.csv", text="name\nSmith, Jo\nDoe, Al\n") == (["name"], [["Smith, Jo"], ["Doe, Al"]])


def test_formats_with_types_keep_them(tmp_path):
    text = '[{"sku": "12", "n": 1}, {"sku": "13", "ok": true}]'
    assert read_table("t.json", text=text) == (["sku", "n", "ok"], [["12", 1, None], ["13", None, True]])
    table = pa.table({"price": [Decimal("1.50")], "on": [datetime.date(2020, 1, 2)], "n": [float("nan")]})
    pq.write_table(table, tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet").rows == [[1.5, "2020-01-02", None]]


def test_the_other_fields_of_a_record(write):
    folder = write({"a.csv": "text;zip;total;id:text;note;weight\nHi;01234;12,50;7;;1.250\n"})
    with open_records(folder / "a.csv") as records:
        (record,) = records
    typed = {"zip": "01234", "total": 12.5, "id": "7", "note": None}
    assert list(typed_records([record], typed)) == [(record, typed)]
    with pytest.raises(InputError, match="in the column `weight` may be"):
        list(typed_records([record]))


def streamed(text):
    with open_records("t.csv", content=text.encode()) as records:
        return [value for _, fields in typed_records(records, ["amount"]) for value in fields.values()]


def whole(text):
    return [row[-1] for row in read_table("t.csv", text=text).rows]


@pytest.mark.parametrize("amounts", [streamed, whole])
@pytest.mark.parametrize(
    "text",
    [
        'text,AMOUNT\na,"2,000"\nb,"1,250.50"\nc,3\n',
        'text,Amount:number\na,2000\nb,"1,250.50"\nc,3\n',
        'text,amount\na,2.000\nb,"1.250,50"\nc,3\n',
        "text\tamount\na\t2,000\nb\t1250.5\nc\t3\n",
        "text;amount\na;2.000\nb;1250,5\nc;3\nSumme;3.253,50\n",
        'text,amount\na,2000\nb,1250.5\nc,3\n\nTOTAL:,"$3,253.50"\n',
        "id,text,amount\n1,a,2000\n2,b,1250.5\n3,c,3\nGrand total,,3253.5\n",
        'text,amount\na,"$2,000"\nb,"$1,250.50"\nc,$3\nTotal,"$3,253.50"\n',
        "text;amount\na;2.000 €\nb;1.250,50 €\nc;3 €\n",
        "text,amount\na,２０００\nb,１２５０．５\nc,３\n",
        "text,amount\n,$\na,2000\nb,1250.5\nc,3\n",
        "Sales\n\ntext,day,amount\nUnit,yyyy-mm-dd,[kg]\na,2031-05-01,2000\nb,,1250.5\nc,,3\n",
        "id,text,amount\n-,-,EUR/h\n1,a,2000\n2,b,1250.5\n3,c,3\n",
        "text,amount\na,2000\nb,1250.5\nSubtotal,3250.5\nc,3\nSubtotal,3\nTotal,3253.5\n",
    ],
)
def test_amounts_and_totals_give_the_clean_result(amounts, text):
    assert amounts(text) == [2000, 1250.5, 3]


@pytest.mark.parametrize("amounts", [streamed, whole])
@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,4\nb,5\nTotal,10", "`Total` may be a total or a record, and is not the sum"),
        ("a,4\nb,5\nTotal sales,9", "`Total sales` may be a total or a record, and is the sum"),
        ("a,4\nb,#DIV/0!", "line 3: `#DIV/0!` in the column `amount` is a spreadsheet's error"),
        ('a,4\nb,"1,250"', "may be a number or text"),
        ('a,"1,250.50"\nb,"1.250,50"', "another decimal mark"),
    ],
)
def test_a_doubtful_amount_or_total_stops_the_reading(amounts, rows, cause):
    with pytest.raises(InputError, match=cause):
        amounts(f"text,amount\n{rows}\n")


@pytest.mark.parametrize(
    "rows",
    [
        "Shell,1\nTotal,7\nBP,2",
        "sum,1\nall,7\ntotal,2",
        "add,1\nsum,1\ntotal,1",
        "Add,1\nSum,1\nMix,1",
        "a,1\nb,2\nTotal Recall,3",
    ],
)
def test_a_record_may_be_called_total(rows):
    assert len(whole(f"text,amount\n{rows}\n")) == 3


@pytest.mark.parametrize("first", ["USD,$", "Ink,each", ",unknown", "m,5"])
def test_a_first_record_may_look_like_units(first):
    assert len(whole(f"text,amount\n{first}\nEUR,2\n")) == 2


def test_a_query_adds_up_no_two_currencies_and_types_numbers_among_words():
    assert streamed("text,amount\na,$3\nb,€4\nc,5\nd,NA\ne,\n") == ["$3", "€4", 5, "NA", None]


def test_a_total_is_known_after_any_number_of_rows():
    assert streamed("text,amount\n" + "a,1.5\n" * 250 + "Total,375\n") == [1.5] * 250
