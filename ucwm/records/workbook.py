"""Excel and OpenDocument workbooks, through calamine. Importing this module needs the `excel` extra."""

import io
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import BinaryIO

from ucwm.errors import InputError
from ucwm.installing import install_line
from ucwm.records.cells import as_text
from ucwm.records.lines import Line
from ucwm.records.record import some_names, spellings
from ucwm.records.shown import KEPT_DIGITS, Shown, shown_cells

try:
    import python_calamine as calamine
    from python_calamine import CellError  # An older release lacks it, and would hide errors.
except ImportError:
    raise InputError(f"workbooks need python-calamine 0.12 or later: {install_line('excel')}") from None

_LONGER_THAN_AN_ID = 1e22


def sheet_lines(stream: BinaryIO, wanted: str | None) -> Iterator[Line]:
    """A sheet's rows as lines of CSV, so that its title, header and cells are read as those of any table."""
    content = stream.read()
    try:
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheet = _named_sheet(book, wanted) if wanted else _only_sheet(book)
    except calamine.CalamineError as error:
        raise InputError(f"cannot read it as a workbook: {error}") from None
    rows: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    shown = shown_cells(content, sheet.name, len(rows), len(rows[0])) if rows else {}
    # All at once, so that a number that has lost digits stops a run before it starts.
    return iter([_line(row, values, shown) for row, values in enumerate(rows)])


def _named_sheet(book: calamine.CalamineWorkbook, wanted: str) -> calamine.CalamineSheet:
    names = book.sheet_names
    found = spellings(wanted, names) or [name for at, name in enumerate(names, 1) if str(at) == wanted]
    if not found:
        raise InputError(f"no sheet `{wanted}`; there is {some_names(names)}")
    return book.get_sheet_by_name(found[0], load_merged_cells=False)


def _only_sheet(book: calamine.CalamineWorkbook) -> calamine.CalamineSheet:
    shown = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        and sheet.visible == calamine.SheetVisibleEnum.Visible
    ]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in shown)
    filled = [sheet for sheet in sheets if sheet.start]
    if len(filled) > 1:
        raise InputError(
            f"it has the sheets {some_names([sheet.name for sheet in filled])}; choose with --sheet"
        )
    return filled[0] if filled else book.get_sheet_by_index(0, load_merged_cells=False)


def _line(row: int, values: Sequence[object], shown: Shown) -> Line:
    texts = (shown.get((row, at)) or _text(value, row, at) for at, value in enumerate(values))
    quoted = ('"' + text.replace('"', '""') + '"' if text else "" for text in texts)
    return Line(row + 1, ",".join(quoted) + "\n", None)


def _text(value: object, row: int, column: int) -> str:
    if isinstance(value, CellError):
        return value.value
    if not isinstance(value, float):  # A spreadsheet keeps every number as one.
        return as_text(value)
    rounded = f"{value:.{KEPT_DIGITS}g}"
    if abs(value) < 10**KEPT_DIGITS:
        return f"{Decimal(rounded):f}"
    if abs(value) < 2**53 and value % 10:  # A spreadsheet would have ended it with a zero.
        return f"{value:.0f}"
    if abs(value) >= _LONGER_THAN_AN_ID and float(f"{value:.12g}") == value:
        return rounded
    raise InputError(
        f"row {row + 1}, column {column + 1}: {rounded} may have lost its last digits, since a spreadsheet keeps "
        f"{KEPT_DIGITS}; format the column as text, and enter the numbers again"
    )
