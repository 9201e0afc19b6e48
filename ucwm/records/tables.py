"""Cells as typed values: a user's table, or the other columns of a corpus.

A column is numeric if every filled cell is a number that loses nothing by it. A heading that ends in
`:text` or `:number` settles it.
"""

import functools
import itertools
import math
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple
from unicodedata import normalize

from ucwm.errors import InputError
from ucwm.records.cells import UNCALCULATED, as_text
from ucwm.records.columns import GREATEST, BadCell, exact, marks_shown, numbers_of
from ucwm.records.files import open_records
from ucwm.records.header import Header
from ucwm.records.numerals import marks_of
from ucwm.records.reading import AS_SAVED, Reading
from ucwm.records.record import Record
from ucwm.records.totals import without_totals
from ucwm.records.units import without_units
from ucwm.text.forms import encodable

_HEADING = re.compile(r"(.*?)\s*:\s*(text|number)", re.IGNORECASE | re.DOTALL)
_BLOCK_ROWS, _BLOCK_CHARS = 10_000, 10_000_000
"""How far a stream is read ahead, for a cell that shows a decimal mark."""


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]


def read_table(
    path: str | os.PathLike[str],
    reading: Reading = AS_SAVED,
    *,
    text: str | None = None,
    doubts: dict[str, str] | None = None,
) -> Table:
    """A whole table, in any format. Given its `text`, `path` only names it. Empty cells are None.

    Given `doubts`, a column that may be misread raises nothing: it stays as it is, and the message goes there.
    """
    content = None if text is None else text.encode(errors="surrogatepass")
    if text is not None and not os.path.splitext(path)[1]:
        reading = Reading(format=reading.format or "csv")
    by_heading: dict[str, str] | None = None if doubts is None else {}
    with open_records(path, (), reading, content=content, whole_rows=True) as file:
        records = list(without_totals(without_units(file), by_heading))
    if bad := next((record for record in records if record.error), None):
        raise InputError(f"{_place(bad)}: {bad.error}")
    if file.header:
        headings = _named(file.name, file.header, records)
    else:
        headings = list(dict.fromkeys([*file.types, *(name for record in records for name in record.others)]))
    if not headings:
        raise InputError(f"{file.name} is empty; a table needs a header")
    names = [_declared(heading)[0] for heading in headings]
    _check_distinct(file.name, names)
    columns = [_column(heading, records, by_heading) for heading in headings]
    if doubts is not None and by_heading:
        doubts |= {_declared(heading)[0]: message for heading, message in by_heading.items()}
    return Table(names, list(map(list, zip(*columns, strict=True))))


def typed_records(
    records: Iterable[Record], names: Collection[str] | None = None
) -> Iterator[tuple[Record, dict[str, Any]]]:
    """One file's records without its units and totals, each with its other fields typed, or those among `names`.

    A block of rows is typed as a table would be. In a column that has words too, each number is typed by itself.
    """
    wanted = None if names is None else {name.strip().casefold() for name in names}
    telling: dict[str, dict[str, Record]] = defaultdict(dict)

    @functools.lru_cache(1000)
    def name_of(heading: str) -> str | None:
        name = _declared(heading)[0]
        return name if wanted is None or name.strip().casefold() in wanted else None

    def typed(heading: str, block: list[Record]) -> list[Any]:
        for record in block:
            if len(marks := _marks(record, heading)) == 1:
                telling[heading].setdefault(marks[0], record)
        witnesses = telling[heading].values()
        values = _column(heading, [*block, *witnesses])[: len(block)]
        if not block[0].separator or str not in map(type, values) or _declared(heading)[1]:
            return values
        return [
            _column(heading, [record, *(witnesses if _marks(record, heading) else ())])[0]
            if marks_of(record.others[heading].strip())
            else value
            for record, value in zip(block, values, strict=True)
        ]

    for block in _blocks(without_totals(without_units(records), is_stream=True)):
        columns = {name: typed(each, block) for each in block[0].others if (name := name_of(each))}
        for at, record in enumerate(block):
            yield record, {name: values[at] for name, values in columns.items()}


def _blocks(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Runs of records with the same columns."""
    for is_row, run in itertools.groupby(records, lambda record: bool(record.separator)):
        block, chars = [], 0
        for record in run:
            block.append(record)
            chars += sum(map(len, (record.values | record.others).values())) if is_row else _BLOCK_CHARS
            if chars >= _BLOCK_CHARS or len(block) == _BLOCK_ROWS:
                yield block
                block, chars = [], 0
        yield from filter(None, [block])


def _marks(record: Record, heading: str) -> list[str]:
    return marks_shown(record.others[heading].strip()) if record.separator else []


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


def _column(heading: str, records: Sequence[Record], doubts: dict[str, str] | None = None) -> list[Any]:
    name, kind = _declared(heading)
    cells: list[Any] = [record.others.get(heading) for record in records]
    if not (separator := records[0].separator if records else None):
        cells = list(map(_cell, cells))
        if not kind:  # The format has types of its own.
            return cells
        cells = list(map(as_text, cells))
    texts = {cell: text for cell in dict.fromkeys(cells) if (text := cell.strip())}
    try:
        numbers = (
            None if kind == "text" else numbers_of(list(texts.values()), name, separator, declared=bool(kind))
        )
    except BadCell as bad:
        place = _place(records[[cell.strip() for cell in cells].index(bad.cell)])
        message = f"{place}: `{bad.cell:.40}` in the column `{name}` {bad.cause.replace('NAME', name)}"
        if doubts is None or kind or bad.cell == UNCALCULATED:
            raise InputError(message) from None
        doubts[heading], numbers = message, None
    values: dict[str, Any]
    if numbers is not None:
        values = {cell: numbers[text] for cell, text in texts.items()}
    else:  # Cells that look the same must join, unless the heading asks for them as typed.
        values = {cell: encodable(cell if kind else normalize("NFC", text)) for cell, text in texts.items()}
    return list(map(values.get, cells))


def _cell(value: Any) -> Any:
    """One of the values that a rule can hold."""
    if isinstance(value, str):
        return as_text(value) if value.strip() else None
    if isinstance(value, Decimal):
        return exact(f"{value:f}") if exact(f"{value:f}") is not None else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, int):
        return value if abs(value) <= GREATEST else str(value)
    if isinstance(value, list | tuple):
        return [_cell(item) for item in value]
    return None if value is None else as_text(value)
