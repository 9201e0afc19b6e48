"""CSV and TSV, as spreadsheets save them and people type them."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from ucwm.errors import InputError
from ucwm.limits import MAX_RECORD_CHARS
from ucwm.records.lines import Line, Parsed
from ucwm.records.record import find_column, spellings

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_SEARCHED_FOR_HEADER = 50
_SEPARATOR_HINT = re.compile(r'"?sep=."?\s*$')  # A first line that Excel understands.

_Cells = tuple[int, list[str] | InputError]


def parse_delimited(lines: Iterator[Line], columns: Sequence[str], usual: str) -> Iterator[Parsed]:
    """The separator is whichever gives a header that holds `columns`, trying the `usual` one first."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    filled = itertools.dropwhile(lambda line: line.text.isspace() or _SEPARATOR_HINT.match(line.text), lines)
    top = list(itertools.islice(filled, _SEARCHED_FOR_HEADER))
    if not top:
        return iter(())
    separator, start = _find_header(top, columns, usual)
    spaced = f"{separator} " in top[start].text
    if len(_first_row(top[start:], separator)) == 1:
        separator = _NO_SEPARATOR  # With one column, a comma can only be part of the text.
    rows = _rows(itertools.chain(top[start:], lines), separator, spaced, quotes_optional=usual == "\t")
    _, header = next(rows)
    if isinstance(header, InputError):
        raise InputError(f"in the header: {header}")
    header = [name.strip() for name in header]
    needed = max((header.index(find_column(column, header)) + 1 for column in columns), default=0)
    return _records(rows, header, needed)


def _find_header(top: list[Line], columns: Sequence[str], usual: str) -> tuple[str, int]:
    separators = list(dict.fromkeys(usual + _SEPARATORS))
    widest = dict.fromkeys(separators, 0)
    best = (0, usual, 0)
    for start in range(len(top)):
        rows = {separator: _first_row(top[start:], separator) for separator in separators}
        for separator, cells in rows.items():
            width = sum(1 for cell in cells if cell.strip())
            # A title is narrower than the header, or set apart from a header of one column. Under
            # a row that is as wide, a cell that happens to say "text" is data.
            set_apart = len(cells) == 1 and top[start - 1].text.isspace()
            if (width > widest[separator] or set_apart) and all(spellings(name, cells) for name in columns):
                return separator, start
            widest[separator] = max(widest[separator], width)
            if not start and width > best[0]:
                best = (width, separator, start)
    return best[1:]  # The first line, of which the caller will say what it lacks.


def _first_row(lines: list[Line], separator: str) -> list[str]:
    try:
        return next(csv.reader((line.text for line in lines), delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []


def _rows(lines: Iterator[Line], separator: str, spaced: bool, quotes_optional: bool) -> Iterator[_Cells]:
    taken: list[Line] = []
    again: deque[Line] = deque()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, None):
            taken.append(line)
            yield line.text

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=spaced, strict=True):
                fault = next((line.fault for line in taken if line.fault), None)
                if fault:
                    yield taken[0].number, InputError(fault)
                elif any(map(str.strip, cells)) or (len(cells) == 1 and '"' in taken[0].text):
                    yield taken[0].number, cells
                taken.clear()
            return
        except csv.Error as error:
            # A stray quote swallows the lines after it. They are records too, so read them again.
            first, *swallowed = taken
            taken.clear()
            again.extendleft(reversed(swallowed))
            if quotes_optional and not first.fault:
                yield first.number, first.text.rstrip("\r\n").split(separator)
            else:
                yield first.number, InputError(first.fault or f"a quote is unclosed or out of place: {error}")


def _records(rows: Iterator[_Cells], header: list[str], needed: int) -> Iterator[Parsed]:
    while header and not header[-1]:
        header.pop()
    names = _distinct(header)
    for number, cells in rows:
        if isinstance(cells, InputError):
            yield number, cells
        elif len(cells) < needed or any(map(str.strip, cells[len(names) :])):
            advice = "; put quotes around text that holds the separator" if len(cells) > len(names) else ""
            yield number, InputError(f"the header has {len(names)} cells and this row {len(cells)}{advice}")
        else:
            fields: dict[str, Any] = dict(
                zip(names, itertools.chain(cells, itertools.repeat("")), strict=False)
            )
            yield number, fields


def _distinct(header: list[str]) -> list[str]:
    """A name for every column, so that none is lost for being blank or repeated."""
    given, names = set(header), dict[str, None]()
    for position, name in enumerate(header, 1):
        if not name or name in names:
            name = f"{name or 'column'}_{position}"
            while name in given or name in names:
                name += "_"
        names[name] = None
    return list(names)
