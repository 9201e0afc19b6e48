"""JSON Lines, and JSON arrays."""

import io
import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

from ucwm.errors import InputError
from ucwm.limits import MAX_RECORD_NESTING
from ucwm.records.lines import Line, Parsed, read_lines
from ucwm.records.record import BARE, locate
from ucwm.records.walking import is_too_deep

_MAX_JSON_CHARS = 250_000_000
"""Of a JSON array, which is read whole."""

_SEARCHED_FOR_COLUMNS = 1000
_TOO_DEEP = f"the JSON is nested over the limit of {MAX_RECORD_NESTING} levels"
_TOO_LONG = "the JSON holds a number with too many digits"


def parse_json_lines(lines: Iterable[Line], columns: Sequence[str]) -> Iterator[Parsed]:
    return _having(columns, ((line.number, _object(line)) for line in lines if not line.text.isspace()))


def parse_json(stream: TextIO, columns: Sequence[str], to_copy: bool = False) -> Iterator[Parsed]:
    """An array of objects or of texts, one object, or JSON Lines, which is often named `.json` too."""
    lines = itertools.dropwhile(lambda line: line.text.isspace(), read_lines(stream, _MAX_JSON_CHARS))
    top = list(itertools.islice(lines, 2))
    if not top or (top[0].text.lstrip().startswith("{") and top[0].text.rstrip().endswith("}")):
        return parse_json_lines(itertools.chain(top, lines), columns)
    whole = io.StringIO(newline="")
    whole.write("\n" * (top[0].number - 1))
    for line in itertools.chain(top, lines):
        if line.fault:
            raise InputError(f"line {line.number}: {line.fault}")
        whole.write(line.text)
        if whole.tell() > _MAX_JSON_CHARS:
            raise InputError(f"it is over the limit of {_MAX_JSON_CHARS:,} characters; save it as JSON Lines")
    try:
        value = json.loads(whole.getvalue())
    except json.JSONDecodeError as error:
        raise InputError(
            f"not valid JSON: {error}; for an object on each line, give --format jsonl"
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(_TOO_LONG if isinstance(error, ValueError) else _TOO_DEEP) from None
    items = value if isinstance(value, list) else [value]
    return _having(
        columns,
        ((None, _item({BARE: item} if to_copy and not isinstance(item, dict) else item)) for item in items),
    )


def _having(columns: Sequence[str], records: Iterator[Parsed]) -> Iterator[Parsed]:
    """Columns that no early record has are a fault of the file, to be reported once."""
    early: list[Parsed] = []
    faults = []
    for number, fields in itertools.islice(records, _SEARCHED_FOR_COLUMNS):
        early.append((number, fields))
        try:
            if isinstance(fields, InputError):
                raise fields
            for column in columns:
                locate(column, fields)
        except InputError as fault:
            faults.append(f"row {len(early)}: {fault}")
        else:
            break
    if early and len(faults) == len(early):
        raise InputError(faults[0])
    return itertools.chain(early, records)


def _item(value: Any) -> dict[str, Any] | InputError:
    if isinstance(value, str):
        return {"text": value}
    if not isinstance(value, dict):
        return InputError('not a JSON object, such as {"text": "..."}')
    return InputError(_TOO_DEEP) if is_too_deep(value) else value


def _object(line: Line) -> dict[str, Any] | InputError:
    if line.fault:
        return InputError(line.fault)
    advice = "; for an array, give --format json" if line.text.lstrip().startswith("[") else ""
    try:
        value = json.loads(line.text)
    except json.JSONDecodeError as error:
        return InputError(f"not a JSON object on one line: {error.msg} (character {error.pos + 1}){advice}")
    except ValueError:
        return InputError(_TOO_LONG)
    except RecursionError:
        return InputError(_TOO_DEEP)
    if not isinstance(value, dict):
        return InputError(
            'not a JSON object; JSON Lines has one on each line, such as {"text": "..."}' + advice
        )
    if line.text.count("{") + line.text.count("[") > MAX_RECORD_NESTING and is_too_deep(value):
        return InputError(_TOO_DEEP)
    return value
