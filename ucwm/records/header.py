"""Finding a table's header under any title, and the separator that it uses."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

from ucwm.errors import InputError
from ucwm.records.lines import Line
from ucwm.records.record import spellings

NO_SEPARATOR = "\x1f"

_SEPARATORS = ",;\t|"
_QUOTED = re.compile(r'"[^"]*"')
_NUMBER = re.compile(r"\W*\d[\d\W]*")


class Header(NamedTuple):
    """A line as a row of names, if `separator` parts them."""

    line: int
    separator: str
    names: list[str]
    spaced: bool
    """A space follows each separator, as in a typed table or in prose."""
    set_apart: bool
    """An empty row stands above it."""

    @property
    def width(self) -> int:
        return sum(map(bool, self.names))

    @property
    def has_only_names(self) -> bool:
        return not any(map(_NUMBER.fullmatch, self.names))

    def holds(self, columns: Sequence[str]) -> bool:
        return all(spellings(column, self.names) for column in columns)


def find_header(top: list[Line], columns: Sequence[str], usual: str, is_first: bool) -> Header | None:
    """The header among the `top` lines. The `usual` separator is tried before the others."""
    rows = splits(top, usual)[: 1 if is_first else None]
    if not rows:
        return None
    header = _naming(columns, rows) if columns else _under_titles([widest(row) for row in rows])
    # With one column, a comma can only be part of the text.
    return header._replace(separator=NO_SEPARATOR) if len(header.names) == 1 else header


def splits(top: list[Line], usual: str) -> list[list[Header]]:
    """Each line that is not an empty row, as each separator would part it."""
    filled = [bool(line.text.strip(f'{_SEPARATORS}" \r\n')) for line in top]
    return [
        [
            _split(top[start:], separator, set_apart=start > 0 and not filled[start - 1])
            for separator in dict.fromkeys(usual + _SEPARATORS)
        ]
        for start in range(len(top))
        if filled[start]
    ]


def widest(row: list[Header]) -> Header:
    return max(row, key=lambda split: (split.width, len(split.names)))


def _split(lines: list[Line], separator: str, set_apart: bool) -> Header:
    try:
        cells = next(csv.reader((line.text for line in lines), delimiter=separator, skipinitialspace=True))
    except csv.Error:
        cells = []
    bare = _QUOTED.sub("x", lines[0].text).rstrip(f"{separator} \r\n")
    spaced = 0 < bare.count(separator) == bare.count(f"{separator} ")
    return Header(lines[0].number, separator, [cell.strip() for cell in cells], spaced, set_apart)


def _naming(columns: Sequence[str], rows: list[list[Header]]) -> Header:
    """The first line that names `columns` and has only titles above it."""
    doubted = None
    for start, row in enumerate(rows):
        for index, split in enumerate(row):
            if not split.holds(columns):
                continue
            # Under a row that is as wide, a cell that happens to say "text" is data.
            if all(
                above[index].width < split.width
                or (split.has_only_names and (split.set_apart or (above[index].spaced and not split.spaced)))
                for above in rows[:start]
            ):
                return split
            doubted = doubted or split
    first = widest(rows[0])
    if doubted:
        missing = next(column for column in columns if not first.holds([column]))
        raise InputError(
            f"no column `{missing}` on line {first.line}; name another with --column, "
            f"or give --header-line {doubted.line} if the lines above that one are a title"
        )
    return _under_titles([widest(row) for row in rows])  # The caller will say what it lacks.


def _under_titles(rows: list[Header]) -> Header:
    """With no name to look for: the last line of names that has only titles above it, and a row below."""
    for start in range(len(rows) - 2, 0, -1):
        row, titles = rows[start], rows[:start]
        set_apart = any(each.set_apart for each in rows[1 : start + 1])
        if (
            row.width > 1
            and row.has_only_names
            and len(rows[start + 1].names) >= row.width
            and all(_is_title(title, row, set_apart) for title in titles)
        ):
            if not set_apart and (titles[-1].separator, titles[-1].width) == (row.separator, row.width):
                raise _ambiguous(titles[-1], row)
            return row
    if len(rows) > 2 and len(rows[0].names) == 1 and " " in rows[0].names[0] and rows[1].set_apart:
        raise _ambiguous(rows[0], rows[1])
    return rows[0]


def _is_title(line: Header, header: Header, set_apart: bool) -> bool:
    if set_apart and line.width < header.width:
        return True
    if header.spaced:  # It may be prose itself, in a table of one column.
        return False
    lacks_a_name = len(line.names) == header.width == 2 and " " not in "".join(line.names)
    return line.spaced or (line.width == 1 and not lacks_a_name)


def _ambiguous(upper: Header, lower: Header) -> InputError:
    return InputError(
        f"the header may be line {upper.line} or line {lower.line}; "
        "delete any title and empty rows, space every line alike, or give --header-line"
    )
