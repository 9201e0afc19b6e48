"""Plain text, with a record on each line."""

import itertools
import json
import re
from collections.abc import Iterator, Sequence

from ucwm.errors import InputError
from ucwm.records.header import splits, widest
from ucwm.records.lines import Line, Parsed

_LINES_SEEN = 10
_BLOCK_LINES = 1000
_JSON_START = re.compile(r'\s*(?:[\[{]\s*$|\[\s*(?:\{\s*(?:"|$)|"[^"]*"\s*(?:,|\]\s*$)))')
_NAME = re.compile(r"(?:[^\W\d][\w.-]*)?")


def parse_text(lines: Iterator[Line], columns: Sequence[str], assumed: bool) -> Iterator[Parsed]:
    """If text was only `assumed`, what looks like another format is refused, lest its syntax be labelled."""
    filled = (line for line in lines if not line.text.isspace())
    top = list(itertools.islice(filled, _LINES_SEEN))
    other = _other_format(top, columns) if top else None
    if missing := [column for column in columns if column.casefold() != "text"]:
        raise InputError(
            f"lines of text have no column `{missing[0]}`; give --format {other or 'csv or jsonl'}"
        )
    if assumed and other:
        raise InputError(
            f"this may be {other.upper()} or lines of text; give --format {other} or --format text"
        )
    column = columns[0] if columns else "text"
    return (
        (number, InputError(fault) if fault else {column: text.rstrip("\r\n")})
        for number, text, fault in itertools.chain(top, filled)
    )


def with_whole_blocks(lines: Iterator[Line]) -> Iterator[Line]:
    """A key from `-----BEGIN` to `-----END` as one line, since none of its lines says what it is."""
    for line in lines:
        block = [line]
        if "-----BEGIN " in line.text:
            while (
                "-----END " not in block[-1].text
                and len(block) < _BLOCK_LINES
                and (more := next(lines, None))
            ):
                block.append(more)
        text = "\n".join(each.text.rstrip("\r\n") for each in block) + "\n"
        yield Line(line.number, text, next((each.fault for each in block if each.fault), None))


def _other_format(top: list[Line], columns: Sequence[str]) -> str | None:
    if _is_json_object(top[0].text):
        return "jsonl"
    if _JSON_START.match(top[0].text):
        return "json"
    rows = [widest(row) for row in splits(top, "\t")]
    for row in rows[:-1]:
        is_first = row is rows[0]
        names_the_text = columns and row.holds(columns) and (is_first or (row.width > 1 and not row.spaced))
        is_names = row.separator == "\t" or (not row.spaced and all(map(_NAME.fullmatch, row.names)))
        is_even = (rows[1].separator, len(rows[1].names)) == (row.separator, len(row.names))
        if names_the_text or (is_first and row.width > 1 and is_names and is_even):
            return "tsv" if row.separator == "\t" and row.width > 1 else "csv"
    return None


def _is_json_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False
