"""CSV and TSV, as spreadsheets save them and people type them."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterator, Sequence

from ucwm.errors import InputError
from ucwm.limits import MAX_RECORD_CHARS
from ucwm.records.cells import from_cell
from ucwm.records.header import Header, find_header
from ucwm.records.lines import Line, Parsed
from ucwm.records.reading import Reading
from ucwm.records.record import find_column

_SEARCHED_FOR_HEADER = 50
_SEPARATOR_HINT = re.compile(r'"?sep=."?\s*$')  # A first line that Excel understands.
_ESCAPE = re.compile(r'\\[\\"]')
_ID_CHARS = 60
_ID = re.compile(r'"?[\w#-]*\d[\w:./ -]*"?')

_Cells = tuple[int, list[str] | InputError]


def parse_delimited(
    lines: Iterator[Line], columns: Sequence[str], usual: str, reading: Reading, whole_rows: bool
) -> tuple[Header | None, Iterator[Parsed]]:
    """The header, unless the file is empty, and the records. Only with `whole_rows` is a short row bad."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    if reading.quoting == "backslash":
        lines = (line._replace(text=_ESCAPE.sub(_doubled, line.text)) for line in lines)
    first = reading.header_line or 1
    lines = itertools.dropwhile(
        lambda line: line.number < first or line.text.isspace() or _SEPARATOR_HINT.match(line.text), lines
    )
    top = list(itertools.islice(lines, _SEARCHED_FOR_HEADER))
    header = find_header(top, columns, usual, is_first=bool(reading.header_line))
    if not header:
        if reading.header_line:
            raise InputError(f"there is no header on line {first}")
        return None, iter(())
    below = itertools.chain((line for line in top if line.number >= header.line), lines)
    rows = _Rows(below, header, reading.quoting, tabbed="\t" in (usual, header.separator)).read()
    if isinstance(fault := next(rows)[1], InputError):
        raise InputError(f"in the header: {fault}")
    needed = [header.names.index(find_column(column, header.names)) + 1 for column in columns]
    return header, _records(rows, header.names, None if whole_rows else max(needed, default=0))


def _doubled(escape: re.Match[str]) -> str:
    return '""' if escape[0] == '\\"' else "\\"


class _Rows:
    """Parts lines into rows. A line that may lie within a broken cell never becomes a row of its own."""

    def __init__(self, lines: Iterator[Line], header: Header, quoting: str | None, tabbed: bool) -> None:
        self._lines, self._header, self._quoting = lines, header, quoting
        self._may_be_unquoted = tabbed and not quoting  # Much TSV is written with no quoting.
        self._taken: list[Line] = []
        self._again: deque[Line] = deque()

    def read(self) -> Iterator[_Cells]:
        while True:
            try:
                for cells in csv.reader(
                    self._feed(),
                    delimiter=self._header.separator,
                    skipinitialspace=self._header.spaced,
                    quoting=csv.QUOTE_NONE if self._quoting == "none" else csv.QUOTE_MINIMAL,
                    strict=True,
                ):
                    first, last = self._taken[0], self._taken[-1]
                    if first is not last and self._are_unquoted_rows():
                        raise InputError(
                            f"lines {first.number} to {last.number} are one record if quotes enclose cells, "
                            "and several if not; give --quoting double or --quoting none"
                        )
                    if fault := next((line.fault for line in self._taken if line.fault), None):
                        yield first.number, InputError(fault)
                    elif any(map(str.strip, cells)) or (len(cells) == 1 and '"' in first.text):
                        yield first.number, cells
                    self._taken.clear()
                return
            except csv.Error:
                yield self._broken_row()

    def _next_line(self) -> Line | None:
        return self._again.popleft() if self._again else next(self._lines, None)

    def _feed(self) -> Iterator[str]:
        while line := self._next_line():
            self._taken.append(line)
            yield line.text

    def _are_unquoted_rows(self) -> bool:
        separator, count = self._header.separator, len(self._header.names) - 1
        filled = [line.text for line in self._taken if not line.text.isspace()]
        return self._may_be_unquoted and all(text.count(separator) == count for text in filled)

    def _broken_row(self) -> _Cells:
        unquoted = self._are_unquoted_rows()
        escaped = any('\\"' in line.text for line in self._taken)
        first, *swallowed = self._taken
        self._taken.clear()
        self._again.extendleft(reversed(swallowed))
        if unquoted and not first.fault:
            return first.number, first.text.rstrip("\r\n").split(self._header.separator)
        is_one_line = unquoted or (not swallowed and first.text.count('"') % 2 == 0)
        last = first if is_one_line else self._pass_over(first)
        lost = f", so lines {first.number} to {last.number} are left out" if last is not first else ""
        advice = f"mend it, or give --quoting {'backslash' if escaped else 'none'}"
        return first.number, InputError(first.fault or f"a quote is unclosed or out of place{lost}; {advice}")

    def _pass_over(self, first: Line) -> Line:
        """Skip to a line that starts with an id like that of `first`: no other is known to start a row."""
        separator = self._header.separator
        key = first.text.partition(separator)[0]
        start = None
        if len(key) <= _ID_CHARS and _ID.fullmatch(key):
            shape = re.sub(r"\d+", r"\\d+", re.escape(key + separator))
            start = re.compile(shape + (" " if self._header.spaced else r"(?! |\d{3}\b[ ,.])"))
        last = first
        while line := self._next_line():
            if start and start.match(line.text):
                self._again.appendleft(line)
                break
            last = line
        return last


def _records(rows: Iterator[_Cells], header: list[str], needed: int | None) -> Iterator[Parsed]:
    names = _distinct(header[: max((at for at, name in enumerate(header, 1) if name), default=0)])
    # In what we wrote, such as a batch's output or a table of cues, we guarded the formulas.
    is_ours = {"row", "fingerprint"} <= set(names) or any(
        name.endswith((":text", ":number")) for name in names
    )
    if is_ours:
        names = list(map(from_cell, names))
    for number, cells in rows:
        if isinstance(cells, InputError):
            yield number, cells
        elif len(cells) < (len(names) if needed is None else needed) or any(
            map(str.strip, cells[len(names) :])
        ):
            yield number, InputError(_misfit(len(cells), len(names), len(header)))
        else:
            padded = itertools.chain(map(from_cell, cells) if is_ours else cells, itertools.repeat(""))
            yield number, dict(zip(names, padded, strict=False))


def _misfit(cells: int, named: int, headings: int) -> str:
    if named < cells <= headings:
        return f"the header has no name for column {named + 1}"
    advice = "; put quotes around text that holds the separator" if cells > named else ""
    return f"the header has {named} cells and this row {cells}{advice}"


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
