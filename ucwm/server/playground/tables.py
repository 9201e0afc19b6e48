"""A user's table, to and from the CSV that the page edits."""

import csv
import io
import re
from collections.abc import Iterator

from ucwm.diagnostics import Diagnostic, Place, Source
from ucwm.errors import InputError, RuleError
from ucwm.records import read_table
from ucwm.rules.tables import Table, cell

_HEADER = "label:text,cue:text,weight:number,mark:text"
_COLUMNS = ("label", "cue", "weight", "mark")
_READS_THOSE = re.compile(r"_cues\[label, cue, \w+, \w+\]")
_OPTION_ADVICE = re.compile(r"[;,.] [^;,.]*--\w.*")
_QUOTE_ADVICE = 'a cell with a comma or a quote goes in quotes, and its own quotes are doubled: "a 5"" nail"'


def cues_of(source: Source, datalog: str) -> Table:
    """Raises `RuleError`, at the line at fault. Left to the Datalog, a wrong cell would be blamed on that."""
    try:
        columns, rows = read_table("cues.csv", text=source.text)
    except InputError as error:
        line = int(found[1]) if (found := re.search(r"lines? (\d+)", str(error))) else 1
        message = _OPTION_ADVICE.sub("", str(error)).replace("cues.csv", "the table")
        advice = _QUOTE_ADVICE if "quot" in str(error) else None
        raise RuleError([Diagnostic("table", message, _line(source, line), advice)]) from None
    table = Table(tuple(columns), [*map(cell, rows)])
    if _READS_THOSE.search(datalog) and (faults := list(_faults(table, source))):
        raise RuleError(faults)
    return table


def csv_of(table: Table) -> str:
    """A column of text says so, or "007" would come back as a number."""
    header = [
        f"{name}:text" if any(isinstance(row[index], str) for row in table.rows) else name
        for index, name in enumerate(table.columns)
    ]
    written = io.StringIO()
    csv.writer(written, lineterminator="\n").writerows([header, *table.rows])
    return written.getvalue()


def _faults(table: Table, source: Source) -> Iterator[Diagnostic]:
    if len(table.columns) != len(_COLUMNS) or table.columns[1] != "cue":
        message = f"the Datalog reads the columns {', '.join(_COLUMNS)}"
        yield Diagnostic("table", message, _line(source, 1), f"make the first line `{_HEADER}`")
        return
    filled = [number for number, text in enumerate(source.text.split("\n"), 1) if text.strip(" \t,;")]
    lines = filled[1:] if len(filled) == len(table.rows) + 1 else [1] * len(table.rows)
    for line, (label, cue, weight, mark) in zip(lines, table.rows, strict=True):
        if label in (None, "") or cue in (None, ""):
            yield Diagnostic("table", "a row needs both a label and a cue", _line(source, line))
        elif weight is not None and not re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", str(weight)):
            yield Diagnostic("table", f"the weight `{weight}` is not a number", _line(source, line))
        elif not isinstance(mark, str | None):
            yield Diagnostic("table", f"the mark `{mark}` is not a word", _line(source, line))


def _line(source: Source, number: int) -> Place:
    lines = source.text.split("\n")[:number]
    end = len("\n".join(lines))
    return Place(source, end - len(lines[-1]), end)
