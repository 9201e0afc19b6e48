"""Rows that sum up the others, and so would count them twice."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ucwm.diagnostics import notify
from ucwm.errors import InputError
from ucwm.records.cells import is_error
from ucwm.records.numerals import marks_of, undressed, ungrouped
from ucwm.records.record import Record

_WORD = (
    r"(?:(?:grand|sub|sous|overall)[ -]?)?total(?:s|es)?(?: g[eé]n[eé]ral)?|totaux|sum|suma|somme"
    r"|(?:gesamt|zwischen|end)?summe|(?:ins)?gesamt(?:ergebnis|betrag)?|average"
)
_LABEL = re.compile(rf"\W*(?:{_WORD})(?: ?\(.*\))?\W*", re.IGNORECASE)
# "Total sales" and "North total", but "Total Recall" too.
_LOOSE_LABEL = re.compile(rf"(?:{_WORD}):?(?: \S+){{1,3}}|(?:\S+ ){{1,2}}(?:{_WORD}):?|all", re.IGNORECASE)
_LABEL_WORD = re.compile(r"tota|sum|somme|gesamt|average|\ball\b")  # A quick test, which most rows fail.
_SUBTOTAL = re.compile("sub|sous|zwischen", re.IGNORECASE)
_LONGEST = 60
_ROWS_HELD = 100

_Amounts = dict[tuple[str, str], str]
"""Each number of a row, by its column and the decimal mark with which it is read."""


class _Sums:
    """Of some rows. They are added up only on demand, since most tables have no total."""

    def __init__(self) -> None:
        self.rows = 0
        self._waiting: list[dict[str, str]] = []
        self._sums: dict[tuple[str, str], float] = defaultdict(float)

    def add(self, row: dict[str, str]) -> None:
        self.rows += 1
        self._waiting.append(row)

    def catch_up(self) -> None:
        for name in self._waiting[0] if self._waiting else ():
            for cell, times in Counter(row[name] for row in self._waiting).items():
                for mark, amount in _readings(cell.strip()):
                    self._sums[name, mark] += float(amount) * times
        self._waiting.clear()

    def hold_one_of(self, amounts: _Amounts) -> bool:
        """To within the rounding of the rows, if they were rounded to decimals."""
        self.catch_up()
        for key, amount in amounts.items():
            decimals, total = len(amount.partition(".")[2]), float(amount)
            rounding = min(self.rows * 0.5 * 10**-decimals, abs(total) / 1000) if decimals else 0
            if total and abs(self._sums[key] - total) <= rounding + abs(total) * 1e-12:
                return True
        return False


def without_totals(
    records: Iterable[Record], doubts: dict[str, str] | None = None, is_stream: bool = False
) -> Iterator[Record]:
    """One file's records, less each row that is labelled as a total and is the sum of the rows above it.

    A row that may as well be a record raises `InputError`. Given `doubts`, it stays, and the message goes there under
    the heading of each of its numbers.
    """
    whole = part = _Sums()
    for record, following in itertools.pairwise(itertools.chain(records, [None])):
        assert record
        if record.separator:  # Otherwise it is bad, or no spreadsheet's row.
            row = record.values | record.others
            try:
                is_total = whole.rows and _is_total(record, row, (whole, part), is_last=following is None)
            except InputError as error:
                if doubts is None:
                    raise
                is_total = False
                doubts |= {name: str(error) for name, cell in row.items() if _readings(cell.strip())}
            if is_total:
                notify(f"note: left out {record.place}, which is a total of the rows above it")
                part = _Sums()
                continue
            for sums in (whole,) if part is whole else (whole, part):
                sums.add(row)
                if is_stream and sums.rows % _ROWS_HELD == 0:
                    sums.catch_up()
        yield record


def _is_total(record: Record, row: dict[str, str], above: Iterable[_Sums], is_last: bool) -> bool:
    if not _LABEL_WORD.search("\n".join(row.values()).lower()):
        return False
    cells = {name: cell.strip() for name, cell in row.items() if cell.strip()}
    amounts = {(name, mark): amount for name, cell in cells.items() for mark, amount in _readings(cell)}
    numeric = {name for name, _ in amounts}
    words = {name: cell for name, cell in cells.items() if name not in numeric and not is_error(cell)}
    labels = [
        cell
        for name, cell in words.items()
        if len(cell) <= _LONGEST
        and (_LABEL.fullmatch(cell) or (len(words) == 1 and _LOOSE_LABEL.fullmatch(cell)))
        # In a list of words, `total` is one more.
        and (not cell.islower() or (is_last and not name.endswith(":text")))
    ]
    if not labels:
        return False
    label = labels[0]
    is_plain = bool(_LABEL.fullmatch(label))
    if len(numeric) > 1 or not is_plain:  # The ids 1 and 2 add up to the id 3.
        amounts = {key: amount for key, amount in amounts.items() if amount != str(record.row)}
    # That a row equals the only one above it says little.
    fewest = 1 if is_plain and not label.islower() and (is_last or _SUBTOTAL.match(label)) else 2
    adds_up = any(sums.rows >= fewest and sums.hold_one_of(amounts) for sums in above)
    if adds_up and is_plain:
        return True
    if adds_up or (is_last and is_plain and len(words) == 1 < len(cells) and not label.islower()):
        raise InputError(
            f"{record.place}: `{label}` may be a total or a record, and is {'not ' * (not adds_up)}the sum of "
            "the rows above it; delete the row if it is a total, or move it to the top"
        )
    return False


def _readings(cell: str) -> list[tuple[str, str]]:
    """The number that `cell` is with each decimal mark."""
    if len(cell) > _LONGEST:
        return []
    if not (marks := marks_of(cell)) and (dressed := undressed(cell)):
        cell, marks = dressed.numeral, marks_of(dressed.numeral)
    return [(mark, ungrouped(cell, mark)) for mark in marks]
