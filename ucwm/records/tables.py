"""Cells as typed values: a user's table, or the other columns of a corpus.

A column is numeric if every filled cell is a plain number that loses nothing. A heading that ends in
`:text` or `:number` settles it.
"""

import functools
import math
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from ucwm.errors import InputError
from ucwm.records.cells import UNCALCULATED, as_text, is_error
from ucwm.records.files import open_records
from ucwm.records.header import Header
from ucwm.records.numerals import BY_DECIMAL_MARK, marks_of, ungrouped
from ucwm.records.reading import AS_SAVED, Reading
from ucwm.records.record import Record
from ucwm.records.totals import without_totals

_HEADING = re.compile(r"(.*?)\s*:\s*(text|number)", re.IGNORECASE | re.DOTALL)
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-][0-9]{1,3})?")
_UNBROKEN = str.maketrans("", "", "\xa0\u202f")  # A spreadsheet's spaces between thousands.
_GREATEST = 2**63 - 1
_BLOCK_ROWS, _BLOCK_CHARS = 10_000, 10_000_000
"""How far a stream is read ahead, for a cell that shows a decimal mark."""

Number = int | float


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]


class _BadCell(Exception):
    def __init__(self, cell: str, cause: str) -> None:
        self.cell, self.cause = cell, cause


def read_table(
    path: str | os.PathLike[str], reading: Reading = AS_SAVED, *, text: str | None = None
) -> Table:
    """A whole table, in any format. Given its `text`, `path` only names it. Empty cells are None."""
    content = None if text is None else text.encode(errors="surrogatepass")
    if text is not None and not os.path.splitext(path)[1]:
        reading = Reading(format=reading.format or "csv")
    with open_records(path, (), reading, content=content, whole_rows=True) as file:
        records = list(without_totals(file))
    if bad := next((record for record in records if record.error), None):
        raise InputError(f"{_place(bad)}: {bad.error}")
    headings = list(dict.fromkeys([*file.types, *(name for record in records for name in record.others)]))
    if file.header:
        headings = _named(file.name, file.header, records)
    if not headings:
        raise InputError(f"{file.name} is empty; a table needs a header")
    names = [_declared(heading)[0] for heading in headings]
    _check_distinct(file.name, names)
    return Table(
        names, [list(row) for row in zip(*(_column(name, records) for name in headings), strict=True)]
    )


def typed_records(
    records: Iterable[Record], names: Collection[str] | None = None
) -> Iterator[tuple[Record, dict[str, Any]]]:
    """One file's records without its totals, each with its other fields typed, or those among `names`.

    Each cell is typed by itself, except that the rest of its column can show which mark is the decimal one.
    """
    wanted = None if names is None else {name.strip().casefold() for name in names}
    telling: dict[str, dict[str, Record]] = defaultdict(dict)

    @functools.lru_cache(1000)
    def name_of(heading: str) -> str | None:
        name = _declared(heading)[0]
        return name if wanted is None or name.strip().casefold() in wanted else None

    def typed(heading: str, record: Record) -> Any:
        others = telling[heading].values() if _marks(record, heading) else ()
        return _column(heading, [record, *others])[0]

    for block in _blocks(without_totals(records)):
        for record in block:
            for heading in filter(name_of, record.others):
                if len(marks := _marks(record, heading)) == 1:
                    telling[heading].setdefault(marks[0], record)
        for record in block:
            yield record, {name: typed(each, record) for each in record.others if (name := name_of(each))}


def _blocks(records: Iterable[Record]) -> Iterator[list[Record]]:
    block, chars = [], 0
    for record in records:
        block.append(record)
        chars += sum(map(len, (record.values | record.others).values())) if record.separator else _BLOCK_CHARS
        if chars >= _BLOCK_CHARS or len(block) == _BLOCK_ROWS:
            yield block
            block, chars = [], 0
    yield block


def _marks(record: Record, heading: str) -> list[str]:
    """The decimal marks with which a cell is an amount, if it holds either."""
    cell = record.others[heading].strip() if record.separator else ""
    marks = marks_of(cell) if "." in cell or "," in cell else []
    bare = marks and ungrouped(cell, marks[0])
    return marks if bare and _PLAIN.fullmatch(bare) and _exact(bare) is not None else []


def _place(record: Record) -> str:
    return f"{record.source}, line {record.line}" if record.line else record.place


def _declared(heading: str) -> tuple[str, str | None]:
    match = _HEADING.fullmatch(heading)
    return (match[1], match[2].lower()) if match else (heading, None)


