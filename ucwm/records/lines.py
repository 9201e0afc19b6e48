"""Formats with a record on each line: plain text and JSON Lines."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TextIO

from ucwm.errors import InputError
from ucwm.limits import MAX_RECORD_CHARS, MAX_RECORD_NESTING
from ucwm.records.record import find_column

Parsed = tuple[int | None, dict[str, Any] | InputError]
"""What each format yields: a line number, and the fields found there or what is wrong."""

_UNDECODED = re.compile("[\udc80-\udcff]")  # What `surrogateescape` makes of a bad byte.
_SEARCHED_FOR_COLUMNS = 1000


class Line(NamedTuple):
    number: int
    text: str
    fault: str | None


def read_lines(stream: TextIO) -> Iterator[Line]:
    for number, text in enumerate(iter(lambda: stream.readline(MAX_RECORD_CHARS), ""), 1):
        fault = None
        too_long = len(text) == MAX_RECORD_CHARS
        text = text.removeprefix("\ufeff")  # On any line, as files get joined end to end.
        if number == 1 and text.startswith(("\udcff\udcfe", "\udcfe\udcff")):
            # Every later line would decode, into nonsense.
            raise InputError("cannot decode it as UTF-8; name its encoding, as in --encoding utf-16")
        if too_long:
            while text and not text.endswith(("\n", "\r")):
                text = stream.readline(MAX_RECORD_CHARS)
            text, fault = "?\n", f"the line is over the limit of {MAX_RECORD_CHARS:,} characters"
        elif not text.isascii() and (bad := _UNDECODED.search(text)):
            byte = ord(bad[0]) - 0xDC00
            fault = f"cannot decode byte {byte:#x}; name the file's encoding with --encoding"
        yield Line(number, text or "\n", fault)


def parse_text(lines: Iterable[Line], column: str) -> Iterator[Parsed]:
    for number, text, fault in lines:
        if not text.isspace():
            yield number, InputError(fault) if fault else {column: text.rstrip("\r\n")}


def parse_json_lines(lines: Iterable[Line], columns: Sequence[str]) -> Iterator[Parsed]:
    records = ((line.number, _object(line)) for line in lines if not line.text.isspace())
    # Columns that no early record has are a fault of the file, to be reported once.
    early: list[Parsed] = []
    faults = []
    for number, fields in itertools.islice(records, _SEARCHED_FOR_COLUMNS):
        early.append((number, fields))
        try:
            if isinstance(fields, InputError):
                raise fields
            for column in columns:
                find_column(column, fields)
        except InputError as fault:
            faults.append(f"row {len(early)}: {fault}")
        else:
            break
    if early and len(faults) == len(early):
        raise InputError(faults[0])
    return itertools.chain(early, records)


def _object(line: Line) -> dict[str, Any] | InputError:
    if line.fault:
        return InputError(line.fault)
    too_deep = f"the JSON is nested over the limit of {MAX_RECORD_NESTING} levels"
    try:
        value = json.loads(line.text)
    except json.JSONDecodeError as error:
        return InputError(f"not a JSON object on one line: {error.msg} (character {error.pos + 1})")
    except ValueError:
        return InputError("the JSON holds a number with too many digits")
    except RecursionError:
        return InputError(too_deep)
    if not isinstance(value, dict):
        return InputError('not a JSON object; JSON Lines has one on each line, such as {"text": "..."}')
    if line.text.count("{") + line.text.count("[") > MAX_RECORD_NESTING and _is_too_deep(value):
        return InputError(too_deep)
    return value


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_RECORD_NESTING):
        inside = (item.values() if isinstance(item, dict) else item for item in level)
        level = [item for items in inside for item in items if isinstance(item, dict | list)]
    return bool(level)
