import datetime
import zipfile

import openpyxl
import pandas as pd
import pytest

from ucwm.errors import InputError
from ucwm.records import Reading, open_records, read_table
from ucwm.records.shown import as_code, shown_cells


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
    frame.to_excel(str(tmp_path / name), index=False, startrow=2, startcol=1)
    assert read_table(tmp_path / name) == (["sku", "price"], [["007", 1.25], ["12", 3]])


def rewrite(path, part, old, new):
    with zipfile.ZipFile(path) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    assert old in parts[part]
    with zipfile.ZipFile(path, "w") as book:
        for name, content in (parts | {part: parts[part].replace(old, new)}).items():
            book.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("#DIV/0!", "line 3: `#DIV/0!` in the column `n` is a spreadsheet's error"),
        ("#N/A", "is a spreadsheet's error"),
        ("=1+1", "a formula with no saved value"),
        (123456789012345678, "row 3, column 2: .* may have lost its last digits"),
        (4111111111111110, "may have lost its last digits"),
    ],
)
def test_a_cell_with_no_true_value_stops_a_table(tmp_path, cell, cause):
    with pytest.raises(InputError, match=cause):
        read_table(save(tmp_path / "a.xlsx", S=[["k", "n"], ["a", 1], ["b", cell]]))


def test_an_error_beside_the_text_is_carried_as_shown(tmp_path):
    assert read(save(tmp_path / "a.xlsx", S=[["text", "n"], ["a", "#REF!"]])) == [(2, "a", {"n": "#REF!"})]


def test_long_numbers_that_were_saved_whole(tmp_path):
    path = save(tmp_path / "a.xlsx", S=[["id", "n"], [77, 6.022e23]])
    rewrite(path, "xl/worksheets/sheet2.xml", b">77<", b">123456789012345678<")
    assert read_table(path).rows == [[123456789012345678, 6.022e23]]


def test_a_code_keeps_the_zeros_that_it_is_shown_with(tmp_path):
    book = openpyxl.Workbook()
    for at, row in enumerate([["zip", "price"], [2134, 1250.5], [90210, 3]], 3):
        for column, value, format in zip("AB", row, ["00000", "#,##0.00"], strict=True):
            book.active[f"A{column}{at}"] = value
            book.active[f"A{column}{at}"].number_format = format
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").rows == [["02134", 1250.5], ["90210", 3]]


@pytest.mark.parametrize(
    ("number", "format", "shown"),
    [
        (123456, "000", "123456"),
        (12345678, r"000\-00\-0000", "012-34-5678"),
        (7, '"A-"000', "A-007"),
        (2134, r"[<=99999]00000;00000\-0000", "02134"),
        (21340001, r"[<=99999]00000;00000\-0000", "02134-0001"),
        *((5, format, None) for format in ["0", "0.00", "#,##0", "00%", "0.00E+00", '0 "kg"', "General", ""]),
    ],
)
def test_formats_of_codes(number, format, shown):
    assert as_code(number, format) == shown


def test_codes_and_errors_in_opendocument(tmp_path):
    path = tmp_path / "t.ods"
    pd.DataFrame({"zip": [2134, 90210], "n": [5, 77]}).to_excel(
        path, engine="odf", index=False, startrow=1, startcol=1
    )
    rewrite(path, "content.xml", b">2134<", b">02134<")
    assert read_table(path).rows == [["02134", 5], ["90210", 77]]
    rewrite(path, "content.xml", b'office:value="77"', b'office:value="0" table:formula="of:=1/0"')
    with pytest.raises(InputError, match="`#DIV/0!` in the column `n`"):
        read_table(rewrite(path, "content.xml", b">77<", b">#DIV/0!<"))


def test_a_binary_workbook_with_codes_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsb", "w") as book:
        book.writestr("xl/workbook.bin", b"")
        book.writestr("xl/styles.bin", b"\x2c\x10\xa4\0\x05\0\0\0" + "00000".encode("utf-16-le"))
    for content in (b"\x1e\x04\x0a\0\xa4\0\x05\0\x0000000", (tmp_path / "a.xlsb").read_bytes()):
        with pytest.raises(InputError, match="`00000` adds zeros"):
            shown_cells(content, "S", 1, 1)
    assert shown_cells(b"\x1e\x04\x09\0\xa4\0\x04\0\x000.00", "S", 1, 1) == {}
