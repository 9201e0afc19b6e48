"""Excel and OpenDocument workbooks, through calamine. Importing this module needs the `excel` extra."""

import io
from collections.abc import Iterator
from decimal import Decimal
from typing import BinaryIO

from ucwm.errors import InputError
from ucwm.records.cells import as_text
from ucwm.records.lines import Line
from ucwm.records.record import listed, spellings

try:
    import python_calamine as calamine
except ImportError:
    raise InputError("workbooks need python-calamine: install ucwm[excel]") from None


def sheet_lines(stream: BinaryIO, wanted: str | None) -> Iterator[Line]:
    """A sheet's rows as lines of CSV, so that its title, header and cells are read as those of any table."""
    try:
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(stream.read())) as book:
            sheet = _named_sheet(book, wanted) if wanted else _only_sheet(book)
    except calamine.CalamineError as error:
        raise InputError(f"cannot read it as a workbook: {error}") from None
    rows = sheet.iter_rows() if sheet.start else ()
    return (Line(number, ",".join(map(_quoted, row)) + "\n", None) for number, row in enumerate(rows, 1))


def _named_sheet(book: calamine.CalamineWorkbook, wanted: str) -> calamine.CalamineSheet:
    names = book.sheet_names
    found = spellings(wanted, names) or [name for at, name in enumerate(names, 1) if str(at) == wanted]
    if not found:
        raise InputError(f"no sheet `{wanted}`; there is {listed(names)}")
    return book.get_sheet_by_name(found[0])


def _only_sheet(book: calamine.CalamineWorkbook) -> calamine.CalamineSheet:
    shown = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        and sheet.visible == calamine.SheetVisibleEnum.Visible
    ]
    filled = [sheet for sheet in map(book.get_sheet_by_name, shown) if sheet.start]
    if len(filled) > 1:
        raise InputError(f"it has the sheets {listed([sheet.name for sheet in filled])}; choose with --sheet")
    return filled[0] if filled else book.get_sheet_by_index(0)


def _quoted(value: object) -> str:
    if isinstance(value, float):  # A spreadsheet keeps every number as one, and shows 15 digits of it.
        value = f"{Decimal(f'{value:.15g}'):f}" if value % 1 else f"{value:.0f}"
    text = as_text(value)
    return '"' + text.replace('"', '""') + '"' if text else ""
