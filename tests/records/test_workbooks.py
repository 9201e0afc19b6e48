import datetime

import openpyxl
import pandas as pd
import pytest

from ucwm.errors import InputError
from ucwm.records import Reading, open_records, read_table


def save(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def read(path, **options):
    with open_records(path, reading=Reading(**options)) as records:
        return [(record.line, record.text("text"), record.others) for record in records]


def test_a_sheet_is_read_as_it_is_shown(tmp_path):
    rows = [
        [],
        ["Tickets, March"],
        ["id", "Text", "on", "total"],
        [1, ' Hi; "all",\nbye', datetime.date(2020, 1, 2), 0.1 + 0.2],
        [],
        ["007", 42],
    ]
    assert read(save(tmp_path / "a.xlsx", Tickets=rows)) == [
        (4, ' Hi; "all",\nbye', {"id": "1", "on": "2020-01-02", "total": "0.3"}),
        (6, "42", {"id": "007", "on": "", "total": ""}),
    ]


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    path = save(tmp_path / "a.xlsx", May=[["text"], ["a"]], June=[["text"], ["b"]])
    assert read(path, sheet="june") == read(path, sheet="3") == [(2, "b", {})]
    with pytest.raises(InputError, match="`May`, `June`; choose with --sheet"):
        read(path)
    with pytest.raises(InputError, match="no sheet `July`"):
        read(path, sheet="July")


def test_an_empty_workbook_has_no_records(tmp_path):
    assert read(save(tmp_path / "a.xlsx")) == []


@pytest.mark.parametrize("name", ["t.xlsx", "t.ods"])
def test_a_table_away_from_the_corner(tmp_path, name):
    frame = pd.DataFrame({"sku": ["007", "12"], "price": [1.25, 3]})
    frame.to_excel(tmp_path / name, index=False, startrow=2, startcol=1)
    assert read_table(tmp_path / name) == (["sku", "price"], [["007", 1.25], ["12", 3]])