def _named(file: str, header: Header, records: list[Record]) -> list[str]:
    """The headings. A column may lack one only if it is empty, as is the margin of a sheet."""
    place = f"{file}, line {header.line}"
    _check_distinct(place, [_declared(name)[0] for name in header.names if name])
    for position in (at for at, name in enumerate(header.names) if not name):
        if any("".join(list(record.others.values())[position : position + 1]).strip() for record in records):
            raise InputError(f"{place}: the header has no name for column {position + 1}")
    return [name for name in header.names if name]


def _check_distinct(place: str, names: list[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"{place}: two columns are named `{name}`")
        seen.add(name)


def _column(heading: str, records: Sequence[Record]) -> list[Any]:
    name, kind = _declared(heading)
    cells = [_cell(record.others.get(heading)) for record in records]
    separator = records[0].separator if records else None
    if kind == "text":
        return [None if cell is None else as_text(cell) for cell in cells]
    if not kind and not separator:  # The format has types of its own.
        return cells
    texts = [None if cell is None else as_text(cell).strip() for cell in cells]
    filled = list(dict.fromkeys(filter(None, texts)))
    try:
        numbers = _numbers(filled, separator, declared=bool(kind))
    except _BadCell as bad:
        place = _place(records[texts.index(bad.cell)])
        advice = bad.cause.replace("NAME", name)
        raise InputError(f"{place}: `{bad.cell:.40}` in the column `{name}` {advice}") from None
    return cells if numbers is None else [text and numbers[text] for text in texts]


def _cell(value: Any) -> Any:
    """One of the values that a rule can hold."""
    if isinstance(value, str):
        return as_text(value) if value.strip() else None
    if isinstance(value, Decimal):
        return _exact(f"{value:f}") if _exact(f"{value:f}") is not None else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, int):
        return value if abs(value) <= _GREATEST else str(value)
    if isinstance(value, list | tuple):
        return [_cell(item) for item in value]
    return None if value is None else as_text(value)


def _numbers(cells: list[str], separator: str | None, declared: bool) -> dict[str, Number] | None:
    """The number that each cell is, or None if the column is text."""
    if error := next(filter(is_error, cells), None):
        if error == UNCALCULATED:
            raise _BadCell(
                error, "stands for a formula with no saved value; open and save it in a spreadsheet"
            )
        raise _BadCell(
            error, "is a spreadsheet's error; mend or empty the cell, or head the column `NAME:text`"
        )
    # Spreadsheets part cells with semicolons where the decimal mark is a comma, but not only there.
    local = separator == ";"
    marks = [mark for mark, pattern in BY_DECIMAL_MARK.items() if all(map(pattern.fullmatch, cells))]
    if not marks:
        by_point, by_comma = (
            [cell for cell in cells if not each.fullmatch(cell)] for each in BY_DECIMAL_MARK.values()
        )
        words = sorted(set(by_point) & set(by_comma))
        if not words:
            odd = min(by_point, by_comma, key=len)[0]
            raise _BadCell(
                odd, "has another decimal mark than the rest; mend it, or head the column `NAME:text`"
            )
        if declared:
            raise _BadCell(words[0], "is not a number")
        return None
    with_comma = next((cell for cell in cells if "," in cell), None)
    if not declared:
        if not all(_PLAIN.fullmatch(ungrouped(cell, marks[0])) for cell in cells):
            return None  # A code, with its leading zeros or its plus.
        if not with_comma and not all(_PLAIN.fullmatch(cell.translate(_UNBROKEN)) for cell in cells):
            return None
        # `12,50` may be a list and `1,250` either number, but `1,250.50` or a `3.5` beside it leaves no doubt.
        is_settled = marks == ["."] or (marks == [","] and any("." in cell for cell in cells))
        if with_comma and not local and not is_settled:
            raise _BadCell(
                with_comma, "may be a number or text; head the column `NAME:number` or `NAME:text`"
            )
    if len(marks) > 1 and (local or (with_comma and separator != ",")):
        for cell in cells:
            if (point := ungrouped(cell, ".")) != (comma := ungrouped(cell, ",")):
                raise _BadCell(
                    cell, f"may be {Decimal(point).normalize():f} or {Decimal(comma).normalize():f}; "
                    "write no mark between thousands, and other than three decimals, or head the column `NAME:text`"
                )  # fmt: skip
    numbers = {}
    for cell in cells:
        bare = ungrouped(cell, marks[0])
        if (number := _exact(bare)) is None:
            if not declared:
                return None
            if not math.isfinite(number := float(bare)) or bare.lstrip("+-").isdigit():
                raise _BadCell(cell, "has too many digits for a number; head the column `NAME:text`")
        numbers[cell] = number
    return numbers


def _exact(text: str) -> Number | None:
    """The number, unless the engine cannot hold all its digits."""
    if text.lstrip("+-").isdigit():
        return int(text) if len(text) < 100 and abs(int(text)) <= _GREATEST else None
    return float(text) if Decimal(repr(float(text))) == Decimal(text) else None
