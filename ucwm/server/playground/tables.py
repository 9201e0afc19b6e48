"""A user's table, to and from the CSV that the page edits."""

import csv
import io
import re

from ucwm.diagnostics import Diagnostic, Place, Source
from ucwm.errors import InputError, RuleError
from ucwm.records import read_table
from ucwm.rules.tables import Table, cell


def table_of(source: Source) -> Table:
    """Raises `RuleError`, at the line at fault."""
    try:
        columns, rows = read_table("cues.csv", text=source.text)
    except InputError as error:
        line = int(found[1]) if (found := re.search(r"line (\d+)", str(error))) else 1
        before = source.text.split("\n")[:line]
        end = len("\n".join(before))
        message = str(error).replace("cues.csv", "the table")
        raise RuleError([Diagnostic("table", message, Place(source, end - len(before[-1]), end))]) from None
    return Table(tuple(columns), [*map(cell, rows)])


def csv_of(table: Table) -> str:
    """A column of text says so, or "007" would come back as a number."""
    header = [
        f"{name}:text" if any(isinstance(row[index], str) for row in table.rows) else name
        for index, name in enumerate(table.columns)
    ]
    written = io.StringIO()
    csv.writer(written, lineterminator="\n").writerows([header, *table.rows])
    return written.getvalue()
